//! The logs stay small, and hold nothing that was typed or is secret.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::hooks::{HOOKED, integrated};
use crate::support::{Hive, eventually};

const LOG: &str = "hive/state/default.log";

fn logged(hive: &Hive, words: &str) {
    eventually(|| {
        let log = fs::read_to_string(hive.path(LOG)).unwrap_or_default();
        if log.contains(words) { Ok(()) } else { Err(log) }
    });
}

#[test]
fn a_full_log_makes_way_for_a_new_one_and_only_one_old_one_is_kept() {
    let hive = Hive::empty();
    hive.shell("first");
    for round in ["a", "b"] {
        let mut log = File::options().append(true).open(hive.path(LOG)).unwrap();
        log.write_all(round.repeat(1 << 20).as_bytes()).unwrap();
        let pane = hive.ok(&["ctl", "run"])["tileId"].take();
        logged(&hive, &format!("opened pane {}", pane.as_str().unwrap()));
        let new = fs::metadata(hive.path(LOG)).unwrap();
        assert!(new.len() < 1000 && new.permissions().mode() & 0o777 == 0o600);
        let old = fs::read_to_string(hive.path(&format!("{LOG}.1"))).unwrap();
        assert!(old.ends_with(round) && old.len() < (1 << 20) + 1000);
    }
    assert!(!hive.path(&format!("{LOG}.2")).exists());
    fs::remove_file(hive.path(LOG)).unwrap();
    hive.ok(&["ctl", "close", "first"]);
    logged(&hive, "closed pane 1");
}

#[test]
fn no_log_holds_a_prompt_a_token_or_a_value_of_the_environment() {
    let mut hive = integrated(HOOKED);
    hive.set("API_KEY", "planted-value");
    hive.script("tell", "echo \"$HIVE_NOTIFY_BODY $API_KEY\" >&2; exit 1");
    hive.write("hive/config/settings.toml", "notify-command = [\"tell\"]\n");
    hive.agent("a");
    let token = hive.text(&["uhp", "token", "create", "--scope", "all"]).trim().to_owned();
    assert!(token.len() > 20 && !token.contains(' '), "{token}");
    assert!(
        hive.client()
            .with_token(Some(token.clone()))
            .request::<serde_json::Value>("ping", &json!({}))
            .is_ok()
    );
    assert!(
        hive.client()
            .with_token(Some("planted-token".into()))
            .request::<serde_json::Value>("ping", &json!({}))
            .is_err()
    );

    hive.send("a", "say: planted-prompt");
    assert_eq!(hive.read("a"), "planted-prompt");
    hive.send("a", "run: echo planted-command");
    hive.wait("a", "blocked");
    logged(&hive, "the notify-command");
    hive.refused(&["ctl", "send", "a", "planted-refusal"], "AGENT_NOT_READY");
    hive.call("conversation.set_draft", json!({"pane": "a", "text": "planted-draft"}));

    // What cannot be read is where a parser would quote its input.
    let session = hive.explained("a", |it| it["session"].is_string())["session"].take();
    let journal = hive.path(&format!(".acme/sessions/{}.jsonl", session.as_str().unwrap()));
    let mut journal = File::options().append(true).open(journal).unwrap();
    journal.write_all(b"planted-line\n{\"type\":\"planted-record\",\"at\":\"planted-field\"}\n").unwrap();
    hive.kill_daemon();
    let state = rusqlite::Connection::open(hive.path("hive/state/default.db")).unwrap();
    state.execute("UPDATE records SET json = '\"planted-draft\"' WHERE kind = 'draft'", []).unwrap();
    drop(state);
    hive.call("conversation.draft", json!({"pane": "a"}));
    logged(&hive, "the stored draft");
    hive.call("conversation.read", json!({"pane": "a"}));
    hive.ok(&["server", "stop", "--panes"]);

    let logs = fs::read_to_string(hive.path(LOG)).unwrap() + &hive.ok(&["plugin", "log", "acme"]).to_string();
    assert!(!logs.contains("planted") && !logs.contains(&token), "{logs}");
}
