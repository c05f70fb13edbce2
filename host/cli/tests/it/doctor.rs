//! `hive doctor`: each fault is found, and its advice mends it.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::process::Signal;
use serde_json::Value;

use crate::support::{Hive, PROGRAM, signal, wait_until_gone};

fn healthy() -> Hive {
    let hive = Hive::new();
    symlink(PROGRAM, hive.path("bin/hive")).unwrap();
    hive
}

/// Every file and folder, with the bytes of the files. It follows no link.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, kind) = (entry.path(), entry.file_type().unwrap());
        all.extend(kind.is_dir().then(|| contents(&path)).into_iter().flatten());
        all.insert(path.clone(), if kind.is_file() { fs::read(path).unwrap() } else { Vec::new() });
    }
    all
}

/// The advice of the finding that has this level and check, and says this.
#[track_caller]
fn finds(hive: &Hive, level: &str, check: &str, what: &str) -> String {
    let answer = hive.run(&["doctor"]);
    let is_fault = level == "fault";
    assert_eq!(
        (answer.code, &answer.json["ok"]),
        (is_fault.into(), &Value::from(!is_fault)),
        "{:#}",
        answer.json
    );
    let is_it = |it: &&Value| {
        it["level"] == level && it["check"] == check && it["what"].as_str().unwrap().contains(what)
    };
    let found = answer.json["data"]["findings"].as_array().unwrap().iter().find(is_it);
    found.unwrap_or_else(|| panic!("{:#}", answer.json))["mend"].as_str().unwrap_or_default().to_owned()
}

/// Runs the first command that the advice gives.
#[track_caller]
fn follow(hive: &Hive, advice: &str) {
    let output = hive.program("sh").args(["-c", advice.split('`').nth(1).unwrap()]).output().unwrap();
    assert!(output.status.success(), "{advice}: {output:?}");
}

#[test]
fn it_starts_nothing_and_writes_nothing() {
    let hive = Hive::empty();
    let before = contents(&hive.root);
    assert!(finds(&hive, "warning", "paths", "hive is not on PATH").contains("PATH"));
    assert_eq!(contents(&hive.root), before);

    let hive = healthy();
    hive.shell("sh");
    finds(&hive, "ok", "socket", "answers at");
    hive.kill_daemon();
    fs::remove_file(hive.path("hive/cache")).unwrap();
    hive.write("hive/config/settings.toml", "restore = true\n");
    let before = contents(&hive.root);
    let text = hive.text(&["doctor"]);
    for said in ["finds the panes again", "default.db holds", "found acme", "that of acme loads", "0 faults"]
    {
        assert!(text.contains(said), "no {said:?} in:\n{text}");
    }
    assert!(contents(&hive.root) == before);
    assert_eq!(hive.ok(&["server", "status"])["running"], false);
}

#[test]
fn faults_of_folders_and_the_socket() {
    let mut hive = healthy();
    hive.shell("sh");
    let (pid, socket) = (hive.daemon_pid(), hive.socket());
    signal(pid, Signal::STOP);
    let silent = hive.run(&["doctor"]);
    fs::remove_file(&socket).unwrap();
    let deleted = hive.run(&["doctor"]);
    signal(pid, Signal::KILL);
    wait_until_gone(pid);
    for (answer, what) in [(silent, "is silent"), (deleted, "but not at")] {
        let text = answer.json.to_string();
        assert!(
            answer.code == 1 && text.contains(what) && text.contains(&format!("kill -9 {pid}")),
            "{text}"
        );
    }

    fs::write(&socket, "").unwrap();
    follow(&hive, &finds(&hive, "fault", "socket", "is not a socket"));
    hive.see("sh", "ready>");
    hive.ok(&["server", "stop", "--panes"]);

    hive.set("HIVE_SOCKET_PATH", hive.path("elsewhere").display());
    finds(&hive, "fault", "socket", "HIVE_SOCKET_PATH");
    hive.set("HIVE_SOCKET_PATH", "");
    hive.set("HIVE_HOME", hive.write("a file", "").display());
    finds(&hive, "fault", "paths", "a file is not a folder");
}

#[test]
fn faults_of_the_state_file() {
    let hive = healthy();
    let file = hive.write("hive/state/default.db", &"not a database ".repeat(100));
    follow(&hive, &finds(&hive, "fault", "state", "damaged"));
    follow(&hive, &finds(&hive, "warning", "state", "set aside"));
    hive.ok(&["server", "stop"]);
    let change = |sql| rusqlite::Connection::open(&file).unwrap().execute_batch(sql).unwrap();
    change("INSERT INTO records VALUES ('pane', '9', '[]')");
    finds(&hive, "warning", "state", "1 record that this hive cannot read");
    change("PRAGMA user_version = 99");
    assert!(finds(&hive, "fault", "state", "format 99").contains("upgrade"));
}

#[test]
fn faults_of_settings_and_agents() {
    let hive = healthy();
    hive.write("hive/config/settings.toml", "restore = 7\n");
    finds(&hive, "fault", "agents", "settings.toml:1");
    hive.write("hive/config/settings.toml", "default-agent = \"nobody\"\n");
    finds(&hive, "fault", "agents", "nobody");
    hive.write("hive/config/settings.toml", "[profiles.work]\nagent = \"nobody\"\n");
    follow(&hive, &finds(&hive, "fault", "agents", "profile work"));
    hive.write("hive/config/agents/acme/provider.wasm", "changed");
    assert!(finds(&hive, "fault", "agents", "changed after they were trusted").contains("--trust"));
    hive.ok(&["agents", "remove", "acme"]);
    hive.write("hive/config/agents/wren/agent.yaml", "id: [");
    assert!(finds(&hive, "fault", "agents", "wren/agent.yaml").contains("hive agents validate"));
}

#[test]
fn findings_about_hooks() {
    let hive = healthy();
    hive.ok(&["hooks", "install", "claude"]);
    finds(&hive, "warning", "hooks", "has never run");
    let file = hive.path(".claude/settings.json");
    let own = Path::new(PROGRAM).canonicalize().unwrap();
    fs::write(&file, fs::read_to_string(&file).unwrap().replace(own.to_str().unwrap(), "/gone/hive"))
        .unwrap();
    follow(&hive, &finds(&hive, "warning", "hooks", "another hive"));
    hive_agents::hooks::note_heard(&hive_config::Paths::under(&hive.path("hive")), "claude");
    finds(&hive, "ok", "hooks", "claude runs the hook");
    fs::write(&file, "{ --installed=claude").unwrap();
    finds(&hive, "warning", "hooks", "settings.json");
}

#[test]
fn findings_about_catalogs() {
    let hive = healthy();
    hive.ok(&["agents", "new", "wren"]);
    let key = hive.ok(&["catalog", "keygen", "key"])["data"]["public_key"].take();
    hive.ok(&["catalog", "publish", "shop", "--key", "key", "wren"]);
    hive.ok(&["catalog", "add", "shop", "--key", key.as_str().unwrap()]);
    hive.ok(&["agents", "install", "wren", "--catalog", "shop", "--yes"]);
    finds(&hive, "ok", "catalogs", "shop offers 1 agent");

    hive.write("hive/config/agents/wren/agent.yaml", "changed");
    follow(&hive, &finds(&hive, "fault", "agents", "changed after it was installed"));
    let index = fs::read_to_string(hive.path("project/shop/index.json")).unwrap();
    hive.write("project/shop/index.json", &format!("{index} "));
    hive.run(&["catalog", "sync"]);
    let advice = finds(&hive, "fault", "catalogs", "its index was refused");
    hive.write("project/shop/index.json", &index);
    follow(&hive, &advice);
    finds(&hive, "ok", "catalogs", "shop offers");
    hive.write("hive/config/catalogs/shop.json", "{");
    assert!(finds(&hive, "fault", "catalogs", "shop.json").contains("hive catalog remove shop"));
}
