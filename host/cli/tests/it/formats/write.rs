//! Makes the next set by using this version of hive, and then takes this machine's paths out of it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use hive_agents::hooks::Site;
use hive_bridge::wire::{self as bridge, Command, Line, Record, Reply};
use hive_catalog::Registry;
use hive_config::{Paths, Settings};
use hive_holder::wire::{self, Event, Request};
use hive_holder::{CaptureRange, CaptureRequest, Launch, Palette, Size};
use serde::Serialize;
use serde_json::json;

use super::wires::Holder;
use super::{HOME, files_beneath, relocate};
use crate::hooks::{HOOKED, integrated};
use crate::support::{Hive, in_workspace};

const SETTINGS: &str = r#"
default-agent = "wren"
disabled = ["pi"]
declined = ["aider"]
restore = true
sleep-after = "30m"
auto-add = false
catalog-timeout = 30
token-socket = false
worktree-setup = "make setup"
checkpoint-days = 7
notify = "osc9"
notify-command = ["true", "--quiet"]
push-endpoints = ["http://127.0.0.1:8099"]
theme = "terminal"
workspace-context = false
modules.board = { path = "/home/dev/board", disabled = true }
options.acme.model = "acme-mini"
open-in.acme = "terminal"
profiles.work = { agent = "wren", command = ["env", "wren"], args = ["-v"], env.WREN_HOME = "/home/dev/work", options.model = "big" }
keys.prefix = "ctrl+b"
direct-keys.next-waiting = "alt+n"
hosts.build = { ssh = "dev@build.example", program = "/opt/hive/bin/hive" }
"#;

const MODULE: &str = r#"
id = "board"
name = "Board"
version = "0.1.0"
min_luvus_version = "0.8.3"
panes = [{ id = "board", title = "Board", command = ["cat"] }]
"#;

/// What a set keeps of a home. The catalog's secret key is not among it.
const KEPT: [&str; 9] = [
    ".claude",
    "board",
    "shop",
    "hive/config/settings.toml",
    "hive/config/agents/wren",
    "hive/config/catalogs",
    "hive/config/trusted/wren.json",
    "hive/state/default.db",
    "hive/state/hooks",
];

#[test]
#[ignore = "adds a set to fixtures/formats"]
fn a_new_set() {
    let (hive, draft) = (integrated(HOOKED), tempfile::tempdir().unwrap());
    let (set, paths) = (draft.path(), Paths::under(&hive.path("hive")));
    install_from_a_catalog(&hive);
    work_in_panes(&hive);
    record_a_bridge(&hive, &paths, &set.join("bridge"));
    plan_work(&hive);
    die_during_a_launch(&hive);
    undo_and_land(&hive);
    type_into_a_waking_agent(&hive);
    stop_at_a_limit(&hive);

    let registry = Registry::load(&paths, None);
    let environment = BTreeMap::from_iter(hive.env.clone());
    Site::of(&paths, registry.find("claude").unwrap(), &environment)
        .unwrap()
        .install("/usr/bin/hive")
        .unwrap();
    Settings::update(&paths, |settings| *settings = toml_edit::de::from_str(SETTINGS).unwrap()).unwrap();
    for path in KEPT {
        relocate(path, (&hive.root, &set.join("home")), (hive.root.to_str().unwrap(), HOME));
    }
    let state = rusqlite::Connection::open(set.join("home/hive/state/default.db")).unwrap();
    // A holder's label is its pane's record.
    let label =
        state.query_row("SELECT json FROM records WHERE kind = 'pane'", [], |row| row.get(0)).unwrap();
    drop(state);
    record_a_holder(&hive, label, &set.join("holder"));
    fs::write(set.join("made-by"), hive.text(&["--version"])).unwrap();

    let next =
        (1..).map(|number| in_workspace(&format!("fixtures/formats/{number}"))).find(|it| !it.exists());
    let checkout = in_workspace("").canonicalize().unwrap();
    let files: Vec<_> = files_beneath(set).into_iter().map(|file| (fs::read(&file).unwrap(), file)).collect();
    for (bytes, file) in &files {
        for private in [hive.root.to_str().unwrap(), checkout.to_str().unwrap(), "secret key"] {
            assert!(!String::from_utf8_lossy(bytes).contains(private), "{} holds {private}", file.display());
        }
    }
    for (bytes, file) in files {
        put(&next.as_ref().unwrap().join(file.strip_prefix(set).unwrap()), &bytes);
    }
}

fn put(file: &Path, bytes: &[u8]) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, bytes).unwrap();
}

fn run(hive: &Hive, line: &str) -> serde_json::Value {
    hive.ok(&line.split(' ').collect::<Vec<_>>())
}

fn install_from_a_catalog(hive: &Hive) {
    let caps =
        "{promptDelivery: typed, turnSignal: false, resume: none, supervise: human, blockedDetection: false}";
    let manifest =
        format!("manifestVersion: 1\nid: wren\nlabel: Wren\nbin: wren\nenabled: true\ncaps: {caps}\n");
    hive.write("wren/agent.yaml", &manifest);
    let key = run(hive, "catalog keygen ../key")["data"]["public_key"].take();
    run(hive, "catalog publish ../shop --key ../key --expires 2999-01-01 ../wren");
    run(hive, &format!("catalog add ../shop --key {}", key.as_str().unwrap()));
    run(hive, "agents install wren --yes");
}

fn work_in_panes(hive: &Hive) {
    hive.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n");
    let script = "git init -q; seq 3 > a.txt; git add .; git commit -qm first; echo four >> a.txt";
    assert!(hive.program("sh").args(["-ec", script]).status().unwrap().success());
    hive.agent("rev");
    hive.keys("rev", "shift+tab");
    hive.explained("rev", |explanation| explanation["session"].is_string());
    hive.send("rev", "say: hello");
    assert_eq!(hive.read("rev"), "hello");
    assert!(hive.text(&["ctl", "stream", "rev", "--snapshot"]).contains("hello"));
    hive.call("diff.note.add", json!({"file": "a.txt", "new_line": 4, "body": "why?"}));

    hive.shell("sh");
    hive.call(
        "agent.report",
        json!({"pane": "sh", "source": "my/tool", "agent": "other", "status": "blocked"}),
    );
    hive.agent("busy");
    hive.send("busy", "hang:");
    hive.send("busy", "say: later");
    run(hive, "ctl connect rev busy");
    hive.call("conversation.set_draft", json!({"pane": "rev", "text": "half a thought"}));
    hive.call("ui.sidebar", json!({"width": 33}));
    hive.write("board/hive-module.toml", MODULE);
    run(hive, "module link ../board");
    run(hive, "module pane open board board");
}

fn plan_work(hive: &Hive) {
    let task =
        hive.call("task.add", json!({"title": "Write the parser", "paths": ["src/**"], "gate": "true"}));
    hive.call("lease.acquire", json!({"task": task["task"]["id"], "paths": ["docs/**"], "pane": "rev"}));
    let plan = json!({
        "name": "nightly",
        "trigger": {"kind": "once", "at_utc": 4_000_000_000_u64},
        "task": {"title": "Greet", "prompt": "say: good evening", "agent_id": "acme", "cwd": hive.path("project"),
            "access": "read_only", "mode": "workspace"},
    });
    let id = hive.call("automation.create", plan)["automation"]["id"].take();
    hive.call("automation.run", json!({"id": id}));
    crate::support::eventually(|| {
        let history = hive.call("automation.history", json!({}));
        if history["runs"][0]["finished_at"].is_number() { Ok(()) } else { Err(history.to_string()) }
    });
}

/// The landing's gate ends only with the home.
fn undo_and_land(hive: &Hive) {
    run(hive, "ctl spawn --agent acme --name lander --worktree topic --access workspace");
    hive.wait("lander", "idle");
    for file in ["kept", "undone"] {
        crate::work::turn(hive, "lander", &format!("touch {file}"));
    }
    run(hive, "undo lander");
    run(hive, "race --agent acme --access full_access --prompt say:");
    let mut landing =
        hive.start(&["land", "lander", "--gate", "while [ -e ~/.gitconfig ]; do sleep 0.1; done"]);
    hive.tile("lander", |tile| tile["landing"]["words"] == "landing: gate runs");
    landing.kill().and_then(|()| landing.wait()).unwrap();
}

/// Its program no longer draws anything, so the keys stay stored.
fn type_into_a_waking_agent(hive: &Hive) {
    hive.script(
        "drowsy",
        &format!("[ -e ~/asleep ] && exec cat; exec {} \"$@\"", hive.path("bin/acme").display()),
    );
    run(hive, "agents profile add drowsy --agent acme --command drowsy");
    run(hive, "ctl spawn --profile drowsy --name drowsy");
    hive.wait("drowsy", "idle");
    run(hive, "ctl sleep drowsy");
    hive.write("asleep", "");
    hive.keys("drowsy", "hello");
}

/// Trying a confinement runs Git, after the launch was stored and before its holder starts.
fn die_during_a_launch(hive: &Hive) {
    let for_a_checkpoint = r#"case $1 in -*) exec /usr/bin/git "$@";; esac"#;
    hive.script("git", &format!("{for_a_checkpoint}; rm \"$0\"; kill -9 {}", hive.daemon_pid()));
    let origin = json!({"cwd": hive.path("project")});
    let request = json!({"agent": "acme", "access": "read_only", "idempotency_key": "k", "origin": origin});
    hive.client().request::<serde_json::Value>("agent.spawn", &request).map(|it| it.0).unwrap_err();
    run(hive, "ctl list");
}

/// A worker waits for the reset. A handoff is under way: its brief asks Git what has changed, and this one never says.
fn stop_at_a_limit(hive: &Hive) {
    run(hive, "agents profile add spare --agent acme");
    run(hive, "ctl spawn --agent acme --name spent --on-limit handoff:acme@spare");
    hive.wait("spent", "idle");
    hive.write(".acme/limit", "4000000000");
    run(hive, "task add Tidy --prompt tidy");
    run(hive, "task start t3 --agent acme --access full_access --mode workspace");
    crate::support::eventually(|| {
        let task = hive.call("task.get", json!({"id": "t3"}));
        task["task"]["resumes_at"].as_i64().ok_or(task.to_string())
    });
    let asked = hive.path("asked");
    let waiting = format!("while kill -0 {}; do sleep 0.1; done", hive.daemon_pid());
    let (words, asked_file) = (crate::handoff::GIT_FOR_A_BRIEF, asked.display());
    hive.script(
        "git",
        &format!(
            r#"case "$*" in {words}) touch '{asked_file}'; {waiting};; *) exec /usr/bin/git "$@";; esac"#
        ),
    );
    hive.send("spent", "say: more");
    hive.explained("spent", |it| it["resumesAt"].is_u64());
    crate::support::eventually(|| asked.exists().then_some(()).ok_or("no handoff has begun".to_owned()));
    hive.ok(&["server", "stop"]);
}

fn record_a_bridge(hive: &Hive, paths: &Paths, folder: &Path) {
    let pane = run(hive, "ctl spawn --agent acme --acp --name tab")["tileId"].take();
    hive.wait("tab", "idle");
    hive.send("tab", "run: touch first");
    hive.wait("tab", "blocked");
    // A bridge serves one daemon at a time.
    hive.ok(&["server", "stop"]);
    let stream =
        UnixStream::connect(paths.runtime.join(format!("panes/{}.acp", pane.as_str().unwrap()))).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let (mut records, mut commands) = (String::new(), Vec::new());
    for line in BufReader::new(&stream).lines().map(Result::unwrap) {
        records.extend([&line, "\n"]);
        match serde_json::from_str::<Line>(&line).unwrap().record {
            Record::Asking { request: Some(request) } => {
                commands = bridge::encode(&Command::Answer {
                    request: request.number,
                    choice: request.choices[0].id.clone(),
                });
                for reply in [Reply::Choices(vec!["yes".into()]), Reply::Words("so".into()), Reply::Declined]
                {
                    commands.extend(bridge::encode(&Command::Reply { request: request.number, reply }));
                }
                (&stream).write_all(&commands).unwrap();
            }
            Record::TurnEnded { .. } => break,
            _ => {}
        }
    }
    put(&folder.join("records.jsonl"), records.replace(hive.root.to_str().unwrap(), HOME).as_bytes());
    put(&folder.join("commands.jsonl"), &commands);
    drop(stream);

    hive.wait("tab", "idle");
    hive.send("tab", "run: touch second");
    hive.wait("tab", "blocked");
    let requests = hive.call("approval.list", json!({"pane": "tab"}));
    hive.call("approval.answer", json!({"id": requests["requests"][0]["id"], "decision": "always"}));
    hive.wait("tab", "idle");
}

fn record_a_holder(hive: &Hive, label: String, folder: &Path) {
    let capture = CaptureRequest { range: CaptureRange::Recent, lines: 10, styled: true };
    let launch = Launch { socket: HOME.into(), cwd: "/".into(), ..Holder::launch(hive, String::new()) };
    let requests = [
        Request::Sleep(Box::new(launch)),
        Request::Wake,
        Request::Screens(true),
        Request::Palette(Palette::default()),
        Request::Resize(Size { columns: 40, rows: 5 }),
        Request::Watch(true),
        Request::Input { token: Some("first".into()), bytes: b"wren\r".into() },
        Request::Capture { id: 1, request: capture },
        Request::Measure { id: 2 },
        Request::Input { token: None, bytes: b"\r".into() },
        Request::Close,
    ];
    let frames = requests.each_ref().map(|request| wire::encode(request).unwrap());
    let mut holder = Holder::start(hive, label);
    holder.until(|event| matches!(event, Event::Report(_)));
    holder.send(&frames[0]);
    holder.until(|event| *event == Event::Asleep);
    holder.send(&frames[1..7].concat());
    holder.until(|event| matches!(event, Event::Foreground { .. }));
    holder.until(|event| matches!(event, Event::Screen(it) if it.snapshot.text().contains("hello")));
    holder.send(&frames[7..10].concat());
    holder.until(|event| matches!(event, Event::Exited(_)));
    put(&folder.join("requests.bin"), &frames.concat());
    put(&folder.join("requests.jsonl"), &as_lines(&requests));
    put(&folder.join("events.bin"), &holder.heard);
    put(&folder.join("events.jsonl"), &as_lines(&holder.events));
}

fn as_lines(messages: &[impl Serialize]) -> Vec<u8> {
    messages.iter().flat_map(bridge::encode).collect()
}
