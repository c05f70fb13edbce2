//! A bridge's pipes, terminal and socket. Each is read or written by a thread that sleeps on it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::process::Child;
use std::sync::mpsc::{self, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, WaitId, WaitIdOptions};
use rustix::stdio::stdin;
use serde_json::Value;

use crate::wire::Command;

/// Limit on ACP: bytes of a line from the agent. A longer one is skipped.
const MAX_LINE_BYTES: u64 = 32 * 1024 * 1024;
const MAX_COMPLAINT_BYTES: u64 = 4096;
/// Between the agent's exit and the end of what it wrote.
const LAST_WORDS: Duration = Duration::from_millis(100);

pub enum Input {
    Message(Value),
    Complaint(String),
    AgentLeft,
    Keys(Vec<u8>),
    Connected(UnixStream),
    Command(Command),
}

/// Gives the way to its input. An agent that is not reading must not keep its output from being read.
pub fn attend_agent(agent: &mut Child, inputs: &SyncSender<Input>) -> Sender<Vec<u8>> {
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
pub fn attend_terminal(inputs: SyncSender<Input>) {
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
pub fn listen_again_on_request(socket: PathBuf, inputs: SyncSender<Input>) -> io::Result<()> {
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

pub fn attend_daemons(listener: UnixListener, inputs: SyncSender<Input>) {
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
