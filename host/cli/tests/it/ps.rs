//! `hive ps`. It sees the agents of other tests too, so each test looks only at its own folder.

use serde_json::{Value, json};

use crate::support::{Hive, eventually};

fn only_row(hive: &Hive, status: &str) -> Value {
    eventually(|| {
        let all = hive.ok(&["ps"])["data"].take();
        let own: Vec<_> =
            all.as_array().unwrap().iter().filter(|row| row["cwd"] == json!(hive.path("project"))).collect();
        match own[..] {
            [row] if row["status"] == status => Ok(row.clone()),
            _ => Err(json!(own).to_string()),
        }
    })
}

#[test]
fn an_agent_shows_its_pane_session_and_status_even_without_a_daemon() {
    let hive = Hive::new();
    hive.agent("a");
    only_row(&hive, "unknown");
    hive.send("a", "say: hello");
    hive.read("a");
    only_row(&hive, "idle");
    hive.send("a", "hang: on");
    let (explained, pane) = (hive.explain("a"), hive.tiles()[0]["tileId"].clone());
    hive.kill_daemon();
    let row = only_row(&hive, "working");
    assert_eq!(json!([row["agent"], row["guess"], row["pane"]]), json!(["acme", false, pane]));
    assert_eq!(json!([row["pid"], row["session"]]), json!([explained["pid"], explained["session"]]));
    assert_eq!(hive.ok(&["server", "status"])["running"], false);
}

#[test]
fn an_agent_in_another_terminal_is_one_row_with_its_launcher_and_helper() {
    let hive = Hive::new();
    hive.script("goose", "read line </dev/tty");
    hive.write("launcher/acme", &format!("goose &\n{} </dev/tty\nkill $!", hive.path("bin/acme").display()));
    let pair = portable_pty::native_pty_system().openpty(portable_pty::PtySize::default()).unwrap();
    let mut command = portable_pty::CommandBuilder::new("/bin/sh");
    command.arg(hive.path("launcher/acme"));
    command.cwd(hive.path("project"));
    command.env_clear();
    hive.env.iter().for_each(|(name, value)| command.env(name, value));
    command.env("HIVE_PANE_ID", "7");
    let mut launcher = pair.slave.spawn_command(command).unwrap();

    let row = eventually(|| {
        let row = only_row(&hive, "unknown");
        if row["session"].is_string() { Ok(row) } else { Err(row.to_string()) }
    });
    launcher.kill().unwrap();
    launcher.wait().unwrap();
    assert_eq!(json!([row["agent"], row["pane"]]), json!(["acme", null]));
    assert_ne!(row["pid"], json!(launcher.process_id()));
}
