//! A bridge's loop: it takes one input at a time, and passes on what the client makes of it.

use std::collections::VecDeque;
use std::fs;
use std::io::{self, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::{Child, ExitCode, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, SystemTime};

use hive_core::Millis;
use rustix::stdio::stdin;
use rustix::termios::{self, OptionalActions};

use crate::backlog::Backlog;
use crate::client::{Client, Effect};
use crate::console::Console;
use crate::editor::{Editor, Key};
use crate::inputs::{Input, attend_agent, attend_daemons, attend_terminal, listen_again_on_request};
use crate::plan::Plan;
use crate::wire::{self, Command, Line, Reply};

const WAITING_INPUTS: usize = 64;
const KEPT_COMPLAINTS: usize = 12;
/// A daemon that takes nothing for this long is dropped, and connects again.
const DAEMON_PATIENCE: Duration = Duration::from_secs(2);

/// The whole life of a bridge.
pub fn run(plan: &str) -> ExitCode {
    let plan = serde_json::from_str::<Plan>(plan).map_err(io::Error::other);
    match plan.and_then(|plan| Bridge::start(plan)?.serve()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = write!(io::stdout(), "\r\n{}\r\n", hive_core::plain::one_line(&error.to_string()));
            ExitCode::FAILURE
        }
    }
}

struct Bridge {
    label: String,
    agent: Child,
    to_agent: Sender<Vec<u8>>,
    inputs: Receiver<Input>,
    daemon: Option<UnixStream>,
    client: Client,
    backlog: Backlog,
    console: Console,
    editor: Editor,
    /// Entered before the agent was ready for them.
    prompts: VecDeque<String>,
    complaints: VecDeque<String>,
}

impl Bridge {
    fn start(plan: Plan) -> io::Result<Bridge> {
        let mut raw = termios::tcgetattr(stdin())?;
        raw.make_raw();
        termios::tcsetattr(stdin(), OptionalActions::Now, &raw)?;
        let _ = fs::remove_file(&plan.socket);
        let listener = UnixListener::bind(&plan.socket)?;
        let (program, args) = plan.argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = std::process::Command::new(program);
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut agent = command.spawn().map_err(|error| io::Error::other(format!("{program}: {error}")))?;
        let (sender, inputs) = mpsc::sync_channel(WAITING_INPUTS);
        let to_agent = attend_agent(&mut agent, &sender);
        attend_terminal(sender.clone());
        listen_again_on_request(plan.socket.clone(), sender.clone())?;
        attend_daemons(listener, sender);
        Ok(Bridge {
            label: plan.label.clone(),
            console: Console::new(&plan.label),
            client: Client::new(plan),
            agent,
            to_agent,
            inputs,
            daemon: None,
            backlog: Backlog::default(),
            editor: Editor::default(),
            prompts: VecDeque::new(),
            complaints: VecDeque::new(),
        })
    }

    fn serve(mut self) -> io::Result<()> {
        loop {
            self.flush()?;
            match self.inputs.recv().map_err(io::Error::other)? {
                Input::Message(message) => self.client.hear(&message),
                Input::Complaint(line) => {
                    self.complaints.drain(..(self.complaints.len() + 1).saturating_sub(KEPT_COMPLAINTS));
                    self.complaints.push_back(line);
                }
                Input::AgentLeft => return self.mourn(),
                Input::Keys(bytes) if bytes.is_empty() => return Ok(()),
                Input::Keys(bytes) => {
                    for key in self.editor.feed(&bytes) {
                        match key {
                            Key::Enter(line) => self.enter(line),
                            Key::Interrupt => self.client.cancel(),
                            Key::Leave => return Ok(()),
                        }
                    }
                }
                Input::Connected(daemon) => {
                    // macOS refuses this once the other end has closed.
                    if daemon.set_write_timeout(Some(DAEMON_PATIENCE)).is_err() {
                        continue;
                    }
                    self.hang_up();
                    self.daemon = Some(daemon);
                    self.tell_daemon(&self.backlog.greeting(now()));
                }
                Input::Command(command) => self.client.obey(command),
            }
        }
    }

    fn enter(&mut self, line: String) {
        if line.trim().is_empty() {
            return;
        }
        let Some(open) = &self.console.request else { return self.prompts.push_back(line) };
        let id = |number: &str| {
            Some(open.choices.get(number.trim().parse::<usize>().ok()?.checked_sub(1)?)?.id.clone())
        };
        let request = open.number;
        match (&open.question, id(&line)) {
            (Some(_), _) => {
                let ids = line.split(',').map(id).collect::<Option<_>>();
                self.client
                    .obey(Command::Reply { request, reply: ids.map_or(Reply::Words(line), Reply::Choices) });
            }
            (None, Some(choice)) => self.client.obey(Command::Answer { request, choice }),
            (None, None) if line.trim().parse::<usize>().is_ok() => {}
            (None, None) => self.prompts.push_back(line),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Some(prompt) = self.prompts.pop_front_if(|_| self.client.is_ready()) {
            self.client.prompt(&prompt);
        }
        let mut failure = None;
        for effect in self.client.take_effects() {
            match effect {
                Effect::ToAgent(message) => drop(self.to_agent.send(wire::encode(&message))),
                Effect::Tell(record) => {
                    self.console.show(&record);
                    let line = Line { at: now(), record };
                    self.tell_daemon(&wire::encode(&line));
                    self.backlog.add(line);
                }
                Effect::GiveUp(why) => failure = Some(io::Error::other(why)),
            }
        }
        let columns = termios::tcgetwinsize(stdin()).map_or(80, |size| size.ws_col);
        let mut terminal = io::stdout().lock();
        terminal.write_all(self.console.take(&self.editor.draft(), columns.into()).as_bytes())?;
        terminal.flush()?;
        failure.map_or(Ok(()), Err)
    }

    fn mourn(&mut self) -> io::Result<()> {
        let why = format!("{} ended: {}", self.label, self.agent.wait()?);
        self.complaints.drain(..).for_each(|line| self.console.line("2", &line));
        self.prompts.clear();
        self.client.agent_left(why.clone());
        self.flush()?;
        Err(io::Error::other(why))
    }

    fn tell_daemon(&mut self, bytes: &[u8]) {
        if self.daemon.as_mut().is_some_and(|daemon| daemon.write_all(bytes).is_err()) {
            self.hang_up();
        }
    }

    fn hang_up(&mut self) {
        self.daemon.take().iter().for_each(|daemon| drop(daemon.shutdown(Shutdown::Both)));
    }
}

fn now() -> Millis {
    SystemTime::now().into()
}
