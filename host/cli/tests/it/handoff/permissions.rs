//! The new agent may do no more than the old one.

use serde_json::Value;

use super::tile;
use crate::support::{Hive, eventually};

const MANIFEST: &str = r#"
manifestVersion: 1
id: NAME
label: NAME
bin: NAME
enabled: true
caps: {promptDelivery: argv, turnSignal: false, resume: none, supervise: ASKS, blockedDetection: false}
options:
  - {id: model, label: Model, flag: --model}
  - {id: mode, label: Mode, flag: --mode, unattended: free}
commands:
  carry:
    switches: [--yolo, --no-web]
    values: [--also]
    lifting: [--yolo]
    lenient: [--also, --mode=edits]
settings:
  from: [~/.NAME/settings.json]
  restricting: [mode=plan]
  denying: [without]
  lifting: [mode=free]
"#;

/// `wren` and `lark` ask before they act, `rook` if it is set up to, and `crow` never.
/// Each shows its arguments, less the prompt.
fn aviary() -> Hive {
    let hive = Hive::empty();
    for (name, asks) in [("wren", "human"), ("lark", "human"), ("crow", "none"), ("rook", "human")] {
        let manifest = MANIFEST.replace("NAME", name).replace("ASKS", asks);
        let rules = format!(
            "tools: [{{names: [Edit], does: write}}], userRules: {{form: lists, from: [~/.{name}/settings.json]}}"
        );
        hive.write(
            &format!("{name}/agent.yaml"),
            &format!("{manifest}dialog: {{optIn: {}, {rules}}}", name == "rook"),
        );
        hive.ok(&["agents", "install", "--trust", hive.path(name).to_str().unwrap()]);
        let shown =
            r#"printf '\033[?2004h<'; for it; do case $it in *hive*) ;; *) printf '%s ' "$it";; esac; done"#;
        hive.script(name, &format!("{shown}; echo '>'; read _"));
    }
    for profile in [
        "stored --agent lark --mode free --model big",
        "loose --agent lark -- --yolo",
        "wrapped --agent lark --command lark --command --yolo",
        "other --agent wren --mode free --model big",
        "jail --agent wren --command env --command wren",
    ] {
        hive.ok(&[vec!["agents", "profile", "add"], profile.split(' ').collect()].concat());
    }
    hive
}

/// The new agent's arguments and access level, or the reason for the refusal.
fn hand_over(hive: &Hive, old: &str, new: &str) -> String {
    let words = |line: String| hive.run(&line.split_whitespace().collect::<Vec<_>>()).json;
    let id = |started: &Value| started["tileId"].as_str().map(str::to_owned);
    let old = id(&words(format!("ctl spawn --agent wren {old}"))).unwrap();
    hive.see(&old, ">");
    let handed = words(format!("ctl handoff {old} {new}"));
    let Some(new) = id(&handed) else { return handed["message"].as_str().unwrap().to_owned() };
    let shown = eventually(|| {
        hive.screen(&new).lines().find(|it| it.ends_with('>')).map(String::from).ok_or(hive.screen(&new))
    });
    format!("{shown} {}", tile(hive, &new)["access"].as_str().unwrap_or("unconfined"))
}

#[test]
fn flags_options_and_profiles_never_widen_permissions() {
    let hive = aviary();
    for (old, new, expected) in [
        ("--model small --mode edits -- --also x", "--agent lark", "<> unconfined"),
        ("", "--profile stored", "<--model big > unconfined"),
        ("", "--profile loose", "lark would start with --yolo"),
        ("", "--profile wrapped", "lark would start with --yolo"),
        ("--unattended", "--agent lark", "<> unconfined"),
        ("--unattended", "--profile stored", "<--model big --mode free > unconfined"),
        ("-- --yolo", "--profile loose", "<--yolo > unconfined"),
        ("-- --no-web", "--agent lark", "wren runs with --no-web"),
        ("--profile jail", "--agent lark", "wren runs inside env"),
        (
            "--model small --mode plan -- --no-web",
            "--profile other",
            "<--model big --mode plan --no-web > unconfined",
        ),
        ("-- --strange", "--profile other", "wren runs with --strange"),
        ("--unattended", "--agent crow", "<> unconfined"),
    ] {
        let handed = hand_over(&hive, old, new);
        assert!(handed.contains(expected), "from {old:?} to {new:?}: {handed}");
    }
}

#[test]
fn the_access_level_stays_or_narrows() {
    let hive = aviary();
    assert_eq!(hand_over(&hive, "--access workspace", "--agent lark"), "<> workspace");
    assert_eq!(hand_over(&hive, "--mode plan", "--agent lark"), "<> read_only");
    assert_eq!(hand_over(&hive, "--access workspace", "--agent crow"), "<> read_only");
    assert_eq!(hand_over(&hive, "", "--agent rook"), "<> read_only");
}

#[test]
fn what_the_settings_files_restrict_stays_restricted() {
    let hive = aviary();
    let denies = |rule: &str| format!(r#"{{"permissions": {{"deny": ["{rule}"]}}}}"#);
    let (fetching, editing) = (denies("Fetch"), denies("Edit(keys/**)"));
    for (old, new, expected) in [
        (r#"{"mode": "plan"}"#, "{}", "<> read_only"),
        (r#"{"mode": "plan"}"#, r#"{"mode": "plan"}"#, "<> unconfined"),
        (r#"{"without": ["web"]}"#, "{}", "without is set in"),
        (&fetching, "{}", "denies Fetch(*), which restricts wren"),
        (&fetching, &fetching, "<> unconfined"),
        (&editing, "{}", "<> read_only"),
        ("{\"mode\": ", "{}", "cannot be read"),
        ("{}", r#"{"mode": "free"}"#, "<> read_only"),
        (r#"{"mode": "free"}"#, r#"{"mode": "free"}"#, "<> unconfined"),
    ] {
        hive.write(".wren/settings.json", old);
        hive.write(".lark/settings.json", new);
        let handed = hand_over(&hive, "", "--agent lark");
        assert!(handed.contains(expected), "from {old} to {new}: {handed}");
    }
}
