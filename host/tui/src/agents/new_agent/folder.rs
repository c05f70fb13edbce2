//! A folder, as a person types it.

use std::path::{Path, PathBuf};

use crate::model::Model;

const MOST_ENTRIES: usize = 10_000;

/// `~` is the home folder, and a relative path starts at the workspace.
pub fn resolve(typed: &str, model: &Model) -> PathBuf {
    let home = model.client.env.as_ref().and_then(|env| env.get("HOME"));
    let path = match (Path::new(typed).strip_prefix("~"), home) {
        (Ok(rest), Some(home)) => Path::new(home).join(rest),
        _ => Path::new(&model.origin().cwd).join(typed),
    };
    path.components().collect()
}

/// What all the folders that begin as `typed` have in common, if that is more.
pub fn complete(typed: &str, model: &Model) -> Option<String> {
    let (parent, start) = typed.split_at(typed.rfind('/').map_or(0, |at| at + 1));
    if start.is_empty() || resolve(typed, model).is_dir() {
        return None;
    }
    let entries = resolve(parent, model).read_dir().ok()?.flatten().take(MOST_ENTRIES);
    let names = entries.filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        (name.starts_with(start) && entry.path().is_dir()).then(|| name + "/")
    });
    let shared = |one: String, other: String| {
        one.chars()
            .zip(other.chars())
            .take_while(|(left, right)| left == right)
            .map(|(left, _)| left)
            .collect()
    };
    names.reduce(shared).filter(|name| name != start).map(|name| format!("{parent}{name}"))
}
