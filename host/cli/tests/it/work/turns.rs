//! Checkpoints, changes, undo and redo.

use serde_json::{Value, json};

use super::{UNTIL_GO, allow, await_file, begin_turn, data, error, line, ok, repository, turn, worker};
use crate::git::columns;
use crate::support::{Hive, eventually, finish, sh};

fn in_project() -> Hive {
    let hive = repository();
    sh(&hive, "seq 20 > a.txt; git commit -qam more");
    hive.agent("rev");
    hive
}

fn files_by_turn(hive: &Hive, pane: &str) -> Value {
    data(hive, &format!("turns {pane}"))
        .as_array()
        .unwrap()
        .iter()
        .map(|turn| turn["files"].clone())
        .collect()
}

#[test]
fn each_turn_has_a_checkpoint_that_leaves_git_alone_and_outlasts_a_crash_and_gc() {
    let hive = in_project();
    hive.script("spy", "echo ran >> ~/hooked");
    sh(
        &hive,
        "echo stashed >> a.txt; git stash -q; echo staged > s.txt; git add s.txt; echo mine > mine.txt",
    );
    sh(
        &hive,
        "for it in pre-commit post-index-change reference-transaction; do ln -s ~/bin/spy .git/hooks/$it; done",
    );
    let state = || {
        sh(
            &hive,
            "cksum .git/index; git rev-parse HEAD; git stash list; git log --all --oneline; test ! -e ~/hooked",
        )
    };
    let before = state();

    turn(
        &hive,
        "rev",
        "echo new > 'odd \"name'; echo x > out.log; head -c 11000000 /dev/zero > big; ln -s a.txt link",
    );
    hive.keys("rev", "run: rm mine.txt; sed -i 1d a.txt,enter");
    allow(&hive, "rev");
    hive.wait("rev", "idle");
    hive.ok(&["ctl", "send", "rev", "fail:"]);
    hive.wait("rev", "idle");
    assert_eq!(state(), before);

    hive.kill_daemon();
    sh(&hive, "git gc -q --prune=now");
    let turns = data(&hive, "turns rev");
    let expected = json!([
        [1, "finished", ["link", "odd \"name"]],
        [2, "finished", ["a.txt", "mine.txt"]],
        [3, "failed", []]
    ]);
    assert_eq!(columns(&turns, &["turn", "outcome", "files"]), expected);
    assert_eq!(
        (&turns[0]["skipped"], &turns[1]["prompt"]),
        (&json!(["big"]), &json!("run: rm mine.txt; sed -i 1d a.txt"))
    );
    let changes = data(&hive, "changes rev --turn 2");
    assert_eq!(
        columns(&changes["files"], &["path", "change"]),
        json!([["a.txt", "modified"], ["mine.txt", "deleted"]])
    );
    assert!(changes["patch"].as_str().unwrap().contains("\n-mine\n"));
    assert_eq!(data(&hive, "undo rev --turn 1")["files"], json!(["a.txt", "link", "mine.txt", "odd \"name"]));
    assert_eq!(sh(&hive, "cat mine.txt; ls"), "mine\na.txt\nbig\nmine.txt\nout.log\ns.txt");
}

#[test]
fn a_first_prompt_a_one_shot_run_and_a_turn_across_a_crash_have_theirs() {
    let hive = repository();
    hive.ok(&line(
        "ctl spawn --agent acme --name rev --prompt",
        &[&format!("run: touch early; {UNTIL_GO}; echo > late")],
    ));
    allow(&hive, "rev");
    eventually(|| hive.path("project/early").exists().then_some(()).ok_or("no file".into()));
    assert!(error(&hive, &["undo", "rev"], "agent_pane_busy").contains("working"));
    hive.kill_daemon();
    hive.write("go", "");
    await_file(&hive, "project/late");
    hive.wait("rev", "idle");
    assert_eq!(files_by_turn(&hive, "rev"), json!([["early", "late"]]));

    hive.ok(&line("task add once --prompt", &["run: touch made"]));
    let pane = ok(&hive, "task start t1 --agent acme --access full_access")["task"]["assignee"].to_string();
    super::reaches(&hive, "task get t1", "/task", "done");
    assert_eq!(
        columns(&data(&hive, &format!("turns {pane}")), &["outcome", "files"]),
        json!([["finished", ["made"]]])
    );
}

#[test]
fn an_agent_with_no_provider_has_turns_and_hears_of_an_undo() {
    let hive = repository();
    let caps =
        "{promptDelivery: typed, turnSignal: false, resume: none, supervise: human, blockedDetection: false}";
    hive.write(
        "wren/agent.yaml",
        &format!("manifestVersion: 1\nid: wren\nlabel: Wren\nbin: wren\nenabled: true\ncaps: {caps}\n"),
    );
    hive.ok(&["agents", "install", hive.path("wren").to_str().unwrap()]);
    let report = |state: &str| format!(r"printf '\033]7501;state={state}\033\\'");
    let (idle, working) = (report("idle"), report("working"));
    hive.script(
        "wren",
        &format!(
            r#"while {idle}; printf '> '; read -r line; do {working}; echo "$line" >> said; sleep 0.3; done"#
        ),
    );
    ok(&hive, "ctl spawn --agent wren --name w");
    hive.wait("w", "idle");
    hive.send("w", "first");
    hive.wait("w", "idle");
    hive.keys("w", "second,enter");
    eventually(|| Some(sh(&hive, "cat said")).filter(|said| said.ends_with("second")).ok_or("unsaid".into()));
    hive.wait("w", "idle");
    assert_eq!(files_by_turn(&hive, "w"), json!([["said"], ["said"]]));
    data(&hive, "undo w");
    hive.send("w", "third");
    hive.wait("w", "idle");
    assert!(sh(&hive, "cat said").starts_with("first\nthird [hive] The user has undone"));
}

#[test]
fn an_edit_after_an_enter_that_started_nothing_is_no_turn() {
    let hive = in_project();
    hive.keys("rev", "enter");
    sh(&hive, "touch mine");
    turn(&hive, "rev", "touch theirs");
    assert_eq!(files_by_turn(&hive, "rev"), json!([["theirs"]]));
}

#[test]
fn outside_a_repository_the_commands_say_why() {
    let hive = Hive::new();
    hive.agent("rev");
    for command in ["turns", "changes", "undo", "redo", "land"] {
        assert!(
            error(&hive, &[command, "rev"], "git_error").contains("not in a Git repository"),
            "{command}"
        );
    }
}

#[test]
fn changes_hold_what_was_committed_and_rows_count_lines_and_warn_of_conflicts() {
    let hive = repository();
    sh(&hive, "seq 50 > old.txt; git add .; git commit -qm old");
    for name in ["one", "two"] {
        worker(&hive, name);
    }
    turn(&hive, "one", "git mv old.txt new.txt; echo uno > a.txt; git commit -qam work; seq 60000 > long");
    sh(&hive, "echo later > later; git add .; git commit -qm later");
    let changes = data(&hive, "changes one");
    let expected = json!([["a.txt", "modified"], ["long", "added"], ["new.txt", "renamed"]]);
    assert_eq!(columns(&changes["files"], &["path", "change"]), expected);
    assert_eq!(
        changes["patch"].as_str().unwrap().matches("\n+").count(),
        60_000 + 3,
        "it comes in several pages"
    );
    hive.tile("one", |tile| {
        tile["changes"] == json!({"files": 3, "added": 60_001, "removed": 1, "conflicts": []})
    });

    turn(&hive, "two", "echo dos > a.txt");
    hive.tile("one", |tile| tile["changes"]["conflicts"] == json!([{"pane": "2", "files": ["a.txt"]}]));
    assert!(hive.text(&["ctl", "list"]).contains("conflicts with pane 1 in a.txt"));
    hive.call(
        "diff.note.add",
        json!({"pane": "one", "file": "a.txt", "new_line": 1, "body": "say: in English"}),
    );
    hive.call("diff.note.send", json!({"pane": "one", "to": "one", "all_open": true}));
    assert_eq!(hive.read("one"), "in English");
    data(&hive, "undo two");
    hive.tile("one", |tile| tile["changes"]["conflicts"] == json!([]));
}

#[test]
fn an_undo_keeps_later_edits_or_refuses_and_a_redo_takes_it_back() {
    let hive = in_project();
    turn(&hive, "rev", "sed -i 1s/1/agent/ a.txt; mkdir -p d/e; echo new > d/e/f; chmod +x a.txt");
    sh(&hive, "echo mine >> a.txt; echo mine > mine.txt");
    assert_eq!(data(&hive, "undo rev")["files"], json!(["a.txt", "d/e/f"]));
    assert_eq!(sh(&hive, "sed -n '1p;$p' a.txt; ls; test ! -x a.txt"), "1\nmine\na.txt\nmine.txt");
    error(&hive, &["undo", "rev"], "not_found");

    sh(&hive, "echo more >> a.txt");
    data(&hive, "redo rev");
    assert_eq!(sh(&hive, "sed -n '1p;$p' a.txt; cat d/e/f; test -x a.txt"), "agent\nmore\nnew");
    error(&hive, &["redo", "rev"], "not_found");

    sh(&hive, "echo mine >> d/e/f");
    assert!(error(&hive, &["undo", "rev"], "conflict").contains("d/e/f"));
    assert_eq!(sh(&hive, "head -1 a.txt"), "agent");
    let partly = data(&hive, "undo rev --partial");
    assert_eq!((&partly["files"], &partly["skipped"]), (&json!(["a.txt"]), &json!(["d/e/f"])));
    for text in ["say: one", "say: two"] {
        hive.ok(&["ctl", "send", "rev", text, "--wait"]);
    }
    let prompts = hive.prompts();
    assert_eq!(
        (prompts[1].matches("has undone").count(), prompts[2].as_str()),
        (1, "say: two"),
        "{prompts:?}"
    );
    assert_eq!(data(&hive, "turns rev")[1]["prompt"], "say: one");
}

#[test]
fn an_undo_gives_back_the_very_bytes_and_spares_what_was_ignored_or_lies_behind_a_link() {
    let hive = in_project();
    sh(
        &hive,
        r"echo '* text=auto' > .gitattributes; mkdir d ../outside; echo in > d/f; git add .; git commit -qm d",
    );
    sh(&hive, r"printf 'a\r\nb\r\n' > dos.txt; echo secret > keys.log; echo out > ../outside/f");
    turn(&hive, "rev", "rm dos.txt .gitignore; rm -r d; ln -s ../outside d");
    assert_eq!(data(&hive, "undo rev")["files"], json!([".gitignore", "d", "d/f", "dos.txt"]));
    assert_eq!(std::fs::read(hive.path("project/dos.txt")).unwrap(), b"a\r\nb\r\n");
    assert_eq!(sh(&hive, "cat keys.log d/f ../outside/f"), "secret\nin\nout");
}

#[test]
fn an_undo_keeps_what_filters_drop_what_was_moved_in_and_a_files_privacy() {
    let hive = in_project();
    sh(
        &hive,
        r"printf '* text=auto\nbook filter=bare\n' > .gitattributes; git config filter.bare.clean 'grep -v OUT'",
    );
    sh(&hive, r"printf 'a\r\nb\r\n' > dos; printf 'OUT\n1\n2\n' > book; git add .; git commit -qm more");
    sh(&hive, "echo key > keys.log; echo own > own; (umask 77; echo private > private)");
    turn(
        &hive,
        "rev",
        r"printf 'z\r\n' >> dos; echo z >> book; rm private; mv a.txt b.txt; echo own >> .gitignore",
    );
    let files = json!([".gitignore", "a.txt", "b.txt", "book", "dos", "private"]);
    assert_eq!((&files_by_turn(&hive, "rev")[0], &data(&hive, "undo rev")["files"]), (&files, &files));
    assert_eq!(sh(&hive, "cat dos book; stat -c %a private"), "a\r\nb\r\nOUT\n1\n2\n600");

    turn(&hive, "rev", "mv keys.log moved");
    assert!(error(&hive, &["undo", "rev"], "conflict").contains("moved"));
    assert_eq!(data(&hive, "undo rev --partial")["skipped"], json!(["keys.log", "moved"]));
}

#[test]
fn an_undo_keeps_what_the_turn_merged_in_from_the_base() {
    let hive = repository();
    worker(&hive, "rev");
    turn(&hive, "rev", "touch own; git add .; git commit -qm own");
    sh(&hive, "echo mine | tee -a a.txt > mine; git add .; git commit -qm mine");
    turn(&hive, "rev", "git merge -q --no-edit main; touch bad");
    assert_eq!(data(&hive, "undo rev")["files"], json!(["bad"]));
    data(&hive, "land rev");
    assert_eq!(sh(&hive, "ls | xargs; cat a.txt"), "a.txt mine own\none\nmine");
}

#[test]
fn an_undo_that_a_crash_cuts_short_is_finished_and_can_be_taken_back() {
    let hive = in_project();
    turn(&hive, "rev", "mkdir many; cd many; seq 40 | xargs touch");
    // The checkpoint after an undo is the first to read this file while the others are gone.
    hive.script("hold", &format!("[ -e many ] || {{ echo > ~/held; {UNTIL_GO}; }}; cat"));
    sh(
        &hive,
        "echo 'slow filter=hold' > .git/info/attributes; git config filter.hold.clean hold; echo > slow",
    );
    let undo = hive.start(&["undo", "rev"]);
    await_file(&hive, "held");
    hive.kill_daemon();
    hive.write("go", "");
    assert_ne!(finish(undo).code, 0);
    sh(&hive, "mkdir many; touch many/7");
    assert_eq!(data(&hive, "turns rev")[0]["undone"], true);
    assert_eq!(data(&hive, "redo rev")["files"].as_array().unwrap().len(), 40);
}

#[test]
fn what_changed_while_two_agents_worked_in_one_folder_is_not_undone() {
    let hive = in_project();
    hive.agent("other");
    turn(&hive, "rev", "touch first");
    turn(&hive, "other", "touch theirs");
    assert_eq!(data(&hive, "undo rev")["files"], json!(["first"]));

    begin_turn(&hive, "rev", &format!("echo > alone; {UNTIL_GO}"));
    await_file(&hive, "project/alone");
    turn(&hive, "other", "touch meanwhile");
    hive.write("go", "");
    hive.wait("rev", "idle");
    let refusal = error(&hive, &["undo", "rev"], "conflict");
    assert!(refusal.contains("meanwhile") && !refusal.contains("alone"), "{refusal}");
}

#[test]
fn old_checkpoints_are_pruned() {
    let hive = in_project();
    sh(&hive, "git update-ref refs/hive/checkpoints/1000-old 'HEAD^{tree}'");
    turn(&hive, "rev", "touch new");
    let kinds = || sh(&hive, "git for-each-ref --format='%(objecttype) %(refname)' refs/hive");
    let kept = eventually(|| Some(kinds()).filter(|it| !it.contains("1000-old")).ok_or_else(kinds));
    assert_eq!(kept.matches("tree refs/hive/checkpoints/").count(), 4);
}
