//! What each agent's provider logged, was denied and failed at. Two files of bounded size take turns.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use hive_config::Paths;
use serde::{Deserialize, Serialize};

use crate::observation::Observation;

const VERSION: u32 = 1;
/// Limit on notifications and logs: bytes of a provider's log. Then it replaces the file before it.
const FILE_BYTES: u64 = 256 << 10;

pub struct ProviderLog {
    newer: PathBuf,
    older: PathBuf,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Line {
    version: u32,
    /// In RFC 3339.
    pub at: String,
    pub pane: String,
    pub text: String,
}

impl ProviderLog {
    pub fn of(paths: &Paths, agent: &str) -> ProviderLog {
        let file = |suffix| paths.state.join("providers").join(format!("{agent}.{suffix}"));
        ProviderLog { newer: file("jsonl"), older: file("old.jsonl") }
    }

    /// Keeps the observation if it is a log line or a fault. It blocks on the disk.
    pub fn keep(&self, pane: &str, observation: &Observation) {
        let text = match observation {
            Observation::Log(text) => text.clone(),
            Observation::Fault(Some(fault)) | Observation::SwitchedOff(fault) => unquoted(fault),
            _ => return,
        };
        let at = format!("{:.3}", jiff::Timestamp::now());
        if let Err(error) = self.add(&Line { version: VERSION, at, pane: pane.into(), text }) {
            tracing::warn!("writing {}: {error}", self.newer.display());
        }
    }

    /// Oldest first. A line that a crash cut short, or of another version, is left out.
    pub fn read(&self) -> io::Result<Vec<Line>> {
        let bytes = [contents(&self.older)?, contents(&self.newer)?].join(&b'\n');
        let lines = bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        Ok(lines.filter(|line: &Line| line.version == VERSION).collect())
    }

    fn add(&self, line: &Line) -> io::Result<()> {
        self.newer.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = File::options().create(true).append(true).mode(0o600).open(&self.newer)?;
        // Of several panes that find the file full, only the first may move it.
        file.lock()?;
        file.write_all((serde_json::to_string(line)? + "\n").as_bytes())?;
        if fs::metadata(&self.newer).is_ok_and(|now| now.len() > FILE_BYTES) {
            fs::rename(&self.newer, &self.older)?;
        }
        Ok(())
    }
}

/// A fault as a log may hold it: up to its first quotation, which is where panics and parsers show their input.
pub fn unquoted(fault: &impl ToString) -> String {
    let text = fault.to_string();
    text.find(['"', '`']).map_or_else(|| text.clone(), |start| format!("{} …", text[..start].trim_end()))
}

fn contents(file: &Path) -> io::Result<Vec<u8>> {
    match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", file.display()))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_is_kept_without_what_it_quotes() {
        let home = tempfile::tempdir().unwrap();
        let log = ProviderLog::of(&Paths::under(home.path()), "wren");
        for fault in ["invalid type: string \"secret\"", "out of bounds of `secret`", "it's out of time"] {
            log.keep("1", &Observation::Fault(Some(fault.into())));
        }
        let kept: Vec<String> = log.read().unwrap().into_iter().map(|line| line.text).collect();
        assert_eq!(kept, ["invalid type: string …", "out of bounds of …", "it's out of time"]);
    }

    #[test]
    fn a_flood_keeps_its_latest_lines_in_bounded_space() {
        let home = tempfile::tempdir().unwrap();
        let log = ProviderLog::of(&Paths::under(home.path()), "wren");
        (0..2000).for_each(|number| log.keep("1", &Observation::Log(format!("{number:01000}"))));
        let kept: Vec<usize> = log.read().unwrap().iter().map(|line| line.text.parse().unwrap()).collect();
        assert!((200..520).contains(&kept.len()), "{}", kept.len());
        assert_eq!(kept, (2000 - kept.len()..2000).collect::<Vec<_>>());
    }
}
