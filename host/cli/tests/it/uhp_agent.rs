use hive_protocol::Code;
use serde_json::{Value, json};

use crate::support::{Hive, eventually};
use crate::uhp_terminal::{Wire, merged};

fn code(hive: &Hive, method: &str, params: Value) -> Code {
    hive.try_call(method, params).unwrap_err().code
}

fn pick(object: &Value, keys: &str) -> Value {
    keys.split(' ').map(|key| object[key].clone()).collect()
}

fn report(more: Value) -> Value {
    merged(&json!({"pane": 1, "source": "my/tool", "agent": "unheard", "status": "working"}), more)
}

#[test]
fn a_report_holds_a_shell_across_a_crash_until_its_release_or_expiry() {
    let hive = Hive::empty();
    hive.shell("sh");
    assert_eq!(hive.call("agent.list", json!({}))["agents"], json!([]));
    let first = report(json!({"status": "blocked", "message": "May I?", "session_id": "s1"}));
    assert_eq!(pick(&hive.call("agent.report", first), "sequence ttl_s"), json!([1, 3600]));
    hive.kill_daemon();
    let listed = &hive.call("agent.list", json!({}))["agents"][0];
    let expected = json!(["unheard", "blocked", "integration_report", "s1", "0", "1", "project"]);
    assert_eq!(pick(listed, "agent status authority session workspace tab project"), expected);
    let explained = hive.call("agent.explain", json!({"pane": 1}));
    assert_eq!(explained["state_evidence"]["blocked_hint"], "May I?");
    assert_eq!(pick(&explained["authority"], "source sequence"), json!(["my/tool", 1]));
    for (method, params, expected) in [
        ("agent.report", report(json!({"source": "other"})), Code::AuthorityConflict),
        ("agent.report", report(json!({"sequence": 1})), Code::StaleReport),
        ("agent.report", report(json!({"source": "1st"})), Code::InvalidRequest),
        ("agent.report", report(json!({"ttl_s": 0})), Code::InvalidRequest),
        ("agent.release", json!({"source": "other"}), Code::AuthorityConflict),
        ("agent.prompt", json!({"target": "unheard", "text": "hi"}), Code::AgentNotReady),
    ] {
        assert_eq!(code(&hive, method, params), expected, "{method}");
    }

    let (mut events, _) = Wire::open(&hive, "events.subscribe", json!({}));
    hive.call("agent.report", report(json!({})));
    assert_eq!(events.event("agent.authority_reported")["sequence"], 2);
    let changed = events.event("pane.agent_status_changed");
    assert_eq!(pick(&changed, "status state_source"), json!(["working", "integration_report"]));
    hive.call("agent.release", json!({"source": "my/tool"}));
    assert_eq!(events.event("agent.authority_released")["reason"], "released");
    assert_eq!(code(&hive, "agent.release", json!({"source": "my/tool"})), Code::NotFound);
    hive.call("agent.report", report(json!({"ttl_s": 1})));
    assert_eq!(events.event("agent.authority_released")["reason"], "expired");
    assert_eq!(hive.call("agent.list", json!({}))["agents"], json!([]));
}

#[test]
fn a_report_overrides_a_detected_agent_holds_its_prompts_and_ends_with_it() {
    let hive = Hive::new();
    hive.agent("a");
    hive.call("agent.report", report(json!({"agent": "acme"})));
    hive.call("agent.send", json!({"target": "a", "text": "held"}));
    assert_eq!(hive.explain("a")["queued"], 1);
    assert_eq!(
        hive.call("agent.wait", json!({"pane": 1, "status": "idle", "timeout_s": 0}))["matched"],
        false
    );
    hive.call("agent.release", json!({"pane": 1, "source": "my/tool"}));
    assert_eq!(hive.call("agent.wait", json!({"pane": 1, "statuses": ["idle", "done"]}))["matched"], true);
    assert_eq!(hive.prompts(), ["held"]);
    hive.call("agent.report", report(json!({})));
    crate::support::signal(hive.explain("a")["pid"].as_u64().unwrap(), rustix::process::Signal::KILL);
    hive.explained("a", |it| it["authority"].is_null() && it["status"].is_null());
}

#[test]
fn an_agent_is_started_prompted_read_forked_and_resumed() {
    let hive = Hive::new();
    hive.shell("sh");
    let started =
        hive.call("agent.start", json!({"name": "one", "kind": "acme", "args": ["--model", "it's $HOME"]}));
    assert_eq!(pick(&started, "pane ready"), json!(["2", true]));
    let pid = hive.explain("one")["pid"].as_u64().unwrap() as u32;
    assert!(hive_os::process::facts(pid).unwrap().argv.contains(&"it's $HOME".to_owned()));
    let prompted = hive.call("agent.prompt", json!({"target": "acme", "text": "hello there", "wait": true}));
    assert_eq!(
        pick(&prompted, "matched evidence observed_state"),
        json!([true, "state_transition", "working"])
    );
    assert!(
        hive.call("agent.read", json!({"target": "one"}))["text"].as_str().unwrap().contains("hello there")
    );
    let session = hive.explained("one", |it| it["session"].is_string())["session"].clone();
    assert_eq!(hive.call("agent.get", json!({"target": "2"}))["session"], session);
    assert_eq!(hive.call("agent.sessions", json!({}))["sessions"][0]["session_id"], session);

    let forked = hive.call("agent.fork", json!({"target": "one", "name": "two"}));
    assert_eq!(pick(&forked, "from pane tab focused"), json!(["2", "3", "1", true]));
    for (method, params, expected) in [
        ("agent.get", json!({"target": "acme"}), Code::AmbiguousTarget),
        ("agent.get", json!({"target": "nobody"}), Code::NotFound),
        ("agent.start", json!({"name": "one", "kind": "acme"}), Code::NameInUse),
        ("agent.start", json!({"name": "x", "kind": "nothing"}), Code::UnsupportedAgent),
        ("agent.start", json!({"name": "x", "kind": "acme", "pane": 2}), Code::AgentPaneBusy),
        ("agent.start", json!({"name": "x", "kind": "acme", "args": ["a\nb"]}), Code::InvalidRequest),
        ("agent.prompt", json!({"target": "one", "text": "a", "timeout_s": 1}), Code::InvalidRequest),
        ("agent.send", json!({"target": "sh", "text": "a"}), Code::AgentNotReady),
        ("agent.keys", json!({"target": "one", "keys": ["a", "nokey"]}), Code::InvalidRequest),
        ("agent.wait", json!({"pane": 2}), Code::InvalidRequest),
        ("agent.name", json!({"pane": 2, "name": "Big"}), Code::InvalidRequest),
        ("agent.name", json!({"pane": 2, "name": "two"}), Code::NameInUse),
        ("agent.fork", json!({"target": "sh"}), Code::UnsupportedAgent),
        ("agent.resume", json!({"session_id": "none"}), Code::NotFound),
        ("agent.resume", json!({"session_id": session}), Code::Conflict),
    ] {
        assert_eq!(code(&hive, method, params), expected, "{method}");
    }
    hive.call("agent.keys", json!({"target": "one", "keys": ["q", "SPACE", "z"]}));
    hive.see("one", "q z");
    assert_eq!(hive.call("agent.name", json!({"pane": 2, "clear": true}))["name"], Value::Null);
    hive.call("pane.close", json!({"pane": 2}));
    hive.call("agent.resume", json!({"session_id": session}));
    hive.explained("4", |it| it["session"] == session);
}

#[test]
fn a_waiting_prompt_shuts_out_another_and_fails_when_its_pane_closes() {
    let hive = Hive::new();
    hive.agent("a");
    let mut first = Wire::ask(
        &hive,
        "agent.prompt",
        json!({"target": "a", "text": "hi", "wait": true, "until": ["blocked"]}),
    );
    eventually(|| (hive.prompts() == ["hi"]).then_some(()).ok_or("no prompt".to_owned()));
    assert_eq!(
        code(&hive, "agent.prompt", json!({"target": "a", "text": "b", "wait": true})),
        Code::AgentPromptBusy
    );
    hive.call("pane.close", json!({"pane": "a"}));
    let error = first.reply();
    assert_eq!([&error["code"], &error["data"]["reason"]], ["agent_not_running", "pane_closed"]);
}

#[test]
fn panes_are_typed_into_measured_and_told_of_their_sessions() {
    let hive = Hive::new();
    hive.shell("sh");
    hive.call("pane.split", json!({"focus": false}));
    hive.call("pane.send_input", json!({"text": "seq 100; "}));
    hive.call("pane.run", json!({"command": "echo end$LUVUS_PANE_ID"}));
    assert_eq!(hive.call("wait.output", json!({"pane": "1", "match": "end1"}))["pane"], "1");
    let missed = hive.call("wait.output", json!({"pane": "1", "match": "never", "timeout_s": 0}));
    assert_eq!(pick(&missed, "matched pane"), json!([false, null]));
    assert_eq!(code(&hive, "wait.output", json!({"pane": 1, "match": "a"})), Code::InvalidRequest);
    assert!(hive.call("pane.status", json!({}))["history_rows"].as_u64() > Some(60));
    assert_eq!(
        pick(&hive.call("pane.list", json!({}))["panes"][1], "pane agent focused"),
        json!(["2", "sh", false])
    );
    assert_eq!(
        pick(&hive.call("pane.current", json!({})), "pane name command"),
        json!(["1", "sh", "/bin/sh"])
    );
    assert_eq!(code(&hive, "pane.get", json!({"pane": 9})), Code::NotFound);
    assert_eq!(hive.call("pane.processes", json!({}))["executables"], json!(["sh"]));

    let session = |pane: u32, agent: &str, at: u64| {
        let usage =
            json!({"tokens_in": 1, "tokens_out": 2, "cache_read": 0, "cache_write": 0, "updated_at": at});
        json!({"pane": pane, "agent": agent, "session_id": "s1", "usage": usage})
    };
    hive.call("pane.report_session", session(1, "acme", 5));
    assert_eq!(pick(&hive.call("agent.get", json!({"target": "acme"})), "pane session"), json!(["1", "s1"]));
    assert_eq!(code(&hive, "pane.report_session", session(1, "acme", 4)), Code::StaleReport);
    assert_eq!(code(&hive, "pane.report_session", session(2, "acme", 6)), Code::Conflict);
    assert_eq!(code(&hive, "pane.report_session", session(2, "nothing", 6)), Code::InvalidRequest);
    let (mut events, _) = Wire::open(&hive, "events.subscribe", json!({}));
    let hook = json!({"pane": "1", "agent": "acme", "kind": "Stop", "message": "m", "tool": "t"});
    hive.call("pane.report_event", hook.clone());
    assert_eq!(events.event("agent.hook"), hook);
}
