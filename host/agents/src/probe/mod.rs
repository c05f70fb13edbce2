//! Asks an agent's own program for its version and for the values of its options.

mod run;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use hive_catalog::manifest::{LaunchOption, printable, values_in_help, without_escapes};
use hive_catalog::{Entry, Source, find_on_path};
use serde::{Deserialize, Serialize};

use self::run::{MAX_OUTPUT_BYTES, Printed, run};

/// Limit on manifests: the time of a program's `--version`. Then it is ended.
const VERSION_PATIENCE: Duration = Duration::from_secs(5);
/// Limit on manifests: the time of a program's `--help`, or of its list of values. Then it is ended.
const HELP_PATIENCE: Duration = Duration::from_secs(8);
const LONGEST_VERSION: usize = 119;
const CACHE_VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum ProbeError {
    #[error("a repository's agent runs only when it is spawned")]
    Repository,
    #[error("it is only recognised")]
    RecognisedOnly,
    #[error("{0} is not on PATH")]
    Missing(String),
    #[error("`--version` failed or printed no version number")]
    NoVersion,
    #[error("`{args}` took more than {} s", patience.as_secs())]
    TimedOut { args: String, patience: Duration },
    #[error("`{0}` printed more than {limit} MiB", limit = MAX_OUTPUT_BYTES >> 20)]
    Flooded(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A program that has answered `--version` as a command-line tool does. Its answers are cached until
/// its file changes.
pub struct Probe {
    pub version: String,
    /// Why some values may be missing.
    pub faults: Vec<ProbeError>,
    program: PathBuf,
    path: OsString,
    cache_file: PathBuf,
    cache: Cache,
    /// What failed in this probe. It is not run twice, and not kept for the next.
    failed: BTreeMap<Vec<String>, Option<Printed>>,
}

#[derive(Serialize, Deserialize)]
struct Cache {
    version: u32,
    stamp: Stamp,
    answers: Vec<(Vec<String>, Printed)>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Stamp {
    path: PathBuf,
    modified: (i64, i64),
    size: u64,
}

impl Probe {
    /// `path` is a value of `PATH`. This blocks for seconds when the program hangs.
    pub fn start(entry: &Entry, path: &OsStr, cache_folder: &Path) -> Result<Probe, ProbeError> {
        if entry.source == Source::Repository {
            return Err(ProbeError::Repository);
        }
        if !entry.agent.enabled {
            return Err(ProbeError::RecognisedOnly);
        }
        Probe::of_program(entry.id(), &entry.agent.bin, path, cache_folder)
    }

    /// As [`Probe::start`], for an agent that is not installed yet.
    pub fn of_program(id: &str, bin: &str, path: &OsStr, cache_folder: &Path) -> Result<Probe, ProbeError> {
        let program = find_on_path(bin, path).ok_or_else(|| ProbeError::Missing(bin.to_owned()))?;
        let file = fs::metadata(&program)?;
        let modified = (file.mtime(), file.mtime_nsec());
        let stamp = Stamp { path: program.canonicalize()?, modified, size: file.size() };
        let cache_file = cache_folder.join("probes").join(format!("{id}.json"));
        let cache = fs::read(&cache_file)
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Cache>(&bytes).ok())
            .filter(|cache| cache.version == CACHE_VERSION && cache.stamp == stamp)
            .unwrap_or(Cache { version: CACHE_VERSION, stamp, answers: Vec::new() });
        let (version, faults, failed) = Default::default();
        let mut probe = Probe { version, faults, program, path: path.to_owned(), cache_file, cache, failed };
        let printed = probe.ask(&["--version".to_owned()], VERSION_PATIENCE);
        let version = printed.filter(|printed| printed.succeeded).and_then(|it| version_in(&it.text()));
        probe.version = version.ok_or_else(|| probe.faults.pop().unwrap_or(ProbeError::NoVersion))?;
        Ok(probe)
    }

    /// What the option's `list` command prints, or else what `--help` lists for its flag.
    pub fn values(&mut self, option: &LaunchOption) -> Vec<String> {
        let listed = option.list.as_ref().and_then(|list| {
            let printed = self.ask(&list.args, HELP_PATIENCE).filter(|printed| printed.succeeded)?;
            // Some CLIs print their tables on standard error; others print warnings there.
            let table = if printed.stdout.trim().is_empty() { printed.stderr } else { printed.stdout };
            Some(list.read(&table)).filter(|values| !values.is_empty())
        });
        let in_help = || {
            let flag = option.flag.as_ref()?;
            Some(values_in_help(&self.ask(&["--help".to_owned()], HELP_PATIENCE)?.text(), flag))
        };
        listed.or_else(in_help).unwrap_or_default()
    }

    fn ask(&mut self, args: &[String], patience: Duration) -> Option<Printed> {
        if let Some((_, printed)) = self.cache.answers.iter().find(|(asked, _)| asked == args) {
            return Some(printed.clone());
        }
        if let Some(printed) = self.failed.get(args) {
            return printed.clone();
        }
        let printed =
            run(&self.program, &self.path, args, patience).map_err(|fault| self.faults.push(fault)).ok();
        match printed.clone() {
            Some(printed) if printed.succeeded => {
                self.cache.answers.push((args.to_vec(), printed));
                // Without a cache, the next probe is only slower.
                let _ = self.save();
            }
            other => drop(self.failed.insert(args.to_vec(), other)),
        }
        printed
    }

    fn save(&self) -> io::Result<()> {
        let folder = self.cache_file.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let file = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&file, serde_json::to_vec(&self.cache)?)?;
        Ok(file.persist(&self.cache_file).map(drop)?)
    }
}

impl Printed {
    fn text(&self) -> String {
        format!("{}\n{}", self.stdout, self.stderr)
    }
}

fn version_in(output: &str) -> Option<String> {
    let output = without_escapes(output);
    let line = output.lines().map(str::trim).find(|line| !line.is_empty())?;
    let is_number = |it: &[u8]| it[0].is_ascii_digit() && it[1] == b'.' && it[2].is_ascii_digit();
    let is_version = line.chars().count() <= LONGEST_VERSION && line.as_bytes().windows(3).any(is_number);
    is_version.then(|| printable(line))
}
