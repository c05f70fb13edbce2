//! One pane, and what a daemon would put around it.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use hive_agents::observe::Moment;
use hive_config::{Paths, Places};
use hive_core::Outcome;
use hive_core::event::{EventKind, Role};
use hive_protocol::PaneId;
use hive_protocol::methods::{AgentStatus, HookReply, QueueState};
use serde_json::json;
use tokio::task::{JoinHandle, LocalSet};
use tokio::time::sleep;

use super::agent::{Agent, MANIFEST, Shared, events};
use crate::base::{Store, now};
use crate::pane::hooks::{self, HookEnd};
use crate::pane::{Briefing, Context, Host, Later, News, Offer, Pane, PaneRecord, Stored, Ticket};

pub struct Rig {
    pub pane: Rc<Pane>,
    pub above: Rc<Above>,
    tasks: LocalSet,
    agent: Shared,
    home: tempfile::TempDir,
}

impl Rig {
    /// Only its screen tells what this agent does.
    pub async fn new() -> Rig {
        Rig::start(None).await
    }

    pub async fn with_provider() -> Rig {
        Rig::start(Some(Vec::new())).await
    }

    async fn start(journal: Option<Vec<hive_core::event::Event>>) -> Rig {
        let (home, agent, above) = (tempfile::tempdir().unwrap(), Shared::default(), Rc::<Above>::default());
        agent.0.borrow_mut().journal = journal;
        let folder = Paths::under(home.path()).agents().join("wren");
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("agent.yaml"), MANIFEST).unwrap();
        let (tasks, pane) = open(&home, &agent, &above).await;
        let rig = Rig { pane, above, tasks, agent, home };
        rig.until(|rig| rig.pane.state().is_at_rest()).await;
        rig
    }

    /// Ends every task where it stands, and opens the pane again from the state file.
    pub async fn crash(&mut self) {
        self.tasks = LocalSet::new();
        self.agent().loses_input = false;
        (self.tasks, self.pane) = open(&self.home, &self.agent, &self.above).await;
    }

    pub fn agent(&self) -> RefMut<'_, Agent> {
        self.agent.0.borrow_mut()
    }

    /// Changes the agent, and has it draw that.
    pub fn show(&self, change: impl FnOnce(&mut Agent)) {
        change(&mut self.agent());
        self.agent().draw();
    }

    pub async fn run<T>(&self, work: impl Future<Output = T>) -> T {
        self.tasks.run_until(work).await
    }

    /// It goes on whenever the rig runs.
    pub fn begin<T: 'static>(&self, work: impl AsyncFnOnce(Rc<Pane>) -> T + 'static) -> JoinHandle<T> {
        self.tasks.spawn_local(work(self.pane.clone()))
    }

    pub async fn pass(&self, seconds: f64) {
        self.run(sleep(Duration::from_secs_f64(seconds))).await;
    }

    pub async fn until(&self, holds: impl Fn(&Rig) -> bool) {
        for _ in 0..20_000 {
            if holds(self) {
                return;
            }
            self.pass(0.005).await;
        }
        panic!("it never came: {:?}, after {:?}", self.pane.state().explanation(), self.agent().typed);
    }

    pub async fn until_status(&self, status: AgentStatus) {
        self.until(|rig| rig.pane.state().status() == Some(status)).await;
    }

    pub async fn send(&self, text: &str) -> Ticket {
        self.run(self.pane.submit(Offer::of(text.to_owned()))).await.unwrap()
    }

    pub async fn until_pasted(&self, text: &str) {
        self.until(|rig| rig.agent().typed.iter().any(|it| it == text)).await;
    }

    /// Sends a prompt, and lets its turn get well under way.
    pub async fn start_turn(&self, text: &str) -> Ticket {
        let ticket = self.send(text).await;
        self.until_status(AgentStatus::Working).await;
        if self.agent().journal.is_some() {
            self.agent().record(events(opening(text)));
        }
        self.pass(2.0).await;
        ticket
    }

    pub fn queue(&self) -> Vec<(String, QueueState)> {
        self.pane.state().queue().into_iter().map(|prompt| (prompt.text, prompt.state)).collect()
    }

    /// Runs a hook that the provider reads as `kinds`.
    pub fn hook(&self, moment: Moment, kinds: Vec<EventKind>, end: Printer) -> JoinHandle<()> {
        self.agent().hook = Some((moment, events(kinds)));
        let heard = self.pane.hear_hook("hook".into(), Vec::new(), now()).unwrap();
        self.tasks.spawn_local(hooks::answer(heard, end))
    }
}

async fn open(home: &tempfile::TempDir, agent: &Shared, above: &Rc<Above>) -> (LocalSet, Rc<Pane>) {
    let (store, _) = Store::open(&home.path().join("state.db")).unwrap();
    let record: PaneRecord = store.get("1").unwrap_or_else(|| {
        let fields = json!({
            "id": "1", "terminal_id": "t", "label": "wren", "argv": ["wren"], "agent": "wren", "is_shell": false,
            "cwd": home.path(), "created": now(),
        });
        serde_json::from_value(fields).unwrap()
    });
    store.note(&record);
    let mut panes = BTreeMap::from([(record.id, Stored::new(record))]);
    Stored::complete(&store, &mut panes).unwrap();
    let context =
        Rc::new(Context::new(Places::new(Paths::under(home.path())), store, Rc::new(agent.clone())).unwrap());
    assert!(context.agents.common().get("wren").is_some(), "{:?}", context.agents.common().failures());
    let (tasks, stored) = (LocalSet::new(), panes.into_values().next().unwrap());
    let pane = tasks.run_until(async { Pane::open(&context, above.clone(), stored) }).await;
    tasks.run_until(pane.until_greeted()).await;
    (tasks, pane)
}

pub fn opening(prompt: &str) -> Vec<EventKind> {
    let (id, text) = (prompt.to_owned(), prompt.to_owned());
    vec![EventKind::TurnStarted { id: id.clone() }, EventKind::Message { id, role: Role::User, text }]
}

pub fn closing(reply: &str) -> Vec<EventKind> {
    vec![EventKind::Message { id: reply.to_owned(), role: Role::Assistant, text: reply.to_owned() }, ended()]
}

pub fn ended() -> EventKind {
    EventKind::TurnEnded { outcome: Outcome::Finished, detail: None }
}

/// A hook's process.
#[derive(Clone, Default)]
pub struct Printer {
    pub printed: Rc<RefCell<Vec<String>>>,
    /// How long it takes to read a reply.
    pub lag: Duration,
    pub leaves_before_its_answer: bool,
}

impl HookEnd for Printer {
    async fn send(&mut self, reply: &HookReply) -> bool {
        sleep(self.lag).await;
        let is_there = reply.output.is_none() || !self.leaves_before_its_answer;
        self.printed.borrow_mut().extend(reply.output.clone().filter(|_| is_there));
        is_there
    }

    async fn confirms(&mut self) -> bool {
        true
    }

    async fn hung_up(&self) {
        std::future::pending().await
    }
}

#[derive(Default)]
pub struct Above {
    pub notices: RefCell<Vec<&'static str>>,
    /// The next change of status panics.
    pub has_bug: Cell<bool>,
}

impl Host for Above {
    fn project(&self, _: PaneId) -> Option<(String, Option<String>)> {
        assert!(!self.has_bug.take(), "a bug");
        None
    }

    fn notice(&self, news: &News) {
        self.notices.borrow_mut().push(news.what);
    }

    fn position(&self, _: PaneId) -> Option<(usize, usize)> {
        None
    }

    fn folder_changed(&self) {}

    fn closed(&self, _: PaneId) {}

    fn is_relayed(&self, _: PaneId) -> bool {
        false
    }

    fn briefing(&self, _: &Pane, _: bool) -> Option<Briefing> {
        None
    }

    fn runs_agent(&self, _: PaneId) -> bool {
        false
    }

    fn consult(&self, _: PaneId, _: Offer) -> Later<()> {
        Box::pin(async {})
    }
}
