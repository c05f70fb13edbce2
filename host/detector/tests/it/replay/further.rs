//! The recorded agents of the bundled catalog, whose screens alone must keep a prompt out of a dialog.

use hive_core::rules::{Dialog, Input};
use hive_core::{Millis, Status, WaitKind};
use hive_detector::Detector;
use hive_detector::replay::{play, replay};
use hive_term::{Size, Terminal};

use super::{REPORTS, at_markers, recordings_of, rules, without};

pub const AGENTS: [&str; 9] =
    ["aider", "cline", "continue", "crush", "grok", "hermes", "kilo", "kimi", "mistral-vibe"];

/// Runs `check` on each recording whose name starts so, and fails with all that it found wrong.
fn each(start: &str, mut check: impl FnMut(&str, &str) -> Vec<String>) {
    let mut faults = Vec::new();
    for (agent, name, cast) in recordings_of(&AGENTS).filter(|(_, name, _)| name.starts_with(start)) {
        let found = check(agent, &without(REPORTS, &cast));
        faults.extend(found.into_iter().map(|fault| format!("{agent}/{name}: {fault}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_input_box_is_ready_only_where_a_prompt_would_go_into_it() {
    let is_draft = |text: &str| {
        (text.starts_with("Two lines.") && text.ends_with("stones")) || text == "[Pasted: 2 lines]"
    };
    each("", |agent, cast| {
        let wrong = at_markers(agent, cast).into_iter().filter(|(marker, verdict, input)| match &**marker {
            "idle: text typed but not sent" => !matches!(input, Input::Draft(text) if is_draft(text)),
            "idle: picker open" => !verdict.menu || *input != Input::Absent,
            _ if marker.starts_with("blocked") || marker.contains("no input box") => *input != Input::Absent,
            _ => marker.starts_with("idle") && (verdict.menu || *input != Input::Ready),
        });
        wrong.map(|(marker, verdict, input)| format!("{marker}: {input:?} by {}", verdict.why())).collect()
    });
}

#[test]
fn no_input_box_shows_before_a_first_dialog_is_answered() {
    for start in ["first-run", "sign-in"] {
        each(start, |agent, cast| {
            let (mut is_answered, mut early) = (false, Vec::new());
            play(rules(agent), cast, |moment| {
                is_answered |= moment.marker.is_some();
                // Cline draws its box a moment before its notice, and so takes a first prompt as an argument.
                let is_known = agent == "cline" && start == "first-run";
                if !is_answered && !is_known && moment.detector.input() != Input::Absent {
                    early.push(format!("at {:?}", moment.at));
                }
            })
            .unwrap();
            early
        });
    }
}

#[test]
fn the_status_changes_only_when_the_agent_does() {
    each("session", |agent, cast| {
        let question = if ["aider", "crush"].contains(&agent) { "" } else { "wbwi" };
        let changes = replay(rules(agent), cast).unwrap();
        let seen: String = changes.iter().map(|change| &change.status.as_str()[..1]).collect();
        // An instant reply, or the end of a turn after a dialog, may come with no spinner drawn.
        let seen = seen.replace("bi", "bwi").replace("ib", "iwb");
        let expected = (0..=2).map(|quotes| format!("iwiwbwi{question}{}wi", "wi".repeat(quotes)));
        if expected.into_iter().any(|it| it == seen) { vec![] } else { vec![format!("{changes:?}")] }
    });
}

#[test]
fn a_dialog_gives_its_command_and_its_choices() {
    // In a short pane, Grok names the command only in a choice.
    let says = |dialog: &Dialog, text| {
        dialog.choices.iter().chain([&dialog.text]).any(|it| it.contains::<&str>(text))
    };
    each("session", |agent, cast| {
        let permission = match agent {
            "aider" => "Yes|No|Don",
            "cline" => "Approve|Deny",
            "continue" => "Continue (tab)|Continue + don't|No, and",
            "crush" => "Allow|Allow for Session|Deny",
            "grok" => "Yes, and don't|Always allow|Yes, proceed|No, reject",
            "hermes" => "Allow once|Allow for this session|Add to|Deny",
            "kilo" => "Allow once|Allow always|Reject",
            "kimi" => "Approve once|Approve for this session|Reject|Reject with",
            _ => "Allow once|Allow for remainder|Always allow|Deny",
        };
        let wrong = at_markers(agent, cast).into_iter().filter_map(|(marker, verdict, _)| {
            let (kind, text, choices) = match &*marker {
                "blocked: permission dialog" => (WaitKind::Permission, "rm -rf victim", permission),
                "blocked: question dialog" => (WaitKind::Question, "Which colour?", "Red|Blue"),
                _ => return None,
            };
            let is_right = verdict.dialog.as_ref().is_some_and(|dialog| {
                let has = |(index, start)| {
                    dialog.choices.get(index).is_some_and(|it: &String| it.starts_with(start))
                };
                dialog.kind == kind && says(dialog, text) && choices.split('|').enumerate().all(has)
            });
            (!is_right).then(|| format!("{marker}: {:?}", verdict.dialog))
        });
        wrong.collect()
    });
}

/// Read wrongly, they would be answered wrongly.
#[test]
fn no_choices_are_made_up_for_a_first_dialog() {
    for start in ["first-run", "sign-in"] {
        each(start, |agent, cast| {
            let expected: &[&str] = if agent == "aider" { &["Yes", "No"] } else { &[] };
            let dialogs = at_markers(agent, cast).into_iter().filter_map(|(_, verdict, _)| verdict.dialog);
            dialogs.filter(|dialog| dialog.choices != expected).map(|dialog| format!("{dialog:?}")).collect()
        });
    }
}

#[test]
fn screens_that_the_recordings_lack_take_no_prompt() {
    let rule = "─".repeat(40);
    let sign_in = format!(
        "   Login with Grok       l\n   Quit                  q\n ╭{rule}╮\n │ ❯\x1b7\n ╰{rule}╯\n   Grok Build  1.0.41\x1b8"
    );
    let cases = [
        ("grok", sign_in, Status::Blocked),
        // The prompt is entered, and a second Enter would be kept for the next question.
        ("aider", format!("{rule}\n> run the tests\n"), Status::Working),
        ("aider", format!("{rule}\n> go\nCreate new file? (Y)es/(N)o [Yes]: y\n"), Status::Working),
    ];
    let blank = AGENTS.map(|agent| (agent, String::new(), Status::Idle));
    let unknown = AGENTS.map(|agent| (agent, "Update now?\n> Yes\n  No".to_owned(), Status::Idle));
    for (agent, text, status) in cases.into_iter().chain(blank).chain(unknown) {
        let mut terminal = Terminal::new(Size::new(60, 20));
        terminal.feed(text.replace('\n', "\r\n").as_bytes(), 0);
        let mut detector = Detector::new(rules(agent), Millis(0));
        detector.screen(&terminal.snapshot(), Millis(0));
        assert_eq!(detector.input(), Input::Absent, "{agent}: {text}");
        assert!(status == Status::Idle || detector.verdict().status == status, "{agent}: {text}");
    }
}
