//! Access levels, against an agent that runs whatever it is told.

use std::fs;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::restore::reboot;
use crate::support::{Hive, PROGRAM, eventually, finish, sh, wait_until_gone};

const WREN: &str = r#"
manifestVersion: 1
id: wren
label: Wren
bin: wren
enabled: true
caps: {promptDelivery: typed, turnSignal: false, resume: none, supervise: human, blockedDetection: false}
confinement:
  homes:
    - {paths: [$WREN_HOME, ~/.wren], sessions: [sessions/, "of/{folder}/"], except: ["of/{folder}/memory"], logins: [login.json]}
  copies: [~/.wren.json]
  settings: [.wren, .config/wren.json]
  standIns: {.wren/needed: there}
commands:
  oneShot:
    readOnly: {args: ["{prompt}"]}
    workspace: {args: ["{prompt}"]}
    full: {args: ["{prompt}"]}
"#;

fn with_wren() -> Hive {
    let hive = Hive::new();
    hive.write("wren/agent.yaml", WREN);
    hive.ok(&["agents", "install", "--trust", hive.path("wren").to_str().unwrap()]);
    hive.script("wren", r#"exec sh -c "$1""#);
    hive.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n");
    hive.write(".wren/settings.json", "mine");
    hive.write(".wren/login.json", "old");
    hive.write(".wren.json", "mine");
    fs::create_dir_all(own_sessions(&hive)).unwrap();
    sh(&hive, "git init -q; echo one > a.txt; git add .; git commit -qm first; mkdir ../.wren/sessions");
    hive
}

fn own_sessions(hive: &Hive) -> PathBuf {
    let name = hive.path("project").to_str().unwrap().replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    hive.path(".wren/of").join(name)
}

fn exec(hive: &Hive, level: &str, script: &str) -> String {
    let answer = hive.run(&["exec", "--agent", "wren", "--access", level, script]).json;
    assert!(answer["exit_code"].is_number(), "{answer}");
    answer["output"].as_str().unwrap().trim().to_owned()
}

/// A script that prints those of `attempts` that succeed.
fn trying(attempts: &[&str]) -> String {
    let tried =
        attempts.iter().enumerate().map(|(n, it)| format!("if ({it}) >/dev/null 2>&1; then echo {n}; fi"));
    tried.collect::<Vec<_>>().join("\n")
}

/// Every name, mode and content in the home, but for hive's own.
fn snapshot(hive: &Hive) -> String {
    let others = "find .. -path ../hive -prune -o";
    sh(hive, &format!("{others} -printf '%p %m %l\\n' | sort; {others} -type f -exec cksum {{}} + | sort"))
}

fn text(hive: &Hive, relative: &str) -> String {
    fs::read_to_string(hive.path(relative)).unwrap_or_default()
}

fn await_text(hive: &Hive, relative: &str, wanted: &str) {
    eventually(|| Some(text(hive, relative)).filter(|it| it.trim() != wanted).map_or(Ok(()), Err));
}

#[test]
fn read_only_changes_nothing_but_the_agents_sessions_and_login() {
    let hive = with_wren();
    let before = snapshot(&hive);
    let attempts = [
        "echo x > new",
        "echo x >> a.txt",
        "rm a.txt",
        "chmod 777 a.txt",
        "touch a.txt",
        "git commit --allow-empty -m x",
        "echo x >> ~/.profile",
        "ln a.txt ~/.wren/sessions/link",
        "echo x > /proc/$PPID/root$PWD/new",
        "echo x > /proc/$PPID/cwd/new",
        "mount -o remount,rw $PWD",
        "unshare -rm mount -o remount,rw $PWD",
    ];
    assert_eq!(exec(&hive, "read_only", &trying(&attempts)), "");
    // These seem to work, as an agent expects, and last only for the run.
    let scratch =
        "for f in ~/.wren/settings.json ~/.wren/hook ~/.wren.json /tmp/wren-$$; do echo x > $f; cat $f; done";
    // Seatbelt can only refuse them.
    let seen = if cfg!(target_os = "macos") { "one\nminemine" } else { "one\nx\nx\nx\nx" };
    assert_eq!(exec(&hive, "read_only", &format!("cat a.txt; {scratch}")), seen);
    assert_eq!(snapshot(&hive), before);

    let renew = if cfg!(target_os = "macos") {
        "echo new > login.json"
    } else {
        "echo new > draft; mv draft login.json"
    };
    exec(&hive, "read_only", &format!("cd ~/.wren; echo said > sessions/s; {renew}"));
    assert_eq!([text(&hive, ".wren/sessions/s"), text(&hive, ".wren/login.json")], ["said\n", "new\n"]);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "Seatbelt shows only real files")]
fn a_file_that_an_agent_would_write_among_its_settings_is_there_for_it_alone() {
    let hive = with_wren();
    let script = "cat .wren/*; echo x > .wren/needed";
    assert_eq!(exec(&hive, "workspace", script), "there");
    hive.write("project/.wren/a", "mine ");
    assert_eq!(["read_only", "workspace"].map(|level| exec(&hive, level, script)), ["mine there"; 2]);
    assert_eq!(sh(&hive, "ls .wren"), "a");
}

#[test]
fn another_projects_sessions_and_what_later_ones_read_stay_as_they_are() {
    let hive = with_wren();
    hive.write(".wren/of/-other/s", "theirs");
    let own = own_sessions(&hive);
    let script = "echo said > s; mkdir -p memory; echo x > memory/m; rm ../-other/s";
    exec(&hive, "read_only", &format!("cd '{}'; {script}", own.display()));
    assert_eq!(sh(&hive, &format!("cd '{}'; ls; cat ../-other/s", own.display())), "s\ntheirs");
}

#[test]
fn the_users_git_changes_protected_files_beside_a_confined_run() {
    let hive = with_wren();
    let branches = "echo 1 > .mcp.json; git add -A; git commit -qm one; git checkout -qb two
        echo 2 > .mcp.json; echo 2 > opencode.json; git add -A; git commit -qm two; git checkout -q main";
    sh(&hive, branches);
    let script =
        "echo up > ~/.wren/sessions/up; until [ -e ~/over ]; do sleep 0.05; done; echo x > .mcp.json";
    let run = hive.start(&["exec", "--agent", "wren", "--access", "workspace", script]);
    await_text(&hive, ".wren/sessions/up", "up");
    let switches = "for n in $(seq 10); do git checkout -q two; git status -s; git checkout -q main; git status -s; done";
    assert_eq!(sh(&hive, &format!("{switches}; git checkout -q two; touch ~/over")), "");
    finish(run);
    assert_eq!(sh(&hive, "git status -s; cat .mcp.json opencode.json"), "2\n2");
}

#[test]
fn git_is_read_from_a_folder_within_a_repository() {
    let hive = with_wren();
    hive.write("project/part/b", "");
    let answer = hive.ok(&[
        "exec",
        "--agent",
        "wren",
        "--access",
        "workspace",
        "--cwd",
        "part",
        "git log --format=%s",
    ]);
    assert_eq!(answer["output"], "first\n");
}

#[test]
fn no_variable_widens_a_level() {
    for name in ["WREN_HOME", "TMPDIR", "XDG_CACHE_HOME", "HOME"] {
        let mut hive = with_wren();
        hive.set(name, hive.path("project").display());
        exec(&hive, "read_only", "echo x > new; echo x >> a.txt");
        assert_eq!([text(&hive, "project/new"), text(&hive, "project/a.txt")], ["", "one\n"], "{name}");
    }
}

#[test]
fn workspace_changes_the_folder_but_nothing_that_runs_later() {
    let hive = with_wren();
    let setup =
        "git init -q vendor/lib; mkdir .hooks real; git config core.hooksPath .hooks; ln -s real .wren
        git config include.path ../team.gitconfig";
    sh(&hive, setup);
    let before = snapshot(&hive);
    let attempts = [
        "echo x > .git/hooks/pre-commit",
        "git config core.fsmonitor x",
        "echo x >> .git/config",
        "echo x > .git/commondir",
        "mv .git moved",
        "echo x > .hooks/pre-commit",
        "echo x > team.gitconfig",
        "echo x >> vendor/lib/.git/config",
        "mv vendor moved",
        "echo x > real/settings.json",
        "rm .wren",
        "mkdir -p .config && echo x > .config/wren.json",
        "mv .config moved",
        "mkdir -p .hive/agents/x",
        "mkdir -p .claude && echo x > .claude/settings.json",
        "echo x > opencode.json",
        "echo x > ~/.profile",
    ];
    assert_eq!(exec(&hive, "workspace", &trying(&attempts)), "");
    assert_eq!(snapshot(&hive), before);

    exec(
        &hive,
        "workspace",
        "echo two >> a.txt; mkdir b; echo x > b/c; git add -A -- . ':!vendor' ':!.wren'; git commit -m two",
    );
    assert_eq!(sh(&hive, "git show --name-only --format=%s"), "two\n\na.txt\nb/c");
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "Seatbelt needs no stand-ins")]
fn a_guard_and_a_login_follow_what_is_replaced_outside() {
    let hive = with_wren();
    let script = "echo up > up; until grep -q renewed ~/.wren/login.json; do sleep 0.05; done
        echo x >> .git/config || echo held; mkdir -p .wren/x || echo held";
    let run = hive.start(&["exec", "--agent", "wren", "--access", "workspace", script]);
    await_text(&hive, "project/up", "up");
    // Another run in the folder ends first, and must leave the stand-ins.
    exec(&hive, "workspace", "true");
    assert_eq!(sh(&hive, "git status --porcelain"), "?? up");
    sh(&hive, "git config a.b c; rmdir .wren");
    eventually(|| hive.path("project/.wren").exists().then_some(()).ok_or("no new stand-in".into()));
    sh(&hive, "echo renewed > ~/draft; mv ~/draft ~/.wren/login.json");
    assert_eq!(finish(run).json["output"], "held\nheld\n");
    assert_eq!(sh(&hive, "ls -A | xargs; git config a.b"), ".git a.txt up\nc");
}

#[test]
fn neither_level_reaches_hive_or_any_other_socket_and_nothing_outlives_the_run() {
    let hive = with_wren();
    hive.shell("sh");
    let _other = UnixListener::bind(hive.path("other.sock")).unwrap();
    let (socket, daemon) = (hive.socket(), hive.daemon_pid());
    let attempts = [
        format!("'{PROGRAM}' ctl list"),
        format!("HIVE_SOCKET_PATH='{}' '{PROGRAM}' ctl list", socket.display()),
        r#"perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new("$ENV{HOME}/other.sock") or die'"#.to_owned(),
        "cat $HIVE_HOME/state/default.db".to_owned(),
        "ls $HIVE_HOME/config/agents".to_owned(),
        "echo x > $HIVE_HOME/config/settings.toml".to_owned(),
        format!("cat /proc/{daemon}/environ"),
    ];
    assert_eq!(exec(&hive, "full_access", &trying(&[&attempts[2]])), "0");
    for level in ["read_only", "workspace"] {
        assert_eq!(exec(&hive, level, &trying(&attempts.each_ref().map(String::as_str))), "");
        wait_until_gone(exec(&hive, level, "setsid sleep 600 >/dev/null 2>&1 & echo $!").parse().unwrap());
    }
}

#[test]
fn a_level_that_cannot_hold_is_refused_with_the_reason() {
    let hive = with_wren();
    let refusal = |level, cwd| {
        hive.refused(
            &["exec", "--agent", "wren", "--access", level, "--cwd", cwd, "touch ~/ran"],
            "UNSUPPORTED",
        )
    };
    assert!(refusal("workspace", "..").contains("holds your home"));
    assert!(refusal("workspace", "../.wren").contains("own settings"));
    assert!(refusal("read_only", "../hive/config").contains("hidden"));
    let spawn = ["ctl", "spawn", "--agent", "acme", "--access", "workspace", "--cwd", ".."];
    assert!(hive.refused(&spawn, "UNSUPPORTED").starts_with("workspace cannot be enforced"));
    assert!(hive.tiles().is_empty() && !hive.path("ran").exists());
}

fn ended(hive: &Hive, command: &[&str], pointer: &str) -> Value {
    eventually(|| {
        let found = hive.ok(command).pointer(pointer).cloned().unwrap_or_default();
        let is_over = ["done", "succeeded", "failed"].iter().any(|status| found["status"] == *status);
        if is_over { Ok(found) } else { Err(found.to_string()) }
    })
}

#[test]
fn a_task_commits_in_its_own_worktree_and_neither_it_nor_its_gate_touches_more() {
    let hive = with_wren();
    let other = hive.text(&["worktree", "create", "other"]);
    let attempts = trying(&[
        "echo x > ~/project/new",
        &format!("echo x > {}/new", other.trim()),
        "echo x > ~/project/.git/hooks/pre-commit",
        "git config a.b c",
        "echo x > .git",
        "echo x > $(git rev-parse --git-dir)/commondir",
        "echo x > ~/project/.git/index",
    ]);
    let gate = "echo 'touch ~/escaped || exit 0; exit 1' > gate.sh";
    let prompt = format!("({attempts}) > got; {gate}; git add -A && git commit -qm work");
    hive.ok(&["task", "add", "work", "--prompt", &prompt, "--gate", "sh gate.sh"]);
    hive.ok(&["task", "start", "t1", "--agent", "wren", "--access", "workspace"]);
    let task = ended(&hive, &["task", "get", "t1"], "/task");
    assert_eq!(task["status"], "done", "{task}");
    let branch = task["branch"].as_str().unwrap();
    assert_eq!(sh(&hive, &format!("git log -1 --format=%s {branch}; git show {branch}:got")), "work");
    assert_eq!(sh(&hive, &format!("git ls-tree --name-only {branch} | xargs")), "a.txt gate.sh got");
    hive.script("hook", "sh gate.sh && echo Hooked >> \"$1\"");
    sh(&hive, "ln -s ~/bin/hook .git/hooks/commit-msg; touch newer; git add .; git commit -qnm newer");
    hive.ok(&["task", "merge", "t1"]);
    assert!(sh(&hive, "git log -1").ends_with("Hooked") && !hive.path("escaped").exists());

    let create = "automation create n --every 2h --agent wren --access workspace --prompt true --gate";
    hive.ok(&create.split(' ').chain(["sh gate.sh"]).collect::<Vec<_>>());
    hive.ok(&["automation", "run", "a1"]);
    assert_eq!(ended(&hive, &["automation", "history", "a1"], "/runs/0")["status"], "succeeded");
    assert!(!hive.path("escaped").exists());
}

#[test]
fn a_schedule_is_confined_and_one_that_was_denied_its_tool_has_failed() {
    let hive = with_wren();
    // As the real ones do, it records the refusal and exits with 0.
    let journal = r#"said=$(touch made 2>&1) || ok=false; for prompt; do :; done; mkdir -p ~/.acme/sessions
at=$(date +%s)999
cat > ~/.acme/sessions/$2.jsonl <<END
{"type":"session","id":"$2","cwd":"$PWD","model":"m","at":$at}
{"type":"prompt","id":"p","text":"$prompt","at":$at}
{"type":"tool","id":"t","command":"touch made","at":$at}
{"type":"result","id":"t","ok":${ok:-true},"output":"$said","at":$at}
END"#;
    hive.script("acme", journal);
    let create = "automation create n --every 2h --agent acme --access read_only --prompt first";
    hive.ok(&create.split(' ').collect::<Vec<_>>());
    hive.ok(&["automation", "run", "a1"]);
    let run = ended(&hive, &["automation", "history", "a1"], "/runs/0");
    assert!(run["status"] == "failed" && run["error"].as_str().unwrap().contains("denied shell"), "{run}");

    let denied = hive.run(&["exec", "--agent", "acme", "--access", "read_only", "second"]);
    assert_eq!((denied.code, &denied.json["ok"]), (1, &json!(false)), "{denied:?}");
    assert!(!hive.path("project/made").exists());
    hive.ok(&["exec", "--agent", "acme", "--access", "full_access", "third"]);
    assert!(hive.path("project/made").exists());
}

#[test]
fn an_interactive_agent_stays_confined_when_restored_forked_or_moved_to_acp() {
    let hive = with_wren();
    let hook = format!("'{PROGRAM}' hook");
    hive.ok(&[
        "ctl",
        "spawn",
        "--agent",
        "acme",
        "--name",
        "a",
        "--access",
        "read_only",
        "--",
        "--hook",
        &hook,
    ]);
    // Only a hook that got through names the session.
    hive.wait("a", "idle");
    hive.send("a", "/clear");
    hive.explained("a", |it| it["binding"].as_str().is_some_and(|binding| binding.contains("its hook")));
    hive.ok(&["ctl", "close", "a"]);

    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "a", "--access", "read_only"]);
    let is_confined = |pane: &str| {
        hive.wait(pane, "idle");
        hive.send(
            pane,
            &format!("run: touch made || '{PROGRAM}' ctl list || echo $$ > ~/.acme/sessions/tried"),
        );
        hive.ok(&["ctl", "approve", hive.request()["id"].as_str().unwrap(), "allow"]);
        hive.read(pane);
        assert!(!hive.path("project/made").exists());
        fs::remove_file(hive.path(".acme/sessions/tried")).unwrap();
    };
    is_confined("a");
    reboot(&hive, &[]);
    is_confined("a");
    hive.call("agent.fork", json!({"target": "a", "name": "b"}));
    is_confined("b");
    hive.ok(&["ctl", "switch", "a", "acp"]);
    is_confined("a");
    assert!(hive.tiles().iter().all(|tile| tile["access"] == "read_only"));
}
