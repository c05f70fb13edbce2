//! Catalogs: the bundled one, and signed ones that the user adds. Nothing here prints or asks.

mod changes;
mod error;
mod fetch;
mod index;
mod installs;
mod keys;
mod offers;
mod prices;
mod publish;
mod reach;
mod receipt;
mod stored;

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

pub use error::CatalogError;
pub use fetch::tls_config;
use hive_config::files::{ConfigLock, FileError};
use hive_config::{Paths, Settings};
use hive_manifest::{Provider, is_agent_id, parse_detection};
pub use index::{Handover, Index, Listed, Release, Revocation};
pub use installs::Prepared;
pub use keys::{SigningKey, public_key};
pub use offers::{Offer, Pending, Update};
pub use publish::{Publication, Published};
pub use reach::Reach;
pub(crate) use receipt::{RECEIPT, load};
pub use receipt::{Receipt, Signed};
pub use semver::Version;
pub(crate) use stored::Notes;
pub use stored::{Catalog, Refusal};

use self::fetch::Fetcher;
use self::index::{INDEX, MAX_INDEX_BYTES, MAX_SIGNATURE_BYTES, SIGNATURE};
use crate::{Component, LoadError};

/// The name of the catalog inside the binary.
pub const BUNDLED: &str = "bundled";
const DEFAULT_PATIENCE_SECONDS: u64 = 20;
/// Between two tries at an index whose signature may have been fetched during a publish.
const RETRY_PAUSE: Duration = Duration::from_millis(300);

/// What can read a component, which this crate cannot.
pub trait ProviderHost {
    /// The version of the provider contract that it implements.
    fn interface(&self) -> Version;
    /// Whether the component loads, and exports what its manifest claims.
    fn check(&self, provider: &Provider, component: &Component) -> Result<(), String>;
}

#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    pub id: &'a str,
    pub done: u64,
    pub total: u64,
}

/// Every call reads the files anew. Those that fetch block, and reach only catalogs that the user added.
#[derive(Clone, Copy)]
pub struct Catalogs<'a> {
    pub paths: &'a Paths,
    pub host: &'a dyn ProviderHost,
    pub progress: &'a dyn Fn(Progress<'_>),
}

impl<'a> Catalogs<'a> {
    pub fn new(paths: &'a Paths, host: &'a dyn ProviderHost) -> Catalogs<'a> {
        Catalogs { paths, host, progress: &|_| {} }
    }

    /// The added ones. A file that cannot be read is among the registry's failures.
    pub fn list(&self) -> Vec<Catalog> {
        Catalog::all(self.paths).0
    }

    /// What was refused and has not cleared since.
    pub fn refusals(&self) -> Vec<Refusal> {
        Notes::read(self.paths).unwrap_or_default().refused
    }

    /// Pins `key` for the catalog at `location`, provided that its index verifies.
    pub fn add(&self, location: &str, key: &str, name: Option<&str>) -> Result<Catalog, CatalogError> {
        let (location, root, known) = (fetch::location(location)?, public_key(key)?, self.list());
        if let Some(same) = known.iter().find(|catalog| catalog.location == location) {
            if same.index.root != root || name.is_some_and(|name| name != same.name) {
                return Err(CatalogError::Request(format!(
                    "{location} is added already, with another key or name; first run `hive catalog remove {}`",
                    same.name
                )));
            }
            return self.refresh(same);
        }
        let name = self.free_name(name, &location)?;
        let index = Catalog::last_seen(self.paths, &location, &root)?;
        let index = index.unwrap_or(Index { root, ..Index::default() });
        let new = Catalog { name, location, index, rules: BTreeMap::new(), prices: None };
        self.take_index(&new, true).inspect_err(|error| {
            // A mistyped address is no news later.
            if !matches!(error, CatalogError::Unreachable { .. } | CatalogError::Missing(_)) {
                self.note_refusal(&new, None, error);
            }
        })
    }

    /// Its agents stay installed, except the revoked ones, which would otherwise load again.
    pub fn remove(&self, name_or_location: &str) -> Result<String, CatalogError> {
        let (known, location) = (self.list(), fetch::location(name_or_location).ok());
        let found = known.iter().find(|it| it.name.eq_ignore_ascii_case(name_or_location));
        let found = found.or_else(|| known.iter().find(|it| Some(&it.location) == location.as_ref()));
        let name = found.map_or(name_or_location, |catalog| &catalog.name);
        let file = Catalog::file(self.paths, name);
        let is_added = is_agent_id(name) && file.exists();
        if !is_added && !self.refusals().iter().any(|it| it.catalog == name) {
            return Err(CatalogError::Request(format!("no catalog that was added is named {name:?}")));
        }
        for (id, receipt) in self.installed().iter().filter(|(_, receipt)| receipt.catalog == name) {
            if receipt.check_not_revoked(id, &known).is_err() {
                crate::remove(self.paths, id)?;
            }
        }
        let lock = ConfigLock::take(self.paths)?;
        self.drop_revoked_copies(&known, &lock)?;
        found.map_or(Ok(()), |catalog| catalog.remember(self.paths, &lock))?;
        if is_added {
            fs::remove_file(&file).map_err(FileError::at(&file))?;
        }
        Notes::edit_locked(self.paths, &lock, |notes| {
            notes.refused.retain(|refusal| refusal.catalog != name);
            notes.waiting.retain(|pending| pending.catalog.as_deref() != Some(name));
        });
        Ok(name.to_owned())
    }

    /// Fetches every index. A catalog that is refused keeps the one that it had.
    pub fn refresh_all(&self) -> Vec<Refusal> {
        let refusal = |catalog: &Catalog| Some(Refusal::new(catalog, None, &self.refresh(catalog).err()?));
        self.list().iter().filter_map(refusal).collect()
    }

    pub fn refresh(&self, catalog: &Catalog) -> Result<Catalog, CatalogError> {
        let fresh =
            self.take_index(catalog, false).inspect_err(|error| self.note_refusal(catalog, None, error))?;
        self.look_ahead(&fresh);
        Ok(fresh)
    }

    fn take_index(&self, catalog: &Catalog, is_new: bool) -> Result<Catalog, CatalogError> {
        let fetcher = self.fetcher(catalog);
        let index = fetch_index(&fetcher, &catalog.index.root).or_else(|error| match error {
            CatalogError::WrongSignature(_) => {
                std::thread::sleep(RETRY_PAUSE);
                fetch_index(&fetcher, &catalog.index.root)
            }
            other => Err(other),
        })?;
        index.check_follows(&catalog.index)?;
        index.check_fresh()?;
        // A revocation must not wait for files that can be withheld, so the index is taken without them.
        let (rules, mut fault) = fetch_rules(&fetcher, &index, catalog);
        let fetched = index.prices.as_ref().map(|listed| prices::fetch(&fetcher, listed, catalog));
        let prices = fetched.transpose().unwrap_or_else(|error| {
            fault.get_or_insert(error);
            catalog.prices.clone()
        });
        let fresh = Catalog { index, rules, prices, ..catalog.clone() };

        let lock = ConfigLock::take(self.paths)?;
        match Catalog::read(self.paths, &catalog.name)? {
            Some(now) if now == fresh => {}
            Some(now) if now.location == fresh.location && now.index.root == fresh.index.root => {
                if fresh.index.check_follows(&now.index).is_err() {
                    // Another process has fetched a newer one meanwhile.
                    return Ok(now);
                }
                fresh.write(self.paths, &lock)?;
            }
            None if is_new => fresh.write(self.paths, &lock)?,
            _ => {
                return Err(CatalogError::Request(format!(
                    "{} was removed or replaced meanwhile",
                    fresh.name
                )));
            }
        }
        Notes::edit_locked(self.paths, &lock, |notes| {
            let releases = |catalog: &Catalog, id: &String| catalog.index.plugins.get(id).cloned();
            let stands = |id: &String| releases(catalog, id) == releases(&fresh, id);
            notes.refused.retain(|it| it.catalog != fresh.name || it.id.as_ref().is_some_and(stands));
        });
        fault.map_or(Ok(fresh), Err)
    }

    fn note_refusal(&self, catalog: &Catalog, id: Option<&str>, error: &CatalogError) {
        let refusal = Refusal::new(catalog, id, error);
        Notes::edit(self.paths, |notes| {
            notes.refused.retain(|known| (&known.catalog, &known.id) != (&refusal.catalog, &refusal.id));
            notes.refused.push(refusal);
        });
    }

    fn fetcher<'c>(&self, catalog: &'c Catalog) -> Fetcher<'c> {
        let seconds = Settings::load(self.paths).ok().and_then(|it| Some(it.catalog_timeout?.whole()));
        let patience = Duration::from_secs(seconds.unwrap_or(DEFAULT_PATIENCE_SECONDS).clamp(1, 600));
        Fetcher::new(&catalog.location, patience)
    }

    fn free_name(&self, given: Option<&str>, location: &str) -> Result<String, CatalogError> {
        let is_free =
            |name: &String| is_agent_id(name) && name != BUNDLED && !Catalog::file(self.paths, name).exists();
        if let Some(name) = given {
            let rule = "is taken, or is not 1 to 32 lower-case letters, digits and dashes";
            let name = Some(name.to_owned()).filter(is_free).ok_or(format!("the name {name:?} {rule}"));
            return name.map_err(CatalogError::Request);
        }
        let short = fetch::short_name(location).to_lowercase();
        let plain: String =
            short.replace(|it: char| !it.is_ascii_alphanumeric(), "-").chars().take(26).collect();
        let stem = Some(plain.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("catalog");
        let mut names =
            [stem.to_owned()].into_iter().chain((2..1000).map(|number| format!("{stem}-{number}")));
        names.find(is_free).ok_or_else(|| CatalogError::Request("give the catalog a name with --name".into()))
    }
}

fn fetch_index(fetcher: &Fetcher<'_>, root: &str) -> Result<Index, CatalogError> {
    let bytes = fetcher.get(INDEX, MAX_INDEX_BYTES, &|_| {})?;
    match fetcher.get(SIGNATURE, MAX_SIGNATURE_BYTES, &|_| {}) {
        Err(CatalogError::Missing(_)) => Err(CatalogError::Unsigned),
        signatures => Index::verified(&bytes, &String::from_utf8_lossy(&signatures?), root),
    }
}

/// The texts by name, and the first fault. A file that is refused keeps its earlier text.
fn fetch_rules(
    fetcher: &Fetcher<'_>,
    index: &Index,
    earlier: &Catalog,
) -> (BTreeMap<String, stored::ShippedFile>, Option<CatalogError>) {
    if let Err(fault) = index::check_listed(&index.rules) {
        return (earlier.rules.clone(), Some(fault));
    }
    let fetch = |listed: &Listed| {
        let bytes = fetcher.get(&listed.in_rules(), listed.size, &|_| {})?;
        listed.check(&bytes)?;
        let name = listed.path.as_ref();
        parse_detection(&bytes, name).map_err(LoadError::from)?;
        let text = hive_manifest::decode(&bytes, name).map_err(LoadError::from)?;
        Ok(stored::ShippedFile::new(listed, text))
    };
    let (mut rules, mut fault) = (BTreeMap::new(), None);
    for listed in &index.rules {
        let mut file = earlier.rules.get(&listed.path).cloned();
        if fault.is_none() && !file.as_ref().is_some_and(|it| it.is_copy_of(listed)) {
            file = fetch(listed).map_err(|error| fault = Some(error)).ok().or(file);
        }
        rules.extend(file.map(|file| (listed.path.clone(), file)));
    }
    (rules, fault)
}
