//! `ctl list --all-hosts`: every machine is asked at once, and what it says is taken as data.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Read;
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use hive_config::RemoteHost;
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use super::ssh::{Call, Manner, Remote};
use super::{LOCAL, hosts};
use crate::ctl::list;
use crate::failure::Failure;
use crate::host::{Host, SESSION_FLAG};
use crate::output::{Outcome, Output, join_words};

/// Limit on other devices and machines: bytes of a host's listing. A larger one is refused.
const MAX_ANSWER_BYTES: usize = 4 << 20;
/// Limit on other devices and machines: characters of a text in a host's listing. The rest is cut.
const MAX_TEXT_CHARACTERS: usize = 4096;
/// Limit on other devices and machines: panes of a host's listing. With more it is refused.
///
/// A table pads every row to its widest cell, so the rows need a limit of their own.
const MAX_TILES: usize = 4096;
/// For ssh to exit once it has closed its output.
const PAUSE: Duration = Duration::from_millis(2);

type Frames = Result<Vec<Value>, Failure>;

pub fn list(timeout_ms: u32, output: Output) -> Outcome {
    let patience = Duration::from_millis(timeout_ms.into());
    let (mut remotes, here) = (hosts::configured()?, Host::find()?);
    remotes.remove(LOCAL);
    let (sender, arrivals) = mpsc::channel();
    for (place, (name, host)) in (1..).zip(remotes) {
        let sender = sender.clone();
        thread::spawn(move || sender.send((place, ask(&name, host, patience), name)));
    }
    thread::spawn(move || {
        let frames = beside(move || list::frames(&here, None)).recv_timeout(patience);
        sender.send((0, frames.unwrap_or_else(|_| Err(silence(patience))), LOCAL.to_owned()))
    });

    let mut answers = BTreeMap::new();
    for (place, frames, name) in arrivals {
        let frames = frames.map_err(|failure| cleaned(&failure.message));
        if !output.json {
            output.result(Value::Null, || describe(&name, &frames))?;
        }
        answers.insert(place, (name, frames));
    }
    let (mut merged, mut hosts) = (Vec::new(), Vec::new());
    for (name, frames) in answers.into_values() {
        hosts.push(json!({"name": name, "reachable": frames.is_ok(), "error": frames.as_ref().err()}));
        for mut frame in frames.unwrap_or_default() {
            frame["host"] = json!(name);
            frame["tiles"].as_array_mut().into_iter().flatten().for_each(|tile| tile["host"] = json!(name));
            merged.push(frame);
        }
    }
    output.result(json!({"frames": merged, "loose": [], "hosts": hosts}), String::new)
}

fn describe(name: &str, frames: &Result<Vec<Value>, String>) -> String {
    match frames {
        Err(error) => format!("{name}: unreachable: {}", join_words(error)),
        Ok(frames) if frames.is_empty() => format!("{name}: no panes"),
        Ok(frames) => format!("{name}:\n  {}", list::table_of_frames(frames).replace('\n', "\n  ")),
    }
}

fn ask(name: &str, host: RemoteHost, patience: Duration) -> Frames {
    let mut words = ["--json", "ctl", "list"].map(OsString::from).to_vec();
    words.extend(SESSION_FLAG.get().map(|session| format!("--session={session}").into()));
    let mut call = Call::new(Remote::new(name, host)?, &words, Manner::Unattended(patience))?;
    let mut ssh = Running(call.start()?);
    let deadline = Instant::now() + patience;
    let left = || deadline.saturating_duration_since(Instant::now());
    let printed = capture(ssh.0.stdout.take().expect("it is piped"));
    let remarks = capture(ssh.0.stderr.take().expect("it is piped"));
    let printed = printed.recv_timeout(left()).map_err(|_| silence(patience))?;
    if printed.len() > MAX_ANSWER_BYTES {
        return Err(unusable(format!("its answer is over {} MiB", MAX_ANSWER_BYTES >> 20)));
    }
    let status = loop {
        match ssh.0.try_wait()? {
            Some(status) => break status,
            None if left().is_zero() => return Err(silence(patience)),
            None => thread::sleep(PAUSE),
        }
    };
    call.exit_code(status)?;
    // A login script may print before or after the answer.
    let mut lines =
        printed.rsplit(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    match lines.find(|line: &Value| line["frames"].is_array() || line["message"].is_string()) {
        Some(answer) => frames_of(answer),
        None => {
            let remarks = remarks.recv_timeout(left()).unwrap_or_default();
            let remarks = join_words(&String::from_utf8_lossy(&remarks));
            Err(unusable(format!("it printed no list of panes ({status}) {remarks}").trim_end()))
        }
    }
}

fn frames_of(mut answer: Value) -> Frames {
    clean(&mut answer);
    let Value::Array(frames) = answer["frames"].take() else {
        return Err(unusable(answer["message"].as_str().unwrap_or_default()));
    };
    let count = |frame: &Value| {
        frame["tiles"].as_array().filter(|tiles| tiles.iter().all(Value::is_object)).map(Vec::len)
    };
    match frames.iter().map(count).sum::<Option<usize>>() {
        Some(..=MAX_TILES) => Ok(frames),
        Some(_) => Err(unusable(format!("it lists over {MAX_TILES} panes"))),
        None => Err(unusable("its list of panes is malformed")),
    }
}

fn clean(value: &mut Value) {
    match value {
        Value::String(text) => *text = cleaned(text),
        Value::Array(items) => items.iter_mut().for_each(clean),
        Value::Object(fields) => {
            fields.retain(|key, _| cleaned(key) == *key);
            fields.values_mut().for_each(clean);
        }
        _ => {}
    }
}

fn cleaned(text: &str) -> String {
    crate::output::printable(&text.chars().take(MAX_TEXT_CHARACTERS).collect::<String>())
}

/// Reads to the end, or one byte past the limit.
fn capture(pipe: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    beside(move || {
        let mut bytes = Vec::new();
        let _ = pipe.take(MAX_ANSWER_BYTES as u64 + 1).read_to_end(&mut bytes);
        bytes
    })
}

/// Runs on a thread that nobody has to wait for.
fn beside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Receiver<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(work()));
    receiver
}

fn silence(patience: Duration) -> Failure {
    unusable(format!("no answer within {} ms", patience.as_millis()))
}

fn unusable(reason: impl ToString) -> Failure {
    Failure::new("UNAVAILABLE", reason)
}

/// Dropping it ends an ssh that still runs, with its proxy commands.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
            let _ = self.0.wait();
        }
    }
}
