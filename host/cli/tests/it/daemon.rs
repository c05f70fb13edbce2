use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};

use hive_protocol::PaneRef;
use hive_protocol::frame::Event;
use hive_protocol::methods::{EventsSubscribe, TerminalAttach};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{
    Hive, PROGRAM, UserTerminal, eventually, finish, is_alive, parent_of, signal, wait_until_gone,
};

fn exchange(hive: &Hive, frame: &[u8]) -> Value {
    let mut socket = UnixStream::connect(hive.client().socket()).unwrap();
    // An oversized frame is refused before all of it is written.
    let _ = socket.write_all(frame).and_then(|()| socket.shutdown(std::net::Shutdown::Write));
    let mut reply = String::new();
    let _ = BufReader::new(socket).read_line(&mut reply);
    serde_json::from_str(&reply).unwrap_or(Value::Null)
}

#[test]
fn status_and_stop_start_nothing() {
    let hive = Hive::empty();
    assert_eq!(hive.ok(&["server", "stop", "--panes"])["stopped"], false);
    let status = hive.ok(&["server", "status"]);
    assert_eq!((&status["running"], &status["pid"]), (&json!(false), &Value::Null));
    assert!(!hive.socket().exists());
}

#[test]
fn the_socket_is_for_its_owner_alone() {
    let hive = Hive::empty();
    let client = hive.client();
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(client.socket()), mode(client.socket().parent().unwrap())), (0o600, 0o700));
}

#[test]
fn clients_that_start_at_once_over_a_stale_socket_share_one_daemon() {
    let hive = Hive::empty();
    hive.client();
    hive.kill_daemon();
    assert!(hive.socket().exists());
    let clients: Vec<_> = (0..6).map(|_| hive.start(&["ctl", "run", "--", "cat"])).collect();
    clients.into_iter().map(finish).for_each(|answer| assert_eq!(answer.code, 0, "{answer:?}"));
    assert_eq!(hive.tiles().len(), 6);

    let pid = hive.daemon_pid();
    assert!(hive.refused(&["server"], "UNAVAILABLE").contains(&format!("process {pid}")));
    assert_eq!(hive.daemon_pid(), pid);
}

#[test]
fn agents_outlive_a_killed_daemon_and_come_back_with_their_status() {
    let hive = Hive::new();
    hive.agent("resting");
    for (name, prompt, status) in
        [("busy", "hang:", "working"), ("asking", "run: true", "blocked"), ("finished", "say: kept", "done")]
    {
        hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", name, "--prompt", prompt]);
        hive.wait(name, status);
    }
    for name in ["resting", "busy", "asking", "finished"] {
        hive.explained(name, |explanation| explanation["session"].is_string());
    }
    let facts = || {
        let pick = |tile: &Value| ["tileId", "name", "status", "pid", "session"].map(|key| tile[key].clone());
        hive.tiles().iter().map(pick).collect::<Vec<_>>()
    };
    let before = facts();
    hive.kill_daemon();
    assert_eq!(facts(), before);
    assert_eq!(hive.read("finished"), "kept");
    assert_eq!(facts(), before);
    hive.keys("asking", "1");
    assert_eq!(hive.ok(&["ctl", "read", "asking"])["outcome"], "finished");
}

#[test]
fn a_turn_that_ends_while_no_daemon_runs_is_collected() {
    let hive = Hive::new();
    hive.ok(&[
        "ctl",
        "spawn",
        "--agent",
        "acme",
        "--name",
        "rev",
        "--prompt",
        "run: until [ -e go ]; do sleep 0.1; done",
    ]);
    hive.wait("rev", "blocked");
    hive.keys("rev", "1");
    hive.wait("rev", "working");
    hive.kill_daemon();
    hive.write("project/go", "");
    let journal = fs::read_dir(hive.path(".acme/sessions")).unwrap().next().unwrap().unwrap().path();
    eventually(|| {
        fs::read_to_string(&journal).unwrap().contains("\"end\"").then_some(()).ok_or("running".into())
    });
    assert_eq!(hive.ok(&["ctl", "read", "rev"])["outcome"], "finished");
    assert_eq!(hive.wait("rev", "idle"), "done");
}

#[test]
fn the_daemon_outlives_the_terminal_that_started_it() {
    let hive = Hive::empty();
    let mut terminal = UserTerminal::run(&hive, &["ctl", "run", "--name", "cat", "--", "cat"]);
    assert_eq!(terminal.exit_code(), 0);
    let pid = hive.daemon_pid();
    drop(terminal);
    assert_eq!(hive.tiles()[0]["exit"], Value::Null);
    assert_eq!(hive.daemon_pid(), pid);
}

#[test]
fn stopping_keeps_panes_unless_asked() {
    let hive = Hive::empty();
    hive.shell("sh");
    let (daemon, shell) = (hive.daemon_pid(), hive.explain("sh")["pid"].as_u64().unwrap());
    let holder = parent_of(shell);
    hive.ok(&["server", "stop"]);
    assert_eq!(hive.ok(&["server", "status"])["running"], false);
    wait_until_gone(daemon);
    assert!(is_alive(shell));
    hive.ok(&["server", "stop", "--panes"]);
    wait_until_gone(shell);
    wait_until_gone(holder);
    assert_eq!(hive.tiles().len(), 0);
}

#[test]
fn a_client_that_stops_reading_a_flood_holds_nobody_up() {
    let hive = Hive::empty();
    hive.ok(&[
        "ctl",
        "run",
        "--name",
        "flood",
        "--",
        "sh",
        "-c",
        "read go; seq 300000; echo drained; exec cat",
    ]);
    let client = hive.client();
    let _stalled =
        client.open(&TerminalAttach { pane: PaneRef("flood".into()), size: None, mirror: false }).unwrap();
    let _also_stalled = client.open(&EventsSubscribe { after_sequence: None }).unwrap();
    hive.keys("flood", "Enter");
    hive.see("flood", "drained");
    assert_eq!(hive.ok(&["server", "stop", "--panes"])["stopped"], true);
}

#[test]
fn a_home_too_deep_for_a_socket_still_works() {
    let mut hive = Hive::empty();
    hive.set("HIVE_HOME", hive.path(&"deep/".repeat(30)).display());
    hive.shell("sh");
    assert!(hive.socket().as_os_str().len() < 104);
    hive.kill_daemon();
    hive.see("sh", "ready>");
}

#[test]
fn a_socket_path_that_is_too_long_is_refused_with_the_limit() {
    let hive = Hive::empty();
    let socket = hive.path(&"s".repeat(120));
    assert!(hive.refused(&["server", "--socket", socket.to_str().unwrap()], "UNAVAILABLE").contains("bytes"));
}

#[test]
fn a_server_in_the_foreground_listens_where_it_is_told() {
    let mut hive = Hive::empty();
    let socket = hive.path("own.sock");
    hive.set("HIVE_SOCKET_PATH", socket.display());
    assert_eq!(hive.run(&["ctl", "list"]).code, 3);
    let mut server = hive.start(&["server", "--socket", socket.to_str().unwrap()]);
    eventually(|| (hive.ok(&["server", "status"])["pid"] == server.id()).then_some(()).ok_or("down".into()));
    signal(server.id().into(), Signal::TERM);
    assert!(server.wait().unwrap().success());
    assert!(!socket.exists());
}

#[test]
fn a_file_in_the_sockets_place_is_not_replaced() {
    let hive = Hive::empty();
    let file = hive.write("notes.txt", "mine");
    assert!(
        hive.refused(&["server", "--socket", file.to_str().unwrap()], "UNAVAILABLE").contains("not a socket")
    );
    assert_eq!(fs::read_to_string(file).unwrap(), "mine");
}

#[test]
fn an_older_daemon_is_named_with_both_versions_and_can_be_stopped() {
    let mut hive = Hive::empty();
    let listener = UnixListener::bind(hive.path("old.sock")).unwrap();
    hive.set("HIVE_SOCKET_PATH", hive.path("old.sock").display());
    let older = std::thread::spawn(move || {
        for mut socket in listener.incoming().map(Result::unwrap) {
            let mut line = String::new();
            BufReader::new(&socket).read_line(&mut line).unwrap();
            let method = serde_json::from_str::<Value>(&line).unwrap()["method"].clone();
            let reply = match method.as_str().unwrap() {
                "ping" => {
                    json!({"id": "1", "result": {"type": "pong", "version": "0.0.1", "protocol": 1, "session": "default"}})
                }
                "server.stop" => json!({"id": "1", "result": {"type": "ok"}}),
                _ => {
                    json!({"id": "1", "error": {"code": "invalid_request", "message": "", "unknown_method": method}})
                }
            };
            writeln!(socket, "{reply}").unwrap();
            if method == "server.stop" {
                return;
            }
        }
    });
    let message = hive.refused(&["ctl", "list"], "UNKNOWN_METHOD");
    assert!(message.contains("0.0.1") && message.contains(env!("CARGO_PKG_VERSION")), "{message}");
    assert_eq!(hive.ok(&["server", "status"])["version"], "0.0.1");
    assert_eq!(hive.ok(&["server", "stop"])["stopped"], true);
    older.join().unwrap();
}

#[test]
fn sixty_panes_start_under_a_low_limit_of_open_files_which_they_keep() {
    let hive = Hive::empty();
    let script = r#"ulimit -S -n 64; for n in $(seq 59); do "$0" ctl run -- cat || exit; done
        "$0" ctl run --name last -- sh -c 'echo limit $(ulimit -S -n); exec cat'"#;
    let output = hive.program("sh").args(["-c", script, PROGRAM]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(hive.tiles().iter().filter(|tile| tile["exit"].is_null()).count(), 60);
    hive.see("last", "limit 64");
}

#[test]
fn bad_frames_get_their_documented_errors() {
    let hive = Hive::empty();
    let refusal = |frame: &[u8]| {
        let reply = exchange(&hive, frame);
        format!("{} {}", reply["id"].as_str().unwrap(), reply["error"]["code"].as_str().unwrap())
    };
    assert_eq!(refusal(b"{\n"), "0 invalid_request");
    assert_eq!(refusal(b"{\"id\":\"a\",\"method\":\"nope\"}\n"), "a invalid_request");
    assert_eq!(refusal(&vec![b' '; 2 << 20]), "0 frame_too_large");
    assert_eq!(exchange(&hive, b"{\"id\":\"a\",\"method\":\"ping\"}"), Value::Null);
}

#[test]
fn a_client_that_only_closed_its_writing_side_gets_the_end_of_its_wait() {
    let hive = Hive::empty();
    hive.shell("sh");
    let wait = json!({"id": "a", "method": "agent.until", "params": {"pane": "sh", "statuses": ["blocked"], "timeout_ms": 200}});
    assert_eq!(exchange(&hive, format!("{wait}\n").as_bytes())["result"]["matched"], false);
}

#[test]
fn each_change_of_status_is_published_once_and_in_order() {
    let mut hive = Hive::new();
    hive.set("ACME_SLOW_MS", 600);
    hive.agent("rev");
    let (_, mut events) = hive.client().open(&EventsSubscribe { after_sequence: None }).unwrap();
    hive.send("rev", "slow: one two three");
    hive.read("rev");
    hive.ok(&["ctl", "close", "rev"]);
    let events = std::iter::from_fn(|| events.receive::<Event>().unwrap())
        .take_while(|event| event.event != "pane.closed");
    let statuses: Vec<_> = events
        .filter(|event| event.event == "pane.agent_status_changed")
        .map(|event| event.data["status"].clone())
        .collect();
    assert_eq!(statuses, ["working", "done"]);
}

#[test]
fn a_damaged_state_file_is_kept_and_running_panes_are_adopted() {
    let hive = Hive::empty();
    hive.shell("sh");
    hive.ok(&["server", "stop"]);
    fs::write(hive.path("hive/state/default.db"), "these bytes are no database, but they may matter")
        .unwrap();
    let output = hive.program(PROGRAM).args(["ctl", "list"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("default.db.damaged-1"), "{output:?}");
    assert!(fs::read_to_string(hive.path("hive/state/default.db.damaged-1")).unwrap().contains("may matter"));
    hive.see("sh", "ready>");
    assert_eq!(hive.ok(&["ctl", "run", "--", "cat"])["tileId"], "2");
}

#[test]
fn a_state_file_from_a_newer_hive_is_left_alone() {
    let hive = Hive::empty();
    hive.client();
    hive.ok(&["server", "stop"]);
    let path = hive.path("hive/state/default.db");
    let mut bytes = fs::read(&path).unwrap();
    let user_version = 63;
    bytes[user_version] = 99;
    fs::write(&path, &bytes).unwrap();
    assert!(hive.refused(&["ctl", "list"], "UNAVAILABLE").contains("format 99"));
    assert_eq!(fs::read(&path).unwrap(), bytes);
}

#[test]
fn many_waits_and_streams_shut_nobody_out() {
    let hive = Hive::empty();
    let names = ["a", "b", "c", "d"];
    names.iter().for_each(|name| hive.shell(name));
    let client = hive.client();
    let attach = |name: &&str| {
        client.open(&TerminalAttach { pane: PaneRef((*name).into()), size: None, mirror: false }).unwrap()
    };
    let _streams: Vec<_> = names.iter().cycle().take(100).map(attach).collect();
    assert_eq!(hive.ok(&["server", "status"])["running"], true);
}

#[test]
fn another_home_inside_a_pane_is_another_daemon() {
    let hive = Hive::empty();
    let ask = r#"for home in "$HIVE_HOME" "$HOME/other"; do HIVE_HOME=$home "$HIVE_BIN_PATH" server status; done; exec cat"#;
    hive.ok(&["ctl", "run", "--name", "inside", "--", "sh", "-c", ask]);
    assert!(hive.see("inside", "not running").contains("runs as process"));
}
