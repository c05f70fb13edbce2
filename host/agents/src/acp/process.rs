//! A bridge's pipes, terminal and socket. Each is read or written by a thread that sleeps on it.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::process::{Child, ExitCode, Stdio};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use hive_runtime::Millis;
use rustix::process::{Pid, WaitId, WaitIdOptions};
use rustix::stdio::stdin;
use rustix::termios::{self, OptionalActions};
use serde_json::Value;

use super::Plan;
use super::backlog::Backlog;
use super::client::{Client, Effect};
use super::console::Console;
use super::editor::{Editor, Key};
use super::wire::{self, Command, Line};

/// A longer line from the agent is skipped.
const MAX_LINE_BYTES: u64 = 32 * 1024 * 1024;
const WAITING_INPUTS: usize = 64;
const KEPT_COMPLAINTS: usize = 12;
const MAX_COMPLAINT_BYTES: u64 = 4096;
/// A daemon that takes nothing for this long is dropped, and connects again.
const DAEMON_PATIENCE: Duration = Duration::from_secs(2);
/// Between the agent's exit and the end of what it wrote.
const LAST_WORDS: Duration = Duration::from_millis(100);

enum Input {
    Message(Value),
    Complaint(String),
    AgentLeft,
    Keys(Vec<u8>),
    Connected(UnixStream),
    Command(Command),
}

/// The whole life of a bridge.
pub fn run(plan: &str) -> ExitCode {
    let plan = serde_json::from_str::<Plan>(plan).map_err(io::Error::other);
    match plan.and_then(|plan| Bridge::start(plan)?.serve()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = write!(io::stdout(), "\r\n{}\r\n", error.to_string().replace(char::is_control, " "));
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
                    daemon.set_write_timeout(Some(DAEMON_PATIENCE))?;
                    self.hang_up();
                    self.daemon = Some(daemon);
                    self.tell_daemon(&self.backlog.greeting(now()));
                }
                Input::Command(command) => self.client.obey(command),
            }
        }
    }

    fn enter(&mut self, line: String) {
        let number = line.trim().parse::<usize>().ok();
        match (&self.console.request, number) {
            (Some(request), Some(number @ 1..)) => {
                if let Some(choice) = request.choices.get(number - 1) {
                    self.client.obey(Command::Answer { request: request.number, choice: choice.id.clone() });
                }
            }
            _ if line.trim().is_empty() => {}
            _ => self.prompts.push_back(line),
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

/// Gives the way to its input. An agent that is not reading must not keep its output from being read.
fn attend_agent(agent: &mut Child, inputs: &SyncSender<Input>) -> Sender<Vec<u8>> {
    let (output, errors) = (agent.stdout.take(), agent.stderr.take());
    read_lines(output.expect("it is piped"), MAX_LINE_BYTES, inputs.clone(), |line| {
        serde_json::from_slice(line).ok().map(Input::Message)
    });
    read_lines(errors.expect("it is piped"), MAX_COMPLAINT_BYTES, inputs.clone(), |line| {
        Some(Input::Complaint(String::from_utf8_lossy(line).trim_end().to_owned()))
    });
    // What it started may keep its pipes open, so their end tells nothing.
    let (pid, inputs) = (Pid::from_child(agent), inputs.clone());
    thread::spawn(move || {
        let _ = rustix::io::retry_on_intr(|| {
            rustix::process::waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT)
        });
        thread::sleep(LAST_WORDS);
        inputs.send(Input::AgentLeft).is_ok()
    });
    let (sender, lines) = mpsc::channel::<Vec<u8>>();
    let mut input = agent.stdin.take().expect("it is piped");
    thread::spawn(move || lines.iter().try_for_each(|line| input.write_all(&line)));
    sender
}

/// No keys mean that the terminal is gone.
fn attend_terminal(inputs: SyncSender<Input>) {
    thread::spawn(move || {
        let mut buffer = vec![0; 64 * 1024];
        loop {
            let count = rustix::io::retry_on_intr(|| rustix::io::read(stdin(), &mut buffer)).unwrap_or(0);
            if inputs.send(Input::Keys(buffer[..count].to_vec())).is_err() || count == 0 {
                return;
            }
        }
    });
}

/// A daemon that finds the socket deleted sends this signal.
fn listen_again_on_request(socket: PathBuf, inputs: SyncSender<Input>) -> io::Result<()> {
    let (mut requests, sender) = UnixStream::pair()?;
    signal_hook::low_level::pipe::register(signal_hook::consts::SIGURG, sender)?;
    thread::spawn(move || {
        while requests.read_exact(&mut [0]).is_ok() {
            if let Ok(listener) = UnixListener::bind(&socket) {
                attend_daemons(listener, inputs.clone());
            }
        }
    });
    Ok(())
}

fn attend_daemons(listener: UnixListener, inputs: SyncSender<Input>) {
    thread::spawn(move || {
        for daemon in listener.incoming().flatten() {
            let Ok(commands) = daemon.try_clone() else { continue };
            let _ = inputs.send(Input::Connected(daemon));
            read_lines(commands, MAX_LINE_BYTES, inputs.clone(), |line| {
                serde_json::from_slice(line).ok().map(Input::Command)
            });
        }
    });
}

fn read_lines(
    source: impl Read + Send + 'static,
    limit: u64,
    inputs: SyncSender<Input>,
    parse: fn(&[u8]) -> Option<Input>,
) {
    thread::spawn(move || {
        let mut source = BufReader::new(source);
        loop {
            let mut line = Vec::new();
            let Ok(1..) = source.by_ref().take(limit).read_until(b'\n', &mut line) else { return };
            if !line.ends_with(b"\n") {
                let _ = source.skip_until(b'\n');
            }
            if parse(&line).is_some_and(|input| inputs.send(input).is_err()) {
                return;
            }
        }
    });
}
