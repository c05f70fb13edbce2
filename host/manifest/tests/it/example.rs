//! The rules of the demo's stand-in agent.

use hive_core::rules::Input;
use hive_core::screen::{Row, Screen};
use hive_core::{Status, WaitKind};
use hive_manifest::Trust;

const QUOTE: &str = "RULE\nAllow this command?\n❯ 1. Yes\nEnter to choose · Esc to cancel\n⠋ Working… (esc to interrupt)\nacme · busy";
const CHOICES: &str = "❯ 1. Yes\n  2. No\nEnter to choose · Esc to cancel";

fn draw(text: &str, columns: usize) -> Screen {
    let mut rows = Vec::new();
    for line in text.replace("RULE", &"─".repeat(columns)).lines() {
        let characters: Vec<char> = line.chars().collect();
        let pieces = characters.chunks(columns).len();
        rows.extend(characters.chunks(columns).enumerate().map(|(index, piece)| {
            let text = String::from_iter(piece).trim_end().to_owned();
            let faint = text.find("Type a prompt").map(|start| start..text.len()).into_iter().collect();
            Row { text, faint, wrapped: index + 1 < pieces }
        }));
    }
    Screen { rows, columns: columns as u16, ..Screen::default() }
}

#[track_caller]
fn check(live: &str, status: Status, wait: Option<WaitKind>, input: Input) {
    let manifest = include_str!("../../../../plugins/acme/agent.yaml");
    let rules = crate::parse(manifest, Trust::Trusted).unwrap().value.rules.unwrap();
    for columns in [18, 40, 200] {
        for transcript in ["hello", QUOTE] {
            let screen = draw(&format!("{transcript}\n{live}"), columns);
            let reading = rules.read(&screen);
            let read = (
                reading.status,
                reading.dialog.as_ref().map(|dialog| dialog.kind),
                rules.input(&screen, &reading),
            );
            assert_eq!(read, (status, wait, input.clone()), "{columns} columns under {transcript:?}");
            assert!(!reading.is_default());
        }
    }
}

#[test]
fn only_the_live_part_counts_at_any_width() {
    check("RULE\n❯ Type a prompt\nRULE\nacme · ready", Status::Idle, None, Input::Ready);
    check(
        "⠋ Working… (esc to interrupt)\nRULE\n❯ Type a prompt\nRULE\nacme · busy",
        Status::Working,
        None,
        Input::Ready,
    );
    let draft = "Enter to choose·Esc to cancel";
    check(
        &format!("RULE\n❯ {draft}\nRULE\nacme · ready"),
        Status::Idle,
        None,
        Input::Draft(draft.to_owned()),
    );
    for (question, kind) in [
        ("Allow this command?\necho acme · ready", WaitKind::Permission),
        ("Trust this folder?", WaitKind::Permission),
        ("Which colour?", WaitKind::Question),
    ] {
        check(&format!("RULE\n{question}\n{CHOICES}"), Status::Blocked, Some(kind), Input::Absent);
    }
}
