//! Installs and removals. One that is killed at any step leaves the old copy or the new one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hive_manifest::{
    Agent, MANIFEST_NAME, MAX_FILE_BYTES, Problems, Provider, Trust, is_agent_id, parse_agent,
};

use crate::builtin::{self, is_builtin};
use crate::catalogs::{Notes, Receipt};
use crate::files::{self, ConfigLock, FileError, name_of};
use crate::{Component, EmbeddedPlugin, LoadError, Paths, Settings, SettingsError, folder, pins};

const MAX_ENTRIES: usize = 1000;
const MAX_TOTAL_BYTES: usize = 50 << 20;
const BUILD_FOLDERS: &[&str] = &["target", "node_modules"];
/// The registry skips it, as it does every name that starts with a dot.
const STAGING: &str = ".staging";
/// Holds the last replaced copy of each agent or detection file, since it may have been edited in place.
pub(crate) const REPLACED: &str = ".replaced";

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error("the provider of {id} is refused: {reason}")]
    Provider { id: String, reason: String },
    #[error("{0} is built in, so it cannot be removed; switch it off instead")]
    Builtin(String),
    #[error("{0:?} is not an installed agent")]
    NotInstalled(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installed {
    pub id: String,
    pub folder: PathBuf,
    /// Where the files that it replaced are now.
    pub kept: Option<PathBuf>,
}

/// An agent's folder, checked and held in memory, so that the bytes approved are the bytes installed.
#[derive(Debug)]
pub struct Plugin {
    pub agent: Agent,
    pub warnings: Problems,
    pub component: Option<Component>,
    pub(crate) pin: Option<String>,
    pub(crate) files: Vec<(PathBuf, Vec<u8>)>,
}

impl Plugin {
    /// Reads a folder of any name, or a manifest alone with its component.
    pub fn read(path: &Path, trust: Trust) -> Result<Plugin, LoadError> {
        let is_folder = fs::metadata(path).map_err(FileError::at(path))?.is_dir();
        let (root, file) = if is_folder {
            (path, folder::manifest_in(path)?)
        } else {
            let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
            (parent.unwrap_or(Path::new(".")), path.to_owned())
        };
        let manifest = folder::read_within(root, &file, MAX_FILE_BYTES)?;
        let mut plugin = Plugin::new(manifest, &file, trust, |agent| folder::component_of(root, agent))?;
        if is_folder {
            plugin.add_other_files(root, &file)?;
        }
        Ok(plugin)
    }

    /// A plugin that ships with hive, as a trusted one.
    pub fn from_embedded(embedded: &EmbeddedPlugin) -> Result<Plugin, LoadError> {
        let file = |name: &Path| {
            builtin::file_in(embedded.files, name)
                .ok_or_else(|| FileError::refused(name, "is not in this build of hive"))
        };
        let name = Path::new(MANIFEST_NAME);
        Plugin::new(file(name)?.to_vec(), name, Trust::Trusted, |agent| {
            agent.provider.as_ref().map(|provider| file(&provider.component).map(Component::new)).transpose()
        })
    }

    fn new(
        manifest: Vec<u8>,
        file: &Path,
        trust: Trust,
        find_component: impl FnOnce(&Agent) -> Result<Option<Component>, FileError>,
    ) -> Result<Plugin, LoadError> {
        let parsed = parse_agent(&manifest, file, trust)?;
        let component = find_component(&parsed.value)?;
        let pin = (trust == Trust::Trusted).then(|| pins::digest(&manifest, component.as_ref()));
        let mut files = vec![(PathBuf::from(MANIFEST_NAME), manifest)];
        if let (Some(provider), Some(component)) = (&parsed.value.provider, &component) {
            files.push((provider.component.clone(), component.bytes().to_vec()));
        }
        Ok(Plugin { agent: parsed.value, warnings: parsed.warnings, component, pin, files })
    }

    fn add_other_files(&mut self, root: &Path, manifest: &Path) -> Result<(), FileError> {
        let mut waiting = files::list(root)?;
        let (mut entries, mut total_bytes) = (0, 0);
        while let Some(path) = waiting.pop() {
            let name = path.strip_prefix(root).unwrap_or(&path).to_owned();
            let is_held = path == manifest || self.files.iter().any(|(held, _)| *held == name);
            if is_held || BUILD_FOLDERS.contains(&name_of(&path).as_str()) {
                continue;
            }
            folder::check_within(root, &path)?;
            if path.is_dir() {
                waiting.extend(files::list(&path)?);
            } else {
                let bytes = files::read(&path, folder::MAX_COMPONENT_BYTES)?;
                total_bytes += bytes.len();
                self.files.push((name, bytes));
            }
            entries += 1;
            if entries > MAX_ENTRIES || total_bytes > MAX_TOTAL_BYTES {
                let limits = format!("holds more than {MAX_ENTRIES} files or {} MiB", MAX_TOTAL_BYTES >> 20);
                return Err(FileError::refused(root, limits));
            }
        }
        Ok(())
    }

    /// Whether installing it displaces a built-in agent, which a user should confirm first.
    pub fn replaces_builtin(&self) -> bool {
        is_builtin(&self.agent.id)
    }

    /// Whether the installed copy has the same files. None if there is no such copy.
    pub fn equals_installed(&self, paths: &Paths) -> Option<bool> {
        let folder = Some(paths.agents().join(&self.agent.id)).filter(|it| it.symlink_metadata().is_ok())?;
        let is_there = |(name, bytes): &(PathBuf, Vec<u8>)| {
            files::read(&folder.join(name), bytes.len()).is_ok_and(|found| found == *bytes)
        };
        Some(self.files.iter().all(is_there))
    }

    /// Whether the installed copy holds anything that neither this one nor a catalog could give back.
    fn would_lose_files(&self, paths: &Paths) -> bool {
        let folder = paths.agents().join(&self.agent.id);
        let is_from_catalog = matches!(Receipt::read(&folder), Ok(Some(_)));
        let differs = |is_equal: bool| !is_equal || count_files(&folder) != self.files.len();
        !is_from_catalog && self.equals_installed(paths).is_some_and(differs)
    }

    /// Installs it over any earlier copy. `check_exports` is asked first whether the component, if there
    /// is one, has the capabilities that the manifest claims.
    pub fn install(
        &self,
        paths: &Paths,
        check_exports: impl FnOnce(&Provider, &Component) -> Result<(), String>,
    ) -> Result<Installed, InstallError> {
        let id = &self.agent.id;
        if let (Some(provider), Some(component)) = (&self.agent.provider, &self.component) {
            check_exports(provider, component)
                .map_err(|reason| InstallError::Provider { id: id.clone(), reason })?;
        }
        self.put_in_place(paths, &ConfigLock::take(paths)?)
    }

    pub(crate) fn put_in_place(&self, paths: &Paths, lock: &ConfigLock) -> Result<Installed, InstallError> {
        let id = &self.agent.id;
        let old_pins = pins::read(paths, id)?;
        // Settings that cannot be read are listed among the load failures, and need not stop an install.
        let _ = Settings::edit(paths, lock, |settings| settings.declined.retain(|declined| declined != id));
        let (staging, target) = (fresh_staging(paths, lock)?, paths.agents().join(id));
        let copy = staging.join("new");
        self.write_into(&copy).map_err(FileError::at(&copy))?;

        pins::write(paths, id, old_pins.into_iter().chain(self.pin.clone()).collect(), lock)?;
        let kept = self.would_lose_files(paths).then(|| paths.agents().join(REPLACED).join(id));
        let earlier = swap(&copy, &target, &staging).map_err(FileError::at(&target))?;
        if let (Some(earlier), Some(kept)) = (earlier, &kept) {
            keep(&earlier, kept, &staging).map_err(FileError::at(kept))?;
        }
        pins::write(paths, id, self.pin.iter().cloned().collect(), lock)?;
        fs::remove_dir_all(&staging).map_err(FileError::at(&staging))?;
        Notes::settle(paths, id, lock);
        Ok(Installed { id: id.clone(), folder: target, kept })
    }

    pub(crate) fn write_into(&self, folder: &Path) -> io::Result<()> {
        for (name, bytes) in &self.files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            let mut file = File::create(path)?;
            file.write_all(bytes)?;
            file.sync_all()?;
        }
        Ok(())
    }
}

/// Removes an installed agent, broken or not, and records that it is not to be added again by itself.
pub fn remove(paths: &Paths, id: &str) -> Result<Installed, InstallError> {
    let lock = ConfigLock::take(paths)?;
    let listed = files::optional(files::list(&paths.agents()))?.unwrap_or_default();
    let was_listed = Notes::settle(paths, id, &lock);
    let Some(folder) = listed.into_iter().find(|folder| name_of(folder) == id) else {
        let id = id.to_owned();
        if was_listed {
            // It only waited, or was refused. Removing it turns it down.
            Settings::edit(paths, &lock, |settings| settings.decline(&id))?;
            return Ok(Installed { folder: paths.agents().join(&id), id, kept: None });
        }
        return Err(if is_builtin(&id) { InstallError::Builtin(id) } else { InstallError::NotInstalled(id) });
    };
    if is_agent_id(id) {
        Settings::edit(paths, &lock, |settings| settings.decline(id))?;
    }
    let staging = fresh_staging(paths, &lock)?;
    fs::rename(&folder, staging.join("old")).map_err(FileError::at(&folder))?;
    pins::write(paths, id, Vec::new(), &lock)?;
    fs::remove_dir_all(&staging).map_err(FileError::at(&staging))?;
    Ok(Installed { id: id.to_owned(), folder, kept: None })
}

/// Also clears what a killed install left.
fn fresh_staging(paths: &Paths, _lock: &ConfigLock) -> Result<PathBuf, FileError> {
    let staging = paths.agents().join(STAGING);
    files::optional(fs::remove_dir_all(&staging).map_err(FileError::at(&staging)))?;
    fs::create_dir_all(&staging).map_err(FileError::at(&staging))?;
    Ok(staging)
}

fn count_files(folder: &Path) -> usize {
    let count = |entry: fs::DirEntry| {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) { count_files(&entry.path()) } else { 1 }
    };
    fs::read_dir(folder).into_iter().flatten().flatten().map(count).sum()
}

/// What was kept before goes into `staging`, to be deleted with it.
fn keep(earlier: &Path, kept: &Path, staging: &Path) -> io::Result<()> {
    kept.parent().map_or(Ok(()), fs::create_dir_all)?;
    if kept.symlink_metadata().is_ok() {
        fs::rename(kept, staging.join("older"))?;
    }
    fs::rename(earlier, kept)
}

/// Returns where in `staging` the earlier copy is, if there was one.
fn swap(copy: &Path, target: &Path, staging: &Path) -> io::Result<Option<PathBuf>> {
    if fs::symlink_metadata(target).is_err() {
        return fs::rename(copy, target).map(|()| None);
    }
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, copy, CWD, target, RenameFlags::EXCHANGE).is_ok() {
            return Ok(Some(copy.to_owned()));
        }
    }
    // Where folders cannot be exchanged, there is a moment with neither copy in place.
    let old = staging.join("old");
    fs::rename(target, &old)?;
    fs::rename(copy, target).or_else(|error| fs::rename(&old, target).and(Err(error)))?;
    Ok(Some(old))
}
