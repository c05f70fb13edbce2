//! The catalogs that the user added, and what is left to tell the user.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hive_config::Paths;
use hive_config::files::{self, ConfigLock, FileError};
use hive_manifest::{Detection, Parsed, is_agent_id, parse_detection, printable};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{CatalogError, Index, Listed};
use crate::component::sha256;
use crate::{Failure, LoadError, Source};

const VERSION: u32 = 1;
const MAX_BYTES: usize = 64 << 20;

type ShippedRules = (PathBuf, Parsed<Detection>);

/// One file holds all of it, so that its index and its files change together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    pub name: String,
    pub location: String,
    /// The last one that was accepted. Its `root` is the pinned key.
    pub index: Index,
    /// Its detection files, by name.
    pub(super) rules: BTreeMap<String, ShippedFile>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) prices: Option<ShippedFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ShippedFile {
    /// The digest in the index, which differs from that of `text` if the file had a byte-order mark.
    published: String,
    sha256: String,
    text: String,
}

impl ShippedFile {
    pub fn new(listed: &Listed, text: String) -> ShippedFile {
        ShippedFile { published: listed.sha256.clone(), sha256: sha256(text.as_bytes()), text }
    }

    pub fn is_copy_of(&self, listed: &Listed) -> bool {
        self.published == listed.sha256 && self.checked_text(&listed.path).is_ok()
    }

    pub fn checked_text(&self, name: &str) -> Result<&str, LoadError> {
        match sha256(self.text.as_bytes()) == self.sha256 {
            true => Ok(&self.text),
            false => Err(LoadError::refused(CatalogError::Checksum(name.to_owned()))),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    value: T,
}

pub(super) fn encode(value: impl Serialize) -> Vec<u8> {
    serde_json::to_vec_pretty(&Versioned { version: VERSION, value }).expect("it is plain data")
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8], path: &Path) -> Result<T, FileError> {
    let refused = |error: serde_json::Error| FileError::refused(path, error.to_string());
    match serde_json::from_slice::<Versioned<()>>(bytes).map_err(refused)?.version {
        VERSION => serde_json::from_slice(bytes).map_err(refused),
        other => Err(FileError::refused(path, format!("has version {other}, but this hive reads {VERSION}"))),
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, FileError> {
    files::optional(files::read(path, MAX_BYTES))?.map(|bytes| decode(&bytes, path)).transpose()
}

impl Catalog {
    pub(super) fn file(paths: &Paths, name: &str) -> PathBuf {
        paths.catalogs().join(format!("{name}.json"))
    }

    pub(super) fn read(paths: &Paths, name: &str) -> Result<Option<Catalog>, FileError> {
        if is_agent_id(name) { read(&Catalog::file(paths, name)) } else { Ok(None) }
    }

    /// In the order of their names, with the files that cannot be read.
    pub(crate) fn all(paths: &Paths) -> (Vec<Catalog>, Vec<Failure>) {
        let (mut catalogs, mut failures) = (Vec::new(), Vec::new());
        for file in files::list(&paths.catalogs()).unwrap_or_default() {
            let Some(name) = files::name_of(&file).strip_suffix(".json").map(str::to_owned) else { continue };
            match Catalog::read(paths, &name) {
                Ok(catalog) => {
                    let prices = catalog.as_ref().and_then(|it| it.prices.as_ref());
                    let altered = prices.and_then(|it| it.checked_text(crate::prices::NAME).err());
                    failures.extend(altered.map(|error| failure(&subject(&name), file, error)));
                    catalogs.extend(catalog);
                }
                Err(error) => failures.push(failure(&subject(&name), file, error.into())),
            }
        }
        (catalogs, failures)
    }

    pub(super) fn write(&self, paths: &Paths, _lock: &ConfigLock) -> Result<(), FileError> {
        files::replace(&Catalog::file(paths, &self.name), &encode(self))
    }

    /// Keeps its index past its removal, so that adding it again takes no older index or retired key.
    pub(super) fn remember(&self, paths: &Paths, _lock: &ConfigLock) -> Result<(), FileError> {
        let removed = Catalog { rules: BTreeMap::new(), prices: None, ..self.clone() };
        files::replace(&Catalog::memory(paths, &self.location, &self.index.root), &encode(removed))
    }

    pub(super) fn last_seen(paths: &Paths, location: &str, root: &str) -> Result<Option<Index>, FileError> {
        Ok(read::<Catalog>(&Catalog::memory(paths, location, root))?.map(|removed| removed.index))
    }

    /// One key may sign several catalogs, each with a sequence of its own.
    fn memory(paths: &Paths, location: &str, root: &str) -> PathBuf {
        let name = sha256(format!("{root} {location}").as_bytes());
        paths.state.join("removed-catalogs").join(format!("{name}.json"))
    }

    /// Its detection files, each checked against its digest again.
    pub(crate) fn detections(&self, paths: &Paths) -> Vec<Result<ShippedRules, Box<Failure>>> {
        let read = |(name, rules): (&String, &ShippedFile)| {
            let file = Catalog::file(paths, &self.name).join(name);
            let parsed =
                rules.checked_text(name).and_then(|text| Ok(parse_detection(text.as_bytes(), &file)?));
            match parsed {
                Ok(parsed) => Ok((file, parsed)),
                Err(error) => Err(Box::new(failure(&subject(&self.name), file, error))),
            }
        };
        self.rules.iter().map(read).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Notes {
    pub(super) refused: Vec<Refusal>,
    /// Installs that were asked for where nobody could be asked for consent.
    pub(super) waiting: Vec<super::Pending>,
    /// Agents that were added in the background.
    pub(super) untold: Vec<String>,
    /// For each agent with an update, what its manifest changes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) ahead: BTreeMap<String, Ahead>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Ahead {
    /// The manifests of the installed release and of its update.
    pub manifests: [Listed; 2],
    pub changes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    pub catalog: String,
    pub location: String,
    /// None when the whole index is refused.
    pub id: Option<String>,
    pub code: String,
    pub reason: String,
}

impl Refusal {
    pub(super) fn new(catalog: &Catalog, id: Option<&str>, error: &CatalogError) -> Refusal {
        Refusal {
            catalog: catalog.name.clone(),
            location: catalog.location.clone(),
            id: id.map(str::to_owned),
            code: error.code().to_owned(),
            reason: error.to_string(),
        }
    }
}

impl Notes {
    pub(super) fn read(paths: &Paths) -> Result<Notes, FileError> {
        Ok(read(&Notes::file(paths))?.unwrap_or_default())
    }

    /// Notes that cannot be kept must not hide the outcome that they are about, so this never fails.
    pub(super) fn edit(paths: &Paths, change: impl FnOnce(&mut Notes)) {
        if let Ok(lock) = ConfigLock::take(paths) {
            Notes::edit_locked(paths, &lock, change);
        }
    }

    /// Drops what was noted about an agent that has now been installed or removed. Says whether there was any.
    pub(crate) fn settle(paths: &Paths, id: &str, lock: &ConfigLock) -> bool {
        Notes::edit_locked(paths, lock, |notes| {
            notes.refused.retain(|refusal| refusal.id.as_deref() != Some(id));
            notes.waiting.retain(|pending| pending.id != id);
            notes.untold.retain(|added| added != id);
            notes.ahead.remove(id);
        })
    }

    /// Says whether anything changed.
    pub(super) fn edit_locked(paths: &Paths, _lock: &ConfigLock, change: impl FnOnce(&mut Notes)) -> bool {
        let Ok(before) = Notes::read(paths) else { return false };
        let mut after = before.clone();
        change(&mut after);
        if after != before {
            let _ = files::replace(&Notes::file(paths), &encode(&after));
        }
        after != before
    }

    pub(crate) fn failures(paths: &Paths) -> Vec<Failure> {
        let row = |it: Refusal| {
            let error = LoadError::refused(format!("refused from the catalog {}: {}", it.catalog, it.reason));
            failure(&it.id.unwrap_or_else(|| subject(&it.catalog)), it.location.into(), error)
        };
        match Notes::read(paths) {
            Ok(notes) => notes.refused.into_iter().map(row).collect(),
            Err(error) => vec![failure("catalogs", Notes::file(paths), error.into())],
        }
    }

    fn file(paths: &Paths) -> PathBuf {
        paths.state.join("catalog-notes.json")
    }
}

fn subject(catalog: &str) -> String {
    format!("catalog:{catalog}")
}

fn failure(id: &str, file: PathBuf, error: LoadError) -> Failure {
    Failure { id: printable(id), source: Source::Catalog, file, error }
}
