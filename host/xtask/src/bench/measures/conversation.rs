//! Opening a conversation of 100 MB against one of 1 MB, until `conversation.read` gives its last message.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hive_protocol::methods::{ConversationPage, ConversationRead, PaneClose};
use hive_protocol::{PaneId, PaneRef};
use serde_json::json;

use super::Run;
use super::support::hive::{AGENT, Hive, Provider};
use super::support::samples::{Samples, show};
use super::support::table::Row;
use super::support::wait;

const GOAL: f64 = 2.0;
const LAST_WORDS: &str = "the last reply";
const BETWEEN_LOOKS: Duration = Duration::from_micros(500);
const PATIENCE: Duration = Duration::from_secs(120);
/// Each with whether the goal is for it.
const CASES: [(&str, bool); 5] = [
    ("in a running pane", true),
    ("in a resumed agent, from when it names its session", true),
    ("from the start of a new daemon", true),
    ("in a resumed agent, with the agent's own loading", false),
    ("until a new daemon has read all of it", false),
];

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let (megabytes, rounds) = run.full_or_quick((100, 9), (10, 3));
    let hive = Hive::start(run.program, Provider::With)?;
    // The provider is compiled once, and not for whichever comes first.
    hive.client.call(&PaneClose { pane: Some(hive.agent()?.into()) })?;
    let sizes = [1, megabytes];
    sizes.iter().try_for_each(|size| store(&hive, *size))?;
    let mut samples: [[Samples; 2]; CASES.len()] = Default::default();
    for _ in 0..rounds {
        for (side, size) in sizes.into_iter().enumerate() {
            samples.iter_mut().zip(open(&hive, size)?).for_each(|(case, time)| case[side].push(time));
        }
    }
    hive.stop()?;
    let row = |((case, has_goal), samples): ((&str, bool), [Samples; 2])| {
        let [small, large] = samples.map(|samples| samples.percentile(50));
        let ratio = large.div_duration_f64(small);
        let row = Row::new(
            format!("Opening {megabytes} MB against 1 MB {case}"),
            format!("{ratio:.1} times ({}, {})", show(large), show(small)),
        );
        if has_goal { row.goal(format!("at most {GOAL} times"), ratio <= GOAL) } else { row }
    };
    Ok(CASES.into_iter().zip(samples).map(row).collect())
}

/// A session of the stand-in, in turns of about 4 kB.
fn store(hive: &Hive, megabytes: usize) -> Result<()> {
    fs::create_dir_all(hive.path(".acme/sessions"))?;
    let mut file = BufWriter::new(File::create(hive.path(&format!(".acme/sessions/s{megabytes}.jsonl")))?);
    let cwd = hive.path("project");
    writeln!(
        file,
        "{}",
        json!({"type": "session", "id": format!("s{megabytes}"), "cwd": cwd, "model": "m", "at": 1})
    )?;
    let mut left = megabytes * 1_000_000;
    for turn in 0.. {
        let [prompt, tool, reply] = ["p", "t", "r"].map(|kind| format!("{kind}{turn}"));
        let text = if left == 0 { LAST_WORDS.to_owned() } else { "A sentence of a reply. ".repeat(40) };
        let records = [
            json!({"type": "prompt", "id": prompt, "text": "What does this do?", "at": 2}),
            json!({"type": "tool", "id": tool, "command": "cat main.rs", "at": 2}),
            json!({"type": "result", "id": tool, "ok": true, "output": "let x = 1;\n".repeat(230), "at": 2}),
            json!({"type": "reply", "id": reply, "text": text, "input_tokens": 1, "output_tokens": 1, "at": 2}),
            json!({"type": "end", "outcome": "finished", "at": 2}),
        ];
        let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
        file.write_all(lines.as_bytes())?;
        if left == 0 {
            break;
        }
        left = left.saturating_sub(lines.len());
    }
    Ok(file.flush()?)
}

/// A time for each of [`CASES`].
fn open(hive: &Hive, megabytes: usize) -> Result<[Duration; CASES.len()]> {
    let session = format!("s{megabytes}");
    let is_shown = |page: &ConversationPage| page.items.last().is_some_and(|item| item.text == LAST_WORDS);
    let is_whole = |page: &ConversationPage| {
        is_shown(page) && !page.note.as_ref().is_some_and(|note| note.contains("being read"))
    };
    let names_session = || {
        let mut files = fs::read_dir(hive.path(".acme/running"))?.flatten();
        Ok(files.any(|file| {
            fs::read_to_string(file.path()).is_ok_and(|it| it.contains(&format!("\"{session}\"")))
        }))
    };
    fs::remove_dir_all(hive.path(".acme/running"))?;
    fs::create_dir(hive.path(".acme/running"))?;

    let spawned = Instant::now();
    let started = hive.run(&["ctl", "spawn", "--agent", AGENT, "--", "--resume", &session])?;
    let pane = started["tileId"].as_str().and_then(PaneId::parse).context("no pane was started")?;
    let read = || {
        let pane = PaneRef::from(pane);
        hive.client.call(&ConversationRead { pane, since: None, before: None, subagent: None, limit: None })
    };
    let named = moment(names_session)?;
    let shown = moment(|| Ok(is_shown(&read()?)))?;
    wait::until("the whole journal", || Ok(is_whole(&read()?).then_some(())))?;
    wait::pause(Duration::from_millis(200))?;
    let began = Instant::now();
    let running = moment(|| Ok(is_shown(&read()?)))? - began;

    hive.run(&["server", "stop"])?;
    let began = Instant::now();
    hive.run(&["ctl", "list"])?;
    let restarted = moment(|| Ok(is_shown(&read()?)))? - began;
    let whole = wait::until("the whole journal", || Ok(is_whole(&read()?).then(|| began.elapsed())))?;
    hive.client.call(&PaneClose { pane: Some(pane.into()) })?;
    Ok([running, shown - named, restarted, shown - spawned, whole])
}

/// When a condition came to hold, more finely than [`wait::until`] tells.
fn moment(mut holds: impl FnMut() -> Result<bool>) -> Result<Instant> {
    let deadline = Instant::now() + PATIENCE;
    while !holds()? {
        ensure!(Instant::now() < deadline, "gave up waiting for the conversation");
        wait::pause(BETWEEN_LOOKS)?;
    }
    Ok(Instant::now())
}
