//! Completions and man pages.

use crate::support::{Hive, PROGRAM, skip};

#[test]
fn bash_completes_commands_and_flags() {
    let hive = Hive::empty();
    hive.write("project/script", &hive.text(&["completions", "bash"]));
    let complete = |words: &str| {
        let script = format!(
            "source ./script; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _hive hive \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD - 1]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        String::from_utf8(hive.program("bash").args(["-c", &script]).output().unwrap().stdout).unwrap()
    };
    assert_eq!(complete("hive doc"), "doctor\n");
    assert_eq!(complete("hive ctl spawn --ag"), "--agent\n");
    assert_eq!(hive.run(&["completions", "nosh"]).json["code"], "usage");
}

#[test]
fn zsh_and_fish_read_their_scripts() {
    let hive = Hive::empty();
    for shell in ["zsh", "fish"] {
        let script = hive.write(&format!("project/{shell}"), &hive.text(&["completions", shell]));
        assert!(std::fs::read_to_string(&script).unwrap().contains("doctor"));
        match hive.program(shell).arg("-n").arg(script).output() {
            Ok(output) => assert!(output.status.success(), "{output:?}"),
            Err(_) => skip(&format!("{shell} is not installed")),
        }
    }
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
