//! The commands that people type.

use crate::support::{Hive, PROGRAM, UserTerminal};

/// The exit code and standard error of a command without `--json`.
fn complaint(hive: &Hive, line: &str) -> (i32, String) {
    let output = hive.program(PROGRAM).args(line.split(' ')).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

/// The id of the request that this prompt leads to.
fn asking(hive: &Hive, prompt: &str) -> String {
    hive.ok(&["send", "rev", prompt]);
    hive.request()["id"].as_str().unwrap().to_owned()
}

#[test]
fn the_top_level_verbs_are_those_of_ctl() {
    let hive = Hive::new();
    assert_eq!(hive.text(&["ls"]), "no panes; start an agent with `hive new`\n");
    assert_eq!(hive.ok(&["new", "--agent", "acme", "--name", "rev", "--prompt", "say: one"])["tileId"], "1");
    assert_eq!(hive.text(&["read", "rev"]), "one\n");
    assert_eq!(hive.text(&["send", "rev", "say: two", "--wait", "--timeout", "1m"]), "two\n");
    assert_eq!(hive.ok(&["read", "rev"]), hive.ok(&["ctl", "read", "rev"]));
    assert_eq!(hive.ok(&["ls"])["frames"][0]["tiles"][0]["name"], "rev");

    hive.ok(&["send", "rev", "hang:"]);
    assert_eq!(hive.run(&["read", "rev", "--timeout", "50ms"]).code, 4);
    assert_eq!(hive.run(&["read", "rev", "--timeout", "50"]).code, 4);
    hive.ok(&["stop", "rev"]);
    let interrupted = hive.run(&["read", "rev"]);
    assert_eq!((interrupted.code, interrupted.json["outcome"].as_str()), (1, Some("interrupted")));
    assert_eq!(hive.text(&["close", "rev"]), "closed rev\n");

    for line in ["read rev", "close rev", "send rev", "read rev --timeout soon", "approve", "stop"] {
        let words: Vec<_> = line.split(' ').collect();
        let (top, ctl) = (hive.run(&words), hive.run(&[&["ctl"], &words[..]].concat()));
        assert!([2, 5].contains(&top.code), "{line}: {top:?}");
        assert_eq!((top.code, top.json), (ctl.code, ctl.json), "{line}");
    }
}

#[test]
fn the_released_names_of_flags_and_verbs_still_work() {
    let hive = Hive::new();
    hive.shell("sh");
    assert_eq!(hive.ok(&["ctl", "frames"]), hive.ok(&["ctl", "workspaces"]));
    for flag in ["--frame", "--workspace"] {
        assert_eq!(hive.ok(&["ctl", "list", flag, "project"])["frames"][0]["title"], "project");
    }
    for flag in ["--tile", "--pane"] {
        hive.refused(&["ctl", "report", "hello", flag, "nobody"], "TILE_NOT_FOUND");
    }
}

#[test]
fn in_a_terminal_approve_shows_the_request_and_asks() {
    let hive = Hive::new();
    hive.agent("rev");
    assert_eq!(complaint(&hive, "approve rev").0, 5);
    let id = asking(&hive, "run: touch made");

    let mut leaving = UserTerminal::run(&hive, &["approve", "rev"]);
    assert!(leaving.see("Allow it?").contains("touch made"));
    leaving.press("yse\r");
    leaving.see("\"yse\" is none of these");
    leaving.press("\r");
    assert_eq!((leaving.exit_code(), hive.request()["id"].as_str()), (1, Some(&*id)));

    let mut allowing = UserTerminal::run(&hive, &["approve", "rev"]);
    allowing.see("Allow it?");
    allowing.press("y\r");
    assert_eq!(allowing.exit_code(), 0);
    hive.read("rev");
    assert!(hive.path("project/made").exists());

    asking(&hive, "run: touch other");
    let mut denying = UserTerminal::run(&hive, &["approve", "rev", "deny"]);
    assert!(denying.see("[y/N]").contains("touch other"));
    denying.press("y\r");
    assert_eq!(denying.exit_code(), 0);
    denying.see("pane 1: deny");
    assert!(!hive.path("project/other").exists());
}

#[test]
fn who_waits_for_a_blocked_agent_is_told_to_answer() {
    let hive = crate::work::repository();
    hive.ok(&["new", "--agent", "acme", "--name", "rev", "--worktree", "topic"]);
    let mut reader = UserTerminal::run(&hive, &["read", "rev"]);
    reader.see("has had no turn");
    let id = asking(&hive, "run: touch made");
    reader.see("hive approve rev");
    assert!(complaint(&hive, "land rev").1.contains("`hive approve 1`"));
    hive.ok(&["approve", &id, "allow"]);
    assert_eq!(reader.exit_code(), 0);
}

#[test]
fn the_number_in_a_label_is_the_id_of_its_pane() {
    let hive = Hive::new();
    hive.shell("first");
    let id = hive.ok(&["new", "--agent", "acme"])["tileId"].take();
    let tile = hive.tiles().into_iter().find(|tile| tile["tileId"] == id).unwrap();
    assert_eq!((id.as_str(), tile["label"].as_str()), (Some("2"), Some("Acme #2")));
}

#[test]
fn approve_answers_a_question_by_its_number() {
    let hive = Hive::new();
    hive.agent("rev");
    asking(&hive, "ask: Which one?");
    let second = hive.request()["choices"][1]["label"].as_str().unwrap().to_owned();
    let mut terminal = UserTerminal::run(&hive, &["approve", "rev"]);
    assert!(terminal.see("Answer with a number").contains("Which one?"));
    terminal.press("2\r");
    assert_eq!(terminal.exit_code(), 0);
    assert!(hive.read("rev").contains(&second));
}

#[test]
fn an_answer_goes_only_to_the_request_that_was_shown() {
    let hive = Hive::new();
    hive.agent("rev");
    let first = asking(&hive, "run: touch first");
    let mut terminal = UserTerminal::run(&hive, &["approve", "rev"]);
    terminal.see("Allow it?");
    hive.ok(&["approve", &first, "allow"]);
    hive.read("rev");
    let second = asking(&hive, "run: touch second");
    terminal.press("y\r");
    assert_eq!((terminal.exit_code(), hive.request()["id"].as_str()), (2, Some(&*second)));
}

#[test]
fn without_a_terminal_approve_needs_the_id() {
    let hive = Hive::new();
    hive.agent("rev");
    let id = asking(&hive, "run: touch made");
    for line in ["approve rev", "approve rev allow", "ctl approve 1 allow", &format!("approve {id}")] {
        let (code, said) = complaint(&hive, line);
        assert!(code == 2 && said.contains(&format!("hive approve {id} allow|deny")), "{line}: {said}");
    }
    assert_eq!(hive.ok(&["approve", &id, "allow"])["decision"], "allow");
    hive.refused(&["approve", &id, "allow"], "BAD_REQUEST");
}

#[test]
fn a_schedule_goes_by_its_name_and_a_setting_takes_a_unit() {
    let hive = Hive::new();
    let create = ["automation", "create", "nudge", "--every", "2h", "--prompt", "hi"];
    let create = || hive.ok(&[&create[..], &["--agent", "acme", "--access", "full_access"]].concat());
    create();
    assert_eq!(hive.ok(&["automation", "disable", "nudge"])["automation"]["id"], "a1");
    create();
    assert!(hive.refused(&["automation", "delete", "nudge"], "USAGE").contains("a1, a2"));
    for (time, code) in [("30s", 0), ("30", 0), ("soon", 1)] {
        assert_eq!(hive.run(&["config", "set", "catalog-timeout", time]).code, code, "{time}");
    }
    assert_eq!(hive.run(&["sned"]).code, 2);
}

#[test]
fn a_mistyped_name_suggests_the_right_one() {
    let hive = crate::work::repository();
    hive.ok(&["new", "--agent", "acme", "--name", "review", "--worktree", "topic"]);
    hive.wait("review", "idle");
    hive.shell("sh");
    hive.ok(&["agents", "profile", "add", "work", "--agent", "acme"]);
    for (line, code, meant) in [
        ("read reveiw", 5, "did you mean review?"),
        ("ctl screen Reviw", 5, "did you mean review?"),
        ("approve reveiw allow", 2, "did you mean review?"),
        ("agents remove amce", 1, "did you mean acme?"),
        ("new --agent amce", 2, "did you mean acme?"),
        ("ls --workspace porject", 5, "did you mean project?"),
        ("new --profile wrok", 2, "did you mean work?"),
        ("session stop defualt", 5, "did you mean default?"),
        ("config get restor", 1, "did you mean restore?"),
        ("config set slep-after 5m", 1, "did you mean sleep-after?"),
        ("aprove review", 2, "'approve'"),
        ("spawn", 2, "'new'"),
        ("kill review", 2, "'close'"),
        ("config set default-agent amce", 0, "did you mean acme?"),
        ("config set disabled acme", 1, "write a list as JSON"),
        ("config set sleep-after off", 1, "`null` removes"),
        ("explian review", 2, "'ctl explain'"),
        ("pane raed", 2, "did you mean read?"),
        ("theme lsit", 2, "did you mean list?"),
        ("call pane.raed", 2, "did you mean pane.read?"),
        ("automation create job --every 2h --pane reveiw --prompt x", 5, "did you mean review?"),
        ("land review --into mian", 1, "did you mean main?"),
        ("new --agent acme --worktree other --base mian", 2, "did you mean main?"),
        ("--session defalt ls", 0, "did you mean default?"),
        ("session stop defalt", 0, ""),
        ("turns reveiw", 5, "did you mean review?"),
        ("read review --timeuot 1s", 2, "'--timeout'"),
    ] {
        let (exit, said) = complaint(&hive, line);
        assert!(exit == code && said.contains(meant) && !said.contains("TILE"), "{line}: {exit} {said}");
    }
    assert!(!complaint(&hive, "read other").1.contains("did you mean"));
}

#[test]
fn without_the_flag_a_person_gets_no_json() {
    let hive = Hive::new();
    hive.agent("rev");
    hive.ok(&["config", "set", "keys.prefix", "ctrl+b"]);
    assert!(hive.text(&["config", "get"]).lines().any(|line| line == r#"keys.prefix = "ctrl+b""#));
    let lines = "ls, ctl explain rev, ctl workspaces, ctl approvals, ctl queue list, config get keys, agents show acme, \
                 task list, automation list, session list, server status, quota, uhp token list";
    for line in lines.split(", ") {
        let text = hive.text(&line.split(' ').collect::<Vec<_>>());
        let is_json = text.contains("{\"") || text.starts_with(['{', '[']);
        assert!(!text.is_empty() && !is_json && !text.contains("tile"), "{line}: {text}");
    }

    let mut terminal = UserTerminal::run(&hive, &["theme", "path"]);
    assert_eq!(terminal.exit_code(), 0);
    assert!(!terminal.see("path: /").contains('{'));
    let mut terminal = UserTerminal::run(&hive, &["theme", "list"]);
    assert_eq!(terminal.exit_code(), 0);
    assert!(
        terminal
            .see("Catppuccin Mocha")
            .lines()
            .any(|row| row.starts_with("terminal") && row.contains("in use"))
    );
    let piped: serde_json::Value = serde_json::from_str(&hive.text(&["theme", "path"])).unwrap();
    assert!(piped["result"]["path"].is_string(), "{piped}");
}
