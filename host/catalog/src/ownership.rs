//! Which files in an agent's folder hive put there. Only those may be deleted.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use hive_config::Paths;
use hive_config::files::{self, FileError, name_of};
use hive_manifest::{MANIFEST_NAME, Trust};
use serde::{Deserialize, Serialize};

use crate::catalogs::{RECEIPT, Receipt};
use crate::component::sha256;
use crate::{Plugin, folder, pins};

/// What an install from a folder wrote. A catalog's receipt lists its files itself.
const RECORD: &str = ".installed.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    /// Each with its SHA-256.
    files: BTreeMap<String, String>,
}

/// The files, links and empty folders beneath an agent's folder, by their paths within it.
#[derive(Default)]
pub(crate) struct Contents {
    /// As hive wrote them.
    pub installed: Vec<PathBuf>,
    /// Added or edited by the user.
    pub own: Vec<PathBuf>,
    /// The receipt and the record.
    pub records: Vec<PathBuf>,
}

impl Contents {
    /// Empty if there is no such folder. A link to one is not followed.
    pub fn of(paths: &Paths, folder: &Path) -> Result<Contents, FileError> {
        let mut contents = Contents::default();
        if !is_folder(folder) {
            return Ok(contents);
        }
        let digests = digests(paths, folder);
        for name in leaves(folder).map_err(FileError::at(folder))? {
            let path = folder.join(&name);
            let is_unchanged = |digest: &String| {
                !path.is_symlink()
                    && files::read(&path, folder::MAX_COMPONENT_BYTES).is_ok_and(|it| sha256(&it) == *digest)
            };
            let list = match name.to_str() {
                Some(RECORD | RECEIPT) => &mut contents.records,
                Some(name) if digests.get(name).is_some_and(is_unchanged) => &mut contents.installed,
                _ => &mut contents.own,
            };
            list.push(name);
        }
        Ok(contents)
    }
}

pub(crate) fn write_record<'a>(
    folder: &Path,
    written: impl IntoIterator<Item = &'a (PathBuf, Vec<u8>)>,
) -> Result<(), FileError> {
    let record = Record { version: VERSION, files: digests_of(written) };
    files::replace(&folder.join(RECORD), &serde_json::to_vec_pretty(&record).expect("it is all text"))
}

fn digests_of<'a>(files: impl IntoIterator<Item = &'a (PathBuf, Vec<u8>)>) -> BTreeMap<String, String> {
    files.into_iter().map(|(name, bytes)| (name.to_string_lossy().into_owned(), sha256(bytes))).collect()
}

/// Whatever cannot be read here proves nothing, so the files count as the user's.
fn digests(paths: &Paths, folder: &Path) -> BTreeMap<String, String> {
    if let Ok(Some((Receipt { signed: Some(signed), .. }, _))) = Receipt::read(folder) {
        return signed.release.files.into_iter().map(|file| (file.path, file.sha256)).collect();
    }
    let record = files::read(&folder.join(RECORD), 1 << 20).ok();
    let record = record.and_then(|bytes| serde_json::from_slice::<Record>(&bytes).ok());
    let pinned = || {
        let plugin = Plugin::read(&folder.join(MANIFEST_NAME), Trust::Trusted).ok()?;
        pins::read(paths, &name_of(folder))
            .ok()?
            .contains(plugin.pin.as_ref()?)
            .then(|| digests_of(&plugin.files))
    };
    record.filter(|it| it.version == VERSION).map(|it| it.files).or_else(pinned).unwrap_or_default()
}

pub(crate) fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|it| it.is_dir())
}

fn leaves(root: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut found, mut waiting) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = waiting.pop() {
        let entries = fs::read_dir(root.join(&folder))?.collect::<io::Result<Vec<_>>>()?;
        if entries.is_empty() && folder != Path::new("") {
            found.push(folder.clone());
        }
        for entry in entries {
            let list = if entry.file_type()?.is_dir() { &mut waiting } else { &mut found };
            list.push(folder.join(entry.file_name()));
        }
    }
    found.sort();
    Ok(found)
}

/// Gives `name` a second place, beneath `to`. It stays in `from`, so a kill at any step loses nothing.
pub(crate) fn link(from: &Path, to: &Path, name: &Path) -> io::Result<()> {
    let mut within = PathBuf::new();
    for part in name {
        within.push(part);
        let (source, copy) = (from.join(&within), to.join(&within));
        if !is_folder(&source) {
            fs::hard_link(source, copy)?;
        } else if !is_folder(&copy) {
            fs::create_dir(&copy)?;
            let mode = fs::metadata(source)?.mode() | 0o700;
            fs::set_permissions(copy, fs::Permissions::from_mode(mode))?;
        }
    }
    Ok(())
}
