//! Finding the agent that a command names.

use hive_catalog::{Entry, Registry};
use hive_config::Paths;

use crate::failure::Failure;

/// With the agents of the repository around this folder.
pub fn registry(paths: &Paths) -> Registry {
    let here = std::env::current_dir().ok();
    Registry::load(paths, here.as_deref().and_then(Registry::repository_of))
}

pub fn find<'a>(registry: &'a Registry, name: &str) -> Result<&'a Entry, Failure> {
    registry.find(name).map_err(|error| Failure::new("NOT_FOUND", error))
}

/// As [`find`], or else from the bundled catalog, to look at an agent before it is installed.
pub fn find_or_bundled(registry: &Registry, name: &str) -> Result<Entry, Failure> {
    let bundled =
        |miss| hive_catalog::bundled_id(name).and_then(|id| hive_catalog::bundled_entry(id).ok()).ok_or(miss);
    find(registry, name).cloned().or_else(bundled)
}
