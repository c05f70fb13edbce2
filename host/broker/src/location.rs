//! Where a manifest's path leads, in one agent's environment.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

/// Stands for the top of the Git work tree that the agent was started in.
const REPOSITORY: &str = "$HIVE_REPOSITORY";
const MAX_LINKS: usize = 16;
const LARGEST_SETTINGS: u64 = 4 << 20;

type Variables = BTreeMap<String, String>;

/// Resolves `$VARIABLE/path` or `~/path`. `None` if the variable is not set.
pub fn expand(path: &str, env: &Variables) -> Option<PathBuf> {
    let (head, folder) = path.split_once('/').unwrap_or((path, ""));
    if head == REPOSITORY {
        return Some(repository(env)?.join(folder).components().collect());
    }
    let base = value(env, if head == "~" { "HOME" } else { head.strip_prefix('$')? })?;
    Some(as_an_agent_reads(base, env)?.join(folder.trim_start_matches('/')).components().collect())
}

/// The first of a root's paths that is set. Of those that are settings, only the first file counts.
pub(crate) fn of_root(paths: &[String], env: &Variables) -> Option<PathBuf> {
    let mut has_looked = false;
    let found = paths.iter().find_map(|path| match path.split_once('#') {
        Some((file, pointer)) => {
            let file = expand(file, env).filter(|_| !std::mem::replace(&mut has_looked, true))?;
            as_an_agent_reads(&setting(&file, pointer)?, env)
        }
        None => expand(path, env),
    });
    found.filter(|path| path.is_absolute())
}

/// The file that `variable` names, from the folder `from`.
pub(crate) fn of_file(variable: &str, from: &Path, env: &Variables) -> Option<PathBuf> {
    Some(without_links(&from.join(value(env, variable)?)))
}

fn repository(env: &Variables) -> Option<PathBuf> {
    let folder = without_links(Path::new(value(env, "PWD")?));
    folder
        .ancestors()
        .find(|it| it.join(".git").is_file() || it.join(".git/HEAD").exists())
        .map(Path::to_owned)
}

fn value<'a>(env: &'a Variables, name: &str) -> Option<&'a str> {
    env.get(name).map(String::as_str).filter(|value| !value.is_empty())
}

fn as_an_agent_reads(path: &str, env: &Variables) -> Option<PathBuf> {
    Some(match path.strip_prefix("~/") {
        Some(rest) => Path::new(value(env, "HOME")?).join(rest),
        // A relative path starts at the folder that the agent was started in.
        None => Path::new(value(env, "PWD").unwrap_or_default()).join(path),
    })
}

fn setting(file: &Path, pointer: &str) -> Option<String> {
    fs::metadata(file).ok().filter(|it| it.is_file() && it.len() <= LARGEST_SETTINGS)?;
    let text = fs::read_to_string(file).ok()?;
    let settings: Value =
        jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &Default::default()).ok()?;
    Some(settings.pointer(pointer)?.as_str().filter(|it| !it.is_empty())?.to_owned())
}

/// Like `canonicalize`, for a path whose end need not exist.
pub fn without_links(path: &Path) -> PathBuf {
    follow_links(path, MAX_LINKS)
}

fn follow_links(path: &Path, links_left: usize) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return path.to_owned() };
    match path.read_link() {
        Ok(target) if links_left > 0 => follow_links(&parent.join(target), links_left - 1),
        _ => follow_links(parent, links_left).join(name),
    }
}
