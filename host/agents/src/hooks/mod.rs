//! Installing hooks in an agent's own config, and taking them out again.

mod disk;
pub mod edit;
mod receipt;
mod site;
mod syntax;
mod toml;
mod yaml;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use hive_catalog::manifest::is_agent_id;
use hive_catalog::{Entry, Registry, sha256};
use hive_config::Paths;

use receipt::Receipts;
pub use site::{Change, Site, Status, take_out};

/// A pane's variable: the ids of the agents that get their hooks from its launch, with commas between.
pub const LAUNCHED_WITH: &str = "HIVE_HOOKED";

/// Ends an installed hook's command, before the agent's id.
const INSTALLED: &str = "--installed=";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} has no hooks that hive can install")]
    Unsupported(String),
    #[error("the config file is {0}, but that gives no absolute path here")]
    Nowhere(String),
    #[error("{} was left as it is: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("{0}")]
    Script(String),
}

impl Error {
    fn at<E: Display>(path: &Path) -> impl Fn(E) -> Error {
        move |cause| Error::File { path: path.to_owned(), cause: cause.to_string() }
    }
}

fn installed_flag(id: &str) -> String {
    format!("{INSTALLED}{id}")
}

/// The agent whose installed hook passes this argument.
pub fn installed_for(argument: &str) -> Option<&str> {
    argument.strip_prefix(INSTALLED).filter(|id| is_agent_id(id))
}

/// Takes out the hooks of every agent that is switched off, and gives what could not be done.
pub fn take_out_unwanted(paths: &Paths, registry: &Registry) -> Vec<Error> {
    let off = registry.entries().iter().filter(|entry| entry.disabled);
    off.filter_map(|entry| take_out(paths, entry.id()).err()).collect()
}

/// Records that the agent runs its installed hooks.
pub fn note_heard(paths: &Paths, id: &str) {
    Receipts::of(paths, id).note_heard();
}

/// One of the integration's files, if it is what the manifest pins.
pub fn pinned_file(entry: &Entry, name: &str) -> Result<Vec<u8>, Error> {
    let bytes = entry.file_beside(name).map_err(|error| Error::Script(error.to_string()))?;
    let mut pins = entry.agent.integration.iter().flat_map(|integration| &integration.files);
    let pin = pins.find(|(file, _)| file == name).map_or("nothing", |(_, pin)| pin);
    match sha256(&bytes) {
        digest if digest == pin => Ok(bytes),
        digest => Err(Error::Script(format!("{name} has the SHA-256 {digest}, but its manifest pins {pin}"))),
    }
}
