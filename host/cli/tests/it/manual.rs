//! Completions and man pages.

use crate::support::{Hive, PROGRAM, sh, skip};

/// With a pane, two branches, and hive and the script for `shell` where the shell finds them.
fn completing(shell: &str) -> Hive {
    let hive = crate::work::repository();
    std::os::unix::fs::symlink(PROGRAM, hive.path("bin/hive")).unwrap();
    sh(&hive, "git branch topic; git branch 'to$(it)'");
    hive.write("functions/_hive", &hive.text(&["completions", shell]));
    hive.shell("review");
    hive
}

#[test]
fn bash_completes_commands_flags_and_live_names() {
    let hive = completing("bash");
    let complete = |words: &str| {
        let script = format!(
            "source ~/functions/_hive; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _clap_complete_hive hive \"${{COMP_WORDS[COMP_CWORD]}}\"; echo -n \"${{COMPREPLY[@]}}\""
        );
        String::from_utf8(hive.program("bash").args(["-c", &script]).output().unwrap().stdout).unwrap()
    };
    for (words, offered) in [
        ("hive doc", "doctor"),
        ("hive ctl spawn --ag", "--agent"),
        ("hive send r", "review"),
        ("hive approve r", "review"),
        ("hive land r", "review"),
        ("hive ls --workspace p", "project"),
        ("hive new --agent acm", "acme"),
        ("hive agents show acm", "acme"),
        ("hive new --worktree to", "topic"),
        ("hive land review --into to", "topic"),
        ("hive worktree remove to", ""),
        ("hive worktree remove ma", "main"),
        ("hive config set sl", "sleep-after"),
        ("hive ctl wait review --until b", "blocked"),
        ("hive --session other send r", ""),
        ("hive --host box send r", ""),
    ] {
        assert_eq!(complete(words), offered, "{words}");
    }
    hive.ok(&["server", "stop", "--panes"]);
    assert_eq!(complete("hive send r"), "");
    assert_eq!(hive.ok(&["server", "status"])["running"], false);
    assert_eq!(hive.run(&["completions", "nosh"]).json["code"], "usage");
}

#[test]
fn fish_completes_live_names() {
    let hive = completing("fish");
    match hive.program("fish").args(["-c", "source ~/functions/_hive; complete -C 'hive send r'"]).output() {
        Ok(output) => assert_eq!(String::from_utf8_lossy(&output.stdout), "review\n", "{output:?}"),
        Err(_) => skip("fish is not installed"),
    }
}

#[test]
fn zsh_completes_live_names_at_the_first_tab() {
    let hive = completing("zsh");
    if hive.program("zsh").arg("--version").output().is_err() {
        return skip("zsh is not installed");
    }
    let start = "fpath=(~/functions $fpath); autoload compinit; compinit -u; PS1='zsh> '";
    hive.write(".zshrc", start);
    hive.ok(&["ctl", "run", "--name", "zsh", "--", "zsh", "-d"]);
    hive.see("zsh", "zsh>");
    hive.keys("zsh", "hive send r,Tab");
    hive.see("zsh", "hive send review");
}

#[test]
fn help_is_the_same_however_it_is_asked_for() {
    let hive = Hive::empty();
    let overview = hive.text(&["--help"]);
    assert!(overview.contains("Work with agents:") && overview.lines().count() <= 40, "{overview}");
    assert_eq!(
        [hive.text(&[]), hive.text(&["-h"]), hive.text(&["help"])],
        [(); 3].map(|()| overview.clone())
    );
    let send = hive.text(&["send", "--help"]);
    assert!(send.contains("Examples:\n  hive send "), "{send}");
    assert_eq!(hive.text(&["help", "send"]), send);
}

#[test]
fn every_command_has_a_man_page() {
    let hive = Hive::empty();
    let page = hive.text(&["man"]);
    assert!(page.contains(".TH hive 1") && page.contains(r"hive\-doctor(1)"), "{page}");
    hive.ok(&["man", "--into", "pages"]);
    let spawn = std::fs::read_to_string(hive.path("project/pages/hive-ctl-spawn.1")).unwrap();
    assert!(spawn.contains(r"\-\-agent"), "{spawn}");
    let refused = hive.program(PROGRAM).args(["man", "--into", "pages/hive.1"]).output().unwrap();
    assert!(!refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("pages/hive.1"));
}

#[test]
fn asking_for_help_after_a_verb_gives_help_and_runs_nothing() {
    let hive = Hive::empty();
    for line in ["ui toast -h", "bar set --help", "module link --help", "theme use -h", "git log --help"] {
        let help = hive.text(&line.split(' ').collect::<Vec<_>>());
        assert!(help.contains("Usage: hive") && help.contains("Verbs: "), "{line}: {help}");
    }
    assert_eq!(hive.ok(&["server", "status"])["running"], false);
}
