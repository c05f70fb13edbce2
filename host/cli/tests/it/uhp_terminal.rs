use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Hive, eventually};

/// One connection, in plain JSON.
pub struct Wire(BufReader<UnixStream>);

impl Wire {
    /// Gives the result or the error too.
    pub fn open(hive: &Hive, method: &str, params: Value) -> (Wire, Value) {
        let mut wire = Wire::ask(hive, method, params);
        let reply = wire.reply();
        (wire, reply)
    }

    pub fn ask(hive: &Hive, method: &str, params: Value) -> Wire {
        let socket = UnixStream::connect(hive.socket()).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let mut wire = Wire(BufReader::new(socket));
        wire.send(json!({"id": "1", "method": method, "params": params}));
        wire
    }

    pub fn reply(&mut self) -> Value {
        let reply = self.next().unwrap();
        reply.get("result").unwrap_or(&reply["error"]).clone()
    }

    fn send(&mut self, frame: Value) {
        self.0.get_mut().write_all(format!("{frame}\n").as_bytes()).unwrap();
    }

    pub fn next(&mut self) -> Option<Value> {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        (!line.is_empty()).then(|| serde_json::from_str(&line).unwrap())
    }

    #[track_caller]
    fn until(&mut self, test: impl Fn(&Value) -> bool) -> Value {
        std::iter::from_fn(|| self.next()).find(test).expect("the stream ended")
    }

    #[track_caller]
    pub fn event(&mut self, name: &str) -> Value {
        self.until(|frame| frame["event"] == name)["data"].clone()
    }
}

pub struct Terminal<'a> {
    hive: &'a Hive,
    pub locator: Value,
    created: Value,
}

pub fn started() -> Hive {
    let hive = Hive::empty();
    hive.client();
    hive
}

pub fn backend(hive: &Hive, method: &str, params: Value) -> (Wire, Value) {
    Wire::open(hive, &format!("terminal.backend.{method}"), params)
}

pub fn merged(base: &Value, more: Value) -> Value {
    let mut all = base.as_object().unwrap().clone();
    all.extend(more.as_object().unwrap().clone());
    all.into()
}

fn creation(hive: &Hive, more: Value) -> Value {
    let usual = json!({"cwd": hive.path("project"), "placement": {"kind": "workspace"}, "focus": false});
    backend(hive, "create", merged(&usual, more)).1
}

fn refusal(error: Value) -> String {
    format!("{} {}", error["code"].as_str().unwrap_or("none"), error["dispatch"].as_str().unwrap_or("-"))
}

impl<'a> Terminal<'a> {
    pub fn create(hive: &'a Hive, more: Value) -> Terminal<'a> {
        let created = creation(hive, more);
        assert_eq!(created["type"], "terminal_backend_created", "{created}");
        let fields = ["server_generation", "terminal_id", "pane_id"].map(|key| (key, created[key].clone()));
        Terminal { hive, locator: fields.into_iter().collect(), created }
    }

    pub fn running(hive: &'a Hive, script: &str) -> Terminal<'a> {
        Terminal::create(hive, json!({"command": ["sh", "-c", script]}))
    }

    fn open(&self, method: &str, more: Value) -> (Wire, Value) {
        backend(self.hive, method, merged(&self.locator, more))
    }

    pub fn call(&self, method: &str, more: Value) -> Value {
        self.open(method, more).1
    }

    pub fn see(&self, text: &str) -> Value {
        let reply =
            self.call("wait_output", json!({"after_revision": 0, "timeout_ms": 50_000, "match": text}));
        assert_eq!(reply["type"], "terminal_backend_output", "{reply}");
        reply["content_revision"].clone()
    }
}

#[test]
fn a_terminal_is_created_typed_into_read_labelled_moved_and_closed() {
    let hive = started();
    let (mut events, _) = backend(&hive, "events.subscribe", json!({}));
    let terminal = Terminal::create(&hive, json!({"label": "first"}));
    let pane = &terminal.locator["pane_id"];
    assert_eq!(terminal.created["placement"], json!({"kind": "workspace", "workspace": 1, "tab": 1}));
    let created = events.next().unwrap();
    assert_eq!(created["event"], "terminal.created");
    let rest = json!({"workspace": 1, "tab": 1, "detail": {}, "content_revision": created["data"]["content_revision"]});
    assert_eq!(created["data"], merged(&terminal.locator, rest));

    terminal.see("ready> ");
    terminal.call("type_literal", json!({"text": "echo $LUVUS_ENV/$LUVUS_PANE_ID $(stty size)"}));
    assert_eq!(terminal.call("send_key", json!({"key": "enter"}))["dispatch"], "queued");
    terminal.see("1/1 24 80");
    terminal.call("submit_text", json!({"text": r"seq 40; printf '\033[31m%0100d\033[m\n' 7; sleep 99"}));
    let long = format!("{:0100}", 7);
    terminal.see(&long);
    let capture =
        |mode, lines, ansi| terminal.call("capture", json!({"mode": mode, "lines": lines, "ansi": ansi}));
    let recent = capture("recent_unwrapped", 3, false);
    assert_eq!(recent["text"], format!("39\n40\n{long}"));
    assert_eq!(
        [&recent["lines"], &recent["bytes"], &recent["truncated"]],
        [&json!(3), &json!(106), &json!(true)]
    );
    assert!(capture("visible", 1, true)["text"].as_str().unwrap().starts_with('\x1b'));
    assert_eq!(capture("detection", 1, false)["text"], long[80..]);
    eventually(|| {
        let scan = terminal.call("processes", json!({}));
        (scan["executables"] == json!(["sh", "sleep"])).then_some(()).ok_or(scan.to_string())
    });
    events.event("terminal.output_ready");

    terminal.call("set_title", json!({"title": "second"}));
    assert_eq!(events.event("terminal.metadata_changed")["detail"], json!({"label": "second"}));
    let (mut all_events, _) = Wire::open(&hive, "events.subscribe", json!({}));
    assert_eq!(terminal.call("notify", json!({"title": "a", "body": "b"}))["dispatch"], "executed");
    assert_eq!(all_events.event("pane.notified"), json!({"pane": pane, "title": "a", "body": "b"}));
    let sibling =
        Terminal::create(&hive, json!({"placement": {"kind": "sibling", "of_terminal": terminal.locator}}));
    assert_eq!(sibling.created["placement"], json!({"kind": "sibling", "workspace": 1, "tab": 1}));
    hive.call("pane.move", json!({"pane": pane, "new_tab": true}));
    assert_eq!(events.event("terminal.moved")["tab"], 2);
    let listed = backend(&hive, "snapshot", json!({})).1["terminals"].clone();
    assert_eq!([&listed[0]["pane_id"], &listed[1]["label"]], ["2", "second"]);

    assert_eq!(terminal.call("validate", json!({}))["state"], "alive");
    terminal.call("close", json!({}));
    assert_eq!(events.event("terminal.closed")["pane_id"], *pane);
    assert_eq!(terminal.call("validate", json!({}))["state"], "gone");
    assert_eq!(refusal(terminal.call("close", json!({}))), "stale_terminal rejected");
    assert_eq!(backend(&hive, "inventory", json!({})).1["terminals"].as_array().unwrap().len(), 1);
}

#[test]
fn refusals_have_their_codes_and_say_how_far_a_write_got() {
    let hive = started();
    let terminal = Terminal::running(&hive, "echo up; read line; kill -9 $$");
    let revision = terminal.see("up");
    let other = "0".repeat(32);
    for (method, params, expected) in [
        (
            "send_key",
            json!({"key": "up", "server_generation": other, "terminal_id": other}),
            "stale_server rejected",
        ),
        ("send_key", json!({"key": "up", "terminal_id": other, "pane_id": "9"}), "stale_terminal rejected"),
        (
            "send_key",
            json!({"key": "up", "pane_id": "9", "expected_root": {"pid": 1}}),
            "stale_route rejected",
        ),
        ("send_key", json!({"key": "up", "expected_root": {"pid": 1}}), "process_mismatch rejected"),
        ("send_key", json!({"key": "ctrl-z"}), "invalid_params rejected"),
        ("send_key", json!({"key": "up", "more": 1}), "invalid_params not_started"),
        ("type_literal", json!({"text": "x".repeat(262_145)}), "input_too_large rejected"),
        ("set_title", json!({"title": "a\u{1b}b"}), "invalid_params not_started"),
        ("notify", json!({"title": "a", "body": "b".repeat(8193)}), "invalid_params not_started"),
        ("validate", json!({"pane_id": 1}), "invalid_params -"),
        ("validate", json!({"terminal_id": "x"}), "invalid_params -"),
        ("capture", json!({"mode": "detection", "lines": 1, "ansi": true}), "invalid_params -"),
        ("capture", json!({"mode": "visible", "lines": 301, "ansi": true}), "invalid_params -"),
        ("observe", json!({"lines": 201}), "invalid_params -"),
        ("wait_change", json!({"after_revision": 0, "timeout_ms": 0}), "invalid_params -"),
        ("wait_change", json!({"after_revision": revision, "timeout_ms": 20}), "timeout -"),
        ("wait_output", json!({"after_revision": revision, "timeout_ms": 20, "match": "up"}), "timeout -"),
    ] {
        assert_eq!(refusal(terminal.call(method, params)), expected, "{method}");
    }
    for (params, expected) in [
        (json!({"cwd": "project"}), "invalid_params not_started"),
        (json!({"command": []}), "invalid_params not_started"),
        (json!({"cwd": hive.path("missing")}), "create_failed not_started"),
        (json!({"command": ["no-such-program"]}), "create_failed not_started"),
    ] {
        assert_eq!(refusal(creation(&hive, params)), expected);
    }
    terminal.call("submit_text", json!({"text": "bye", "expected_root": terminal.created["root_process"]}));
    let changed = terminal.call("wait_change", json!({"after_revision": 999, "timeout_ms": 50_000}));
    assert_eq!(refusal(changed), "terminal_gone -");
    assert_eq!(refusal(terminal.call("send_key", json!({"key": "up"}))), "terminal_gone rejected");
}

#[test]
fn a_control_stream_is_exclusive_answers_each_input_and_ends_with_its_terminal() {
    let hive = started();
    let terminal = Terminal::running(&hive, "read line; echo got $line");
    let (first, _) = terminal.open("control", json!({}));
    assert_eq!(terminal.call("control", json!({}))["code"], "control_conflict");
    drop(first);
    let mut control = eventually(|| {
        let (wire, reply) = terminal.open("control", json!({"ansi": false}));
        (reply["mode"] == "control").then_some(wire).ok_or(reply.to_string())
    });
    let blank = control.event("terminal.frame");
    let rest =
        json!({"mode": "visible", "ansi": false, "text": "", "lines": 1, "bytes": 0, "truncated": false});
    assert_eq!(
        blank,
        merged(&merged(&terminal.locator, rest), json!({"content_revision": blank["content_revision"]}))
    );
    control.send(json!({"id": "bad", "action": "close", "params": {}}));
    assert_eq!(control.next().unwrap()["error"]["code"], "invalid_params");
    control.send(json!({"id": "a", "action": "type_literal", "params": {"text": "it"}}));
    assert_eq!(control.until(|frame| frame["id"] == "a")["result"]["dispatch"], "queued");
    control.send(json!({"id": "b", "action": "send_key", "params": {"key": "enter"}}));
    control.until(|frame| frame["data"]["text"] == "it\ngot it");
    control.event("terminal.exited");
    assert_eq!(control.next(), None);
    eventually(|| hive.tiles().is_empty().then_some(()).ok_or("the pane stays".to_owned()));
}

#[test]
fn observers_are_limited_hear_nothing_of_a_still_screen_and_may_not_write() {
    let hive = started();
    let terminal = Terminal::running(&hive, "echo still; sleep 99");
    terminal.see("still");
    let mut observers: Vec<Wire> = (0..8).map(|_| terminal.open("observe", json!({})).0).collect();
    assert_eq!(terminal.call("observe", json!({}))["code"], "limit_exceeded");
    observers.iter_mut().for_each(|observer| assert_eq!(observer.event("terminal.frame")["text"], "still"));
    observers[0].0.get_mut().write_all(b"x").unwrap();
    assert_eq!(observers[0].next(), None);
    assert_eq!(terminal.call("observe", json!({}))["mode"], "observe");
    terminal.call("close", json!({}));
    assert_eq!(observers[1].next().unwrap()["event"], "terminal.closed");
    assert_eq!(observers[1].next(), None);
}

#[test]
fn a_flood_drops_a_slow_observer_and_is_announced_sparingly() {
    let hive = started();
    let began = Instant::now();
    let (mut events, _) = backend(&hive, "events.subscribe", json!({}));
    let flood = "trap 'stop=1' INT; while [ -z $stop ]; do printf '%0900d\\n' $((i += 1)); sleep 0.01; done; echo calm; sleep 99";
    let terminal = Terminal::running(&hive, flood);
    let (mut slow, _) = terminal.open("control", json!({"mode": "recent_unwrapped", "lines": 200}));
    eventually(|| {
        let reply = terminal.call("control", json!({}));
        (reply["mode"] == "control").then_some(()).ok_or(reply.to_string())
    });
    let frames: Vec<Value> = std::iter::from_fn(|| slow.next()).collect();
    assert_eq!(frames.last().unwrap()["event"], "terminal.resync_required");
    assert!(frames.iter().all(|frame| frame["data"]["bytes"].as_u64().unwrap_or(0) <= 65_536));

    terminal.call("send_key", json!({"key": "ctrl-c"}));
    let last = terminal.see("calm").as_u64();
    let count = (1..).find(|_| events.event("terminal.output_ready")["content_revision"].as_u64() >= last);
    assert!(count <= Some(1 + began.elapsed().as_millis() / 100));
}

#[test]
fn a_terminal_that_is_not_to_be_restored_says_so_and_does_not_come_back() {
    let hive = Hive::empty();
    hive.tiles();
    let made = [json!({"restore": false}), json!({})].map(|more| Terminal::create(&hive, more));
    assert_eq!(made.each_ref().map(|it| it.created["restore"].clone()), [false, true]);
    for method in ["submit_text", "type_literal"] {
        assert_eq!(made[0].call(method, json!({"text": ""}))["code"], "invalid_params");
    }
    let restores = || {
        let inventory = hive.call("terminal.backend.inventory", json!({}));
        inventory["terminals"].as_array().unwrap().iter().map(|it| it["restore"].clone()).collect::<Vec<_>>()
    };
    hive.kill_daemon();
    hive.tiles();
    assert_eq!(restores(), [false, true]);
    let snapshot = hive.call("session.snapshot", json!({}));
    assert_eq!(snapshot["workspaces"][0]["tabs"][0]["panes"][0]["restore"], false);
    crate::restore::reboot(&hive, &[]);
    assert_eq!(hive.tiles().len(), 1);
    assert_eq!(restores(), [true]);
}
