//! Installs and removals. One that is killed at any step leaves the old copy or the new one.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hive_config::files::{self, ConfigLock, FileError, name_of};
use hive_config::{Paths, Settings, SettingsError};
use hive_manifest::{
    Agent, MANIFEST_NAME, MAX_FILE_BYTES, Problems, Provider, Trust, is_agent_id, parse_agent,
};

use crate::builtin::{self, is_builtin};
use crate::catalogs::{Notes, RECEIPT};
use crate::ownership::{self, Contents};
use crate::{Component, EmbeddedPlugin, LoadError, folder, pins};

/// Limit on manifests: entries of an agent's folder. More are refused.
const MAX_ENTRIES: usize = 1000;
/// Limit on manifests: bytes of an agent's folder. More are refused.
const MAX_TOTAL_BYTES: usize = 50 << 20;
const BUILD_FOLDERS: &[&str] = &["target", "node_modules"];
/// The registry skips it, as it does every name that starts with a dot.
const STAGING: &str = ".staging";
/// Holds the replaced copies of agents and detection files, since they may have been edited in place.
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Removed {
    pub folder: PathBuf,
    /// What hive did not install, or the user has edited since.
    pub kept: Vec<PathBuf>,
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

    pub(crate) fn manifest(&self) -> &[u8] {
        self.file(Path::new(MANIFEST_NAME)).unwrap_or_default()
    }

    fn file(&self, name: &Path) -> Option<&[u8]> {
        self.files.iter().find(|(known, _)| known == name).map(|(_, bytes)| &bytes[..])
    }

    /// Whether installing it displaces a built-in agent, which a user should confirm first.
    pub fn replaces_builtin(&self) -> bool {
        is_builtin(&self.agent.id)
    }

    /// Whether the installed copy has the same files. None if there is no such copy.
    pub fn equals_installed(&self, paths: &Paths) -> Option<bool> {
        let folder = Some(paths.agents().join(&self.agent.id)).filter(|it| it.symlink_metadata().is_ok())?;
        Some(self.files.iter().all(|(name, _)| self.is_same_in(&folder, name)))
    }

    fn is_same_in(&self, folder: &Path, name: &Path) -> bool {
        self.file(name)
            .is_some_and(|bytes| files::read(&folder.join(name), bytes.len()).is_ok_and(|it| it == bytes))
    }

    /// Whether a file of the user's can stay where it is, beside this plugin's.
    fn leaves_room_for(&self, name: &Path) -> bool {
        !folder::is_manifest(name)
            && !self.files.iter().any(|(own, _)| own.starts_with(name) || name.starts_with(own))
    }

    /// Whether the installed copy holds anything that would be gone, and that no catalog could give back.
    fn would_lose_files(&self, folder: &Path, earlier: &Contents) -> bool {
        let is_from_catalog = earlier.records.contains(&RECEIPT.into());
        let displaced = earlier.own.iter().filter(|name| !self.leaves_room_for(name));
        let mut going = displaced.chain(earlier.installed.iter().filter(|_| !is_from_catalog));
        going.any(|name| !self.is_same_in(folder, name))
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
        let earlier = Contents::of(paths, &target)?;
        self.write_into(&copy).map_err(FileError::at(&copy))?;
        for name in earlier.own.iter().filter(|name| self.leaves_room_for(name)) {
            ownership::link(&target, &copy, name).map_err(FileError::at(&target.join(name)))?;
        }
        if self.file(Path::new(RECEIPT)).is_none() {
            // Installing a folder onto itself, as to trust an edit, must not make the user's only copy hive's.
            let was_own = |name: &PathBuf| earlier.own.contains(name) && self.is_same_in(&target, name);
            ownership::write_record(&copy, self.files.iter().filter(|(name, _)| !was_own(name)))?;
        }
        let is_link_or_file = target.symlink_metadata().is_ok_and(|it| !it.is_dir());
        let is_kept = is_link_or_file || self.would_lose_files(&target, &earlier);
        let kept = is_kept.then(|| keep(paths, &target, &earlier, &staging)).transpose()?;

        pins::write(paths, id, old_pins.into_iter().chain(self.pin.clone()).collect(), lock)?;
        swap(&copy, &target, &staging).map_err(FileError::at(&target))?;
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
/// The user's own files stay in its folder.
pub fn remove(paths: &Paths, id: &str) -> Result<Removed, InstallError> {
    let lock = ConfigLock::take(paths)?;
    let listed = files::optional(files::list(&paths.agents()))?.unwrap_or_default();
    let was_listed = Notes::settle(paths, id, &lock);
    let Some(folder) = listed.into_iter().find(|folder| name_of(folder) == id) else {
        let id = id.to_owned();
        if was_listed {
            // It only waited, or was refused. Removing it turns it down.
            Settings::edit(paths, &lock, |settings| settings.decline(&id))?;
            return Ok(Removed { folder: paths.agents().join(&id), kept: Vec::new() });
        }
        return Err(if is_builtin(&id) { InstallError::Builtin(id) } else { InstallError::NotInstalled(id) });
    };
    if is_agent_id(id) {
        Settings::edit(paths, &lock, |settings| settings.decline(id))?;
    }
    let contents = Contents::of(paths, &folder)?;
    let staging = fresh_staging(paths, &lock)?;
    let rest = staging.join("rest");
    let kept = gather_own(&folder, &contents, &rest).map_err(FileError::at(&folder))?;
    let gone = if kept.is_empty() {
        fs::rename(&folder, staging.join("old"))
    } else {
        swap(&rest, &folder, &staging)
    };
    gone.map_err(FileError::at(&folder))?;
    pins::write(paths, id, Vec::new(), &lock)?;
    fs::remove_dir_all(&staging).map_err(FileError::at(&staging))?;
    Ok(Removed { folder, kept })
}

/// Makes `rest` what is to be left of `folder`, and names that. A manifest gets a name under which it does not load.
fn gather_own(folder: &Path, contents: &Contents, rest: &Path) -> io::Result<Vec<PathBuf>> {
    fs::create_dir(rest)?;
    if folder.symlink_metadata()?.is_file() {
        return Err(io::Error::other("it is a file that hive did not install"));
    }
    let (manifests, others): (Vec<_>, Vec<_>) =
        contents.own.iter().partition(|name| folder::is_manifest(name));
    let mut kept = BTreeSet::new();
    for name in others {
        ownership::link(folder, rest, name)?;
        // A folder that is all the user's is named once.
        let top = Path::new(name.iter().next().unwrap_or_default());
        let is_shared = contents.installed.iter().any(|it| it.starts_with(top));
        kept.insert(folder.join(if is_shared { name } else { top }));
    }
    for name in manifests {
        let inert = unused(&rest.join(name).with_added_extension("removed"));
        fs::hard_link(folder.join(name), &inert)?;
        kept.insert(folder.join(name_of(&inert)));
    }
    Ok(kept.into_iter().collect())
}

/// `path`, or else the first of `path.2`, `path.3` and so on that is free.
pub(crate) fn unused(path: &Path) -> PathBuf {
    let numbered = (2_u64..).map(|number| path.with_added_extension(number.to_string()));
    let free = std::iter::once(path.to_owned()).chain(numbered).find(|it| it.symlink_metadata().is_err());
    free.expect("the numbers do not run out")
}

/// Also clears what a killed install left.
fn fresh_staging(paths: &Paths, _lock: &ConfigLock) -> Result<PathBuf, FileError> {
    let staging = paths.agents().join(STAGING);
    files::optional(fs::remove_dir_all(&staging).map_err(FileError::at(&staging)))?;
    fs::create_dir_all(&staging).map_err(FileError::at(&staging))?;
    Ok(staging)
}

/// Puts a whole copy of `folder` among the replaced ones, and says where.
fn keep(paths: &Paths, folder: &Path, contents: &Contents, staging: &Path) -> Result<PathBuf, FileError> {
    let (copy, replaced) = (staging.join("kept"), paths.agents().join(REPLACED));
    let kept = replaced.join(name_of(folder));
    // The copy that was kept before is deleted with `staging`, unless it holds anything of the user's.
    let is_spare = ownership::is_folder(&kept) && Contents::of(paths, &kept)?.own.is_empty();
    let put = || {
        if ownership::is_folder(folder) {
            fs::create_dir(&copy)?;
            let mut names = contents.installed.iter().chain(&contents.own).chain(&contents.records);
            names.try_for_each(|name| ownership::link(folder, &copy, name))?;
        } else {
            fs::hard_link(folder, &copy)?;
        }
        fs::create_dir_all(&replaced)?;
        if kept.symlink_metadata().is_ok() {
            fs::rename(&kept, if is_spare { staging.join("older") } else { unused(&kept) })?;
        }
        fs::rename(&copy, &kept)
    };
    put().map_err(FileError::at(&kept))?;
    Ok(kept)
}

/// The earlier copy, if there was one, ends up in `staging`.
fn swap(copy: &Path, target: &Path, staging: &Path) -> io::Result<()> {
    if fs::symlink_metadata(target).is_err() {
        return fs::rename(copy, target);
    }
    if hive_os::files::exchange(copy, target).is_ok() {
        return Ok(());
    }
    // Where folders cannot be exchanged, there is a moment with neither copy in place.
    let old = staging.join("old");
    fs::rename(target, &old)?;
    fs::rename(copy, target).or_else(|error| fs::rename(&old, target).and(Err(error)))
}
