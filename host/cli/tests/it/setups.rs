//! Agents as users have set them up, and releases that are newer than their manifests.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Hive, UserTerminal, eventually};

const MANIFEST: &str = r#"
manifestVersion: 1
id: wren
label: Wren
bin: wren
enabled: true
verified: ["1.0", "1.4"]
caps: {promptDelivery: typed, turnSignal: false, resume: none, supervise: human, blockedDetection: true}
settings:
  keysFrom: [.wren/keys.json]
  submit: send
detect:
  default: idle
  rules: [{when: {contains: busy}, then: working}]
input:
  scope: {kind: live, from: [{regex: '^>'}], n: 1}
  prompt: [">"]
"#;

fn with_wren(release: &str, script: &str) -> Hive {
    let hive = Hive::empty();
    hive.write("wren/agent.yaml", MANIFEST);
    hive.script("wren", &format!("[ \"$1\" != --version ] || exec echo {release}\n{script}"));
    hive.ok(&["agents", "install", "--trust", hive.path("wren").to_str().unwrap()]);
    hive.ok(&["ctl", "spawn", "--agent", "wren", "--name", "w"]);
    hive
}

#[test]
fn a_prompt_follows_the_focus_and_is_sent_with_the_users_own_key() {
    let script = r"stty raw -echo; printf '\033[?1004h> '; head -c 5 >keys; printf hi; head -c 1 >>keys; printf '\r\nbusy'; cat";
    let hive = with_wren("1.4", script);
    hive.write("project/.wren/keys.json", r#"{"enter": "newline", "ctrl+s": "send"}"#);
    hive.send("w", "hi");
    assert_eq!(fs::read_to_string(hive.path("project/keys")).unwrap(), "\x1b[Ihi\x13");
}

#[test]
fn a_newer_release_that_matches_nothing_is_unknown_and_says_how_to_report_it() {
    let hive = with_wren("1.10.0", "echo a new look; read _; echo '> '; cat");
    let explanation = hive.explained("w", |it| it["mismatch"].is_object());
    assert_eq!(explanation["status"], "unknown");
    let what = "1.10.0 is newer than what wren was proven on (1.0 to 1.4), and its screen matches no rule";
    assert_eq!(
        explanation["mismatch"],
        json!({"what": what, "command": "hive agents record --mask -- wren"})
    );
    let findings = hive.run(&["doctor"]).json["data"]["findings"].clone();
    let is_it = |it: &Value| it["level"] == "warning" && it["what"].as_str().unwrap().ends_with(what);
    assert!(findings.as_array().unwrap().iter().any(is_it), "{findings}");
    hive.keys("w", "Enter");
    hive.explained("w", |it| it["mismatch"].is_null() && it["status"] == "idle");
}

#[test]
fn a_masked_recording_and_a_masked_journal_hold_no_private_word() {
    let hive = Hive::empty();
    let command = ["agents", "record", "--mask", "--out", "case.cast", "--", "echo", "Allow payroll 42?"];
    assert_eq!(UserTerminal::run(&hive, &command).exit_code(), 0);
    let cast = eventually(|| fs::read_to_string(hive.path("project/case.cast")).map_err(|it| it.to_string()));
    assert!(cast.contains("Allow xxxxxxx 00?") && !cast.contains("payroll"), "{cast}");

    let records = r#"{"type": "prompt", "id": "a7", "text": "pay Ann", "files": {"/srv/pay.csv": 2}}
        {"parentId": "a7", "stop_reason": "Ann is away", "at": "2026-03-01T10:00:00Z"}"#;
    let masked = hive.ok(&["agents", "mask", hive.write("journal", records).to_str().unwrap()]);
    let first = json!({"type": "prompt", "id": "id1", "text": "xxx xxx", "files": {"id2": 2}});
    let second = json!({"parentId": "id1", "stop_reason": "xxx xx xxxx", "at": "2026-03-01T10:00:00Z"});
    assert_eq!(masked["data"], json!([first, second]));
}
