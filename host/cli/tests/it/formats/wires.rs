//! What holders and ACP bridges of each set said, and were told. They outlive an upgrade.

use std::collections::BTreeSet;
use std::fs;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use hive_bridge::wire::{Command, Line};
use hive_holder::wire::{self, Decoder, Event, Request};
use hive_holder::{Launch, Size};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{NEW_SET, assert_whole, sets};
use crate::support::{Hive, PROGRAM, in_workspace};

const CHILD: &str = r#"printf '\033]2;a title\007\033]7501;state=blocked:kind=question\007name? '
read name; set -m; sh -c "printf '\033[1mhello $name\033[m\n'; read more"; exit 3"#;

/// A real holder, and all the bytes that it has sent.
pub struct Holder {
    stream: UnixStream,
    decoder: Decoder,
    pub heard: Vec<u8>,
    pub events: Vec<Event>,
}

impl Holder {
    pub fn launch(hive: &Hive, label: String) -> Launch {
        Launch {
            socket: hive.path("holder"),
            argv: ["sh", "-c", CHILD].map(String::from).into(),
            cwd: hive.path("project"),
            env: vec![("PATH".into(), "/usr/bin:/bin".into())],
            size: Size { columns: 30, rows: 4 },
            label,
        }
    }

    pub fn start(hive: &Hive, label: String) -> Holder {
        let (mut command, launch) = (hive.program(PROGRAM), Holder::launch(hive, label));
        command.arg(hive_daemon::HOLDER_ARGUMENT);
        hive_holder::launch(command, &launch).unwrap();
        let stream = UnixStream::connect(&launch.socket).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Holder { stream, decoder: Decoder::default(), heard: Vec::new(), events: Vec::new() }
    }

    pub fn send(&mut self, frame: &[u8]) {
        self.stream.write_all(frame).unwrap();
    }

    /// Returns once some event so far is the wanted one.
    #[track_caller]
    pub fn until(&mut self, is_wanted: impl Fn(&Event) -> bool) {
        while !self.events.iter().any(&is_wanted) {
            let mut byte = [0];
            assert!(self.stream.read_exact(&mut byte).is_ok(), "it never came: {:?}", self.events);
            self.heard.extend(byte);
            self.decoder.push(&byte);
            self.events.extend(self.decoder.pop::<Event>().unwrap());
        }
    }
}

impl Drop for Holder {
    fn drop(&mut self) {
        let _ = self.stream.write_all(&wire::encode(&Request::Close).unwrap());
        let _ = self.stream.read_to_end(&mut Vec::new());
    }
}

fn frames<T: DeserializeOwned>(mut bytes: &[u8]) -> Vec<(T, &[u8])> {
    let mut frames = Vec::new();
    while !bytes.is_empty() {
        let (message, length) = wire::decode(bytes).unwrap().expect("the last frame is whole");
        frames.push((message, &bytes[..length]));
        bytes = &bytes[length..];
    }
    frames
}

/// `unknown` is the last case of its type, so its number says how many others there are.
fn check_frames<T: Serialize + DeserializeOwned>(name: &str, unknown: T) {
    let case = |frame: &[u8]| frame[4];
    let mut frozen = BTreeSet::new();
    for set in sets() {
        let bytes = fs::read(set.join(format!("holder/{name}.bin"))).unwrap();
        let meant = fs::read_to_string(set.join(format!("holder/{name}.jsonl"))).unwrap();
        let frames = frames::<T>(&bytes);
        assert_eq!(frames.len(), meant.lines().count());
        for ((message, frame), meant) in frames.iter().zip(meant.lines()) {
            assert_whole(&serde_json::from_str(meant).unwrap(), &json!(message), name);
            assert_eq!(wire::encode(message).unwrap(), *frame, "{meant}");
            frozen.insert(case(frame));
        }
    }
    let all: BTreeSet<u8> = (0..case(&wire::encode(&unknown).unwrap())).collect();
    assert_eq!(frozen, all, "no set has one of the {name}; {NEW_SET}");
}

#[test]
fn every_message_of_a_holder_is_frozen_and_keeps_its_bytes_and_meaning() {
    check_frames("events", Event::Unknown);
    check_frames("requests", Request::Unknown);
}

#[test]
fn todays_holder_obeys_the_requests_of_each_set() {
    for set in sets() {
        let hive = Hive::empty();
        let mut holder = Holder::start(&hive, String::new());
        let bytes = fs::read(set.join("holder/requests.bin")).unwrap();
        for (_, frame) in frames::<Request>(&bytes).iter().filter(|(request, _)| *request != Request::Close) {
            holder.send(frame);
        }
        holder.until(|event| matches!(event, Event::Screen(it) if it.snapshot.text().contains("hello wren")));
        holder.until(|event| matches!(event, Event::Measured { .. }));
        holder.until(|event| matches!(event, Event::Exited(exit) if exit.code == Some(3)));
    }
}

fn check_lines<T: Serialize + DeserializeOwned>(name: &str, of_enum: &str) {
    let mut frozen = BTreeSet::new();
    for set in sets() {
        for line in fs::read_to_string(set.join(format!("bridge/{name}.jsonl"))).unwrap().lines() {
            let stored: Value = serde_json::from_str(line).unwrap();
            assert_whole(&stored, &json!(serde_json::from_str::<T>(line).unwrap()), name);
            frozen.insert(stored["type"].as_str().unwrap().replace('_', ""));
        }
    }
    let source = fs::read_to_string(in_workspace("host/bridge/src/wire.rs")).unwrap();
    let body =
        source.split_once(&format!("pub enum {of_enum} {{")).unwrap().1.split_once("Unknown,").unwrap().0;
    for line in body.lines().map(str::trim).filter(|line| line.starts_with(char::is_uppercase)) {
        let case: String = line.chars().take_while(char::is_ascii_alphanumeric).collect();
        assert!(frozen.contains(&case.to_lowercase()), "no set has {of_enum}::{case}; {NEW_SET}");
    }
}

#[test]
fn every_message_of_a_bridge_is_frozen_and_reads_whole() {
    check_lines::<Line>("records", "Record");
    check_lines::<Command>("commands", "Command");
}
