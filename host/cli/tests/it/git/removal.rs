//! What a worktree's removal keeps, and whom it leaves alone.

use std::path::Path;

use serde_json::json;

use super::{create, inside, kept};
use crate::support::{Hive, eventually, sh};

const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55";

#[track_caller]
fn remove(hive: &Hive, branch: &str, folder: &str) {
    hive.ok(&["worktree", "remove", branch]);
    assert!(!Path::new(folder).exists());
    sh(
        hive,
        &format!("git rev-parse --verify refs/heads/{branch}; ! git worktree list | grep -F '[{branch}]'"),
    );
}

/// Adds `deps/fmt`, which has a submodule `core` of its own.
pub(super) fn add_submodules(hive: &Hive) {
    sh(
        hive,
        "git config --global protocol.file.allow always
        for name in core fmt; do
            git init -q ../$name; (cd ../$name; echo $name > lib.txt; echo '*.o' > .gitignore; git add .; git commit -qm lib)
        done
        (cd ../fmt; git submodule -q add ~/core core; git commit -qm core
         git checkout -q --detach; git commit -q --allow-empty -m release; git tag v1; git checkout -q main)
        git submodule -q add ~/fmt deps/fmt; git commit -qm submodule",
    );
}

#[test]
fn ignored_files_and_nested_repositories_are_kept_and_named() {
    let hive = repository!();
    sh(
        &hive,
        "printf '.env*\\nvendor\\ntarget\\n' >> .gitignore; mkdir src; touch src/a; git add .; git commit -qm more",
    );
    for (work, named) in [
        ("echo KEY=1 > .env.local", ".env.local"),
        ("mkdir -p deep/er; echo x > deep/er/run.log", "deep/er/run.log"),
        ("git init -q vendor/lib; git -C vendor/lib commit -q --allow-empty -m own", "repository vendor/lib"),
        ("git init -q src", "repository src"),
        ("ln -s /nowhere link.log", "link.log"),
        ("mkdir target; touch target/CACHEDIR.TAG target/notes", "target/"),
        (&format!("echo '{CACHE_TAG}' > CACHEDIR.TAG; touch .env"), ".env"),
        ("git bisect start", "bisection"),
        ("git update-ref refs/worktree/mine $(git commit-tree -m lone HEAD^{tree})", "no branch"),
    ] {
        let folder = create(&hive, "b");
        inside(&hive, &folder, work);
        assert!(kept(&hive, "b").contains(named), "{work}");
        hive.ok(&["worktree", "remove", "b", "--force"]);
        assert!(!Path::new(&folder).exists());
    }
    assert_eq!(sh(&hive, "ls -A ../hive/state/worktrees/project"), "");
}

#[test]
fn build_caches_and_empty_folders_do_not_count() {
    let hive = repository!();
    let folder = create(&hive, "b");
    inside(
        &hive,
        &folder,
        &format!(
            "mkdir -p web/node_modules/x out/debug empty/er; touch web/node_modules/x/index out/debug/app
            echo '{CACHE_TAG}' > out/CACHEDIR.TAG; chmod a-w out/debug"
        ),
    );
    remove(&hive, "b", &folder);
}

#[test]
fn what_the_setup_made_counts_only_once_it_has_changed() {
    let hive = repository!();
    hive.install_stand_in();
    let setup =
        "echo one > env.log; mkdir -p gen; seq 90000 > gen/big; echo locked >> a.txt; ln -s a.txt link";
    for (before, after, named) in [
        ("true", "touch env.log", None),
        ("true", "echo two > env.log", Some("(env.log)")),
        ("true", "echo 1 >> gen/big", Some("(gen/big)")),
        ("true", "touch gen/mine", Some("(gen/mine)")),
        ("true", "echo mine >> a.txt", Some("(a.txt)")),
        ("echo mine > own.log", "true", Some("(own.log)")),
    ] {
        let folder = create(&hive, "b");
        inside(&hive, &folder, before);
        hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "rev", "--worktree", "b", "--setup", setup]);
        hive.ok(&["ctl", "close", "rev"]);
        inside(&hive, &folder, after);
        if let Some(named) = named {
            assert!(kept(&hive, "b").contains(named), "{after}");
            hive.ok(&["worktree", "remove", "b", "--force"]);
        } else {
            remove(&hive, "b", &folder);
        }
    }
}

#[test]
fn an_agent_or_a_program_at_work_is_ended_only_by_force() {
    let hive = repository!();
    hive.install_stand_in();
    let folder = create(&hive, "b");
    inside(&hive, &folder, "mkdir deep");
    let deep = format!("{folder}/deep");
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "rev", "--cwd", &deep, "--prompt", "hang:"]);
    hive.wait("rev", "working");
    assert!(kept(&hive, "b").contains("rev works there"));
    assert!(hive.try_call("worktree.remove", json!({"path": folder})).is_err());
    assert_eq!(hive.wait("rev", "working"), "working");
    hive.ok(&["worktree", "remove", "b", "--force"]);
    hive.refused(&["ctl", "screen", "rev"], "TILE_NOT_FOUND");

    let folder = create(&hive, "b");
    hive.ok(&["ctl", "run", "--name", "job", "--cwd", &folder, "cat"]);
    assert!(kept(&hive, "b").contains("job works there"));
    hive.ok(&["ctl", "close", "job"]);

    hive.ok(&["ctl", "run", "--name", "server", "--cwd", &folder]);
    hive.see("server", "ready>");
    hive.send("server", "sleep 600 & echo up$((1 + 1))");
    hive.see("server", "up2");
    assert!(kept(&hive, "b").contains("server works there"));
    hive.ok(&["ctl", "close", "server"]);

    hive.ok(&["--session", "other", "ctl", "spawn", "--agent", "acme", "--cwd", &folder]);
    let refusal = hive.run(&["worktree", "remove", "b"]);
    hive.ok(&["session", "stop", "other", "--panes"]);
    assert!(refusal.json["error"].to_string().contains("acme works there"), "{refusal:?}");

    hive.ok(&["ctl", "run", "--name", "sh", "--cwd", &folder]);
    hive.see("sh", "ready>");
    hive.send("sh", "\"$HIVE_BIN_PATH\" worktree remove .");
    // The removal closes that pane, so its screen may be gone.
    let screen = || hive.run(&["ctl", "screen", "sh"]).json.to_string();
    eventually(|| if Path::new(&folder).exists() { Err(screen()) } else { Ok(()) });
}

#[test]
fn submodules_keep_a_worktree_only_for_work_that_is_nowhere_else() {
    let hive = repository!();
    add_submodules(&hive);
    let commit = "git commit -q --allow-empty -m own";
    for (work, named) in [
        ("true", None),
        ("git checkout -q v1; cd ../..; git commit -qam pinned", None),
        (
            &*format!("{commit}; git push -q origin HEAD:refs/heads/pushed; cd ../..; git commit -qam up"),
            None,
        ),
        (
            &format!(
                "{commit}; git push -q ~/project/deps/fmt HEAD:refs/heads/x; cd ../..; git commit -qam up"
            ),
            None,
        ),
        ("echo x >> lib.txt", Some("deps/fmt/lib.txt")),
        ("touch core/new", Some("deps/fmt/core/new")),
        ("touch own.o", Some("deps/fmt/own.o")),
        ("echo x >> lib.txt; git stash -q", Some("only its submodule deps/fmt")),
        (&format!("git checkout -qb side; {commit}; git checkout -q -"), Some("only its submodule")),
        (&format!("{commit}; git tag mine; git checkout -q HEAD~"), Some("only its submodule")),
        (&format!("cd core; git checkout -qb side; {commit}; git checkout -q -"), Some("only its submodule")),
        (&format!("{commit}; cd ../..; git commit -qam up"), Some("only its submodule")),
        (&format!("{commit}; cd ../..; git commit -qam up; git submodule -q deinit --all"), Some("only its")),
        (&format!("{commit}; cd ../..; git commit -qam up; rm -rf \"$PWD\""), Some("only its submodule")),
        ("cd ../..; git submodule -q deinit --all; touch deps/fmt/stray", Some("deps/fmt/stray")),
    ] {
        let folder = create(&hive, "tidy");
        // A commit with the same date as an earlier case's would be that very commit.
        let work = work.replace("-m own", &format!("-m own{}", work.len()));
        inside(&hive, &folder, &format!("git submodule -q update --init --recursive; cd deps/fmt; {work}"));
        if let Some(named) = named {
            let message = kept(&hive, "tidy");
            assert!(message.contains(named), "{work}: {message}");
            hive.ok(&["worktree", "remove", "tidy", "--force"]);
        } else {
            remove(&hive, "tidy", &folder);
        }
        sh(&hive, "git branch -qD tidy");
    }
}

#[test]
fn a_locked_worktree_stays_even_by_force() {
    let hive = repository!();
    let folder = create(&hive, "b");
    sh(&hive, &format!("git worktree lock --reason 'on a stick' '{folder}'"));
    hive.ok(&["ctl", "run", "--name", "job", "--cwd", &folder, "cat"]);
    let refusal = hive.run(&["worktree", "remove", "b", "--force"]).json;
    assert!(refusal["error"].to_string().contains("on a stick"), "{refusal}");
    hive.screen("job");
    assert!(Path::new(&folder).join("a.txt").exists());
}
