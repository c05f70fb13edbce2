//! `hive land`.

use serde_json::json;

use super::{UNTIL_GO, await_file, begin_turn, data, error, line, ok, repository, turn, within, worker};
use crate::support::{Hive, UserTerminal, finish, sh};

fn checkout(hive: &Hive) -> String {
    sh(
        hive,
        "git rev-parse HEAD; git status --porcelain; cat a.txt; git stash list; test ! -e .git/MERGE_HEAD",
    )
}

#[test]
fn the_gate_sees_the_very_commit_that_the_base_becomes() {
    let hive = repository();
    let folder = worker(&hive, "rev");
    turn(&hive, "rev", "touch committed; git add .; git commit -qm own; touch left");
    sh(&hive, "touch newer; git add .; git commit -qm newer; echo unsaved >> a.txt; touch untracked");
    let base = sh(&hive, "git rev-parse HEAD");
    let gate = "set -e; test -e newer -a -e left; git rev-parse HEAD > ~/seen; touch litter; test $HIVE_PORT -lt $HIVE_PORT_LAST";
    let landed = hive.ok(&line("land rev --message Rest --gate", &[gate]))["data"].take();
    assert_eq!(landed["commit"], sh(&hive, "cat ~/seen"));
    assert_eq!(
        sh(&hive, "git rev-parse HEAD HEAD^"),
        format!("{}\n{base}", landed["commit"].as_str().unwrap())
    );
    assert_eq!(
        sh(&hive, "git log -2 --format=%s HEAD^2; git status --porcelain; ls left"),
        "Rest\nown\n M a.txt\n?? untracked\nleft"
    );
    hive.tile("rev", |tile| tile["landing"]["words"] == "landed on main");
    assert!(error(&hive, &["land", "rev"], "merge_unavailable").contains("has nothing"));

    within(&hive, &folder, "rm litter");
    turn(&hive, "rev", "touch second");
    data(&hive, "land rev --remove");
    assert_eq!(sh(&hive, "git log -1 --format=%s; git worktree list | wc -l"), "run: touch second\n1");
    assert!(hive.tiles().is_empty());
}

#[test]
fn a_failed_gate_or_a_conflict_touches_neither_base_nor_checkout_and_can_go_back() {
    let hive = repository();
    let folder = worker(&hive, "rev");
    begin_turn(&hive, "rev", &format!("echo theirs > a.txt; {UNTIL_GO}"));
    error(&hive, &["land", "rev"], "agent_pane_busy");
    hive.write("go", "");
    hive.wait("rev", "idle");
    let before = checkout(&hive);
    assert!(
        error(
            &hive,
            &line("land rev --send-back --gate", &["printf 'say%s mending' :; false"]),
            "gate_failed"
        )
        .contains("mending")
    );
    assert_eq!((hive.read("rev"), checkout(&hive)), ("mending".into(), before));

    sh(&hive, "echo unsaved > a.txt");
    assert!(error(&hive, &["land", "rev"], "merge_unavailable").contains("a.txt"));
    sh(&hive, "git commit -qam ours");
    let before = checkout(&hive);
    assert!(error(&hive, &["land", "rev"], "merge_conflict").contains("a.txt"));
    assert_eq!(
        (checkout(&hive), within(&hive, &folder, "git status --porcelain; cat a.txt")),
        (before, "theirs".into())
    );

    within(&hive, &folder, "git merge -q main || true");
    assert!(error(&hive, &["land", "rev"], "merge_conflict").contains("not resolved"));
    within(&hive, &folder, "git add a.txt");
    assert!(error(&hive, &["land", "rev"], "merge_conflict").contains("not resolved"));
    within(&hive, &folder, "echo both > a.txt; git add a.txt");
    data(&hive, "land rev");
    assert_eq!(sh(&hive, "cat a.txt"), "both");
}

#[test]
fn hooks_signing_and_identity_apply_also_to_a_squash() {
    let mut hive = repository();
    let folder = worker(&hive, "rev");
    hive.script(
        "signer",
        r"cat > /dev/null; printf '\n[GNUPG:] SIG_CREATED x\n' >&2; echo '-----BEGIN PGP SIGNATURE-----'",
    );
    hive.script("lint", "! git diff --cached --name-only | grep bad");
    hive.script("stamp", r#"git interpret-trailers --in-place --trailer Stamped:yes "$1""#);
    turn(&hive, "rev", "touch one; git add .; git commit -qm one; touch bad two");
    sh(
        &hive,
        "touch newer; git add .; git commit -qm newer; git config commit.gpgSign true; git config gpg.program signer",
    );
    sh(&hive, "ln -s ~/bin/lint .git/hooks/pre-commit; ln -s ~/bin/stamp .git/hooks/commit-msg");
    hive.set("GIT_AUTHOR_NAME", "Lander");
    assert!(
        error(&hive, &["land", "rev"], "hook_failed")
            .ends_with("refused it\nbad\n--send-back gives that to the agent")
    );

    within(&hive, &folder, "rm bad");
    data(&hive, "land rev --squash --message All");
    assert_eq!(
        sh(&hive, "git log -2 --format=%s; git log -1 --format='%an %b'; ls"),
        "All\nnewer\nLander Stamped: yes\n\na.txt\nnewer\none\ntwo"
    );
    assert!(sh(&hive, "git cat-file commit HEAD").contains("gpgsig"));
    assert_eq!(data(&hive, "changes rev")["files"], json!([]));
    assert!(
        within(&hive, &folder, "git log --format=%s").contains("\none\n"),
        "the branch keeps its commits"
    );
}

#[test]
fn landings_go_one_at_a_time_and_each_gate_runs_once_across_a_crash() {
    let hive = repository();
    for name in ["one", "two"] {
        worker(&hive, name);
        turn(&hive, name, &format!("touch {name}"));
    }
    let gate = format!("set -e; mkdir ~/lock; ls | xargs >> ~/runs; {UNTIL_GO}; rmdir ~/lock");
    let first = hive.start(&["land", "one", "--gate", &gate]);
    await_file(&hive, "runs");
    let second = hive.start(&["land", "two", "--gate", &gate]);
    hive.tile("two", |tile| tile["landing"]["words"] == "landing: waits its turn");
    hive.kill_daemon();
    hive.tile("one", |tile| tile["landing"]["words"] == "landing: gate runs");
    hive.write("go", "");
    assert_eq!([first, second].map(|landing| finish(landing).code), [0, 0]);
    assert_eq!(sh(&hive, "cat ~/runs; ls | xargs"), "a.txt one\na.txt one two\na.txt one two");
}

#[test]
fn what_moves_during_the_gate_is_gated_again_and_a_base_need_not_be_checked_out() {
    let hive = repository();
    sh(&hive, "git checkout -qb dev");
    worker(&hive, "rev");
    turn(&hive, "rev", "touch work");
    sh(
        &hive,
        "git config hive.gate 'ls | xargs >> ~/runs; [ -e late ] || (cd ~/project; touch late; git add .; git commit -qm late; git checkout -q main)'",
    );
    assert_eq!(data(&hive, "land rev")["into"], "dev");
    assert_eq!(
        sh(&hive, "cat ~/runs; ls; git ls-tree --name-only dev | xargs"),
        "a.txt work\na.txt late work\na.txt\n.gitignore a.txt late work"
    );
}

#[test]
fn a_gate_can_be_stopped_and_what_it_left_does_not_land() {
    let hive = repository();
    worker(&hive, "rev");
    turn(&hive, "rev", "touch work");
    let gate = format!(
        "touch ~/began; until [ litter -nt ~/began ]; do rm -f litter; touch litter; done; echo > ~/gating; {UNTIL_GO}"
    );
    let landing = hive.start(&["land", "rev", "--gate", &gate]);
    await_file(&hive, "gating");
    ok(&hive, "ctl stop rev");
    assert_eq!(finish(landing).json["code"], "gate_failed");
    data(&hive, "land rev");
    assert_eq!(sh(&hive, "ls | xargs"), "a.txt work");
}

#[test]
fn in_the_users_checkout_nothing_of_theirs_is_committed() {
    let hive = repository();
    sh(&hive, "git switch -qc topic; touch private");
    hive.agent("rev");
    turn(&hive, "rev", "touch work");
    assert!(error(&hive, &["land", "rev"], "merge_unavailable").contains("changed private;"));
    sh(&hive, "rm private");
    data(&hive, "land rev");
    assert_eq!(sh(&hive, "git ls-tree --name-only main | xargs"), ".gitignore a.txt work");
}

#[test]
fn a_tasks_own_gate_holds_for_its_pane_too() {
    let hive = repository();
    hive.ok(&line("task add work --gate", &["test -e proof", "--prompt", "say: ready"]));
    let pane = ok(&hive, "task start t1 --agent acme")["task"]["assignee"].to_string();
    hive.wait(&pane, "idle");
    turn(&hive, &pane, "touch work");
    error(&hive, &["land", &pane, "--gate", "true"], "gate_failed");
    turn(&hive, &pane, "touch proof");
    data(&hive, &format!("land {pane}"));
    assert_eq!(ok(&hive, "task get t1")["task"]["status"], "merged");
}

#[test]
fn a_person_is_offered_the_removal_which_keeps_what_git_cannot_bring_back() {
    let hive = repository();
    let folder = worker(&hive, "rev");
    turn(&hive, "rev", "touch work notes.log");
    let mut terminal = UserTerminal::run(&hive, &["land", "rev"]);
    terminal.see("remove its worktree?");
    terminal.press("y\r");
    assert_eq!(terminal.exit_code(), 0);
    terminal.see("notes.log");
    assert_eq!((within(&hive, &folder, "ls notes.log").as_str(), hive.tiles().len()), ("notes.log", 1));
}
