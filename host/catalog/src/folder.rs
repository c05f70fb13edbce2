//! Reads one agent's folder on disk.

use std::fs;
use std::path::{Path, PathBuf};

use hive_config::files::{self, FileError, name_of};
use hive_config::{LastGood, Paths};
use hive_manifest::{Agent, MANIFEST_NAME, MAX_FILE_BYTES, Trust, parse_agent};

use crate::{Component, Entry, LoadError, Source, pins};

/// Limit on manifests: bytes of a component. A larger one is refused.
pub(crate) const MAX_COMPONENT_BYTES: usize = 20 << 20;

/// Whether this path within a folder names its manifest, in any letter case and with either extension.
pub(crate) fn is_manifest(name: &Path) -> bool {
    matches!(name.to_string_lossy().to_lowercase().as_str(), MANIFEST_NAME | "agent.yml")
}

/// Whether it holds neither a manifest nor a receipt.
pub(crate) fn is_vacant(folder: &Path) -> bool {
    let has_none = |files: Vec<PathBuf>| !files.iter().any(|file| is_manifest(name_of(file).as_ref()));
    files::list(folder).is_ok_and(has_none) && !folder.join(crate::catalogs::RECEIPT).exists()
}

pub(crate) fn manifest_in(folder: &Path) -> Result<PathBuf, FileError> {
    let mut found = files::list(folder)?;
    found.retain(|path| is_manifest(name_of(path).as_ref()));
    match found.as_slice() {
        [one] => Ok(one.clone()),
        [] => Err(FileError::refused(folder, format!("holds no {MANIFEST_NAME}"))),
        [first, second, ..] => Err(FileError::refused(
            folder,
            format!("holds both {} and {}; keep one", name_of(first), name_of(second)),
        )),
    }
}

/// Refuses a link that leads out of `folder`.
pub(crate) fn check_within(folder: &Path, path: &Path) -> Result<(), FileError> {
    let real = |path| fs::canonicalize(path).map_err(FileError::at(path));
    if path.is_symlink() && !real(path)?.starts_with(real(folder)?) {
        return Err(FileError::refused(path, "is a link out of the agent's folder"));
    }
    Ok(())
}

pub(crate) fn read_within(folder: &Path, path: &Path, limit: usize) -> Result<Vec<u8>, FileError> {
    check_within(folder, path)?;
    files::read(path, limit)
}

pub(crate) fn component_of(folder: &Path, agent: &Agent) -> Result<Option<Component>, FileError> {
    let Some(provider) = &agent.provider else { return Ok(None) };
    Ok(Some(Component::new(read_within(folder, &folder.join(&provider.component), MAX_COMPONENT_BYTES)?)))
}

pub(crate) fn check_name(folder: &Path, id: &str) -> Result<(), LoadError> {
    let folder = name_of(folder);
    if folder != id {
        return Err(LoadError::WrongFolder { folder, id: id.to_owned() });
    }
    Ok(())
}

/// Loads an installed or a repository's agent, and keeps a copy of what loaded.
pub(crate) fn load(
    paths: &Paths,
    folder: &Path,
    source: Source,
    copies: &LastGood,
) -> Result<Entry, LoadError> {
    let (entry, manifest) = read(paths, folder, source)?;
    let copy = Path::new(entry.id());
    if let (Some(provider), Some(component)) = (&entry.agent.provider, &entry.component) {
        copies.keep(copy.join(&provider.component), &folder.join(&provider.component), component.bytes());
    }
    copies.keep(copy.join(MANIFEST_NAME), &entry.file, &manifest);
    Ok(entry)
}

/// The agent as it was when `folder` last loaded.
pub(crate) fn recall(paths: &Paths, folder: &Path, source: Source, copies: &LastGood) -> Option<Entry> {
    let (entry, _) = read(paths, &copies.path(name_of(folder)), source).ok()?;
    Some(Entry { file: manifest_in(folder).unwrap_or_else(|_| folder.join(MANIFEST_NAME)), ..entry })
}

/// Only an installed agent can be trusted.
fn read(paths: &Paths, folder: &Path, source: Source) -> Result<(Entry, Vec<u8>), LoadError> {
    let file = manifest_in(folder)?;
    let manifest = read_within(folder, &file, MAX_FILE_BYTES)?;
    let pinned = if source == Source::Installed { pins::read(paths, &name_of(folder))? } else { Vec::new() };
    let entry = if pinned.is_empty() {
        Entry::new(parse_agent(&manifest, &file, Trust::Plain)?, source, file, None)
    } else {
        let parsed = parse_agent(&manifest, &file, Trust::Trusted)?;
        let component = component_of(folder, &parsed.value)?;
        if pinned.contains(&pins::digest(&manifest, component.as_ref())) {
            Entry::new(parsed, Source::Trusted, file, component)
        } else {
            // A manifest that asks for nothing needs no pin.
            let plain =
                parse_agent(&manifest, &file, Trust::Plain).map_err(|_| LoadError::ChangedSinceTrusted)?;
            Entry::new(plain, source, file, None)
        }
    };
    check_name(folder, entry.id())?;
    Ok((entry, manifest))
}
