//! The record of where an installed agent came from.
//!
//! It lies in the agent's folder, so that one rename changes both. Its digest is pinned outside.

use std::path::{Path, PathBuf};

use hive_config::Paths;
use hive_config::files::{self, FileError, name_of};
use hive_manifest::{MANIFEST_NAME, Trust, parse_agent};
use serde::{Deserialize, Serialize};

use super::stored::{decode, encode};
use super::{BUNDLED, Catalog, CatalogError, Release};
use crate::component::sha256;
use crate::{Component, Entry, LoadError, Plugin, Source, builtin, folder, pins};

/// An install from a folder copies no name that starts with a dot, so a folder cannot bring one.
pub(crate) const RECEIPT: &str = ".receipt.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub catalog: String,
    /// None for the bundled catalog, whose agents are read from the binary and so never go stale.
    pub signed: Option<Signed>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signed {
    /// The catalog's pinned key.
    pub root: String,
    pub signer: String,
    pub release: Release,
}

impl Receipt {
    pub(crate) fn read(folder: &Path) -> Result<Option<(Receipt, String)>, FileError> {
        let path = folder.join(RECEIPT);
        let Some(bytes) = files::optional(files::read(&path, 1 << 20))? else { return Ok(None) };
        Ok(Some((decode(&bytes, &path)?, sha256(&bytes))))
    }

    /// The agent that this describes, ready to install. `read` gives a listed file's bytes.
    pub(super) fn plugin(
        &self,
        id: &str,
        mut read: impl FnMut(&super::Listed) -> Result<Vec<u8>, CatalogError>,
    ) -> Result<Plugin, CatalogError> {
        let receipt = (PathBuf::from(RECEIPT), encode(self));
        let Some(Signed { release, .. }) = &self.signed else {
            let Entry { agent, warnings, component, .. } = builtin::bundled_entry(id)?;
            return Ok(Plugin {
                agent: (*agent).clone(),
                warnings,
                component,
                pin: None,
                files: vec![receipt],
            });
        };
        release.check_files()?;
        let mut files = Vec::new();
        for listed in &release.files {
            let bytes = read(listed)?;
            listed.check(&bytes)?;
            files.push((PathBuf::from(&listed.path), bytes));
        }
        let file = |name: &Path| {
            let found = files.iter().find(|(known, _)| known == name);
            found.map(|(_, bytes)| bytes).ok_or(CatalogError::Disagrees("files"))
        };
        let name = Path::new(MANIFEST_NAME);
        let parsed = parse_agent(file(name)?, name, Trust::Trusted).map_err(LoadError::from)?;
        release.check_describes(id, &parsed.value)?;
        let component = parsed.value.provider.as_ref().map(|it| file(&it.component)).transpose()?;
        let component = component.map(|bytes| Component::new(bytes.clone()));
        let pin = Some(sha256(&receipt.1));
        files.push(receipt);
        Ok(Plugin { agent: parsed.value, warnings: parsed.warnings, component, pin, files })
    }

    /// As [`Receipt::plugin`], from a copy on disk.
    pub(super) fn plugin_in(&self, folder: &Path) -> Result<Plugin, CatalogError> {
        self.plugin(&name_of(folder), |listed| {
            Ok(folder::read_within(folder, &folder.join(&listed.path), folder::MAX_COMPONENT_BYTES)?)
        })
    }

    /// Catalogs are matched by key, so that adding one again under another name lifts no revocation.
    pub(super) fn check_not_revoked(&self, id: &str, catalogs: &[Catalog]) -> Result<(), CatalogError> {
        let Some(signed) = &self.signed else { return Ok(()) };
        let mut own = catalogs.iter().filter(|catalog| catalog.index.root == signed.root);
        own.try_for_each(|catalog| catalog.index.check_not_revoked(id, &signed.release.version))
    }
}

/// Loads an installed agent that came from a catalog. None if it did not.
pub(crate) fn load(paths: &Paths, folder: &Path, catalogs: &[Catalog]) -> Option<Result<Entry, LoadError>> {
    let attempt = || match Receipt::read(folder).transpose()? {
        // The user has put a manifest of their own there.
        Ok((receipt, _)) if receipt.catalog == BUNDLED && folder::manifest_in(folder).is_ok() => None,
        Ok((receipt, digest)) => Some(entry(paths, folder, receipt, &digest, catalogs)),
        Err(error) => Some(Err(error.into())),
    };
    // An update may have swapped the folder between two reads.
    attempt().filter(Result::is_ok).or_else(attempt)
}

fn entry(
    paths: &Paths,
    folder: &Path,
    receipt: Receipt,
    digest: &String,
    catalogs: &[Catalog],
) -> Result<Entry, LoadError> {
    let id = name_of(folder);
    if receipt.signed.is_none() {
        // A later hive may have it built in.
        if let Some(entry) = builtin::BUILTINS.entries.iter().find(|entry| entry.id() == id) {
            return Ok(entry.clone());
        }
        return Ok(Entry { receipt: Some(receipt.into()), ..builtin::bundled_entry(&id)? });
    }
    let changed = |cause: String| {
        LoadError::refused(format!(
            "it changed after it was installed: {cause}; run `hive agents install {id}`"
        ))
    };
    if !pins::read(paths, &id)?.contains(digest) {
        return Err(changed(format!("{RECEIPT} does not match its checksum")));
    }
    // Its revocations are in a file that cannot be read.
    Catalog::read(paths, &receipt.catalog)?;
    receipt.check_not_revoked(&id, catalogs).map_err(LoadError::refused)?;
    let Plugin { agent, warnings, component, .. } =
        receipt.plugin_in(folder).map_err(|it| changed(it.to_string()))?;
    let parsed = hive_manifest::Parsed { value: agent, warnings };
    let entry = Entry::new(parsed, Source::Catalog, folder.join(MANIFEST_NAME), component);
    Ok(Entry { receipt: Some(receipt.into()), ..entry })
}
