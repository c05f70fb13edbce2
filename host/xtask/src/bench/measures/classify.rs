//! What the screen rules cost, timed in this process.

use std::fs;
use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hive_catalog::{Entry, Registry};
use hive_config::Paths;
use hive_core::rules::Rules;
use hive_core::screen::{self, Screen};
use hive_detector::{self as detector, replay};

use super::Run;
use super::support::samples::{Samples, show};
use super::support::table::Row;
use crate::{files_beneath, name_of, workspace};

const COLUMNS: u16 = 200;
const ROWS: usize = 50;
const GOAL: Duration = Duration::from_micros(50);
const GROWTH_GOAL: f64 = 12.0;
const BATCH: Duration = Duration::from_micros(500);
const PROSE: &str = "The parser now keeps each token's span, so `Error::Unexpected` can point at it — see \
                     src/parse/mod.rs:142. All 318 tests pass (4.2s). ";

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let home = tempfile::tempdir()?;
    let registry = Registry::load(&Paths::under(home.path()), None);
    let size = |entry: &&Entry| entry.rules.sets.iter().map(|set| set.rules.len()).sum::<usize>();
    let largest = registry.entries().iter().max_by_key(size).context("no agent is built in")?;
    eprintln!("  the largest rule set is that of {}, with {} rules", largest.id(), size(&largest));

    let mut screens = recorded(largest)?;
    // Nothing on this one matches, so every rule is tried.
    screens.push(Screen { columns: COLUMNS, ..Screen::default() });
    let screens: Vec<Screen> = screens.into_iter().map(filled).collect();
    let costliest = costliest(registry.entries(), &screens).unwrap_or(largest);
    eprintln!("  the costliest is that of {}, with {} rules", costliest.id(), size(&costliest));

    let batches = run.full_or_quick(101, 21);
    let times = [largest, costliest].map(|entry| {
        let shapes = |screen| time(&entry.rules, [&taller(screen), &wider(screen), screen], batches);
        screens.iter().map(shapes).collect::<Vec<_>>()
    });

    let slowest = times.iter().flatten().map(|[.., plain]| *plain).max().unwrap_or_default();
    let result = format!("{}, the slowest of {}", show(slowest), screens.len());
    let row = Row::new(format!("Classifying a full {COLUMNS}x{ROWS} screen"), result);
    let mut rows = vec![row.goal(format!("under {}", show(GOAL)), slowest < GOAL)];
    for (shape, name) in ["rows", "columns"].into_iter().enumerate() {
        let growths = times.iter().map(|times| {
            let total = |shape: usize| times.iter().map(|times| times[shape]).sum::<Duration>();
            total(shape).div_duration_f64(total(2))
        });
        let growth = growths.fold(0.0, f64::max);
        let row = Row::new(format!("Classifying ten times the {name}"), format!("{growth:.1} times as long"));
        rows.push(row.goal(format!("at most {GROWTH_GOAL}"), growth <= GROWTH_GOAL));
    }
    Ok(rows)
}

/// The screen at each marker of every recording of this size.
fn recorded(entry: &Entry) -> Result<Vec<Screen>> {
    let mut screens = Vec::new();
    let ending = format!("{COLUMNS}x{ROWS}.cast");
    let files = files_beneath(&workspace().join("fixtures/screens"))?;
    for file in files.iter().filter(|file| name_of(file).ends_with(&ending)) {
        replay::play(entry.rules.clone(), &fs::read_to_string(file)?, |moment| {
            screens.extend(moment.marker.map(|_| detector::to_screen(moment.screen)));
        })?;
    }
    ensure!(!screens.is_empty(), "no recording's name ends in {ending}");
    Ok(screens)
}

/// Recorded screens are mostly blank. This puts their text at the bottom, beneath full rows of prose.
fn filled(screen: Screen) -> Screen {
    let drawn: Vec<_> = screen.rows.into_iter().filter(|row| !row.text.is_empty()).collect();
    let prose = (drawn.len()..ROWS).map(|row| {
        let text: String = PROSE.chars().cycle().skip(row * 7).take(COLUMNS.into()).collect();
        screen::Row { text: text.trim_end().to_owned(), ..screen::Row::default() }
    });
    Screen { rows: prose.chain(drawn).collect(), ..screen }
}

fn taller(screen: &Screen) -> Screen {
    Screen { rows: screen.rows.iter().cycle().take(ROWS * 10).cloned().collect(), ..screen.clone() }
}

fn wider(screen: &Screen) -> Screen {
    let rows = screen.rows.iter().map(|row| screen::Row { text: row.text.repeat(10), ..row.clone() });
    Screen { rows: rows.collect(), columns: COLUMNS * 10, ..screen.clone() }
}

/// The agent whose rules take longest on any of the screens. Few rules can hold many tests.
fn costliest<'a>(entries: &'a [Entry], screens: &[Screen]) -> Option<&'a Entry> {
    entries.iter().max_by_key(|entry| screens.iter().map(|screen| time(&entry.rules, [screen], 5)).max())
}

/// The median time of each screen. They take turns in batches of equal duration, so that a disturbance is
/// as likely to hit a small screen as a large one.
fn time<const N: usize>(rules: &Rules, screens: [&Screen; N], batches: usize) -> [Duration; N] {
    let mut samples = [(); N].map(|()| Samples::default());
    for _ in 0..batches {
        for (screen, samples) in screens.iter().zip(&mut samples) {
            let (began, mut reads) = (Instant::now(), 0);
            while reads == 0 || began.elapsed() < BATCH {
                black_box(rules.read(black_box(screen)));
                reads += 1;
            }
            samples.push(began.elapsed() / reads);
        }
    }
    samples.map(|samples| samples.percentile(50))
}
