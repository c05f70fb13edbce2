//! One long journal, from the file to the host's events, in Wasm and in the same code built natively.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hive_broker::follow::{Cursor, next_batch};
use hive_broker::{Files, Place};
use hive_plugin_claude::Claude;
use hive_runtime::Runtime;
use hive_runtime::event::Event;

use super::super::support::table::Row;
use super::super::support::wait;
use super::native::Native;
use super::{Run, read_plugin, sandbox};
use crate::{children, workspace};

const SESSION: &str = "00000000-0000-4000-8000-000000000000";
const SPEED_GOAL: f64 = 0.6;
const GROWTH_GOAL_KIB: u64 = 2048;

pub fn measure(run: &Run, runtime: &Runtime, home: &Path) -> Result<Vec<Row>> {
    let megabytes = run.full_or_quick(200, 20);
    write_journal(home, megabytes * 1_000_000)?;
    let (mut sandbox, files) = sandbox(runtime, &read_plugin("claude")?, home)?;
    let source = sandbox.sources(SESSION, None)?.value.pop().context("the provider finds no journal")?;
    let mut wasm = |state: &[u8], lines: &[u8]| {
        let answer = sandbox.map_lines(&source, state, lines)?;
        Ok((answer.value, answer.events))
    };
    let native = |state: &[u8], lines: &[u8]| Native::map::<Claude>(&source, state, lines);

    let (mut resident, mut native_state) = (Vec::with_capacity(4096), Vec::new());
    read(&files, &source.place, |state, lines| {
        let (answer, expected) = (wasm(state, lines)?, native(&native_state, lines)?);
        ensure!(answer.1 == expected.1, "Wasm and native code gave different events");
        native_state = expected.0;
        resident.push(resident_kib()?);
        Ok(answer)
    })?;
    let peak = |samples: &[u64]| samples.iter().copied().max().unwrap_or_default();
    let growth = peak(&resident) - peak(&resident[..resident.len() / 10]);

    let (mut in_wasm, mut natively) = (Duration::MAX, Duration::MAX);
    for _ in 0..run.full_or_quick(5, 2) {
        wait::pause(Duration::ZERO)?;
        in_wasm = in_wasm.min(read(&files, &source.place, &mut wasm)?);
        natively = natively.min(read(&files, &source.place, native)?);
    }
    let ratio = natively.as_secs_f64() / in_wasm.as_secs_f64();
    let [in_wasm, natively] = [in_wasm, natively].map(|time| megabytes as f64 / time.as_secs_f64());
    Ok(vec![
        Row::new(
            format!("Mapping a {megabytes} MB journal in Wasm"),
            format!("{ratio:.2} of native ({in_wasm:.0} and {natively:.0} MB/s)"),
        )
        .goal(format!("{SPEED_GOAL} or more"), ratio >= SPEED_GOAL),
        Row::new("Memory added after its first tenth", format!("{growth} KiB"))
            .goal(format!("under {GROWTH_GOAL_KIB} KiB"), growth < GROWTH_GOAL_KIB),
    ])
}

/// The recorded sessions, over and over.
fn write_journal(home: &Path, bytes: usize) -> Result<()> {
    let project = ".claude/projects/-home-dev-project";
    let recorded = children(&workspace().join("fixtures/homes/claude/home").join(project))?;
    let journals = recorded.iter().filter(|path| path.is_file()).map(fs::read);
    let sessions = journals.collect::<Result<Vec<_>, _>>()?.concat();
    fs::create_dir_all(home.join(project))?;
    let mut file = File::create(home.join(project).join(format!("{SESSION}.jsonl")))?;
    (0..bytes.div_ceil(sessions.len())).try_for_each(|_| file.write_all(&sessions))?;
    Ok(())
}

fn read(
    files: &Files,
    place: &Place,
    mut map: impl FnMut(&[u8], &[u8]) -> Result<(Vec<u8>, Vec<Event>)>,
) -> Result<Duration> {
    let (began, mut cursor, mut state, mut count) = (Instant::now(), Cursor::default(), Vec::new(), 0);
    loop {
        let batch = next_batch(files, place, &mut cursor)?;
        let (next, events) = map(&state, &batch.lines)?;
        (state, count) = (next, count + std::hint::black_box(events).len());
        if !batch.more {
            ensure!(count > 0, "the journal gave no events");
            return Ok(began.elapsed());
        }
    }
}

fn resident_kib() -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let value = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next());
    Ok(value.context("this kernel does not tell a process's memory")?.parse()?)
}
