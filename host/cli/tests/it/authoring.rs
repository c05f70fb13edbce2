use std::fs;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Hive, PROGRAM, UserTerminal, eventually, signal};

const GUIDE: &str = include_str!("../../../../docs/add-an-agent.md");
const HEADER: &str = r#"{"version": 2, "width": 80, "height": 24}"#;

fn blocks_of_the_guide(language: &str) -> Vec<&'static str> {
    GUIDE.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)).collect()
}

/// The data of each event of one kind.
fn events(hive: &Hive, file: &str, code: &str) -> Vec<String> {
    let cast = fs::read_to_string(hive.path("project").join(file)).unwrap();
    let events = cast.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    events.filter(|event| event[1] == code).map(|event| event[2].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_guide_works_as_written() {
    let mut hive = Hive::empty();
    std::os::unix::fs::symlink(PROGRAM, hive.path("bin/acme")).unwrap();
    let words = |block: &'static str| block.split_whitespace().skip(1).collect::<Vec<_>>();
    let commands: Vec<_> = blocks_of_the_guide("sh").into_iter().map(words).collect();
    let [new, record, test, install] = &commands[..] else { panic!("{commands:?}") };

    hive.ok(new);
    let mut terminal = UserTerminal::run(&hive, record);
    terminal.see("acme · ready");
    terminal.press("\x1dihang:\r");
    terminal.see("acme · busy");
    terminal.press("\x1b[93;5u\x1b[119u\x1b");
    terminal.see("acme · ready");
    terminal.press("run: true\r");
    terminal.see("Esc to cancel");
    terminal.press("\x1b[27;5;93~b1");
    terminal.see("acme · ready");
    terminal.press("/exit\r");
    assert_eq!(terminal.exit_code(), 0);
    terminal.see("markers: 3");

    // A person marks a screen that has settled, which takes longer than this test waits.
    let cast = fs::read_to_string(hive.path("project/acme/turn.cast")).unwrap();
    let mut pause = 0.0;
    let unhurried = cast.lines().map(|line| {
        let mut event: Value = serde_json::from_str(line).unwrap();
        if let Some(time) = event[0].as_f64() {
            pause += if event[1] == "m" { 2.0 } else { 0.0 };
            event[0] = json!(time + pause);
        }
        format!("{event}\n")
    });
    hive.write("project/acme/turn.cast", &unhurried.collect::<String>());

    assert_eq!(hive.run(test).code, 1);
    let report = hive.text(test);
    for part in ["marked blocked, read as idle", "rule: none matched", "Allow this command?"] {
        assert!(report.contains(part), "{report}");
    }
    let manifest = fs::read_to_string(hive.path("project/acme/agent.yaml")).unwrap();
    let head = manifest.split("\ndetect:").next().unwrap();
    hive.write("project/acme/agent.yaml", &format!("{head}{}", blocks_of_the_guide("yaml")[0]));
    assert_eq!(hive.ok(test)["data"]["recordings"][0]["markers"], 3);

    hive.ok(install);
    hive.set("ACME_REPORTS", 0);
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "mine", "--prompt", "run: true"]);
    hive.wait("mine", "blocked");
}

#[test]
fn a_new_folder_installs_as_it_is_and_replaces_nothing() {
    let hive = Hive::empty();
    for id in ["wren", "007", "null"] {
        hive.ok(&["agents", "new", id]);
        assert_eq!(hive.ok(&["agents", "install", id])["data"]["id"], id);
    }
    let mine = hive.write("project/wren/agent.yaml", "mine");
    for id in ["wren", "../out", "Wren"] {
        assert_eq!(hive.run(&["agents", "new", id]).code, 1);
    }
    assert_eq!(fs::read_to_string(mine).unwrap(), "mine");
    assert!(!hive.path("out").exists());
}

#[test]
fn a_test_that_checks_nothing_fails() {
    let hive = Hive::empty();
    hive.ok(&["agents", "new", "wren"]);
    let fails_with = |cause: &str| {
        let answer = hive.run(&["agents", "test", "wren"]);
        assert!(answer.code == 1 && answer.json.to_string().contains(cause), "{answer:?}");
    };
    fails_with("no .cast recording");
    hive.write("project/wren/casts/A.CAST", HEADER);
    fails_with("no markers");
    hive.write("project/wren/casts/A.CAST", &format!("{HEADER}\n[1, \"m\", \"asleep\"]"));
    fails_with("line 2");
    hive.write(
        "project/wren/casts/A.CAST",
        &format!("{HEADER}\n[0, \"o\", \"(y/n)\"]\n[1, \"m\", \"idle\"]"),
    );
    fails_with(r#""rule":"dialog""#);
}

#[test]
fn a_recording_has_whole_characters_and_resizes_but_no_keys() {
    let hive = Hive::empty();
    let body = r"stty -echo; printf 'cut \342\234'; read keys; printf '\263\n'; stty size
        printf %s $keys > keys; printf '\033[?2004hwaiting'; exec cat";
    hive.script("wren", body);
    let mut terminal = UserTerminal::run(&hive, &["agents", "record", "--", "wren"]);
    terminal.see("cut");
    terminal.resize(100, 30);
    eventually(|| {
        if events(&hive, "recording-1.cast", "r") == ["100x30"] { Ok(()) } else { Err("no resize".into()) }
    });
    terminal.press("secret\x1b[?62c\r");
    terminal.see("waiting");
    signal(terminal.pid(), Signal::TERM);
    assert_eq!(terminal.exit_code(), 0);
    terminal.until(|screen| !screen.bracketed_paste());
    assert!(terminal.is_cooked());
    assert_eq!(events(&hive, "recording-1.cast", "o").concat(), "\r\ncut ✳\r\n30 100\r\n\x1b[?2004hwaiting");
    assert!(!fs::read_to_string(hive.path("project/recording-1.cast")).unwrap().contains("secret"));
    assert_eq!(fs::read_to_string(hive.path("project/keys")).unwrap(), "secret\x1b[?62c");
}

#[test]
fn recording_replaces_no_file_and_a_failed_start_leaves_none() {
    let hive = Hive::empty();
    let kept = hive.write("project/recording-1.cast", "kept");
    let record = |arguments: &[&str], code, text| {
        let mut terminal = UserTerminal::run(&hive, &[&["agents", "record"], arguments].concat());
        assert_eq!(terminal.exit_code(), code);
        terminal.see(text);
    };
    record(&["--out", "recording-1.cast", "--", "true"], 1, "exists already");
    record(&["--", "no-such-program"], 1, "was not found");
    record(&["--", "seq", "20000"], 0, "recording-2.cast");
    assert!(events(&hive, "recording-2.cast", "o").concat().ends_with("\n20000\r\n"));
    assert_eq!(fs::read_to_string(kept).unwrap(), "kept");
}
