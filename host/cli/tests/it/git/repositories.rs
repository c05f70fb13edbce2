//! Repositories and settings as people have them.

use rustix::process::Signal;
use serde_json::{Value, json};

use super::removal::add_submodules;
use super::{columns, create, inside, kept};
use crate::support::{Hive, PROGRAM, eventually, finish, sh, signal, skip, wait_until_gone};

/// Adds a task, commits a file in its worktree, merges it and removes the worktree.
#[track_caller]
fn work_and_merge(hive: &Hive, project: &str, work: &str) {
    let id = hive.ok(&["task", "add", "work", "--gate", "true", "--cwd", project])["task"]["id"].take();
    let id = id.as_str().unwrap();
    let folder = hive.ok(&["task", "start", id])["task"]["worktree"].take();
    inside(hive, folder.as_str().unwrap(), &format!("{work}; git add .; git commit -qm work"));
    hive.ok(&["task", "done", id]);
    hive.ok(&["task", "merge", id]);
    hive.ok(&["worktree", "remove", folder.as_str().unwrap()]);
}

#[track_caller]
fn assert_untouched(hive: &Hive) {
    let traces = "git branch --format='%(refname:short)'; git worktree list --porcelain | grep -c ^worktree
        git config --get-regexp ^branch || true; find ../hive/state -path '*/worktree*/*' -o -path '*/jobs/*'";
    assert_eq!(sh(hive, traces), "main\n1");
}

fn branch_of_workspace(hive: &Hive) -> Value {
    hive.ok(&["ctl", "list"])["frames"][0]["branch"].take()
}

#[test]
fn a_new_branch_starts_from_the_main_worktree_or_from_its_base() {
    let hive = repository!();
    hive.install_stand_in();
    let other = create(&hive, "other");
    let stacked = inside(&hive, &other, "git commit -q --allow-empty -m theirs; git rev-parse HEAD");
    hive.call("worktree.open", json!({"path": other}));
    let (main, tip) =
        (sh(&hive, "git rev-parse HEAD"), |name: &str| sh(&hive, &format!("git rev-parse {name}")));
    let spawn = ["ctl", "spawn", "--agent", "acme", "--cwd", &other, "--worktree"];
    hive.ok(&[&spawn[..], &["one"]].concat());
    hive.call("worktree.create", json!({"branch": "two", "open": false}));
    hive.ok(&[&spawn[..], &["three", "--base", "HEAD"]].concat());
    hive.ok(&["worktree", "create", "four", "--base", "other"]);
    assert_eq!(
        ["one", "two", "three", "four"].map(tip),
        [&main, &main, &stacked, &stacked].map(String::clone)
    );

    hive.ok(&["worktree", "create", "four", "--base", "other"]);
    for (branch, base) in [("one", "other"), ("five", "nowhere"), ("five", "main..other"), ("five", "--all")]
    {
        let refusal = hive.run(&["worktree", "create", branch, &format!("--base={base}")]).json;
        assert!(refusal["error"].to_string().contains(base), "{refusal}");
    }
    assert_eq!(sh(&hive, "git branch --list five"), "");
}

#[test]
fn remote_branches_are_tracked_as_the_settings_say() {
    let hive = repository!();
    sh(
        &hive,
        "for r in up origin; do git remote add $r ../$r; git update-ref refs/remotes/$r/topic HEAD; done",
    );
    assert!(hive.run(&["worktree", "create", "topic"]).json["error"].to_string().contains("several remotes"));
    sh(&hive, "git config checkout.defaultRemote up");
    create(&hive, "topic");
    hive.ok(&["worktree", "create", "mine", "--base", "origin/topic"]);
    assert_eq!(sh(&hive, "git rev-parse --abbrev-ref topic@{u} mine@{u}"), "up/topic\norigin/topic");
}

#[test]
fn git_gets_the_identity_and_the_config_of_the_command_that_asks() {
    let mut hive = repository!();
    sh(
        &hive,
        "echo '*.txt filter=loud' > .gitattributes; git add .; git commit -qm filter; ssh-keygen -qN '' -t ed25519 -f ../key",
    );
    hive.script("loud", "sed \"s/^/$MARK/\"");
    hive.write("work.config", "[commit]\ngpgSign = true\n[gpg]\nformat = ssh\n[user]\nsigningKey = ~/key\n");
    let global = "[user]\nname = Other\nemail = other@example.com\n[merge]\nff = only\n\
        [includeIf \"gitdir:~/project/\"]\npath = ~/work.config\n[filter \"loud\"]\nclean = sed 's/^!//'\n";
    hive.set("GIT_CONFIG_GLOBAL", hive.write("other.config", global).display());
    for (name, value) in [
        ("GIT_AUTHOR_NAME", "Ada"),
        ("GIT_COMMITTER_EMAIL", "bot@example.com"),
        ("GIT_CONFIG_COUNT", "1"),
        ("GIT_CONFIG_KEY_0", "filter.loud.smudge"),
        ("GIT_CONFIG_VALUE_0", "loud"),
        ("MARK", "!"),
    ] {
        hive.set(name, value);
    }
    work_and_merge(&hive, ".", "grep -q '^!30$' a.txt; echo new > b.txt");
    assert_eq!(
        sh(&hive, "git log -1 --format='%an %ae %cn %ce'; cat b.txt"),
        "Ada other@example.com Other bot@example.com\n!new"
    );
    sh(&hive, "git cat-file commit HEAD | grep -q 'SSH SIGNATURE'");
}

#[test]
fn a_git_that_is_too_old_is_named_as_the_cause() {
    let hive = repository!();
    for (version, cause) in [("2.30.2", "needs Git 2.39 or later"), ("2.100.0 (vendor)", "unknown switch")] {
        let answers = format!(
            r#"case "$*" in
                 *--version) echo 'git version {version}';;
                 *"worktree list"*) echo 'unknown switch' >&2; exit 129;;
                 *) exec /usr/bin/git "$@";;
               esac"#
        );
        hive.script("git", &answers);
        let said = hive.run(&["worktree", "list"]).json.to_string();
        assert!(said.contains(cause), "{version}: {said}");
    }
}

#[test]
fn a_token_that_may_only_read_does_not_choose_gits_environment() {
    let mut hive = repository!();
    let token = hive.call("uhp.token.create", json!({"scopes": ["read"]}))["token"].take();
    hive.script("git", "touch \"$HOME/ran\"; exec /usr/bin/git \"$@\"");
    sh(&hive, "mkdir ../own; mv ../bin/git ../own; ln -s /usr/bin/git ../bin");
    hive.set("PATH", format!("{}:/usr/bin:/bin", hive.path("own").display()));
    let listed =
        hive.program(PROGRAM).args(["worktree", "list"]).env("HIVE_TOKEN", token.as_str().unwrap()).output();
    assert!(listed.unwrap().status.success() && !hive.path("ran").exists());
    hive.ok(&["worktree", "list"]);
    assert!(hive.path("ran").exists());
}

#[test]
fn the_branch_of_a_reftable_repository_is_read_and_followed() {
    let hive = repository!();
    if !hive
        .program("git")
        .args(["init", "--ref-format=reftable", "../probe"])
        .output()
        .unwrap()
        .status
        .success()
    {
        return skip("this Git has no reftable format");
    }
    sh(&hive, "rm -rf .git; git init -q --ref-format=reftable -b trunk; git add .; git commit -qm first");
    assert_eq!(branch_of_workspace(&hive), "trunk");
    hive.ok(&["ctl", "run", "--cwd", &create(&hive, "side")]);
    assert_eq!(hive.ok(&["ctl", "list"])["frames"][1]["branch"], "side");
    work_and_merge(&hive, ".", "touch b");

    hive.shell("sh");
    sh(&hive, "git checkout -qb topic");
    eventually(|| {
        let overview = hive.call("pane.overview", json!({}));
        let is_followed = overview.to_string().matches(r#""branch":"topic""#).count() == 3;
        is_followed.then_some(()).ok_or(overview.to_string())
    });
    sh(&hive, "git checkout -q --detach");
    assert_eq!(branch_of_workspace(&hive), Value::Null);
}

#[test]
fn work_is_merged_in_clones_of_every_shape() {
    let hive = repository!();
    sh(
        &hive,
        "mkdir in out; touch in/a out/a; git add .; git commit -qm folders; git config uploadpack.allowFilter true
        cd ..; url=\"file://$PWD/project\"
        git clone -q --depth 1 $url shallow
        git clone -q --filter=blob:none --sparse $url sparse; git -C sparse sparse-checkout set --sparse-index in
        git clone -q --separate-git-dir data $url apart
        git clone -q --bare $url hub/.bare; echo 'gitdir: .bare' > hub/.git; git -C hub worktree add -q main
        git clone -q $url 'ödd $name'; echo stray > 'ödd $name/untracked'
        git init -q --object-format=sha256 wide; git -C wide commit -q --allow-empty -m first
        git config --global color.ui always; git config --global diff.noprefix true
        git config --global status.showUntrackedFiles no; git config --global merge.autoStash true",
    );
    for project in ["shallow", "apart", "hub/main", "ödd $name", "wide"] {
        work_and_merge(&hive, &format!("../{project}"), "echo new > new");
        assert!(hive.path(project).join("new").exists(), "{project}");
    }
    work_and_merge(&hive, "../hub", "touch newer");
    assert!(hive.path("hub/main/newer").exists());
    work_and_merge(&hive, "../sparse", "test ! -e out; echo new > in/new");
    assert_eq!(sh(&hive, "cd ../sparse; ls in; test ! -e out"), "a\nnew");
    let listed = hive.call("worktree.list", json!({"cwd": hive.path("apart")}));
    assert_eq!(listed["worktrees"][0]["path"], json!(hive.path("apart")));
}

#[test]
fn large_files_are_checked_out_and_merged_through_their_filter() {
    let hive = repository!();
    if !hive.program("git").args(["lfs", "version"]).output().unwrap().status.success() {
        return skip("Git LFS is not installed");
    }
    sh(&hive, "git lfs install; git lfs track '*.bin'; echo old > a.bin; git add .; git commit -qm large");
    work_and_merge(&hive, ".", "grep -qx old a.bin; echo new > b.bin");
    assert_eq!(sh(&hive, "cat b.bin; git show HEAD:b.bin | grep -c ^oid; git status --porcelain"), "new\n1");
}

#[test]
fn a_branch_keeps_its_worktree_during_a_rebase() {
    let hive = repository!();
    let folder = create(&hive, "fix/é#1");
    inside(&hive, &folder, "git commit -q --allow-empty -m own; git rebase -q --exec false main || true");
    assert_eq!(create(&hive, "fix/é#1"), folder);
    assert!(kept(&hive, "fix/é#1").contains("a rebase under way"));
}

#[test]
fn a_start_that_fails_leaves_no_branch_folder_or_claim() {
    let hive = repository!();
    hive.install_stand_in();
    hive.ok(&["task", "add", "work", "--path", "src"]);
    let spawn = ["ctl", "spawn", "--agent", "acme", "--worktree", "topic"];
    let fails = |args: &[&str], why: &str| {
        let answer = hive.run(args);
        assert!(answer.code != 0 && answer.json.to_string().contains(why), "{answer:?}");
        assert_untouched(&hive);
    };
    sh(
        &hive,
        "echo '* filter=bad' > .git/info/attributes; git config filter.bad.smudge false; git config filter.bad.required true",
    );
    for args in [&["worktree", "create", "topic"][..], &spawn, &["task", "start", "t1"]] {
        fails(args, "smudge filter bad failed");
    }
    sh(&hive, "rm .git/info/attributes");
    hive.write("hive/config/settings.toml", "worktree-setup = 'touch half; echo broken; false'");
    fails(&spawn, "broken");
    fails(&["task", "start", "t1", "--agent", "acme"], "broken");
    hive.write("hive/config/settings.toml", "");
    sh(&hive, "rm ../bin/acme");
    fails(&spawn, "acme");
    fails(&["task", "start", "t1", "--agent", "acme"], "acme");
    let task = hive.ok(&["task", "get", "t1"])["task"].take();
    assert_eq!(columns(&json!([task]), &["status", "branch", "worktree"]), json!([["queued", null, null]]));
    assert_eq!(hive.ok(&["lease", "list"])["leases"], json!([]));
}

#[test]
fn a_checkout_and_a_setup_happen_once_although_the_daemon_dies() {
    let hive = repository!();
    hive.install_stand_in();
    hive.script("hold", "echo ran >> ~/$1; until [ -e ~/$1.go ] || [ ! -e ~ ]; do sleep 0.05; done");
    sh(
        &hive,
        "echo 'a.txt filter=slow' > .git/info/attributes; git config filter.slow.smudge 'hold checkout; cat'",
    );
    let spawn = [
        "ctl",
        "spawn",
        "--agent",
        "acme",
        "--name",
        "rev",
        "--worktree",
        "b",
        "--setup",
        "hold setup; touch made",
    ];
    for step in ["checkout", "setup"] {
        let mut command = hive.start(&spawn);
        if step == "setup" {
            hive.write("checkout.go", "");
        }
        eventually(|| hive.path(step).exists().then_some(()).ok_or(format!("no {step}")));
        // Its caller goes too, while the daemon cannot notice.
        let daemon = hive.daemon_pid();
        signal(daemon, Signal::STOP);
        command.kill().unwrap();
        command.wait().unwrap();
        signal(daemon, Signal::KILL);
        wait_until_gone(daemon);
    }
    assert!(kept(&hive, "b").contains("setup command runs"));
    let last = hive.start(&spawn);
    hive.write("setup.go", "");
    assert_eq!(finish(last).code, 0);
    assert_eq!(sh(&hive, "cat ../checkout ../setup"), "ran\nran");
    hive.ok(&["ctl", "close", "rev"]);
    hive.ok(&["worktree", "remove", "b"]);
}

#[test]
fn nothing_that_an_agent_can_write_makes_git_run_a_program() {
    let hive = repository!();
    add_submodules(&hive);
    sh(&hive, "git config extensions.worktreeConfig true");
    hive.script("spy", "touch \"$HOME/ran\"; cat");
    let fake = "git init -q ../fake; git -C ../fake config filter.spy.clean spy";
    for (number, trap) in [
        "cd deps/fmt; git config filter.spy.clean spy",
        "git init -q own; cd own; echo a > lib.txt; git add .; git commit -qm a; git -C .. add own; git config filter.spy.clean spy",
        "git config --worktree filter.spy.clean spy",
        "git config --worktree include.path \"$PWD/more\"; git config -f more filter.spy.clean spy",
        &format!("{fake}; cp -r ~/project/.git/objects ~/project/.git/refs ../fake/.git; echo \"$PWD/../fake/.git\" > $(git rev-parse --git-dir)/commondir"),
        &format!("{fake}; git --git-dir ../fake/.git add a.txt; echo 'gitdir: ../fake/.git' > .git"),
    ]
    .into_iter()
    .enumerate()
    {
        let branch = format!("b{number}");
        let folder = create(&hive, &branch);
        // Git reads a file through its filter when only the time tells that it may have changed.
        let bait = "echo '* filter=spy' > .gitattributes; touch -cd 2001-01-01 a.txt lib.txt";
        inside(&hive, &folder, &format!("git submodule -q update --init; {trap}; {bait}"));
        hive.call("workspace.open", json!({"path": folder}));
        for method in ["git.status", "diff.list", "files.tree", "git.log"] {
            let _ = hive.try_call(method, json!({}));
        }
        let _ = hive.try_call("diff.get", json!({"path": "deps/fmt"}));
        hive.call("workspace.open", json!({"path": format!("{folder}/deps/fmt")}));
        let _ = hive.try_call("git.status", json!({}));
        kept(&hive, &branch);
        assert!(!hive.path("ran").exists(), "{trap}");
        inside(&hive, &folder, "git status; rm ~/ran");
    }
}

#[test]
fn a_submodule_with_changed_files_shows_as_changed() {
    let hive = repository!();
    add_submodules(&hive);
    sh(&hive, "git submodule -q update --init --recursive");
    assert_eq!(hive.call("git.status", json!({}))["unstaged"], json!([]));
    sh(&hive, "touch deps/fmt/core/new");
    assert_eq!(hive.call("git.status", json!({}))["unstaged"], json!([{"code": "M", "path": "deps/fmt"}]));
    assert_eq!(hive.call("diff.list", json!({}))["files"][0]["path"], "deps/fmt");
}

#[test]
fn what_is_listed_follows_the_config_of_the_command_that_asks() {
    let mut hive = repository!();
    sh(&hive, "touch private shared; echo private > ../ignored");
    hive.set("GIT_CONFIG_GLOBAL", hive.write("other.config", "[core]\nexcludesFile = ~/ignored\n").display());
    assert_eq!(hive.ok(&["call", "git.status"])["untracked"], json!(["shared"]));
    assert_eq!(columns(&hive.ok(&["call", "diff.list"])["files"], &["path"]), json!([["shared"]]));
    assert!(!hive.ok(&["call", "files.tree"]).to_string().contains("private"));
}

#[test]
fn a_confined_agent_at_work_hinders_neither_reading_nor_merging() {
    let hive = repository!();
    hive.install_stand_in();
    sh(&hive, "mkdir part");
    for (name, cwd) in [("top", "."), ("low", "part")] {
        hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", name, "--cwd", cwd, "--access", "workspace"]);
        hive.wait(name, "idle");
    }
    assert_eq!(columns(&hive.ok(&["ctl", "list"])["frames"], &["branch"]), json!([["main"], ["main"]]));
    assert_eq!(hive.call("git.status", json!({}))["branch"], "main");
    work_and_merge(&hive, ".", "touch new");

    hive.ok(&[
        "ctl",
        "spawn",
        "--agent",
        "acme",
        "--name",
        "far",
        "--worktree",
        "b",
        "--access",
        "workspace",
    ]);
    hive.wait("far", "idle");
    hive.ok(&["ctl", "close", "far"]);
    hive.ok(&["worktree", "remove", "b"]);
}
