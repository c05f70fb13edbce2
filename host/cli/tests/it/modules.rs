//! Modules, and what they show.

use std::fs;

use hive_protocol::Code;
use serde_json::{Value, json};

use crate::support::{Hive, eventually, wait_until_gone};

const MANIFEST: &str = r#"
id = "you.ci"
name = "CI"
version = "0.1.0"
min_luvus_version = "0.8.3"

[[startup]]
command = ["sh", "paint.sh"]

[[events]]
on = "node.created"
command = ["sh", "-c", "echo $LUVUS_MODULE_EVENT"]

[[actions]]
id = "tell"
title = "Tell"
command = ["sh", "-c", "echo \"$LUVUS_SETTING_ROW_LIMIT $HIVE_MODULE_ROW_VALUE $LUVUS_WORKSPACE_CWD\"; echo oh >&2; exit 3"]

[[actions]]
id = "stay"
title = "Stay"
command = ["sh", "-c", "echo $$; exec sleep 600"]

[[actions]]
id = "elsewhere"
platforms = ["windows"]
command = ["clip.exe"]

[[panes]]
id = "board"
title = "Board"
command = ["sh", "-c", "echo board of $HIVE_MODULE_ID; read line"]

[[bars]]
id = "status"
title = "Status"
region = "top-right"

[[docks]]
id = "runs"
title = "Runs"
placement = "sidebar.right"

[[settings]]
key = "row-limit"
type = "number"
default = 20
max = 99

[[settings]]
key = "token"
secret = true
"#;

const PAINT: &str = r#"set -e
"$LUVUS_BIN_PATH" bar push --id status --content '[{"type":"state","state":"done","label":"passing","action":"tell"}]'
echo '[{"text":"build 7","dot":"done","action":"tell","value":"7"}]' | "$HIVE_BIN_PATH" ui dock push --id runs
"#;

pub fn with_module() -> Hive {
    let hive = Hive::empty();
    hive.write("project/ci/luvus-module.toml", &format!("\u{feff}{}", MANIFEST.replace('\n', "\r\n")));
    hive.write("project/ci/paint.sh", PAINT);
    hive.shell("sh");
    assert_eq!(hive.ok(&["module", "link", "./ci"])["result"]["id"], "you.ci");
    assert_eq!(ended(&hive, "startup")["status"], "succeeded");
    hive
}

fn latest(hive: &Hive, label: &str, test: impl Fn(&Value) -> bool) -> Value {
    eventually(|| {
        let logs = hive.ok(&["module", "log", "you.ci"])["result"]["logs"].take();
        let found = logs.as_array().unwrap().iter().find(|log| log["label"] == label).cloned();
        found.filter(&test).ok_or_else(|| format!("{logs:#}"))
    })
}

pub fn ended(hive: &Hive, label: &str) -> Value {
    latest(hive, label, |log| log["status"] != "running")
}

#[track_caller]
fn refusal(hive: &Hive, method: &str, params: Value, code: Code) -> String {
    let error = hive.try_call(method, params).unwrap_err();
    assert_eq!(error.code, code, "{}", error.message);
    error.message
}

#[test]
fn a_module_paints_at_link_and_at_restart_and_the_users_placement_holds() {
    let hive = with_module();
    hive.ok(&["ui", "bar", "move", "you.ci:status", "bottom-right"]);
    hive.kill_daemon();
    ended(&hive, "startup");
    let state = hive.call("ui.state", json!({}));
    let (widget, dock) = (&state["widgets"][0], &state["docks"][0]);
    assert_eq!([&widget["region"], &widget["content"][0]["label"]], ["bottom-right", "passing"]);
    assert_eq!([&dock["title"], &dock["side"], &dock["rows"][0]["text"]], ["Runs", "right", "build 7"]);
    let row = hive.call("module.info", json!({"id": "you.ci"}));
    assert_eq!((row["actions"].as_array().unwrap().len(), &row["warning"]), (2, &Value::Null));
}

#[test]
fn an_action_gets_its_settings_and_its_click_as_variables_and_is_logged() {
    let hive = with_module();
    assert_eq!(hive.ok(&["module", "settings", "you.ci", "row-limit", "500"])["result"]["value"], 99);
    let click = json!({"on": "dock", "id": "runs", "row": 0, "text": "x", "value": "$(touch hacked)"});
    hive.call("module.action.invoke", json!({"id": "you.ci.tell", "click": click}));
    let log = ended(&hive, "action:tell");
    assert_eq!(log["out"], format!("99 $(touch hacked) {}\n", hive.path("project").display()));
    assert_eq!((&log["status"], &log["code"]), (&json!("failed"), &json!(3)));
    assert!(log["err"].as_str().unwrap().starts_with("oh\n"));

    hive.call("workspace.open", json!({"path": hive.path("bin")}));
    assert_eq!(ended(&hive, "event:workspace.created")["out"], "workspace.created\n");
}

#[test]
fn a_secret_is_given_only_by_name_and_a_damaged_file_of_settings_is_kept() {
    let hive = with_module();
    hive.ok(&["module", "settings", "you.ci", "token", "true"]);
    assert_eq!(hive.ok(&["module", "settings", "you.ci", "token"])["result"]["value"], "true");
    assert_eq!(hive.ok(&["module", "settings", "you.ci"])["result"]["settings"][1]["value"], Value::Null);
    assert_eq!(hive.call("module.settings.get", json!({"id": "you.ci"}))["value"], json!({"row-limit": 20}));
    let set = |value: &str| json!({"id": "you.ci", "key": "row-limit", "value": value});
    assert!(refusal(&hive, "module.settings.set", set("many"), Code::ModuleError).contains("a number"));
    let file = hive.write("hive/config/modules/you.ci/settings.json", "{");
    assert!(refusal(&hive, "module.settings.set", set("1"), Code::ModuleError).contains("settings.json"));
    assert_eq!(fs::read_to_string(file).unwrap(), "{");
}

#[test]
fn disabling_ends_its_commands_and_clears_what_it_shows() {
    let hive = with_module();
    hive.ok(&["module", "run", "you.ci", "stay"]);
    let log = latest(&hive, "action:stay", |log| log["out"] != "");
    for _ in 1..32 {
        hive.call("module.action.invoke", json!({"id": "stay"}));
    }
    refusal(&hive, "module.action.invoke", json!({"id": "stay"}), Code::LimitExceeded);
    hive.ok(&["module", "disable", "you.ci"]);
    wait_until_gone(log["out"].as_str().unwrap().trim().parse().unwrap());
    let state = hive.call("ui.state", json!({}));
    assert_eq!([&state["widgets"], &state["docks"]], [&json!([]); 2]);
    let why = refusal(&hive, "module.action.invoke", json!({"id": "you.ci.tell"}), Code::ModuleError);
    assert!(why.contains("disabled"), "{why}");
    hive.ok(&["module", "uninstall", "you.ci"]);
    assert!(hive.path("project/ci/paint.sh").exists() && !hive.path("hive/state/modules/you.ci").exists());
}

#[test]
fn a_modules_pane_is_marked_as_its_own_and_closes_with_its_program() {
    let hive = with_module();
    let pane = hive.ok(&["module", "pane", "open", "you.ci", "board"])["result"]["pane"].take();
    let id = pane.as_str().unwrap();
    hive.see(id, "board of you.ci");
    assert_eq!(hive.call("pane.current", json!({}))["module"], "you.ci");
    refusal(&hive, "module.pane.close", json!({"pane": 1}), Code::ModuleError);
    hive.keys(id, "Enter");
    eventually(|| hive.try_call("pane.get", json!({"pane": id})).err().ok_or("it is open".to_owned()));
}

#[test]
fn a_bad_manifest_is_refused_with_the_reason_and_one_that_breaks_later_is_listed() {
    let hive = with_module();
    for (from, to, reason) in [
        ("id = \"you.ci\"", "id = \"..\"", "the id"),
        ("id = \"stay\"", "id = \"tell\"", "twice"),
        ("[\"clip.exe\"]", "\"clip.exe\"", "hive-module.toml:"),
        ("[\"clip.exe\"]", "[]", "a program"),
        ("node.created", "ui.changed", "ui.changed"),
        ("title = \"Tell\"", "title = \"\\u001b[2J\"", "one line"),
        ("max = 99", "max = 9\nmin = 10", "above"),
        ("", "", "unlink it first"),
    ] {
        hive.write("bad/hive-module.toml", &MANIFEST.replace(from, to));
        let why = refusal(&hive, "module.link", json!({"path": hive.path("bad")}), Code::ModuleError);
        assert!(why.contains(reason), "{why}");
    }
    fs::remove_dir_all(hive.path("project/ci")).unwrap();
    let row = &hive.call("module.list", json!({}))["modules"][0];
    assert!(row["runnable"] == false && row["warning"].as_str().unwrap().contains("has no"), "{row}");
}

#[test]
fn what_is_pushed_has_limits_and_a_refusal_changes_nothing() {
    let hive = with_module();
    let (before, text) =
        (hive.call("ui.bar.list", json!({})), |text: &str| json!({"type": "text", "text": text}));
    for (content, code) in [
        (json!(vec![text("a"); 17]), Code::LimitExceeded),
        (json!([text(&"a".repeat(257))]), Code::LimitExceeded),
        (json!([{"type": "spacer", "width": 257}]), Code::LimitExceeded),
        (json!([text("\u{1b}[31m")]), Code::InvalidRequest),
        (json!([{"type": "progress", "value": 3, "total": 2}]), Code::InvalidRequest),
        (json!([{"type": "badge", "text": "1", "action": "unheard"}]), Code::InvalidRequest),
    ] {
        refusal(&hive, "ui.bar.push", json!({"id": "status", "content": content}), code);
    }
    refusal(&hive, "ui.bar.push", json!({"id": "undeclared", "content": []}), Code::NotFound);
    refusal(&hive, "ui.dock.push", json!({"id": "d", "rows": vec![json!({}); 257]}), Code::LimitExceeded);
    assert_eq!(hive.call("ui.bar.list", json!({}))["widgets"], before["widgets"]);

    for text in ["first", "second"] {
        hive.ok(&["ui", "notification", "push", text, "--dedupe-key", "k", "--ttl-ms", "60000"]);
    }
    assert_eq!(hive.call("ui.notification.clear", json!({"dedupe_key": "k"}))["removed"], 1);
}

#[test]
fn a_theme_file_extends_a_built_in_one_and_a_broken_one_is_named() {
    let hive = Hive::empty();
    hive.write("hive/config/themes/mine.toml", "extends = \"nord\"\n[colors]\naccent = \"#010203\"\n");
    hive.write("hive/config/themes/broken.toml", "[colors]\naccent = \"blue\"\n");
    assert!(refusal(&hive, "theme.use", json!({"id": "broken"}), Code::NotFound).contains("\"blue\""));
    hive.ok(&["theme", "use", "mine"]);
    hive.kill_daemon();
    let colors = &hive.call("ui.state", json!({}))["theme"]["colors"];
    assert_eq!([&colors["accent"], &colors["error"]], [&json!([1, 2, 3]), &json!([0xbf, 0x61, 0x6a])]);
    assert_eq!(hive.ok(&["theme", "list"])["result"]["problems"].as_array().unwrap().len(), 1);
}

#[test]
fn only_a_file_of_the_workspace_can_be_opened() {
    let hive = with_module();
    hive.ok(&["files", "reveal", "ci/paint.sh"]);
    let opened = hive.call("events.wait", json!({"event": "ui.open", "after_sequence": 0}));
    assert_eq!(opened["event"]["data"]["path"], "ci/paint.sh");
    refusal(&hive, "files.open", json!({"path": "../bin"}), Code::InvalidRequest);
    refusal(&hive, "files.open", json!({"path": "missing"}), Code::NotFound);
    refusal(&hive, "git.open", json!({}), Code::GitError);
}
