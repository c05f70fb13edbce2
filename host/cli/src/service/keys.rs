//! The user's file of variables. No error quotes it, since errors go to the system's log.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use hive_config::files::{self, FileError};

use crate::failure::Failure;

pub fn read(file: &Path) -> Result<Vec<(String, String)>, Failure> {
    let refuse = |why: String| Failure::new("USAGE", FileError::refused(file, why));
    let text = files::read_text(file).map_err(|error| Failure::new("USAGE", error))?;
    let found = std::fs::metadata(file)?;
    if found.uid() != rustix::process::geteuid().as_raw() {
        return Err(refuse("belongs to another user".to_owned()));
    }
    if found.mode() & 0o077 != 0 {
        return Err(refuse("others can read or change it; run `chmod 600` on it".to_owned()));
    }
    let mut variables: Vec<(String, String)> = Vec::new();
    for variable in dotenvy::from_read_iter(text.as_bytes()) {
        let Some(variable) = variable.ok().filter(|(_, value)| !value.contains('\0')) else {
            let place = variables
                .last()
                .map_or("its first entry".to_owned(), |(name, _)| format!("the entry after {name}"));
            return Err(refuse(format!(
                "{place} is not NAME=VALUE; put a value with spaces in single quotes"
            )));
        };
        variables.push(variable);
    }
    Ok(variables)
}
