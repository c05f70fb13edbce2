//! Asking an agent for its stored sessions, over a connection of their own.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::InitializeRequest;
use rustix::process::{Pid, Signal, kill_process_group};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::client::{METHOD_NOT_FOUND, describe};
use crate::inputs::{Input, attend_agent};
use crate::wire;

/// For the whole list.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    pub session_id: String,
    pub cwd: Option<String>,
    pub title: Option<String>,
    pub updated_at: Option<String>,
}

/// Those that ran in `folder`, or all. It reads no further page once it has more than `enough`. An agent that
/// offers no list gives [`io::ErrorKind::Unsupported`].
pub fn list_sessions(mut agent: Command, folder: Option<&Path>, enough: usize) -> io::Result<Vec<Listed>> {
    agent.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let (mut agent, (sender, inputs)) = (agent.spawn()?, mpsc::sync_channel(1));
    let to_agent = attend_agent(&mut agent, &sender);
    let listed =
        Connection { to_agent, inputs, calls: 0, deadline: Instant::now() + PATIENCE }.list(folder, enough);
    let _ = kill_process_group(Pid::from_child(&agent), Signal::KILL);
    agent.wait().and(listed)
}

struct Connection {
    to_agent: Sender<Vec<u8>>,
    inputs: Receiver<Input>,
    calls: u64,
    deadline: Instant,
}

impl Connection {
    fn list(mut self, folder: Option<&Path>, enough: usize) -> io::Result<Vec<Listed>> {
        let agent = self.call("initialize", json!(InitializeRequest::new(ProtocolVersion::V1)))?;
        if agent["agentCapabilities"]["sessionCapabilities"]["list"].is_null() {
            return Err(io::Error::new(io::ErrorKind::Unsupported, "it offers no list of sessions over ACP"));
        }
        let mut params = folder.map_or(json!({}), |folder| json!({"cwd": folder.to_string_lossy()}));
        let mut sessions = Vec::new();
        loop {
            let page = self.call("session/list", params.clone())?;
            sessions.extend(Vec::<Listed>::deserialize(&page["sessions"])?);
            let cursor = &page["nextCursor"];
            if cursor.is_null() || *cursor == params["cursor"] || sessions.len() > enough {
                return Ok(sessions);
            }
            params["cursor"] = cursor.clone();
        }
    }

    fn call(&mut self, method: &str, params: Value) -> io::Result<Value> {
        self.calls += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params}));
        let mut last_words = String::new();
        loop {
            let left = self.deadline.checked_duration_since(Instant::now());
            match left.and_then(|left| self.inputs.recv_timeout(left).ok()) {
                Some(Input::Message(asked)) if asked.get("method").is_some() => {
                    if let Some(id) = asked.get("id") {
                        let error = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"});
                        self.send(json!({"jsonrpc": "2.0", "id": id, "error": error}));
                    }
                }
                Some(Input::Message(mut answer)) if answer["id"] == self.calls => {
                    return match answer["error"].is_null() {
                        true => Ok(answer["result"].take()),
                        false => Err(io::Error::other(describe(&answer["error"]))),
                    };
                }
                Some(Input::Complaint(line)) if !line.is_empty() => last_words = format!(": {line}"),
                Some(Input::AgentLeft) => return Err(io::Error::other(format!("it ended{last_words}"))),
                Some(_) => {}
                None => return Err(io::Error::other(format!("it gave no list in {} s", PATIENCE.as_secs()))),
            }
        }
    }

    fn send(&self, message: Value) {
        let _ = self.to_agent.send(wire::encode(&message));
    }
}
