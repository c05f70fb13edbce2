//! What the catalogs offer, and what waits for the user. None of it touches the network.

use std::ffi::OsStr;

use hive_config::files::{self, name_of};
use hive_manifest::{MANIFEST_NAME, MAX_FILE_BYTES, Trust, parse_agent, printable};
use semver::Version;
use serde::{Deserialize, Serialize};

use super::stored::Ahead;
use super::{BUNDLED, Catalog, CatalogError, Catalogs, Listed, Notes, Receipt, Release, changes};
use crate::{Registry, builtin, find_on_path};

/// One catalog's best release of one agent.
#[derive(Clone, Debug, Serialize)]
pub struct Offer {
    pub id: String,
    pub catalog: String,
    /// None for the bundled catalog.
    pub signer: Option<String>,
    #[serde(flatten)]
    pub release: Release,
    pub versions: Vec<Version>,
    /// Why it cannot be installed.
    pub unavailable: Option<String>,
}

/// Something that only the user can decide.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pending {
    pub id: String,
    pub catalog: Option<String>,
    pub reason: String,
    /// The command that gives consent.
    pub command: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Update {
    pub id: String,
    pub catalog: String,
    pub from: Version,
    pub to: Version,
    /// What it asks for beyond what was granted.
    pub widens: Vec<String>,
}

impl Catalogs<'_> {
    /// In the order of their ids. An id is there once for each catalog that has it.
    pub fn offers(&self) -> Vec<Offer> {
        self.offers_that(|_, _| true)
    }

    /// The offers of the agents that are neither present nor declined, and whose program is on `path`.
    /// Each comes with its rivals from other catalogs.
    pub fn found(&self, registry: &Registry, path: &OsStr) -> Vec<Vec<Offer>> {
        let is_wanted = |id: &str| !registry.settings().declines(id) && !self.is_present(registry, id);
        let mut ids: Vec<String> = self
            .offers_that(|id, bin| find_on_path(bin, path).is_some() && is_wanted(id))
            .into_iter()
            .map(|it| it.id)
            .collect();
        ids.dedup();
        ids.iter().map(|id| self.offers_that(|other, _| other == id)).collect()
    }

    /// The agents that came from a catalog, whether or not they load.
    pub fn installed(&self) -> Vec<(String, Receipt)> {
        let folders = files::list(&self.paths.agents()).unwrap_or_default();
        folders.iter().filter_map(|folder| Some((name_of(folder), Receipt::read(folder).ok()??.0))).collect()
    }

    pub fn updates(&self) -> Vec<Update> {
        let (catalogs, ahead) = (self.list(), Notes::read(self.paths).unwrap_or_default().ahead);
        let update = |(id, receipt): (String, Receipt)| {
            let (catalog, release) = self.successor(&id, &receipt, &catalogs).ok()??;
            let granted = receipt.signed?.release;
            let (mut widens, to) = (release.beyond(&granted), release.version.clone());
            let manifests = manifests_of(&granted, release).ok();
            let known = ahead.get(&id).filter(|it| Some(&it.manifests) == manifests.as_ref());
            widens.extend(known.into_iter().flat_map(|it| it.changes.clone()));
            Some(Update { id, catalog: catalog.name.clone(), from: granted.version, to, widens })
        };
        self.installed().into_iter().filter_map(update).collect()
    }

    /// Reads the manifests of `catalog`'s updates, so that those that will wait are listed as waiting. One that cannot
    /// be read now is refused or compared when it is installed.
    pub(super) fn look_ahead(&self, catalog: &Catalog) {
        let known = Notes::read(self.paths).unwrap_or_default().ahead;
        let look = |id: &str, receipt: &Receipt| {
            let (_, release) = self.successor(id, receipt, std::slice::from_ref(catalog)).ok()??;
            let granted = &receipt.signed.as_ref()?.release;
            release.check_files().ok()?;
            let manifests = manifests_of(granted, release).ok()?;
            if known.get(id).is_some_and(|it| it.manifests == manifests) {
                return None;
            }
            let new = &manifests[1];
            let bytes =
                self.fetcher(catalog).get(&new.in_release(id, &release.version), new.size, &|_| {}).ok()?;
            new.check(&bytes).ok()?;
            parse_agent(&bytes, new.path.as_ref(), Trust::Trusted).ok()?;
            Some(Ahead { changes: self.changes_from(id, granted, &bytes), manifests })
        };
        for (id, receipt) in self.installed() {
            if let Some(ahead) = look(&id, &receipt) {
                Notes::edit(self.paths, |notes| drop(notes.ahead.insert(id, ahead)));
            }
        }
    }

    /// What `manifest` changes. If the installed one is no longer what was granted, all of it is new.
    pub(super) fn changes_from(&self, id: &str, granted: &Release, manifest: &[u8]) -> Vec<String> {
        let installed = files::read(&self.paths.agents().join(id).join(MANIFEST_NAME), MAX_FILE_BYTES).ok();
        let installed = installed.filter(|bytes| granted.manifest().is_ok_and(|it| it.check(bytes).is_ok()));
        changes::between(&installed.unwrap_or_default(), manifest)
    }

    /// `path` is a value of `PATH`.
    pub fn pending(&self, registry: &Registry, path: &OsStr) -> Vec<Pending> {
        let widening = self.updates().into_iter().filter(|update| !update.widens.is_empty());
        let mut pending: Vec<Pending> = widening.map(Pending::of_update).collect();
        if registry.settings().auto_add != Some(false) {
            let contested = self.found(registry, path).into_iter().filter(|offers| offers.len() > 1);
            pending.extend(contested.map(|offers| Pending::of_rivals(&offers)));
        }
        pending.extend(Notes::read(self.paths).unwrap_or_default().waiting);
        pending
    }

    /// Remembers agents that were added while nobody watched, for [`Catalogs::take_news`].
    pub fn leave_news(&self, added: &[String]) {
        if !added.is_empty() {
            Notes::edit(self.paths, |notes| notes.untold.extend_from_slice(added));
        }
    }

    /// Gives each once.
    pub fn take_news(&self) -> Vec<String> {
        let mut news = Vec::new();
        if Notes::read(self.paths).is_ok_and(|notes| !notes.untold.is_empty()) {
            Notes::edit(self.paths, |notes| news = std::mem::take(&mut notes.untold));
        }
        news
    }

    /// A folder that does not load is still the user's.
    pub(super) fn is_present(&self, registry: &Registry, id: &str) -> bool {
        registry.get(id).is_some() || self.paths.agents().join(id).symlink_metadata().is_ok()
    }

    /// `is_wanted` gets an id and a program's name, so that only the bundled manifests that pass are parsed.
    pub(super) fn offers_that(&self, is_wanted: impl Fn(&str, &str) -> bool) -> Vec<Offer> {
        let bundled = builtin::bundled().filter(|(id, bin)| is_wanted(id, bin)).filter_map(|(id, _)| {
            let mut release = Release::of(&builtin::bundled_entry(id).ok()?.agent);
            release.version = env!("CARGO_PKG_VERSION").parse().ok()?;
            let (id, catalog, versions) = (id.to_owned(), BUNDLED.to_owned(), vec![release.version.clone()]);
            Some(Offer { id, catalog, signer: None, release, versions, unavailable: None })
        });
        let mut offers: Vec<Offer> = bundled.collect();
        for catalog in self.list() {
            for (id, releases) in &catalog.index.plugins {
                let best = self.best(&catalog, id);
                let release = best.as_ref().ok().copied().or(releases.last());
                offers.extend(release.filter(|release| is_wanted(id, &release.bin)).map(|release| Offer {
                    id: id.clone(),
                    catalog: catalog.name.clone(),
                    signer: Some(catalog.index.signer().to_owned()),
                    release: release.clone(),
                    versions: releases.iter().map(|it| it.version.clone()).collect(),
                    unavailable: best.err().or(catalog.index.check_fresh().err()).map(|it| it.to_string()),
                }));
            }
        }
        offers.sort_by(|left, right| left.id.cmp(&right.id));
        offers
    }

    pub(super) fn check_usable(
        &self,
        catalog: &Catalog,
        id: &str,
        release: &Release,
    ) -> Result<(), CatalogError> {
        catalog.index.check_not_revoked(id, &release.version)?;
        release.check_fits(id, &self.host.interface())
    }

    /// The newest usable release, and a pre-release only for want of another.
    pub(super) fn best<'c>(&self, catalog: &'c Catalog, id: &str) -> Result<&'c Release, CatalogError> {
        let releases = ranked(catalog, id);
        let usable = releases.iter().find(|release| self.check_usable(catalog, id, release).is_ok());
        let release = usable.or(releases.first()).ok_or_else(|| CatalogError::NotOffered(id.to_owned()))?;
        self.check_usable(catalog, id, release).map(|()| *release)
    }

    /// What an installed agent would be updated to. That is an older release if its own is revoked.
    pub(super) fn successor<'c>(
        &self,
        id: &str,
        receipt: &Receipt,
        catalogs: &'c [Catalog],
    ) -> Result<Option<(&'c Catalog, &'c Release)>, CatalogError> {
        let (Some(signed), Some(catalog)) = (&receipt.signed, receipt.catalog_among(catalogs)) else {
            return Ok(None);
        };
        let (own, best) = (&signed.release.version, self.best(catalog, id)?);
        if best.version > *own || catalog.index.check_not_revoked(id, own).is_err() {
            return Ok(Some((catalog, best)));
        }
        let mut newer =
            ranked(catalog, id).into_iter().filter(|it| it.version > *own && it.version.pre.is_empty());
        let offered = newer.find(|release| catalog.index.check_not_revoked(id, &release.version).is_ok());
        offered.map_or(Ok(()), |release| release.check_fits(id, &self.host.interface())).map(|()| None)
    }
}

fn manifests_of(old: &Release, new: &Release) -> Result<[Listed; 2], CatalogError> {
    Ok([old.manifest()?.clone(), new.manifest()?.clone()])
}

fn ranked<'c>(catalog: &'c Catalog, id: &str) -> Vec<&'c Release> {
    let mut releases: Vec<&Release> = catalog.index.plugins.get(id).into_iter().flatten().collect();
    releases.sort_by_key(|release| std::cmp::Reverse((release.version.pre.is_empty(), &release.version)));
    releases
}

impl Receipt {
    /// A catalog that took the name of a removed one, with another key, is a stranger.
    pub(super) fn catalog_among<'c>(&self, catalogs: &'c [Catalog]) -> Option<&'c Catalog> {
        let root = &self.signed.as_ref()?.root;
        let own = catalogs.iter().filter(|catalog| catalog.index.root == *root);
        own.min_by_key(|catalog| catalog.name != self.catalog)
    }
}

impl Pending {
    fn of_update(Update { id, catalog, to, widens, .. }: Update) -> Pending {
        Pending {
            reason: printable(&format!("version {to} also asks to {}", widens.join(", "))),
            command: format!("hive agents install {id}@{to} --catalog {catalog} --yes"),
            catalog: Some(catalog),
            id,
        }
    }

    fn of_rivals(offers: &[Offer]) -> Pending {
        let catalogs: Vec<&str> = offers.iter().map(|offer| offer.catalog.as_str()).collect();
        let id = offers[0].id.clone();
        Pending {
            reason: format!("it is offered by {}", catalogs.join(" and ")),
            command: format!("hive agents install {id} --catalog NAME"),
            catalog: None,
            id,
        }
    }
}
