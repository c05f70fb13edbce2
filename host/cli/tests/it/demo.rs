use crate::support::{Hive, PROGRAM, UserTerminal};

#[test]
fn the_demo_tells_the_whole_story_and_leaves_nothing_behind() {
    let mut hive = Hive::empty();
    std::fs::create_dir(hive.path("tmp")).unwrap();
    hive.set("TMPDIR", hive.path("tmp").display());
    let output = hive.program(PROGRAM).arg("demo").output().unwrap();
    let story = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{output:?}");
    let mut rest = &*story;
    for step in
        ["ctl spawn", "ctl read", "\nhello", "ctl explain", "won", "kill -9", "ctl list", "blocked", "a.txt"]
    {
        rest = &rest[rest.find(step).unwrap_or_else(|| panic!("no {step:?} in order in:\n{story}"))..];
    }
    assert_eq!(std::fs::read_dir(hive.path("tmp")).unwrap().count(), 0);
    assert_eq!(hive.ok(&["server", "status"])["running"], false);
}

#[test]
fn in_a_terminal_the_person_answers_the_dialog() {
    let hive = Hive::empty();
    let mut terminal = UserTerminal::run(&hive, &["demo"]);
    terminal.see("Press Enter");
    terminal.press("\r");
    terminal.see("❯ 1. Yes");
    terminal.press("1");
    terminal.see("acme · ready");
    terminal.press("\x1d");
    assert_eq!(terminal.exit_code(), 0);
    terminal.see("a.txt exists");
}
