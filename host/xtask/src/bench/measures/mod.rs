//! The benchmarks. A new one is a module with a `measure` function, and a line in [`BENCHMARKS`].

mod checkpoint;
mod classify;
mod conversation;
mod history;
mod hook;
mod ingest;
mod interface;
mod load;
mod memory;
mod recognition;
mod spinners;
mod status;
mod subscribers;
mod support;
mod wakeups;
mod wasm;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use support::table::{self, Row};
use support::{processes, wait};

type Measure = fn(&Run) -> Result<Vec<Row>>;

const BENCHMARKS: &[(&str, Measure)] = &[
    ("ingest", ingest::measure),
    ("spinners", spinners::measure),
    ("memory", memory::measure),
    ("hook", hook::measure),
    ("status", status::measure),
    ("recognition", recognition::measure),
    ("wakeups", wakeups::measure),
    ("interface", interface::measure),
    ("classify", classify::measure),
    ("wasm", wasm::measure),
    ("subscribers", subscribers::measure),
    ("conversation", conversation::measure),
    ("history", history::measure),
    ("checkpoint", checkpoint::measure),
    ("load", load::measure),
];

struct Run<'a> {
    /// The `hive` binary.
    program: &'a Path,
    quick: bool,
}

impl Run<'_> {
    fn full_or_quick<T>(&self, full: T, quick: T) -> T {
        if self.quick { quick } else { full }
    }
}

pub fn run(program: &Path, names: &[String], quick: bool) -> Result<()> {
    let known: Vec<&str> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
        bail!("there is no benchmark {unknown:?}; choose from {}", known.join(", "));
    }
    wait::catch_interrupts()?;
    let run = Run { program, quick };
    let mut rows = Vec::new();
    let mut chosen =
        BENCHMARKS.iter().filter(|(name, _)| names.is_empty() || names.iter().any(|n| n == name));
    let outcome = chosen.try_for_each(|(name, measure)| {
        eprintln!("measuring {name} (load {})", processes::load().as_deref().unwrap_or("unknown"));
        measure(&run).map(|measured| rows.extend(measured)).with_context(|| format!("measuring {name}"))
    });
    print!("{}", table::render(&rows));
    outcome?;
    let missed = rows.iter().filter(|row| row.is_missed()).count();
    ensure!(missed == 0, "goals missed: {missed}");
    Ok(())
}
