//! Which session a pane is bound to.

use super::Lab;

const PANES: [&str; 2] = ["one", "two"];

pub fn two_spawned_in_one_folder_keep_their_sessions(lab: &Lab) {
    PANES.iter().for_each(|pane| lab.spawn(pane, &[]));
    keep_their_sessions(lab);
}

pub fn two_typed_in_one_folder_keep_their_sessions(lab: &Lab) {
    PANES.iter().for_each(|pane| lab.type_into_shell(pane));
    keep_their_sessions(lab);
}

fn keep_their_sessions(lab: &Lab) {
    let talk = |round: &str, order: [&str; 2]| {
        for pane in order {
            lab.send(pane, &format!("say: {round} for {pane}"));
        }
        for pane in PANES {
            assert_eq!(lab.read(pane), format!("{round} for {pane}"));
        }
        PANES.map(|pane| lab.session(pane))
    };
    // The pane that started last writes its journal first.
    let sessions = talk("first", ["two", "one"]);
    assert_ne!(sessions[0], sessions[1]);
    assert_eq!(talk("second", PANES), sessions);
    lab.kill_daemon();
    assert_eq!(talk("third", ["two", "one"]), sessions);
}

pub fn a_new_conversation_rebinds(lab: &Lab) {
    lab.spawn("rev", &["--prompt", "say: old"]);
    assert_eq!(lab.read("rev"), "old");
    let old = lab.session("rev");
    lab.send("rev", lab.cli.new_conversation);
    lab.converse("rev", "new");
    let new = lab.session("rev");
    assert_ne!(new, old);
    lab.kill_daemon();
    assert_eq!(lab.read("rev"), "new");
    assert_eq!(lab.session("rev"), new);
}
