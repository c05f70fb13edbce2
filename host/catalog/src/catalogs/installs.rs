//! Fetches a release, holds it for the user's consent, and installs those very bytes.

use std::fs;
use std::path::PathBuf;

use hive_config::Settings;
use hive_config::files::{self, ConfigLock, FileError};
use hive_manifest::{is_agent_id, printable};
use semver::Version;

use super::{
    BUNDLED, Catalog, CatalogError, Catalogs, Notes, Offer, Pending, Progress, Reach, Receipt, Release,
    Signed,
};
use crate::component::sha256;
use crate::powers::powers;
use crate::{Entry, InstallError, Installed, Plugin, Registry, builtin};

/// The folder of the copies that a rollback goes back to.
const KEPT: &str = "previous";

/// An agent that is fetched and checked, but not yet installed.
#[derive(Debug)]
pub struct Prepared {
    pub plugin: Plugin,
    pub receipt: Receipt,
    /// What it asks for beyond what its installed release was granted.
    pub widens: Vec<String>,
}

impl Prepared {
    pub fn version(&self) -> Option<&Version> {
        self.receipt.signed.as_ref().map(|signed| &signed.release.version)
    }

    /// What it runs, reads and edits, each under a name.
    pub fn powers(&self) -> Vec<[String; 2]> {
        let mut rows = powers(&self.plugin.agent, self.plugin.component.as_ref());
        if self.plugin.agent.integration.as_ref().is_none_or(|hooks| hooks.install.is_none()) {
            rows.push(["may edit".into(), "nothing".into()]);
        }
        rows
    }

    /// The agent from elsewhere that installing it would put out of use.
    pub fn displaced<'r>(&self, registry: &'r Registry) -> Option<&'r Entry> {
        let is_its_own =
            |entry: &Entry| entry.receipt.as_ref().is_some_and(|it| it.catalog == self.receipt.catalog);
        registry.get(&self.plugin.agent.id).filter(|entry| !is_its_own(entry))
    }

    /// Stands for its files, its signer, its powers and what it displaces, so that a consent can be bound to them.
    pub fn digest(&self, registry: &Registry) -> String {
        let displaced = self.displaced(registry).map(|entry| (entry.id(), entry.origin()));
        let terms = (&self.plugin.agent.id, &self.receipt, self.powers(), &self.widens, displaced);
        sha256(&serde_json::to_vec(&terms).expect("it is all text"))
    }

    /// The command that installs this very release without asking.
    pub fn consent_command(&self) -> String {
        let version = self.version().map(|version| format!("@{version}")).unwrap_or_default();
        format!(
            "hive agents install {}{version} --catalog {} --yes",
            self.plugin.agent.id, self.receipt.catalog
        )
    }
}

impl Catalogs<'_> {
    /// Fetches the indexes that an install of `wanted` depends on. Gives warnings about those that it does not.
    pub fn refresh_for(&self, wanted: &str, from: Option<&str>) -> Result<Vec<String>, CatalogError> {
        let id = wanted.split('@').next().unwrap_or_default().to_lowercase();
        let has_it = |name: &str| self.offers().iter().any(|it| it.id == id && it.catalog == name);
        // A bundled agent installs with no network.
        let is_offline = builtin::bundled_id(&id).is_some();
        let (mut known, mut warnings) = (self.list(), Vec::new());
        known.retain(|it| from.map_or(!is_offline, |name| name.eq_ignore_ascii_case(&it.name)));
        for catalog in &known {
            match self.refresh(catalog) {
                Err(error) if known.len() == 1 || has_it(&catalog.name) => return Err(error),
                Err(error) => warnings.push(format!("the catalog {}: {error}", catalog.name)),
                Ok(_) => {}
            }
        }
        Ok(warnings)
    }

    /// `wanted` is `NAME` or `NAME@VERSION`. It goes by the indexes last fetched.
    pub fn prepare(&self, wanted: &str, from: Option<&str>) -> Result<Prepared, CatalogError> {
        let (name, version) = wanted.split_once('@').map_or((wanted, None), |(name, it)| (name, Some(it)));
        let mut id = name.trim().to_lowercase();
        if self.offers_that(|other, _| other == id).is_empty() {
            id = builtin::bundled_id(&id).map_or(id, str::to_owned);
        }
        let mut offers = self.offers_that(|other, _| other == id);
        offers.retain(|offer| from.is_none_or(|from| offer.catalog.eq_ignore_ascii_case(from)));
        let offer = match &offers[..] {
            [] if builtin::is_builtin(&id) => return Err(CatalogError::Request(format!("{id} is built in"))),
            [] => return Err(CatalogError::NotOffered(format!("{wanted:?}"))),
            [offer] => offer,
            _ => {
                return Err(CatalogError::Ambiguous {
                    id,
                    catalogs: offers.into_iter().map(|it| it.catalog).collect(),
                });
            }
        };
        let version = version.map(|text| {
            let given = Version::parse(text.trim().trim_start_matches('v')).ok();
            given.filter(|it| offer.versions.contains(it)).ok_or_else(|| {
                let known: Vec<String> = offer.versions.iter().map(Version::to_string).collect();
                CatalogError::Request(format!("{id} has no version {text:?}, only {}", known.join(", ")))
            })
        });
        let version = version.transpose()?;
        let Some(catalog) = Catalog::read(self.paths, &offer.catalog)? else {
            let receipt = Receipt { catalog: BUNDLED.to_owned(), signed: None };
            let plugin = receipt.plugin_in(&self.paths.agents().join(&id))?;
            return Ok(Prepared { plugin, receipt, widens: Vec::new() });
        };
        let mut releases = catalog.index.plugins.get(&id).into_iter().flatten();
        let asked = releases.find(|release| Some(&release.version) == version.as_ref());
        let release = asked.map_or_else(|| self.best(&catalog, &id), Ok);
        let prepared = release.and_then(|release| self.download(&catalog, &id, release));
        // A revocation is the catalog's own word, and no fault of it.
        prepared.inspect_err(|error| {
            if !matches!(error, CatalogError::Revoked { .. }) {
                self.note_refusal(&catalog, Some(&id), error);
            }
        })
    }

    /// None if the agent is up to date.
    pub fn prepare_update(&self, id: &str) -> Result<Option<Prepared>, CatalogError> {
        let (receipt, catalogs) = (self.receipt(id)?, self.list());
        let Some(catalog) = receipt.catalog_among(&catalogs) else { return Ok(None) };
        let download = |(catalog, release)| self.download(catalog, id, release);
        let prepared =
            self.successor(id, &receipt, &catalogs).and_then(|next| next.map(download).transpose());
        prepared.inspect_err(|error| {
            if !matches!(error, CatalogError::Revoked { .. }) {
                self.note_refusal(catalog, Some(id), error);
            }
        })
    }

    /// The release that was installed before this one, from a copy that was kept.
    pub fn prepare_rollback(&self, id: &str) -> Result<Prepared, CatalogError> {
        self.receipt(id)?;
        let folder = self.kept(id);
        let missing = || CatalogError::Request(format!("no earlier version of {id} was installed"));
        let (receipt, _) = Receipt::read(&folder)?.ok_or_else(missing)?;
        receipt.check_not_revoked(id, &self.list())?;
        Ok(self.prepared(receipt.plugin_in(&folder)?, receipt))
    }

    /// Installs it over whatever has its id. Calling this is the user's consent.
    pub fn install(&self, prepared: &Prepared) -> Result<Installed, CatalogError> {
        self.install_locked(prepared, &ConfigLock::take(self.paths)?)
    }

    /// Installs it only if its id is neither present nor declined.
    pub fn install_if_new(&self, prepared: &Prepared) -> Result<bool, CatalogError> {
        let (id, lock) = (&prepared.plugin.agent.id, ConfigLock::take(self.paths)?);
        let registry = Registry::load(self.paths, None);
        if self.is_present(&registry, id) || registry.settings().declines(id) {
            return Ok(false);
        }
        self.install_locked(prepared, &lock).map(|_| true)
    }

    /// Lists it among what is pending, for when nobody can be asked now.
    pub fn await_consent(&self, prepared: &Prepared) {
        self.list_as_waiting(Pending {
            id: prepared.plugin.agent.id.clone(),
            catalog: Some(prepared.receipt.catalog.clone()),
            reason: "its install needs consent".to_owned(),
            command: prepared.consent_command(),
        });
    }

    /// Lists an agent that was found, but that only the user may install.
    pub fn await_consent_for(&self, Offer { id, catalog, release, .. }: &Offer) {
        self.list_as_waiting(Pending {
            id: id.clone(),
            catalog: Some(catalog.clone()),
            reason: printable(&format!("it asks to {}", release.reach.beyond(&Reach::default()).join(", "))),
            command: format!("hive agents install {id}@{} --catalog {catalog} --yes", release.version),
        });
    }

    /// Takes an agent that is not installed off what is pending, and never adds it by itself again.
    pub fn turn_down(&self, id: &str) -> Result<(), CatalogError> {
        let lock = ConfigLock::take(self.paths)?;
        if self.installed().iter().any(|(installed, _)| installed == id) {
            let reason = format!("{id} keeps its version until you consent to the update, or remove it");
            return Err(CatalogError::Request(reason));
        }
        Settings::edit(self.paths, &lock, |settings| settings.decline(id)).map_err(InstallError::from)?;
        Notes::settle(self.paths, id, &lock);
        Ok(())
    }

    fn list_as_waiting(&self, pending: Pending) {
        Notes::edit(self.paths, |notes| {
            notes.waiting.retain(|known| known.id != pending.id);
            notes.waiting.push(pending);
        });
    }

    fn install_locked(&self, prepared: &Prepared, lock: &ConfigLock) -> Result<Installed, CatalogError> {
        let id = &prepared.plugin.agent.id;
        // It may have been revoked while the user was reading.
        prepared.receipt.check_not_revoked(id, &self.list())?;
        match self.receipt(id) {
            Ok(current)
                if current.signed.as_ref().map(|it| &it.release)
                    == prepared.receipt.signed.as_ref().map(|it| &it.release) => {}
            current => self.keep(id, current.ok())?,
        }
        Ok(prepared.plugin.put_in_place(self.paths, lock)?)
    }

    /// Copies the installed release aside. Its receipt goes last, so half a copy counts as none.
    fn keep(&self, id: &str, current: Option<Receipt>) -> Result<(), FileError> {
        let folder = self.kept(id);
        files::optional(fs::remove_dir_all(&folder).map_err(FileError::at(&folder)))?;
        let plugin = current.and_then(|receipt| receipt.plugin_in(&self.paths.agents().join(id)).ok());
        plugin.map_or(Ok(()), |plugin| plugin.write_into(&folder).map_err(FileError::at(&folder)))
    }

    /// Without its catalog, nothing would stop a rollback to a revoked release.
    pub(super) fn drop_revoked_copies(&self, known: &[Catalog], _lock: &ConfigLock) -> Result<(), FileError> {
        for folder in files::list(&self.paths.state.join(KEPT)).unwrap_or_default() {
            let Ok(Some((receipt, _))) = Receipt::read(&folder) else { continue };
            if receipt.check_not_revoked(&files::name_of(&folder), known).is_err() {
                fs::remove_dir_all(&folder).map_err(FileError::at(&folder))?;
            }
        }
        Ok(())
    }

    fn kept(&self, id: &str) -> PathBuf {
        self.paths.state.join(KEPT).join(id)
    }

    fn receipt(&self, id: &str) -> Result<Receipt, CatalogError> {
        let found = if is_agent_id(id) { Receipt::read(&self.paths.agents().join(id))? } else { None };
        let missing = || CatalogError::Request(format!("{id:?} is not an agent installed from a catalog"));
        found.map(|(receipt, _)| receipt).ok_or_else(missing)
    }

    fn download(&self, catalog: &Catalog, id: &str, release: &Release) -> Result<Prepared, CatalogError> {
        catalog.index.check_fresh()?;
        self.check_usable(catalog, id, release)?;
        release.check_files()?;
        let (root, signer) = (catalog.index.root.clone(), catalog.index.signer().to_owned());
        let signed = Some(Signed { root, signer, release: release.clone() });
        let receipt = Receipt { catalog: catalog.name.clone(), signed };
        let fetcher = self.fetcher(catalog);
        let (mut before, total) = (0, release.files.iter().map(|file| file.size).sum());
        let plugin = receipt.plugin(id, |file| {
            let progress = |done| (self.progress)(Progress { id, done: before + done, total });
            let bytes = fetcher.get(&file.in_release(id, &release.version), file.size, &progress)?;
            before += file.size;
            Ok(bytes)
        })?;
        if let (Some(provider), Some(component)) = (&plugin.agent.provider, &plugin.component) {
            let refused = |reason| InstallError::Provider { id: id.to_owned(), reason };
            self.host.check(provider, component).map_err(refused)?;
        }
        Ok(self.prepared(plugin, receipt))
    }

    fn prepared(&self, plugin: Plugin, receipt: Receipt) -> Prepared {
        let granted = self.receipt(&plugin.agent.id).ok().and_then(|current| current.signed);
        let widens = receipt.signed.as_ref().zip(granted).map(|(new, old)| {
            let changes = self.changes_from(&plugin.agent.id, &old.release, plugin.manifest());
            [new.release.beyond(&old.release), changes].concat()
        });
        Prepared { plugin, receipt, widens: widens.unwrap_or_default() }
    }
}
