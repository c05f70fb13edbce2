//! The skill that teaches an agent to use hive, as a file in that agent's folder of skills.
//!
//! The file ends with a digest of the rest. So any release can tell a file that hive wrote from one that a person
//! wrote or changed, and it replaces and removes only the first kind.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use hive_catalog::{Agent, sha256};
use serde::Serialize;

const TEXT: &str = include_str!("SKILL.md");
const SEAL: &str = "<!-- Written by hive, which leaves this file alone once you change it. Format 1, ";
const MOST_READ: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Absent,
    Installed,
    /// As another release wrote it.
    Outdated,
    /// A person wrote or changed it.
    Changed,
}

/// None if the manifest names no folder, or none that `env` has the variable for.
pub fn file_of(agent: &Agent, env: &BTreeMap<String, String>) -> Option<PathBuf> {
    let folder = agent.skills.iter().find_map(|path| hive_broker::expand(path, env))?;
    folder.is_absolute().then(|| folder.join("hive/SKILL.md"))
}

pub fn state(file: &Path) -> io::Result<State> {
    match fs::symlink_metadata(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(State::Absent),
        // hive makes no links.
        Ok(found) if !found.is_file() => return Ok(State::Changed),
        other => other?,
    };
    let mut bytes = Vec::new();
    File::open(file)?.take(MOST_READ).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let body = text.rsplit_once(SEAL).map(|(body, _)| body.trim_end());
    Ok(match body.filter(|body| sealed(body).trim_end() == text.trim_end()) {
        Some(body) if body == TEXT.trim_end() => State::Installed,
        Some(_) => State::Outdated,
        None => State::Changed,
    })
}

/// Gives the state afterwards.
pub fn install(file: &Path) -> io::Result<State> {
    let before = state(file)?;
    if matches!(before, State::Installed | State::Changed) {
        return Ok(before);
    }
    let folder = file.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut new = tempfile::NamedTempFile::new_in(folder)?;
    new.write_all(sealed(TEXT).as_bytes())?;
    new.as_file().sync_all()?;
    new.persist(file)?;
    Ok(State::Installed)
}

/// Gives the state afterwards.
pub fn remove(file: &Path) -> io::Result<State> {
    let before = state(file)?;
    if matches!(before, State::Absent | State::Changed) {
        return Ok(before);
    }
    fs::remove_file(file)?;
    // This fails, as it should, if a person keeps other files there.
    let _ = file.parent().map(fs::remove_dir);
    Ok(State::Absent)
}

fn sealed(body: &str) -> String {
    let body = body.trim_end();
    format!("{body}\n\n{SEAL}{:.16} -->\n", sha256(body.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_of_another_release_is_brought_up_to_date() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("SKILL.md");
        fs::write(&file, sealed("An older text.")).unwrap();
        assert_eq!(state(&file).unwrap(), State::Outdated);
        install(&file).unwrap();
        assert_eq!(state(&file).unwrap(), State::Installed);
    }
}
