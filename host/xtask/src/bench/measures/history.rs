//! How `history list` and `usage` grow with the number of stored sessions.

use std::fs;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Run;
use super::support::hive::{Hive, Provider};
use super::support::table::Row;
use crate::workspace;

const GROWTH: usize = 10;
const GOAL: f64 = 12.0;
const COMMANDS: [(&str, &[&str]); 2] =
    [("history list", &["history", "list", "--all"]), ("usage", &["usage", "--by", "session"])];

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let (few, rounds) = run.full_or_quick((500, 3), (50, 1));
    let mut rows = Vec::new();
    for home in Recorded::all()? {
        let [small, large] = [few, few * GROWTH].map(|count| home.times(run, count, rounds));
        for ((case, small), (_, large)) in small?.into_iter().zip(large?) {
            let ratio = large.as_secs_f64() / small.as_secs_f64();
            let measure = format!("{case}, {} against {few} sessions of {}", few * GROWTH, home.agent);
            let result = format!("{ratio:.1} times ({} ms, {} ms)", large.as_millis(), small.as_millis());
            rows.push(Row::new(measure, result).goal(format!("at most {GOAL} times"), ratio <= GOAL));
        }
    }
    ensure!(!rows.is_empty(), "fixtures/homes has no session to copy");
    Ok(rows)
}

/// One recorded session, kept in one file that is named after it.
struct Recorded {
    agent: String,
    id: String,
    path: String,
    journal: String,
}

impl Recorded {
    fn all() -> Result<Vec<Recorded>> {
        let mut all = Vec::new();
        for folder in fs::read_dir(workspace().join("fixtures/homes"))? {
            let folder = folder?;
            let Ok(expected) = fs::read(folder.path().join("expected.json")) else { continue };
            let expected: Value = serde_json::from_slice(&expected)?;
            let first = &expected["sessions"][0];
            let (id, path) =
                first["id"].as_str().zip(first["journals"][0].as_str()).context("a recorded session")?;
            if path.contains(id) {
                let journal = fs::read_to_string(folder.path().join("home").join(path))?;
                let agent = folder.file_name().to_string_lossy().into_owned();
                all.push(Recorded { agent, id: id.into(), path: path.into(), journal });
            }
        }
        all.sort_by(|one, other| one.agent.cmp(&other.agent));
        Ok(all)
    }

    /// The best time of each command over `count` copies, without and with what earlier runs cached.
    fn times(&self, run: &Run, count: usize, rounds: usize) -> Result<Vec<(String, Duration)>> {
        let hive = Hive::start(run.program, Provider::With)?;
        for copy in 0..count {
            let id = format!("{}{copy:08x}", &self.id[..self.id.len() - 8]);
            let file = hive.path(&self.path.replace(&self.id, &id));
            fs::create_dir_all(file.parent().context("a journal's folder")?)?;
            fs::write(&file, self.journal.replace(&self.id, &id))?;
            // A file that has only just changed is not cached.
            fs::File::options()
                .append(true)
                .open(file)?
                .set_modified(SystemTime::now() - Duration::from_secs(3600))?;
        }
        // This compiles the provider, which would otherwise flatter the ratio.
        hive.run(COMMANDS[0].1)?;
        let mut times = Vec::new();
        for (name, arguments) in COMMANDS {
            let mut best = [Duration::MAX; 2];
            for _ in 0..rounds {
                fs::remove_dir_all(hive.path("hive/cache/history"))?;
                for best in &mut best {
                    let began = Instant::now();
                    let data = hive.run(arguments)?["data"].take();
                    *best = began.elapsed().min(*best);
                    let found = data.get("rows").unwrap_or(&data).as_array().map_or(0, Vec::len);
                    ensure!(found == count, "`{name}` gave {found} of {count} sessions of {}", self.agent);
                }
            }
            times
                .extend(["first", "second"].map(|which| format!("A {which} `{name}`")).into_iter().zip(best));
        }
        hive.stop()?;
        Ok(times)
    }
}
