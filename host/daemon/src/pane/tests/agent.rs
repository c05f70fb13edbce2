//! A holder with an agent in it, and that agent's provider. They outlive a crash of the daemon.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::path::PathBuf;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use hive_agents::observe::{Errand, Followed, Hearing, Hook, Moment, Observation};
use hive_catalog::Entry;
use hive_core::event::{Bond, Event, EventKind, Tie};
use hive_holder::wire::{self, Exit, Hello, InputOutcome, Request, Screen};
use hive_term::{Capture, Size, Terminal};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::mpsc;

use crate::base::now;
use crate::pane::context::{Outside, Provider, Wire};
use crate::pane::{Later, Pane};

pub const MANIFEST: &str = r#"
manifestVersion: 1
id: wren
label: Wren
bin: wren
enabled: true
caps: { promptDelivery: typed, turnSignal: false, resume: none, supervise: human, blockedDetection: true }
prompt: { enterPauseMs: 200, interrupt: [escape] }
detect:
  default: idle
  rules:
    - { name: dialog, when: { phrase: "Enter to choose" }, then: permission }
    - { name: busy, when: { phrase: "wren is busy" }, then: working }
    - { name: ready, when: { phrase: "wren is ready" }, then: idle }
input:
  scope: { kind: live, from: [{ phrase: "»" }], until: { phrase: "wren is" } }
  prompt: ["»"]
"#;
const SIZE: Size = Size::new(60, 12);
/// Above every system's highest.
const NO_PROCESS: u32 = 0x7fff_fff0;

#[derive(Default)]
pub struct Agent {
    /// All that reached its terminal, an entry for each write.
    pub typed: Vec<String>,
    /// The prompts that it took up.
    pub entered: Vec<String>,
    pub input_box: String,
    pub is_busy: bool,
    /// Drawn in place of the input box.
    pub dialog: Option<String>,
    /// It reads and draws nothing.
    pub is_frozen: bool,
    /// It takes so many Enters for line breaks.
    pub folds_enters: usize,
    /// The holder never gets what is sent to it.
    pub loses_input: bool,
    /// The holder's receipts for input, while they are on their way.
    pub late_receipts: Option<Vec<wire::Event>>,
    /// The holder has a screen that it sends only when asked.
    pub holds_screen_back: bool,
    /// None without a provider.
    pub journal: Option<Vec<Event>>,
    /// What its provider makes of the next hook.
    pub hook: Option<(Moment, Vec<Event>)>,
    tell: Option<mpsc::Sender<Observation>>,
    tokens: Vec<String>,
    revision: u64,
    outbox: VecDeque<u8>,
    reader: Option<Waker>,
}

impl Agent {
    pub fn draw(&mut self) {
        let footer = if self.is_busy { "wren is busy" } else { "wren is ready" };
        let text = match &self.dialog {
            Some(question) => format!("{question}\n❯ 1. Yes\n  2. No\nEnter to choose"),
            None => format!("» {}\n{footer}", self.input_box),
        };
        let mut terminal = Terminal::new(SIZE);
        terminal.feed(format!("\x1b[?2004h{}", text.replace('\n', "\r\n")).as_bytes(), 0);
        self.revision += 1;
        let screen = Screen {
            snapshot: terminal.snapshot(),
            revision: self.revision,
            at_ms: now().0,
            foreground: None,
        };
        self.send(&wire::Event::Screen(screen));
    }

    pub fn exit(&mut self) {
        self.send(&wire::Event::Exited(Exit { code: Some(1), signal: None, at_ms: now().0 }));
    }

    pub fn send_late_receipts(&mut self) {
        self.late_receipts.take().iter().flatten().for_each(|receipt| self.send(receipt));
    }

    pub fn record(&mut self, events: Vec<Event>) {
        self.journal.as_mut().unwrap().extend(events.clone());
        self.observe(Observation::Journal(events));
    }

    fn observe(&self, observation: Observation) {
        self.tell.as_ref().unwrap().try_send(observation).unwrap();
    }

    fn send(&mut self, event: &wire::Event) {
        self.outbox.extend(wire::encode(event).unwrap());
        self.reader.take().into_iter().for_each(Waker::wake);
    }

    fn serve(&mut self, request: Request) {
        match request {
            Request::Input { .. } if self.loses_input => {}
            Request::Input { token, bytes } => {
                let is_repeated = token.as_ref().is_some_and(|token| self.tokens.contains(token));
                self.tokens.extend(token.clone());
                let outcome = if is_repeated { InputOutcome::Repeated } else { InputOutcome::Accepted };
                let receipt = wire::Event::InputAck { token, outcome };
                match &mut self.late_receipts {
                    Some(late) => late.push(receipt),
                    None => self.send(&receipt),
                }
                if !is_repeated {
                    self.read(
                        &String::from_utf8(bytes).unwrap().replace("\x1b[200~", "").replace("\x1b[201~", ""),
                    );
                }
            }
            Request::Capture { id, .. } => {
                if std::mem::take(&mut self.holds_screen_back) {
                    self.draw();
                }
                let capture = Capture { text: String::new(), lines: 0, truncated: false };
                self.send(&wire::Event::Captured { id, revision: self.revision, capture });
            }
            _ => {}
        }
    }

    fn read(&mut self, input: &str) {
        self.typed.push(input.to_owned());
        match input {
            _ if self.is_frozen => return,
            "\r" | "\x1b" if self.dialog.is_some() => self.dialog = None,
            _ if self.dialog.is_some() => {}
            "\r" if self.folds_enters > 0 => self.folds_enters -= 1,
            "\r" => {
                self.entered.push(std::mem::take(&mut self.input_box));
                self.is_busy = true;
            }
            "\x1b" => self.is_busy = false,
            "\x15" => self.input_box.clear(),
            _ if input.starts_with(char::is_control) => {}
            _ => self.input_box.push_str(input),
        }
        self.draw();
    }
}

/// As of now.
pub fn events(kinds: impl IntoIterator<Item = EventKind>) -> Vec<Event> {
    kinds.into_iter().map(|kind| Event { at: Some(now()), subagent: None, inherited: false, kind }).collect()
}

#[derive(Clone, Default)]
pub struct Shared(pub Rc<RefCell<Agent>>);

impl Outside for Shared {
    fn connect(&self, _: PathBuf) -> Later<io::Result<Box<dyn Wire>>> {
        let (mut agent, wire) = (self.0.borrow_mut(), Box::new(self.clone()));
        let (input_tokens, label) = (agent.tokens.clone(), String::new());
        let (version, holder_pid, child_pid) = (wire::VERSION, NO_PROCESS, NO_PROCESS);
        agent.outbox.clear();
        agent.send(&wire::Event::Hello(Hello {
            version,
            holder_pid,
            child_pid,
            label,
            size: SIZE,
            input_tokens,
        }));
        agent.draw();
        Box::pin(async { Ok(wire as _) })
    }

    fn observe(
        &self,
        _: &Pane,
        _: &Entry,
        _: Followed,
        tell: mpsc::Sender<Observation>,
    ) -> Option<io::Result<Box<dyn Provider>>> {
        let mut agent = self.0.borrow_mut();
        let past = Observation::Journal(agent.journal.clone()?);
        let bond = Observation::Bond(Bond::Exact(Tie { session: "s".into(), evidence: "a test".into() }));
        agent.tell = Some(tell);
        [bond, Observation::Opened, past, Observation::CaughtUp].into_iter().for_each(|it| agent.observe(it));
        Some(Ok(Box::new(self.clone())))
    }
}

impl Provider for Shared {
    fn hear(&self, errand: Errand) {
        match errand {
            Errand::Hear(hooked) => {
                let (moment, events) = self.0.borrow_mut().hook.take().unwrap();
                if !(hooked.may_go_on && moment == Moment::Stopping) {
                    self.0.borrow().observe(Observation::Hook(events.clone()));
                }
                let hook = Hook { event: hooked.event, payload: hooked.payload, session: None };
                (hooked.heard)(Hearing { hook, moment, events });
            }
            Errand::Encode(_, answer, encoded) => encoded(Some(format!("{answer:?}"))),
        }
    }

    fn prompted(&self, _: hive_agents::observe::SentPrompt) {}

    fn nudge(&self) {}

    fn finish(&self) {}
}

impl AsyncRead for Shared {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let mut agent = self.0.borrow_mut();
        agent.reader = Some(context.waker().clone());
        let count = agent.outbox.len().min(buffer.remaining());
        buffer.put_slice(&agent.outbox.drain(..count).collect::<Vec<_>>());
        if count == 0 { Poll::Pending } else { Poll::Ready(Ok(())) }
    }
}

impl AsyncWrite for Shared {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, frame: &[u8]) -> Poll<io::Result<usize>> {
        let (request, length) = wire::decode(frame).unwrap().unwrap();
        self.0.borrow_mut().serve(request);
        Poll::Ready(Ok(length))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
