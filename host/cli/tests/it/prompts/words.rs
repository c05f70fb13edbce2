//! A prompt reaches the model as the words that were sent.

use super::{got, own_agent};
use crate::queue::{busy, hooked, release};
use crate::support::Hive;

#[test]
fn what_an_agent_would_run_reaches_its_model_as_text_also_from_the_queue() {
    let hive = hooked();
    busy(&hive);
    for prompt in ["!touch x", " \u{200b}!touch x", "\x1b[m!touch x", "\x07/exit", "say: done"] {
        hive.send("a", prompt);
    }
    release(&hive);
    assert_eq!(hive.read("a"), "done");
    let guarded = ["Text: !touch x", "Text:  \u{200b}!touch x", "Text: !touch x", "Text: /exit", "say: done"];
    assert_eq!(hive.prompts()[2..], guarded);
}

#[test]
fn a_manifest_says_which_starts_words_and_endings_need_care() {
    let hive = Hive::empty();
    let keys = "prompt: {guards: {'#': ' '}, words: [bye], completions: [':'], enterPauseMs: 0}\n";
    own_agent(&hive, keys, r"stty raw -echo; printf '\033[?2004h> '; exec cat > got");
    hive.ok(&["ctl", "spawn", "--agent", "wren", "--name", "a"]);
    let pairs =
        [("# x", " # x"), ("Bye", "Text: Bye"), ("a :smi", "a :smi "), ("c\\", "c\\ "), ("!@x", "!@x")];
    for (sent, typed) in pairs {
        hive.ok(&["ctl", "send", "a", sent, "--force"]);
        got(&hive, &format!("\x1b[200~{typed}\x1b[201~\r"));
    }
}

#[test]
fn a_long_line_reaches_a_program_whole_although_the_terminal_edits_lines() {
    let hive = Hive::empty();
    hive.ok(&["ctl", "run", "--name", "a", "--", "sh", "-c", "echo up; exec cat > got"]);
    hive.see("a", "up");
    let lines = ["é€x".repeat(9000), "y".repeat(4000), "z".repeat(4096), "end".to_owned()];
    lines.iter().for_each(|line| drop(hive.send("a", line)));
    assert!(got(&hive, "end\n") == lines.join("\n") + "\n");
}
