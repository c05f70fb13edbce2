//! `usage` beside ccusage and `history search` beside ripgrep, on a year of history.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Run;
use super::support::hive::{Hive, Provider};
use super::support::journals::{AGENTS, SESSION_BYTES, Writer};
use super::support::samples::show;
use super::support::table::Row;
use super::support::wait;
use crate::workspace;

const PEER: &str = "ccusage@20.0.24";
const GROWTH: usize = 10;
const MOST_MEBIBYTES: u64 = 150;
const RARE_WORDS: &str = "Quokka census";
const QUERIES: [(&str, &str); 3] = [
    ("no match", "the giraffe sleeps"),
    ("one match", "quokka CENSUS"),
    ("a match in most sessions", "the daemon"),
];
/// A file that has only just changed is looked at again by each run.
const SETTLING: Duration = Duration::from_millis(2100);

/// One command's run.
struct Timed {
    time: Duration,
    mebibytes: u64,
    printed: Vec<u8>,
}

struct Home<'a> {
    hive: Hive,
    run: &'a Run<'a>,
    writer: Writer,
    bytes: usize,
}

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let (sessions, peer) = (run.full_or_quick(5000, 500), install_peer()?);
    let tenth = Home::new(run, sessions / GROWTH)?.first_runs()?;
    let mut home = Home::new(run, sessions)?;
    let whole = home.first_runs()?;
    let mut rows = home.beside_ccusage(&peer, sessions)?;
    rows.extend(home.beside_ripgrep()?);
    for (name, (tenth, whole)) in ["usage", "history search"].into_iter().zip(tenth.iter().zip(&whole)) {
        let (measure, goal) = (format!("First `{name}`, ten times the sessions"), 11.0);
        rows.push(compared(measure, whole.time, tenth.time, goal));
        let row = Row::new("Its peak memory", format!("{} MiB", whole.mebibytes));
        rows.push(row.goal(format!("under {MOST_MEBIBYTES} MiB"), whole.mebibytes < MOST_MEBIBYTES));
    }
    rows.push(home.after_upheaval(whole[1].time)?);
    home.hive.stop().map(|()| rows)
}

impl<'a> Home<'a> {
    fn new(run: &'a Run<'a>, sessions: usize) -> Result<Home<'a>> {
        let (hive, mut writer) = (Hive::start(run.program, Provider::With)?, Writer::new()?);
        let bytes = writer.fill(&hive.path(""), sessions, SESSION_BYTES)?;
        let journal = writer.grow(&hive.path(""), 0)?;
        fs::write(&journal, fs::read_to_string(&journal)?.replace("say: ", &format!("{RARE_WORDS} ")))?;
        // Or the disk would be busy with them while commands are timed.
        rustix::fs::sync();
        wait::pause(SETTLING).map(|()| Home { hive, run, writer, bytes })
    }

    fn hive(&self, arguments: &[&str]) -> Result<Timed> {
        timed(self.hive.command(self.run.program.canonicalize()?).arg("--json").args(arguments))
    }

    /// Removes these of hive's folders.
    fn forget(&self, folders: &[&str]) {
        folders.iter().for_each(|folder| drop(fs::remove_dir_all(self.hive.path("hive").join(folder))));
    }

    /// The providers are compiled beforehand, which would otherwise flatter a ratio.
    fn first_runs(&self) -> Result<[Timed; 2]> {
        self.hive(&["history", "list"])?;
        let first = |arguments| {
            self.forget(&["cache/history", "state/usage"]);
            self.hive(arguments)
        };
        Ok([first(&["usage"])?, first(&["history", "search", QUERIES[0].1])?])
    }

    fn beside_ccusage(&mut self, peer: &Path, sessions: usize) -> Result<Vec<Row>> {
        let index = self.hive.path("index");
        fs::rename(self.hive.path("hive/cache/history"), &index)?;
        let [mut uncompiled, mut first, mut again, mut theirs] = [Duration::MAX; 4];
        for round in 0..self.run.full_or_quick(3, 1) {
            self.forget(&["cache", "state/usage"]);
            uncompiled = uncompiled.min(self.hive(&["usage"])?.time);
            self.forget(&["cache/history", "state/usage"]);
            first = first.min(self.hive(&["usage"])?.time);
            self.writer.grow(&self.hive.path(""), 2 + round)?;
            let ours = self.hive(&["usage"])?;
            let other = timed(self.hive.command(peer).args(["session", "--offline", "--json"]))?;
            (again, theirs) = (again.min(ours.time), theirs.min(other.time));
            let ours = serde_json::from_slice::<Value>(&ours.printed)?["data"]["total"].take();
            let other = serde_json::from_slice::<Value>(&other.printed)?["totals"].take();
            let totals =
                [("input", "inputTokens"), ("cached", "cacheReadTokens"), ("output", "outputTokens")];
            let are_equal = totals.iter().all(|(our, their)| ours[our].is_u64() && ours[our] == other[their]);
            ensure!(are_equal && ours["partial"] == false, "hive counts {ours}, and ccusage {other}");
        }
        self.forget(&["cache/history"]);
        fs::rename(index, self.hive.path("hive/cache/history"))?;
        let size = format!("{:.1} GB in {sessions} sessions", self.bytes as f64 / 1e9);
        Ok(vec![
            compared(format!("First `usage`, {size}, against ccusage"), first, theirs, 1.0),
            compared("The same with both providers yet to be compiled".into(), uncompiled, theirs, 1.0),
            compared("The same after one session grew".into(), again, theirs, 0.1),
        ])
    }

    /// As when an agent clears out its old sessions, and a backup changes the stamps of the others.
    fn after_upheaval(&self, first: Duration) -> Result<Row> {
        let stores = AGENTS.map(|agent| crate::files_beneath(&self.hive.path(&format!(".{agent}"))));
        for (number, file) in stores.into_iter().collect::<Result<Vec<_>>>()?.concat().iter().enumerate() {
            match number % GROWTH {
                0 => fs::remove_file(file)?,
                _ => fs::set_permissions(file, fs::metadata(file)?.permissions())?,
            }
        }
        let time = self.hive(&["history", "search", QUERIES[0].1])?.time;
        Ok(compared(
            "A search with a tenth deleted and the rest touched, against the first".into(),
            time,
            first,
            1.0,
        ))
    }

    fn beside_ripgrep(&self) -> Result<Vec<Row>> {
        let stores = AGENTS.map(|agent| self.hive.path(&format!(".{agent}")));
        let row = |(name, query): (&str, &str)| {
            let [mut ours, mut theirs] = [Duration::MAX; 2];
            for _ in 0..self.run.full_or_quick(7, 3) {
                let found = self.hive(&["history", "search", query])?;
                let listed = timed(
                    Command::new("rg")
                        .args(["--ignore-case", "--fixed-strings", "--count", query])
                        .args(&stores),
                )?;
                let hits = serde_json::from_slice::<Value>(&found.printed)?["data"].as_array().map(Vec::len);
                let files = listed.printed.iter().filter(|byte| **byte == b'\n').count();
                ensure!(
                    hits == Some(files.min(20)),
                    "{query:?} is in {files} files, and in {hits:?} sessions"
                );
                (ours, theirs) = (ours.min(found.time), theirs.min(listed.time));
            }
            Ok(compared(format!("`history search` with {name}, against `rg`"), ours, theirs, 0.2))
        };
        QUERIES.into_iter().map(row).collect()
    }
}

fn compared(measure: String, time: Duration, other: Duration, goal: f64) -> Row {
    let ratio = time.div_duration_f64(other);
    let result = format!("{ratio:.2} times ({} against {})", show(time), show(other));
    Row::new(measure, result).goal(format!("at most {goal} times"), ratio <= goal)
}

/// The program behind the package's launcher, so that the start of Node.js does not count against it.
fn install_peer() -> Result<PathBuf> {
    let folder = workspace().join("target/peers");
    let mut install = Command::new("npm");
    install.args(["install", "--silent", "--no-audit", "--no-fund", PEER, "--prefix"]).arg(&folder);
    ensure!(install.status().context("starting npm")?.success(), "{PEER} could not be installed");
    // At its first run, the launcher makes the program executable.
    Command::new(folder.join("node_modules/.bin/ccusage")).arg("--version").output()?;
    let platform = crate::children(&folder.join("node_modules/@ccusage"))?.pop();
    Ok(platform.context("ccusage has no program for this system")?.join("bin/ccusage"))
}

fn timed(command: &mut Command) -> Result<Timed> {
    wait::pause(Duration::from_millis(1))?;
    let (began, mut printed) = (Instant::now(), Vec::new());
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child = spawned.with_context(|| format!("starting {}", command.get_program().display()))?;
    child.stdout.take().context("its output")?.read_to_end(&mut printed)?;
    // SAFETY: the structure is made of integers, and both pointers outlive the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id().cast_signed(), &mut 0, 0, &mut usage);
        usage
    };
    Ok(Timed { time: began.elapsed(), mebibytes: usage.ru_maxrss.cast_unsigned() / 1024, printed })
}
