//! Adds the agents of catalogs whose programs are on this machine. It replaces no agent and edits no config.

use std::ffi::OsStr;

use hive_catalog::catalogs::{BUNDLED, Catalogs, Offer, Refusal};
use hive_catalog::manifest::is_general_runtime;
use hive_catalog::{Registry, find_on_path};
use hive_config::Paths;
use serde::Serialize;

use crate::Providers;
use crate::probe::{Probe, ProbeError};

#[derive(Debug, Default, Serialize)]
pub struct Synced {
    pub added: Vec<String>,
    /// Agents whose program's name was found, but which were not added.
    pub skipped: Vec<Skipped>,
    /// Catalogs whose index was not taken.
    pub refused: Vec<Refusal>,
}

#[derive(Debug, Serialize)]
pub struct Skipped {
    pub id: String,
    pub reason: String,
}

/// Fetches the index of every added catalog, and then does as [`add_found`].
pub fn sync(catalogs: &Catalogs<'_>, path: &OsStr) -> Synced {
    let refused = catalogs.refresh_all();
    Synced { refused, ..add_found(catalogs, path) }
}

/// `path` is a value of `PATH`. This blocks while programs are probed and files are fetched.
pub fn add_found(catalogs: &Catalogs<'_>, path: &OsStr) -> Synced {
    add_those(catalogs, path, |_| true)
}

/// As [`add_found`], for one agent.
pub fn add_one(catalogs: &Catalogs<'_>, id: &str, path: &OsStr) -> Synced {
    add_those(catalogs, path, |other| other == id)
}

/// As [`add_found`], for the bundled catalog alone, which needs no network. It is quick when there is nothing to add.
pub fn add_bundled(paths: &Paths, path: &OsStr) {
    let is_new =
        |(id, bin): &(&str, &str)| !paths.agents().join(id).exists() && find_on_path(bin, path).is_some();
    let new: Vec<&str> = hive_catalog::bundled().filter(is_new).map(|(id, _)| id).collect();
    if !new.is_empty() {
        let providers = Providers::new(paths.cache.clone());
        let catalogs = Catalogs::new(paths, &providers);
        catalogs.leave_news(&add_those(&catalogs, path, |id| new.contains(&id)).added);
    }
}

fn add_those(catalogs: &Catalogs<'_>, path: &OsStr, is_wanted: impl Fn(&str) -> bool) -> Synced {
    let (registry, mut synced) = (Registry::load(catalogs.paths, None), Synced::default());
    // Settings that cannot be read may be the ones that say no.
    let is_unreadable = registry.failures().iter().any(|failure| failure.file == catalogs.paths.settings());
    if is_unreadable || registry.settings().auto_add == Some(false) {
        return synced;
    }
    for offers in catalogs.found(&registry, path) {
        // Between rivals the user chooses, and that is listed among what is pending.
        let [offer] = &offers[..] else { continue };
        if !is_wanted(&offer.id) {
            continue;
        }
        match add(catalogs, offer, path) {
            Ok(is_added) => synced.added.extend(is_added.then(|| offer.id.clone())),
            Err(reason) => synced.skipped.push(Skipped { id: offer.id.clone(), reason }),
        }
    }
    synced
}

fn add(catalogs: &Catalogs<'_>, offer: &Offer, path: &OsStr) -> Result<bool, String> {
    let Offer { id, release, .. } = offer;
    let bin = &release.bin;
    // An expired index or a revoked release must not get a program run.
    offer.unavailable.clone().map_or(Ok(()), Err)?;
    if !release.auto_add {
        return Err(format!(
            "{bin} may be another program; if it is this agent, run `hive agents install {id}`"
        ));
    }
    let target = find_on_path(bin, path).and_then(|program| program.canonicalize().ok());
    if is_general_runtime(bin)
        || target.is_some_and(|it| it.file_name().and_then(OsStr::to_str).is_some_and(is_general_runtime))
    {
        return Err(format!("{bin} is a general runtime"));
    }
    // What is bundled has the trust of what is built in. Some of those programs take long to start.
    let is_bundled = offer.catalog == BUNDLED;
    match Probe::of_program(id, bin, path, &catalogs.paths.cache) {
        Err(ProbeError::TimedOut { .. }) if is_bundled => {}
        probe => drop(probe.map_err(|error| format!("{bin}: {error}"))?),
    }
    if !is_bundled && !release.reach.is_empty() {
        catalogs.await_consent_for(offer);
        return Ok(false);
    }
    let prepared = catalogs.prepare(&format!("{id}@{}", release.version), Some(&offer.catalog));
    let prepared = prepared.map_err(|error| error.to_string())?;
    // The checks above hold only for the release that they saw.
    if prepared.receipt.signed.as_ref().is_some_and(|signed| signed.release != *release) {
        return Err("its catalog changed meanwhile".to_owned());
    }
    if !prepared.plugin.agent.runs_on(hive_os::PLATFORM) {
        return Err(format!("it does not run on {}", hive_os::PLATFORM));
    }
    // The index does not tell what it could write, or would be given, under an access level.
    let confined = &prepared.plugin.agent.confinement;
    let roots = || release.grants.roots.iter().flat_map(|root| &root.paths);
    let writes_elsewhere =
        confined.homes.iter().flat_map(|home| &home.paths).any(|it| roots().all(|root| root != it));
    if prepared.receipt.signed.is_some() && (writes_elsewhere || !confined.env.is_empty()) {
        catalogs.await_consent(&prepared);
        return Ok(false);
    }
    catalogs.install_if_new(&prepared).map_err(|error| error.to_string())
}
