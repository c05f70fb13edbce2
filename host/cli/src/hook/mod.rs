//! `hive hook EVENT`: what an agent's hook runs.
//!
//! Agents wait for it and read meaning into its output and exit code, so it fails in silence.

mod shrink;
mod then;

use std::io::{self, IsTerminal, Read, Write};
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use hive_protocol::client::{Client, Stream};
use hive_protocol::condition::now_ms;
use hive_protocol::methods::{AgentHook, HookReply};
use hive_protocol::{PaneId, frame};

/// The first argument that makes the binary a hook.
pub const ARGUMENT: &str = "hook";

/// Limit on hooks: a hook's wait for the daemon. Then the agent goes on without it.
const PATIENCE: Duration = Duration::from_millis(800);
const LONGEST_DECISION: Duration = Duration::from_secs(3600);
const MOST_READ: u64 = 256 << 20;
/// Limit on hooks: bytes of a payload. Its long strings are cut to fit.
///
/// Leaves room in a frame for the rest of the request.
const MOST_SENT: usize = frame::MAX_BYTES - (16 << 10);

pub fn run() -> ExitCode {
    let at = now_ms();
    let (extend, extensions) = mpsc::channel();
    let own = then::command().map(|command| (command, read_input().unwrap_or_default()));
    let input = own.as_ref().map(|(_, input)| input.clone());
    // Both the agent's input and the daemon can stall, and the thread ends with the process.
    let _ = thread::Builder::new().spawn(move || converse(at, &input.or_else(read_input)?, &extend));
    let code = own.map_or(ExitCode::SUCCESS, |(command, input)| then::run(&command, &input));
    let mut patience = PATIENCE;
    while let Ok(longer) = extensions.recv_timeout(patience) {
        patience = PATIENCE + longer;
    }
    code
}

/// Read even outside a pane, or the agent would write to a closed pipe.
fn read_input() -> Option<Vec<u8>> {
    let mut input = Vec::new();
    if !io::stdin().is_terminal() {
        io::stdin().take(MOST_READ).read_to_end(&mut input).ok()?;
    }
    Some(input)
}

/// Prints the daemon's answer, if it has one. `extend` is told how much longer that may take.
fn converse(at: u64, input: &[u8], extend: &mpsc::Sender<Duration>) -> Option<()> {
    let (mut reply, mut stream) = forward(at, input)?;
    while let Some(wait_ms) = reply.wait_ms {
        extend.send(Duration::from_millis(wait_ms).min(LONGEST_DECISION)).ok()?;
        reply = stream.receive().ok()??;
    }
    let output = reply.output?;
    extend.send(Duration::ZERO).ok()?;
    let mut stdout = io::stdout().lock();
    stdout.write_all(output.as_bytes()).and_then(|()| stdout.flush()).ok()?;
    stream.send_frame(b"{}\n").ok()
}

fn forward(at: u64, input: &[u8]) -> Option<(HookReply, Stream)> {
    let pane = PaneId::parse(&env::var("HIVE_PANE_ID").ok()?)?;
    if crate::hooks::stands_down() {
        return None;
    }
    let client = Client::new(env::var_os("HIVE_SOCKET_PATH")?);
    let mut words = env::args_os().skip(2).filter_map(|word| word.into_string().ok());
    let event = words.find(|word| !word.starts_with('-'))?;
    let payload = shrink::to_fit(String::from_utf8_lossy(input).into_owned(), MOST_SENT);
    let ancestry = hive_os::process::ancestors(std::process::id());
    client.open(&AgentHook { pane, event, payload, at, ancestry }).ok()
}
