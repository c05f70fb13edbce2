mod further;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hive_catalog::manifest::{Trust, parse_agent};
use hive_core::authority::Verdict;
use hive_core::rules::{Input, Rules};
use hive_core::{Millis, Outcome, Status, WaitKind};
use hive_detector::Detector;
use hive_detector::replay::{Moment, check, play, replay};
use hive_term::{Size, Terminal};
use serde_json::{Value, json};

const AGENTS: [&str; 7] = ["claude", "codex", "copilot", "gemini", "opencode", "pi", "qwen"];
const REPORTS: &[&str] = &["7501"];
const REPORTS_AND_TITLES: &[&str] = &["7501", "0", "2"];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn rules(agent: &str) -> Arc<Rules> {
    let file = root().join("plugins").join(agent).join("agent.yaml");
    parse_agent(&fs::read(&file).unwrap(), &file, Trust::Trusted).unwrap().value.rules.unwrap()
}

fn recording(agent: &str, name: &str) -> String {
    fs::read_to_string(root().join(format!("fixtures/screens/{agent}/{name}.cast"))).unwrap()
}

fn recordings() -> impl Iterator<Item = (&'static str, String, String)> {
    recordings_of(&AGENTS)
}

fn recordings_of(agents: &[&'static str]) -> impl Iterator<Item = (&'static str, String, String)> {
    agents.iter().flat_map(|&agent| {
        fs::read_dir(root().join("fixtures/screens").join(agent)).unwrap().map(move |entry| {
            let name = entry.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
            let cast = recording(agent, &name);
            (agent, name, cast)
        })
    })
}

/// Gives these OSC sequences a number that means nothing.
fn without(numbers: &[&str], cast: &str) -> String {
    numbers
        .iter()
        .fold(cast.to_owned(), |cast, number| cast.replace(&format!("\\u001b]{number};"), "\\u001b]9999;"))
}

fn assert_right_at_every_marker(removed: &[&str]) {
    let mut faults = Vec::new();
    for (agent, name, cast) in recordings().chain(recordings_of(&further::AGENTS)) {
        let check = check(rules(agent), &without(removed, &cast)).unwrap();
        assert!(check.markers > 0);
        for miss in check.misses {
            faults.push(format!(
                "{agent}/{name} at {}: {}, but {}\n{}",
                miss.t, miss.marker, miss.why, miss.screen
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn recordings_are_right_at_every_marker() {
    assert_right_at_every_marker(&[]);
}

#[test]
fn recordings_are_right_without_status_reports() {
    assert_right_at_every_marker(REPORTS);
}

#[test]
fn recordings_are_right_on_the_screen_alone() {
    assert!(!without(REPORTS_AND_TITLES, &recording("codex", "turn")).contains("]7501"));
    assert_right_at_every_marker(REPORTS_AND_TITLES);
}

/// A spinner that is gone for a moment, with no marker between, has not ended its turn.
#[test]
fn no_turn_of_any_recording_ends_early_on_the_screen_alone() {
    let mut longest = (0, String::new());
    for (agent, name, cast) in recordings().chain(recordings_of(&further::AGENTS)) {
        let (mut was_working, mut gap) = (false, None);
        let follow = |moment: Moment<'_>| {
            let reads = moment.detector.reading().map(|reading| reading.status);
            let has_ended = moment.detector.verdict().status == Status::Idle;
            gap = match gap {
                _ if moment.marker.is_some_and(|(_, marker)| marker.starts_with("idle")) => None,
                None if was_working && reads == Some(Status::Idle) => Some((moment.at.0, false)),
                Some((since, ended)) if reads == Some(Status::Idle) => Some((since, ended || has_ended)),
                Some((since, ended)) if moment.at.0 - since < 600 => {
                    assert!(!ended, "{agent}/{name} from {since} to {} ms", moment.at.0);
                    longest = longest.clone().max((moment.at.0 - since, format!("{agent}/{name}")));
                    None
                }
                _ => None,
            };
            was_working = reads == Some(Status::Working);
        };
        play(rules(agent), &without(REPORTS_AND_TITLES, &cast), follow).unwrap();
    }
    println!("the longest gap: {longest:?}");
    assert!(longest.0 > 0, "no recording has a gap");
}

/// Each turn's changes are known from the script, so any other change is a flicker.
#[test]
fn the_status_changes_only_when_the_agent_does() {
    let scripts = [
        // One reply came too fast for any spinner to be drawn.
        ("claude", "turn", "i wi wi wi"),
        ("claude", "dialogs", "i wbwi wbi wbi wbwi wbwi"),
        ("claude", "turn-60x20", "i wi wi wi wi"),
        ("claude", "turn-200x50", "i wi wi wi wi"),
        ("claude", "subagent", "i wi"),
        ("claude", "queue", "i wi wi w"),
        ("codex", "turn", "i wi wi wi"),
        ("codex", "hook-review", "ibi wi wi"),
        ("codex", "fork", "i wi"),
        ("codex", "shell", "i wbwi wbwi"),
        ("codex", "write", "i wbwi wbwi wi"),
        ("codex", "subagent", "i wi wi"),
        ("codex", "queue", "i wi wi wi w"),
        ("copilot", "dialogs", "i wbwi wbwi wbwi"),
        ("copilot", "dialogs-60x20", "i wbwi wbwi wbwi"),
        ("copilot", "interrupt", "i wi wi wi wbwi"),
        ("copilot", "queue", "i wi wi w"),
        ("copilot", "resume-and-fork", "i wi wi wi"),
        ("copilot", "trust", "ibi wi"),
        ("copilot", "turn", "i wi wi wi wi"),
        ("gemini", "commands", "i wi wi"),
        ("gemini", "interrupt", "i wi wi wi"),
        ("gemini", "long-tool", "i wbwi"),
        ("gemini", "mixed-60x20", "i wi wbwi wbi wbwi wi wi"),
        ("gemini", "permission", "i wbwi wbi"),
        ("gemini", "question", "i wbwi"),
        ("gemini", "quote", "i wi wi"),
        ("gemini", "subagent", "i wi"),
        ("gemini", "trust", "ibi"),
        ("gemini", "turn", "i wi wi"),
        ("opencode", "dialogs", "i wbwi wbwi wbwi"),
        ("opencode", "dialogs-200x50", "i wbwi wbwi wbwi"),
        ("opencode", "dialogs-60x20", "i wbwi wbwi wbwi"),
        ("opencode", "interrupt", "i wi wi wi wbwi"),
        ("opencode", "queue", "i wi wi wi w"),
        ("opencode", "turn", "i wi wi wi wi"),
        ("pi", "dialogs", "i wbwi wbwi wbwi"),
        ("pi", "dialogs-60x20", "i wbwi wbwi wbwi"),
        ("pi", "interrupt", "i wi wi wi wbwi"),
        ("pi", "queue", "i wi wi w"),
        ("pi", "regular-mode", "i wi wbwi wi"),
        ("pi", "status-reports", "i wi wi wi wi wbwi"),
        ("pi", "trust", "ibi wi"),
        ("pi", "turn", "i wi wi wi wi"),
        ("qwen", "interrupt", "i wi wi wi"),
        ("qwen", "long-tool", "i wbwi"),
        ("qwen", "mixed-60x20", "i wi wbwi wbi wbwi wi wi"),
        ("qwen", "permission", "i wbwi wbi"),
        ("qwen", "question", "i wbwi"),
        ("qwen", "quote", "i wi wi"),
        ("qwen", "subagent", "i wbwi wi"),
        ("qwen", "trust", "ibi"),
        ("qwen", "turn", "i wi wi"),
    ];
    for (agent, name, expected) in scripts {
        for removed in [&[], REPORTS, REPORTS_AND_TITLES] {
            let changes = replay(rules(agent), &without(removed, &recording(agent, name))).unwrap();
            let initials: String = changes.iter().map(|change| &change.status.as_str()[..1]).collect();
            assert_eq!(initials, expected.replace(' ', ""), "{agent}/{name} without {removed:?}");
        }
    }
}

/// The text of each marker, with the verdict and the input box at that time.
fn at_markers(agent: &str, cast: &str) -> Vec<(String, Verdict, Input)> {
    let mut seen = Vec::new();
    play(rules(agent), cast, |moment| {
        if let Some((_, marker)) = moment.marker {
            seen.push((marker.to_owned(), moment.detector.verdict().clone(), moment.detector.input()));
        }
    })
    .unwrap();
    seen
}

#[test]
fn the_input_box_and_the_dialog_are_read_at_every_marker() {
    for (agent, name, cast) in recordings() {
        for (marker, verdict, input) in at_markers(agent, &without(REPORTS_AND_TITLES, &cast)) {
            let place = format!("{agent}/{name}, {marker}: {input:?}, {:?}", verdict.dialog);
            if let Some(dialog) = verdict.dialog {
                let kind =
                    if marker.contains("question") { WaitKind::Question } else { WaitKind::Permission };
                assert!(
                    dialog.kind == kind && !dialog.text.is_empty() && dialog.choices.len() > 1,
                    "{place}"
                );
                assert_eq!(input, Input::Absent, "{place}");
            } else if marker.contains("picker open") {
                assert!(verdict.menu && input == Input::Absent, "{place}");
            } else if ["typed", "pasted but", "slash-command"].iter().any(|words| marker.contains(words))
                // It puts an interrupted prompt back into the box.
                || (agent, marker.as_str()) == ("qwen", "idle: interrupted")
            {
                assert!(matches!(input, Input::Draft(_)), "{place}");
            } else {
                assert_eq!(input, Input::Ready, "{place}");
            }
        }
    }
}

#[test]
fn a_draft_is_given_whole() {
    for agent in ["claude", "codex", "copilot", "pi"] {
        let draft = "First line of a pasted prompt.\nSecond line.\nsay: All three lines arrived.";
        assert!(
            at_markers(agent, &recording(agent, "turn"))
                .iter()
                .any(|(.., input)| *input == Input::Draft(draft.into()))
        );
    }
}

#[test]
fn a_picker_is_idle_and_takes_no_prompt() {
    for (agent, name, shown) in [("claude", "turn", "Select model"), ("codex", "hook-review", "enter select")]
    {
        let mut moments = 0;
        play(rules(agent), &recording(agent, name), |moment| {
            if moment.screen.text().contains(shown) {
                let verdict = moment.detector.verdict();
                assert_eq!(
                    (verdict.status, verdict.menu, moment.detector.input()),
                    (Status::Idle, true, Input::Absent)
                );
                moments += 1;
            }
        })
        .unwrap();
        assert!(moments > 0);
    }
}

#[test]
fn the_input_box_is_never_ready_before_a_start_up_dialog_is_answered() {
    for (agent, name) in ["claude", "codex", "copilot", "gemini", "pi", "qwen"]
        .map(|agent| (agent, "trust"))
        .into_iter()
        .chain([("codex", "hook-review")])
    {
        let mut answered = false;
        play(rules(agent), &without(REPORTS, &recording(agent, name)), |moment| {
            answered |= moment.marker.is_some();
            assert!(
                answered || moment.detector.input() == Input::Absent,
                "{agent}/{name} at {:?}",
                moment.at
            );
        })
        .unwrap();
    }
}

#[test]
fn status_reports_give_each_turn_one_end_and_its_outcome() {
    let verdicts = at_markers("claude", &recording("claude", "status-reports"));
    let idle = verdicts.iter().filter(|(_, verdict, _)| verdict.status == Status::Idle);
    let ends: Vec<_> = idle.map(|(_, verdict, _)| (verdict.turns_ended, verdict.outcome)).collect();
    let outcomes =
        [Outcome::Finished, Outcome::Interrupted, Outcome::Failed, Outcome::Interrupted, Outcome::Finished];
    assert_eq!(ends, [(0, None)].into_iter().chain((1..).zip(outcomes.map(Some))).collect::<Vec<_>>());
}

fn cast(events: &[Value]) -> String {
    let header = json!({"version": 2, "width": 20, "height": 4});
    [header].iter().chain(events).map(|line| format!("{line}\n")).collect()
}

fn changes(cast: &str) -> Vec<(f64, Status)> {
    replay(rules("codex"), cast).unwrap().into_iter().map(|change| (change.t, change.status)).collect()
}

#[test]
fn frames_resizes_and_deadlines_take_effect_at_the_recordings_times() {
    let clean = cast(&[
        json!([0.5, "r", "40x4"]),
        json!([1, "o", "\x1b[?2026hthis would wrap: esc to interrupt"]),
        json!([1.2, "o", "\x1b[?2026l"]),
        json!([2, "o", "\x1b[2J"]),
    ]);
    assert_eq!(changes(&clean), [(0.0, Status::Idle), (1.2, Status::Working), (2.24, Status::Idle)]);
    assert_eq!(changes(&format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n"))), changes(&clean));
}

#[test]
fn a_miss_shows_the_screen_and_the_rule() {
    let cast = cast(&[
        json!([1, "o", "esc to interrupt"]),
        json!([2, "m", "Working"]),
        json!([3, "m", "idle: over"]),
    ]);
    let check = check(rules("codex"), &cast).unwrap();
    let misses: Vec<_> =
        check.misses.iter().map(|miss| (miss.t, miss.rule.as_deref(), miss.screen.as_str())).collect();
    assert_eq!((check.markers, misses), (2, vec![(3.0, Some("interrupt-hint"), "esc to interrupt")]));
}

#[test]
fn a_bad_recording_is_refused_with_its_line() {
    let cases = [
        (String::new(), "line 1: the recording is empty"),
        (r#"{"version": 3, "term": {}}"#.into(), "line 1: the header needs a term"),
        (r#"{"version": 4}"#.into(), "line 1: this is asciicast version 4"),
        (r#"{"version": 2, "width": 0, "height": 9}"#.into(), "line 1: the size 0x9 is outside"),
        (cast(&[]) + "\n[1, \"o\", \"cut", "line 3: expected an event"),
        (cast(&[json!([-1, "o", ""])]), "line 2: -1 is not a time"),
        (cast(&[json!([2, "o", ""]), json!([1, "o", ""])]), "line 3: its time is before that of line 2"),
        (cast(&[json!([1, "r", "wide"])]), "line 2: expected a size"),
        (cast(&[json!([1, "m", "busy"])]), "line 2: the marker \"busy\" does not start with"),
    ];
    for (cast, expected) in cases {
        let error = check(rules("codex"), &cast).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn only_the_live_part_of_a_narrow_screen_counts() {
    let rule = "─".repeat(40);
    let claude_box = format!("{rule}\n❯\n{rule}\n  ? for shortcuts");
    let codex_box = "› Ask Codex to do anything\n\n  model · ~/project\n  ← for agents · ? for shortcuts";
    let choices = "1. Yes\n   2. No\n\n";
    let cases = [
        (
            "claude",
            format!("● Would you like to open a pull request?\n  If yes, I push\n{claude_box}"),
            Status::Idle,
        ),
        ("claude", format!("✻ Thinking… (esc to interrupt)\n{claude_box}"), Status::Idle),
        (
            "claude",
            format!("{rule}\n Go on?\n ❯ {choices} enter to confirm · Esc to\n cancel"),
            Status::Blocked,
        ),
        ("codex", format!("• Working (3s • esc to interrupt)\n\n• Done.\n\n{codex_box}"), Status::Idle),
        ("codex", format!("› {choices}  Press enter to confirm or esc to\n  cancel"), Status::Blocked),
    ];
    for (agent, text, expected) in cases {
        let mut terminal = Terminal::new(Size::new(40, 12));
        terminal.feed(text.replace('\n', "\r\n").as_bytes(), 0);
        let mut detector = Detector::new(rules(agent), Millis(0));
        detector.screen(&terminal.snapshot(), Millis(0));
        assert_eq!(detector.verdict().status, expected, "{text}");
    }
}

/// An agent may well show a screen of its own, when it reads a log or explains itself.
#[test]
fn an_agents_own_dialogs_and_spinners_are_idle_when_quoted_in_its_transcript() {
    for (agent, name, indent) in [
        ("copilot", "dialogs-60x20", "   "),
        ("gemini", "mixed-60x20", "  "),
        ("opencode", "dialogs-60x20", "     "),
        ("pi", "dialogs-60x20", " "),
        ("qwen", "mixed-60x20", "    "),
    ] {
        let (mut idle, mut busy) = (String::new(), Vec::new());
        play(rules(agent), &recording(agent, name), |moment| match moment.marker {
            Some((_, marker)) if marker.starts_with("idle") => idle = moment.screen.text(),
            Some(_) => busy.push(moment.screen.text()),
            None => {}
        })
        .unwrap();
        let box_height = match agent {
            "copilot" | "pi" => 5,
            "qwen" => 6,
            _ => 8,
        };
        let lines: Vec<_> = idle.trim_end().lines().collect();
        let input_box = lines[lines.len() - box_height..].join("\n");
        assert!(busy.len() > 2);
        for screen in busy {
            let quote: String = screen.trim_end().lines().map(|line| format!("{indent}{line}\n")).collect();
            let text = format!("{quote}\n{input_box}");
            let mut terminal = Terminal::new(Size::new(70, 40));
            terminal.feed(text.replace('\n', "\r\n").as_bytes(), 0);
            let mut detector = Detector::new(rules(agent), Millis(0));
            detector.screen(&terminal.snapshot(), Millis(0));
            assert_eq!((detector.verdict().status, detector.verdict().menu), (Status::Idle, false), "{text}");
        }
    }
}
