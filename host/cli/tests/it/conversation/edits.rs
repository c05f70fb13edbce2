//! The edits of an ACP tab, as a chat and a permission request show them.

use serde_json::json;

use super::{items, page_that};
use crate::support::{Hive, eventually};

/// An agent that asks to edit a file, and names it only in a diff.
const EDITOR: &str = r#"
import json, sys
def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
for line in sys.stdin:
    message = json.loads(line)
    if message.get("method") == "session/prompt":
        diff = {"type": "diff", "path": "notes.txt", "oldText": "a", "newText": "b"}
        call = {"toolCallId": "1", "title": "Change it", "kind": "edit", "content": [diff]}
        options = [{"optionId": "yes", "name": "Allow", "kind": "allow_once"}]
        send(id="ask", method="session/request_permission", params={"sessionId": "s", "toolCall": call, "options": options})
    elif "method" in message:
        send(id=message.get("id"), result={"protocolVersion": 1, "sessionId": "s"})
"#;

#[test]
fn a_diff_reaches_the_chat_and_the_request_and_outlasts_the_daemon() {
    let hive = Hive::new();
    hive.script("acme", &format!("exec python3 {}", hive.write("editor.py", EDITOR).display()));
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--acp", "--name", "a"]);
    hive.send("a", "go");
    let edit = json!({"path": "notes.txt", "old": "a", "new": "b"});
    let is_shown =
        || page_that(&hive, "a", |page| items(page).iter().any(|it| it["tool"]["diffs"] == json!([edit])));
    is_shown();
    let asked = eventually(|| {
        let listed = hive.call("approval.list", json!({}));
        listed["requests"].get(0).cloned().ok_or(listed.to_string())
    });
    assert_eq!([&asked["input"], &asked["always"]["kind"]], [&edit, &json!("folder")]);
    hive.kill_daemon();
    hive.tiles();
    is_shown();
}
