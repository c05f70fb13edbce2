use std::path::Path;
use std::time::Duration;

use hive_term::{Size, Snapshot, Terminal};
use tempfile::TempDir;

use crate::agent::Agent;
use crate::options::{Invocation, Knobs};
use crate::{input, view};

fn start(home: &Path, arguments: &[&str]) -> anyhow::Result<Agent> {
    let Invocation::Run(options) = Invocation::parse(arguments.iter().map(ToString::to_string))? else {
        panic!("nothing to run")
    };
    Agent::new(options, Knobs { home: home.into(), spinner: true, ..Knobs::default() })
}

fn type_in(agent: &mut Agent, text: &str) {
    agent.keys.extend(input::Decoder::default().feed(text.as_bytes()));
    (0..3).for_each(|_| agent.advance().unwrap());
}

fn screen(agent: &Agent, columns: u16) -> Snapshot {
    let mut output = String::new();
    view::draw(agent, columns.into(), 24).write_changes(&view::Frame::default(), &mut output);
    let mut terminal = Terminal::new(Size::new(columns, 24));
    terminal.feed(output.as_bytes(), 0);
    terminal.snapshot()
}

/// Each record's type, or for the end of a turn its outcome.
fn journal(home: &Path, session: &str) -> String {
    let text = std::fs::read_to_string(home.join(format!("sessions/{session}.jsonl"))).unwrap();
    let records = text.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let kinds =
        records.map(|record| record.get("outcome").unwrap_or(&record["type"]).as_str().unwrap().to_owned());
    kinds.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_narrow_dialog_wraps_and_escape_denies_it() {
    let home = TempDir::new().unwrap();
    let mut agent = start(home.path(), &["--session-id", "a", "run: true"]).unwrap();
    let dialog = "Allow this command?\ntrue\n❯ 1. Yes\n  2. No\nEnter to choose · Esc to\ncancel";
    assert!(screen(&agent, 26).text().ends_with(dialog));
    type_in(&mut agent, "\x1b");
    assert_eq!(journal(home.path(), "a"), "session prompt tool result interrupted");
    let idle = screen(&agent, 26);
    let row = &idle.rows[usize::from(idle.cursor.row)];
    assert_eq!((&row.text[row.faint[0].clone()], idle.cursor.column), ("Type a prompt", 2));
    assert_eq!(agent.deadline(), None);
}

#[test]
fn prompts_queue_behind_a_turn_and_a_fork_inherits_them() {
    let home = TempDir::new().unwrap();
    let mut agent = start(home.path(), &["--session-id=a", "hang:"]).unwrap();
    type_in(&mut agent, "fail:\r");
    assert!(screen(&agent, 80).text().ends_with("acme · busy"));
    type_in(&mut agent, "\x1b");
    drop(agent);
    assert_eq!(home.path().join("running").read_dir().unwrap().count(), 0);
    let mut fork = start(home.path(), &["--resume", "a", "--fork", "--session-id", "b"]).unwrap();
    type_in(&mut fork, "say: hi\r");
    assert_eq!(journal(home.path(), "b"), "session prompt interrupted prompt failed prompt reply finished");
    assert!(start(home.path(), &["--resume", "missing"]).is_err());
}

#[test]
fn an_enter_soon_after_a_paste_can_be_folded_into_it() {
    let home = TempDir::new().unwrap();
    let mut agent = start(home.path(), &[]).unwrap();
    agent.knobs.fold_enter = Duration::from_secs(3600);
    type_in(&mut agent, "\x1b[200~one\rtwo\x1b[201~\r");
    assert_eq!((agent.draft.before.as_str(), agent.store.entries.len()), ("one\ntwo\n", 0));
}

#[test]
fn the_last_line_with_a_directive_decides() {
    let prompt = "say: no\nThe request was:\nrun: send 'say: hi'\nthanks";
    assert_eq!(crate::turn::directive(prompt), Some(("run", " send 'say: hi'\nthanks")));
}
