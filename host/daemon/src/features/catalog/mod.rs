//! The agents that hive knows, as a settings screen shows and changes them.

mod configure;
mod install;
mod list;

use std::ffi::OsString;

use hive_catalog::catalogs::Catalogs;
use hive_catalog::{Entry, Registry};
use hive_protocol::{Code, Error};

use crate::base::{invalid, off_the_loop};
use crate::fleet::Fleet;

/// Runs `work` beside the event loop, with the files as they are now.
async fn with_catalogs<T: Send + 'static>(
    fleet: &Fleet,
    cwd: Option<String>,
    work: impl FnOnce(&Catalogs<'_>, &Registry) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let (paths, providers) = (fleet.places.paths.clone(), fleet.providers.clone());
    let folder = cwd.map(std::path::PathBuf::from);
    if let Some(folder) = folder.as_ref().filter(|folder| !folder.is_absolute()) {
        return Err(invalid(format!("`cwd` must be an absolute path, not {folder:?}")));
    }
    off_the_loop(move || {
        let registry = Registry::load(&paths, folder.as_deref().and_then(Registry::repository_of));
        work(&Catalogs::new(&paths, &providers), &registry)
    })
    .await?
}

fn search_path(given: Option<String>) -> OsString {
    given.map(OsString::from).or_else(|| std::env::var_os("PATH")).unwrap_or_default()
}

fn find<'a>(registry: &'a Registry, name: &str) -> Result<&'a Entry, Error> {
    registry.find(name).map_err(|error| Code::NotFound.error(error.to_string()))
}

fn grant_lines(rows: Vec<[String; 2]>) -> Vec<String> {
    rows.into_iter().map(|[kind, text]| format!("{kind}: {text}")).collect()
}
