//! What `hive mcp` lets a client do.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Hive, PROGRAM, eventually};

struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Client {
    fn start(hive: &Hive, flags: &[&str]) -> Client {
        let mut command = hive.program(PROGRAM);
        let mut server =
            command.arg("mcp").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut client = Client { replies: BufReader::new(server.stdout.take().unwrap()), server };
        let about = json!({"name": "test", "version": "1"});
        client.ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about}),
        );
        client.tell(json!({"method": "notifications/initialized"}));
        client
    }

    fn tell(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.tell(json!({"id": 1, "method": method, "params": params}));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": tool, "arguments": arguments}))["structuredContent"].take()
    }

    fn tool(&mut self, name: &str) -> Option<Value> {
        self.ask("tools/list", json!({}))["tools"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["name"] == name)
            .cloned()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

#[test]
fn what_runs_a_command_or_answers_a_dialog_is_offered_only_on_request() {
    let hive = Hive::new();
    let mut client = Client::start(&hive, &[]);
    for (name, is_read_only) in
        [("list", true), ("close", false), ("send", false), ("stop", false), ("queue_resume", false)]
    {
        let hints = client.tool(name).unwrap()["annotations"].take();
        assert_eq!(
            [&hints["readOnlyHint"], &hints["destructiveHint"]],
            [is_read_only, !is_read_only],
            "{name}"
        );
    }
    for name in ["run", "keys", "approve", "restart"] {
        assert_eq!(client.tool(name), None);
        assert_eq!(client.call(name, json!({}))["code"], "UNAUTHORIZED");
    }
    let offered = client.tool("spawn").unwrap()["inputSchema"]["properties"].take();
    for (key, value) in
        [("setup", json!("true")), ("args", json!(["-x"])), ("unattended", json!(true)), ("mode", json!("a"))]
    {
        assert!(offered.get(key).is_none(), "{key}");
        assert_eq!(client.call("spawn", json!({"agent": "acme", key: value}))["code"], "UNAUTHORIZED");
    }
    assert!(hive.tiles().is_empty());

    let mut client = Client::start(&hive, &["--allow", "run,keys"]);
    assert!(client.tool("keys").is_some() && client.tool("approve").is_none());
    assert_eq!(client.call("run", json!({"argv": ["cat"]}))["tileId"], hive.tiles()[0]["tileId"]);
    let refusal = hive.program(PROGRAM).args(["mcp", "--allow", "rum"]).output().unwrap();
    assert!(String::from_utf8(refusal.stderr).unwrap().contains("not \"rum\""));
}

#[test]
fn a_prompt_runs_no_command_of_the_agents_unless_its_tool_is_allowed() {
    let hive = Hive::new();
    let mut client = Client::start(&hive, &[]);
    client.call("spawn", json!({"agent": "acme", "name": "a", "prompt": "/exit"}));
    hive.read("a");
    client.call("send", json!({"tile": "a", "text": " /exit", "wait": true}));
    assert_eq!(hive.prompts(), ["Text: /exit", "Text:  /exit"]);

    Client::start(&hive, &["--allow", "send"]).call("send", json!({"tile": "a", "text": "/exit"}));
    hive.explained("a", |it| it["exit"]["code"] == 0);
}

#[test]
fn a_cancelled_workflow_stops_its_workers() {
    let hive = Hive::new();
    let mut client = Client::start(&hive, &[]);
    let arguments = json!({"agent": ["acme"], "items": "hang:", "prompt": "{item}"});
    client.tell(
        json!({"id": 2, "method": "tools/call", "params": {"name": "workflow", "arguments": arguments}}),
    );
    super::await_prompts(&hive, 1);
    client.tell(json!({"method": "notifications/cancelled", "params": {"requestId": 2}}));
    eventually(|| if hive.tiles().is_empty() { Ok(()) } else { Err("the worker runs".into()) });
}

#[test]
fn a_prompt_has_an_id_and_reaches_no_shell() {
    let hive = Hive::new();
    hive.shell("sh");
    let mut client = Client::start(&hive, &[]);
    let refusal = client.call("send", json!({"tile": "sh", "text": "touch made"}));
    assert!(refusal["message"].as_str().unwrap().contains("no agent runs"), "{refusal}");

    let first = client.call("spawn", json!({"agent": "acme", "name": "rev", "prompt": "say: one"}));
    assert_eq!(client.call("send", json!({"tile": "rev", "text": "say: two", "wait": true}))["text"], "two");
    assert_eq!(client.call("read", json!({"tile": "rev", "prompt": first["promptId"]}))["text"], "one");
    assert!(!hive.path("project/made").exists());
}
