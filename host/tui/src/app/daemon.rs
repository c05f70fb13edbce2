//! Following the daemon: the model is fetched anew after each event that may change it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use hive_hosts::{News, SavedHost};
use hive_protocol::Event;
use hive_protocol::client::Client;
use hive_protocol::methods::{
    Config, ConfigGet, EventsSubscribe, Notification, Overview, PaneClose, PaneOverview, SessionSnapshot,
    Snapshot,
};
use serde_json::Value;

use super::App;
use super::effects::ScreenId;
use crate::keymap::Keymap;
use crate::link::Stream;
use crate::screen::{Continuation, Reply};
use crate::surround::alert;

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

pub enum Finished {
    Call(u64, Reply<Value>),
    Fetch(Reply<Box<Fetched>>),
    Start,
    Hosts(Vec<SavedHost>),
    Notification(Box<Notification>),
}

pub struct Fetched {
    snapshot: Snapshot,
    overview: Overview,
    config: Option<Reply<Config>>,
}

struct Call {
    screen: ScreenId,
    then: Continuation,
    holds_input: bool,
}

#[derive(Default)]
pub struct Link {
    pub events: Option<Stream>,
    pub retry_at: Option<Instant>,
    pub is_lost: bool,
    /// Whether a model has ever come.
    pub has_model: bool,
    pause: Duration,
    calls: HashMap<u64, Call>,
    next_call: u64,
    is_fetching: bool,
    is_starting: bool,
    /// Something happened since the running fetch began.
    is_stale: bool,
    has_config: bool,
    /// Whether the screens know of this connection.
    is_greeted: bool,
    /// How many fetches must yet end before the model shows what a call that holds input did.
    fetches_to_effect: u8,
}

impl Link {
    pub fn is_behind(&self) -> bool {
        !self.is_lost
            && (!self.has_model
                || self.fetches_to_effect > 0
                || self.calls.values().any(|call| call.holds_input))
    }
}

fn fetch(client: &Client, wants_config: bool) -> Reply<Box<Fetched>> {
    let (snapshot, overview) = (client.call(&SessionSnapshot {})?, client.call(&PaneOverview {})?);
    Ok(Box::new(Fetched { snapshot, overview, config: wants_config.then(|| client.call(&ConfigGet {})) }))
}

impl App {
    pub(super) fn connect(&mut self) {
        self.link.events = Stream::open(&self.options.client, &EventsSubscribe { after_sequence: None }).ok();
        (self.link.has_config, self.link.is_greeted) = (false, false);
        if self.link.events.is_none() {
            self.lose_daemon();
        }
    }

    pub(super) fn follow_hosts(&self) {
        let (list, notify) = (self.jobs.messenger(), self.jobs.messenger());
        self.options.hosts.tell(
            move |hosts| list(Finished::Hosts(hosts)),
            move |(host, news)| {
                if let News::Event(frame) = news
                    && let Some(Event::Notification(mut news)) = Event::from_frame(&frame)
                {
                    news.title += &format!(" on {host}");
                    notify(Finished::Notification(news.into()));
                }
            },
        );
    }

    fn retry_soon(&mut self) {
        self.link.pause = (2 * self.link.pause).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        self.link.retry_at = Some(Instant::now() + self.link.pause);
    }

    fn lose_daemon(&mut self) {
        self.link.events = None;
        // A stream also ends when events were lost, and then the first retry succeeds.
        if !self.link.pause.is_zero() && !std::mem::replace(&mut self.link.is_lost, true) {
            self.frames.is_due = true;
        }
        self.retry_soon();
    }

    pub(super) fn lose_pane(&mut self) {
        self.frames.is_due = true;
        self.retry_soon();
    }

    pub(super) fn retry(&mut self) {
        if self.link.events.is_some() {
            return self.refresh();
        }
        self.connect();
        // A daemon that was told to stop takes its socket with it, and is not started against that wish.
        if self.link.events.is_none() && self.options.client.socket().exists() {
            self.start_daemon();
        }
    }

    pub(super) fn start_daemon(&mut self) {
        if !std::mem::replace(&mut self.link.is_starting, true) {
            let start = self.options.start_daemon.clone();
            self.jobs.start(move || {
                start();
                Finished::Start
            });
        }
    }

    pub(super) fn receive_events(&mut self) {
        let Some(stream) = &mut self.link.events else { return };
        let was_accepted = stream.is_accepted;
        let events = match stream.receive::<Event>() {
            Ok(events) => events,
            Err(ended) => {
                if let crate::link::Ended::Refused(error) = ended {
                    self.show_toast(error.message, true);
                }
                return self.lose_daemon();
            }
        };
        let mut is_stale = !was_accepted;
        for event in events.iter().filter(|event| !matches!(event, Event::TerminalOutputReady(_))) {
            self.link.has_config &= !matches!(event, Event::ConfigChanged {});
            is_stale |= !matches!(event, Event::ConversationChanged { .. });
            self.tell_screens(|screen, context| screen.event(event, context));
        }
        if is_stale {
            self.refresh();
        }
    }

    fn refresh(&mut self) {
        self.link.is_stale = std::mem::replace(&mut self.link.is_fetching, true);
        if !self.link.is_stale {
            let (client, has_config) =
                (self.options.client.clone(), std::mem::replace(&mut self.link.has_config, true));
            self.jobs.start(move || Finished::Fetch(fetch(&client, !has_config)));
        }
    }

    pub(super) fn call(
        &mut self,
        screen: ScreenId,
        host: Option<String>,
        method: &'static str,
        params: Value,
        then: Continuation,
        holds_input: bool,
    ) {
        let client = match host.map(|host| self.options.hosts.daemon(&host)) {
            None => self.options.client.clone(),
            Some(Ok(daemon)) => Client::new(daemon.socket),
            Some(Err(error)) => return self.show_toast(error.message, true),
        };
        let id = self.link.next_call;
        self.link.next_call += 1;
        self.link.calls.insert(id, Call { screen, then, holds_input });
        self.jobs.start(move || Finished::Call(id, client.request(method, &params).map(|(reply, _)| reply)));
    }

    pub(super) fn finish(&mut self, finished: Finished) {
        match finished {
            Finished::Call(id, reply) => {
                let Some(Call { screen, then, holds_input }) = self.link.calls.remove(&id) else { return };
                self.with_screen(screen, |screen, context| then(screen, reply, context));
                if holds_input {
                    self.link.fetches_to_effect = 1 + u8::from(self.link.is_fetching);
                    self.refresh();
                }
            }
            Finished::Fetch(fetched) => {
                self.link.is_fetching = false;
                match fetched {
                    Ok(fetched) => self.adopt(*fetched),
                    Err(error) => {
                        if !matches!(error, hive_protocol::client::ClientError::NotRunning { .. })
                            && !self.link.is_lost
                        {
                            self.show_toast(error.to_string(), true);
                        }
                        self.link.has_config = false;
                        self.retry_soon();
                    }
                }
                self.link.fetches_to_effect = self.link.fetches_to_effect.saturating_sub(1);
                if self.link.is_stale {
                    self.refresh();
                }
            }
            Finished::Hosts(hosts) => (self.model.hosts, self.frames.is_due) = (hosts, true),
            Finished::Notification(news) => self.act(|context| alert::notify(&news, context)),
            Finished::Start => {
                self.link.is_starting = false;
                self.link.retry_at = Some(Instant::now() + FIRST_PAUSE);
            }
        }
    }

    fn adopt(&mut self, Fetched { snapshot, overview, config }: Fetched) {
        let before = self.model.focused();
        (self.model.session, self.model.workspaces) = (snapshot.session, snapshot.workspaces);
        self.model.overview = overview.workspaces;
        self.last_pane = before.filter(|_| before != self.model.focused()).or(self.last_pane);
        match config {
            Some(Ok(Config { config })) => {
                let problems;
                (self.keymap, problems) = Keymap::from_config(&config);
                self.model.config = config;
                if !problems.is_empty() {
                    self.show_toast(problems.join("\n"), true);
                }
            }
            Some(Err(error)) => self.show_toast(error.to_string(), true),
            None => {}
        }
        self.frames.is_due = true;
        if self.link.events.is_none() {
            return;
        }
        (self.link.is_lost, self.link.has_model) = (false, true);
        if !std::mem::replace(&mut self.link.is_greeted, true) {
            self.link.pause = Duration::ZERO;
            self.tell_screens(|screen, context| screen.load(context));
        }
        if let Some(action) = self.options.action.take() {
            self.act(|context| context.run(action));
        }
        self.frames.may_attach = true;
        self.close_left_shell();
    }

    /// As in any terminal, `exit` closes a shell. Other programs leave their last words on the screen.
    fn close_left_shell(&mut self) {
        let ended =
            self.keys.typed_into.and_then(|pane| self.model.summary(pane)).filter(|it| it.exit.is_some());
        let shell = self.model.client.env.as_ref().and_then(|env| env.get("SHELL")?.rsplit('/').next());
        if let Some(pane) = ended.filter(|pane| pane.agent.is_none() && pane.label == shell.unwrap_or("sh")) {
            let pane = Some(pane.pane.into());
            self.keys.typed_into = None;
            self.act(|context| context.send(PaneClose { pane }));
        }
    }
}
