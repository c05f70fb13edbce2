use std::fs;
use std::path::Path;

use hive_protocol::Code;
use serde_json::json;

use super::{columns, refusal};
use crate::support::{Hive, sh};

fn create(hive: &Hive, branch: &str) -> String {
    hive.call("worktree.create", json!({"branch": branch, "workspace": 0}))["path"].as_str().unwrap().into()
}

fn workspaces(hive: &Hive) -> usize {
    hive.call("workspace.list", json!({}))["workspaces"].as_array().unwrap().len()
}

#[test]
fn a_branch_gets_one_worktree_which_goes_with_its_workspace() {
    let hive = repository!();
    sh(&hive, "git branch fix-a; git commit -q --allow-empty -m second; git remote add origin ../nowhere");
    sh(&hive, "git update-ref refs/remotes/origin/theirs fix-a");
    let paths = ["fix/a", "fix-a", "theirs"].map(|branch| create(&hive, branch));
    assert_eq!(Path::new(&paths[0]), hive.path("hive/state/worktrees/project/fix-a"));
    assert_eq!(create(&hive, "fix/a"), paths[0]);
    let [first, second] = ["HEAD~", "HEAD"].map(|name| sh(&hive, &format!("git rev-parse {name}")));
    assert_eq!(
        columns(&hive.call("worktree.list", json!({}))["worktrees"], &["branch", "head", "main"]),
        json!([
            ["main", second, true],
            ["fix/a", second, false],
            ["fix-a", first, false],
            ["theirs", first, false]
        ])
    );
    assert_eq!(workspaces(&hive), 4);
    hive.call("worktree.open", json!({"path": paths[1]}));
    assert_eq!(hive.call("git.status", json!({}))["branch"], "fix-a");

    hive.call("worktree.remove", json!({"path": paths[1]}));
    assert!(!Path::new(&paths[1]).exists());
    assert_eq!((workspaces(&hive), sh(&hive, "git rev-parse fix-a")), (3, first));
    fs::remove_dir_all(&paths[0]).unwrap();
    assert!(Path::new(&create(&hive, "fix/a")).join("a.txt").exists());
}

#[test]
fn bad_branches_and_paths_are_refused() {
    let hive = repository!();
    for branch in ["", "--force", "-b", "../up", "a b", "@{-1}", "HEAD", "a\0b", "x*", &"x".repeat(300)] {
        refusal(&hive, "worktree.create", json!({"branch": branch}), Code::InvalidRequest);
    }
    assert!(
        refusal(&hive, "worktree.create", json!({"branch": "main"}), Code::GitError)
            .contains("main worktree")
    );
    let main = json!({"path": hive.path("project"), "force": true});
    assert!(refusal(&hive, "worktree.remove", main, Code::GitError).contains("never removed"));
    let inner = Path::new(&create(&hive, "b")).join("inner");
    fs::create_dir(&inner).unwrap();
    for method in ["worktree.open", "worktree.remove"] {
        refusal(&hive, method, json!({"path": inner}), Code::NotFound);
        refusal(&hive, method, json!({"path": "b"}), Code::InvalidRequest);
    }
}

#[test]
fn work_is_discarded_only_by_force() {
    let hive = repository!();
    sh(&hive, "git config status.showUntrackedFiles no");
    for (work, named) in [
        ("echo x >> a.txt", "a.txt"),
        ("touch staged; git add .", "staged"),
        ("touch fresh", "fresh"),
        ("git update-index --assume-unchanged a.txt; echo x >> a.txt", "overlook"),
        ("git checkout -q --detach; git commit -q --allow-empty -m lone", "no branch"),
    ] {
        let path = create(&hive, "b");
        sh(&hive, &format!("cd '{path}'; {work}"));
        assert!(refusal(&hive, "worktree.remove", json!({"path": path}), Code::GitError).contains(named));
        assert_eq!((Path::new(&path).exists(), workspaces(&hive)), (true, 2));
        hive.call("worktree.remove", json!({"path": path, "force": true}));
        assert_eq!((Path::new(&path).exists(), workspaces(&hive)), (false, 1));
    }
}

#[test]
fn the_command_lists_creates_and_removes_by_branch() {
    let hive = repository!();
    let path = hive.text(&["worktree", "create", "topic"]).trim().to_owned();
    assert_eq!(hive.ok(&["worktree", "list"])["data"][1]["path"], path);
    fs::write(Path::new(&path).join("draft"), "").unwrap();
    assert_eq!(hive.run(&["worktree", "remove", "topic"]).json["code"], "git_error");
    hive.ok(&["worktree", "remove", "topic", "--force"]);
    assert_eq!(hive.run(&["worktree", "remove", "topic"]).json["code"], "not_found");
    fs::remove_dir_all(create(&hive, "gone")).unwrap();
    hive.ok(&["worktree", "remove", "gone"]);
    assert_eq!(columns(&hive.ok(&["worktree", "list"])["data"], &["branch"]), json!([["main"]]));
}

#[test]
fn an_agent_starts_in_its_worktree_only_after_the_setup_has_succeeded() {
    let mut hive = repository!();
    hive.install_stand_in();
    hive.set("FLAVOUR", "mint");
    hive.script("post-checkout", "touch \"$HOME/hooked\"");
    sh(&hive, "git config core.hooksPath \"$HOME/bin\"");
    let spawn = ["ctl", "spawn", "--agent", "acme", "--worktree", "topic"];
    let failing = [&spawn[..], &["--setup", "echo said; echo complained >&2; exit 3"]].concat();
    let message = hive.refused(&failing, "SPAWN_FAILED");
    assert!(message.contains("status: 3") && message.ends_with("said\ncomplained"), "{message}");
    assert_eq!(hive.tiles().len(), 1);

    hive.write(
        "hive/config/settings.toml",
        "worktree-setup = 'echo $FLAVOUR $HIVE_WORKTREE_BRANCH >> setup.log'",
    );
    let folder = hive.path("hive/state/worktrees/project/topic");
    for _ in 0..2 {
        let pane = hive.ok(&spawn)["tileId"].take();
        assert_eq!(hive.tiles().iter().find(|tile| tile["tileId"] == pane).unwrap()["cwd"], json!(folder));
        assert_eq!(fs::read_to_string(folder.join("setup.log")).unwrap(), "mint topic\n");
    }
    assert!(!hive.path("hooked").exists());
    hive.refused(&["ctl", "spawn", "--setup", "true"], "USAGE");
    hive.refused(&[&spawn[..], &["--cwd", ".."]].concat(), "GIT_ERROR");
    hive.ok(&["worktree", "remove", "topic", "--force"]);
    assert_eq!(hive.tiles().len(), 1);
}
