//! What an ACP tab learns from its bridge, which stands in for a provider.

use std::rc::Rc;
use std::sync::Arc;

use hive_agents::observe::Observation;
use hive_bridge::wire::{self, Command, Line, Record, Request, Session};
use hive_catalog::manifest::Chat;
use hive_core::WaitKind;
use hive_core::event::{Bond, Event, EventKind, Tie};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::OwnedReadHalf;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::{Pane, Resident, approvals};
use crate::base::Chore;

const READ_BYTES: usize = 64 * 1024;

/// Stops listening when dropped.
pub struct Bridge {
    /// What waits for an answer.
    pub request: Option<Request>,
    /// The id and the text so far of the message that is being written.
    message: (String, String),
    commands: UnboundedSender<Command>,
    _listener: Chore,
}

impl Bridge {
    pub(super) fn connect(pane: &Rc<Pane>) -> Bridge {
        let (commands, outbox) = mpsc::unbounded_channel();
        let pane = pane.clone();
        let listener = pane
            .clone()
            .spawn(async move { tokio::join!(attend(&pane, outbox), approvals::relay_to_bridge(&pane)) });
        Bridge { request: None, message: Default::default(), commands, _listener: Chore(listener) }
    }

    pub fn send(&self, command: Command) {
        let _ = self.commands.send(command);
    }

    fn events(&mut self, record: Record) -> Vec<EventKind> {
        match record {
            Record::Session(Session { title, model, .. }) => {
                title.map(EventKind::Title).into_iter().chain(model.map(EventKind::Model)).collect()
            }
            Record::TurnStarted { id } => vec![EventKind::TurnStarted { id }],
            Record::TurnEnded { outcome, detail } => vec![EventKind::TurnEnded { outcome, detail }],
            Record::Text { id, role, text } => {
                if self.message.0 != id {
                    self.message = (id.clone(), String::new());
                }
                self.message.1.push_str(&text);
                vec![EventKind::Message { id, role, text: self.message.1.clone() }]
            }
            Record::Tool(wire::Tool { id, name, summary, input, edits, output, outcome }) => {
                let end = outcome.map(|outcome| EventKind::ToolEnded { id: id.clone(), outcome, output });
                let edits = (!edits.is_empty()).then(|| EventKind::ToolEdits { id: id.clone(), edits });
                [EventKind::ToolStarted { id, name, summary, input }]
                    .into_iter()
                    .chain(edits)
                    .chain(end)
                    .collect()
            }
            Record::Asking { request } => {
                let start = request.as_ref().map(|request| EventKind::WaitStarted {
                    id: request.tool.id.clone(),
                    kind: if request.question.is_some() { WaitKind::Question } else { WaitKind::Permission },
                    text: request.text(),
                    choices: request.choices.iter().map(|choice| choice.label.clone()).collect(),
                });
                let ended = std::mem::replace(&mut self.request, request);
                ended.map(|it| EventKind::WaitEnded { id: it.tool.id }).into_iter().chain(start).collect()
            }
            Record::Hello { .. } | Record::CaughtUp | Record::Unknown => Vec::new(),
        }
    }
}

async fn attend(pane: &Rc<Pane>, mut outbox: UnboundedReceiver<Command>) {
    let socket = pane.context.places.bridge_socket(pane.id);
    loop {
        // A bridge listens before it draws anything.
        let revision = pane.state().screen_revision;
        if let Ok(stream) = UnixStream::connect(&socket).await {
            let (lines, mut commands) = stream.into_split();
            let forward = async {
                while let Some(command) = outbox.recv().await {
                    let _ = commands.write_all(&wire::encode(&command)).await;
                }
                std::future::pending().await
            };
            tokio::select! {
                () = listen(pane, lines) => {}
                () = forward => {}
            }
        } else if pane.until(None, |state| (state.screen_revision != revision).then_some(())).await.is_err() {
            return;
        }
    }
}

async fn listen(pane: &Rc<Pane>, lines: OwnedReadHalf) {
    let mut lines = BufReader::with_capacity(READ_BYTES, lines);
    let mut batch = Vec::new();
    loop {
        let mut line = Vec::new();
        let Ok(1..) = lines.read_until(b'\n', &mut line).await else { return };
        batch.extend(serde_json::from_slice::<Line>(&line));
        if !lines.buffer().contains(&b'\n') {
            let batch = std::mem::take(&mut batch);
            pane.update(|state| {
                if let Some(resident) = &mut state.resident {
                    batch.into_iter().for_each(|line| resident.hear_bridge(line));
                }
            });
            tokio::task::yield_now().await;
        }
    }
}

impl Resident {
    fn hear_bridge(&mut self, Line { at, record }: Line) {
        let Some(bridge) = &mut self.bridge else { return };
        let first = match &record {
            Record::Hello { .. } => {
                (bridge.message, bridge.request) = Default::default();
                Some(Observation::Opened)
            }
            Record::CaughtUp => Some(Observation::CaughtUp),
            Record::Session(session @ Session { id: Some(id), .. }) => {
                // What the manifest says of the agent's terminal interface does not hold here.
                let agent = Arc::make_mut(&mut self.entry.agent);
                (agent.chat, agent.options) = (chat_of(session), Vec::new());
                let tie = Tie { session: id.clone(), evidence: "its ACP connection".to_owned() };
                Some(Observation::Bond(Bond::Exact(tie)))
            }
            _ => None,
        };
        let event = |kind| Event { at: Some(at), subagent: None, inherited: false, kind };
        let events = bridge.events(record).into_iter().map(event).collect();
        first.into_iter().chain([Observation::Journal(events)]).for_each(|it| self.take_in(it));
    }
}

fn chat_of(session: &Session) -> Chat {
    let pairs = |all: &[wire::Named]| all.iter().map(|it| (it.id.clone(), it.name.clone())).collect();
    let switch_model = (!session.models.is_empty()).then(|| "/model {model}".to_owned());
    Chat {
        commands: pairs(&session.commands),
        models: pairs(&session.models),
        switch_model,
        ..Chat::default()
    }
}
