use std::time::{Duration, Instant};

use crate::support::{Hive, PROGRAM, UserTerminal};

#[track_caller]
fn assert_in_order(story: &str, steps: &[&str]) {
    steps.iter().fold(story, |rest, step| {
        rest.split_once(step).unwrap_or_else(|| panic!("no {step:?} in order in:\n{story}")).1
    });
}

#[test]
fn the_demo_tells_the_whole_story_within_a_minute_and_leaves_nothing_behind() {
    let mut hive = Hive::empty();
    std::fs::create_dir(hive.path("tmp")).unwrap();
    hive.set("TMPDIR", hive.path("tmp").display());
    // The user's own Git settings would fail every commit.
    hive.write(".gitconfig", "[commit]\ngpgsign = true\n[gpg]\nprogram = false\n");
    let began = Instant::now();
    let output = hive.program("sh").args(["-c", "exec \"$0\" demo 2>&1", PROGRAM]).output().unwrap();
    let story = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success() && began.elapsed() < Duration::from_secs(60),
        "{:?}\n{story}",
        began.elapsed()
    );

    let pid = story.split_once("(process ").and_then(|(_, rest)| rest.split_once(')')).unwrap().0;
    let crash = ["$ hive new", "is blocked", "$ kill -9", "$ hive ls", "blocked", pid];
    let dialog = ["$ hive approve", "pane 1: allow"];
    let limit = ["--wait\n", "usage limit", "queued to wait", "$ hive read rev\nI am back"];
    let undo = ["echo oops", "$ hive undo", "$ hive changes", "+hello"];
    let landing = ["landed hello on main", "log --oneline", "Say hello", "$ cat hello.txt\nhello\n"];
    assert_in_order(&story, &[&crash[..], &dialog, &limit, &undo, &landing].concat());
    assert_eq!(std::fs::read_dir(hive.path("tmp")).unwrap().count(), 0);
    assert_eq!(hive.ok(&["server", "status"])["running"], false);
}

#[test]
fn in_a_terminal_the_person_answers_the_dialog() {
    for (answer, ending) in [("yes\r", "landed hello on main"), ("no\r", "You did not allow it")] {
        let hive = Hive::empty();
        let mut terminal = UserTerminal::run(&hive, &["demo"]);
        terminal.see("Allow it?");
        terminal.press(answer);
        assert_eq!(terminal.exit_code(), 0, "{}", terminal.raw());
        terminal.see(ending);
    }
}
