//! The agents inside the binary. Built-in ones are parsed once for each process, bundled ones on demand.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use hive_config::files::{FileError, name_of};
use hive_manifest::{MANIFEST_NAME, Trust, parse_agent};

use crate::{Component, Entry, Failure, LoadError, Source};

struct Folder {
    path: &'static str,
    /// The name of its program, if it is in the bundled catalog and not built in.
    bundled_bin: Option<&'static str>,
    files: &'static [(&'static str, &'static [u8])],
}

static FOLDERS: &[Folder] = include!(concat!(env!("OUT_DIR"), "/folders.rs"));

pub(crate) static BUILTINS: LazyLock<Builtins> = LazyLock::new(Builtins::load);

static BUNDLED_ALIASES: LazyLock<BTreeMap<String, &str>> = LazyLock::new(|| {
    let aliases = |id| bundled_entry(id).map(|entry| entry.agent.aliases.clone()).unwrap_or_default();
    bundled().flat_map(|(id, _)| aliases(id).into_iter().map(move |alias| (alias, id))).collect()
});

#[derive(Default)]
pub(crate) struct Builtins {
    pub entries: Vec<Entry>,
    pub failures: Vec<Failure>,
    example: Option<EmbeddedPlugin>,
}

/// A plugin that ships with hive but is not built in.
#[derive(Clone, Debug)]
pub struct EmbeddedPlugin {
    pub id: String,
    pub bin: String,
    /// Names and contents: its manifest and its component.
    pub files: &'static [(&'static str, &'static [u8])],
}

/// The plugin of the demo's stand-in agent. [`crate::Plugin::from_embedded`] readies it for an install.
pub fn example_plugin() -> Option<&'static EmbeddedPlugin> {
    BUILTINS.example.as_ref()
}

pub(crate) fn file_in(files: &[(&str, &'static [u8])], name: &Path) -> Option<&'static [u8]> {
    files.iter().find(|(known, _)| Path::new(known) == name).map(|(_, bytes)| *bytes)
}

pub(crate) fn is_builtin(id: &str) -> bool {
    BUILTINS.entries.iter().any(|entry| entry.id() == id)
}

/// The id and the program of each agent in the bundled catalog.
pub fn bundled() -> impl Iterator<Item = (&'static str, &'static str)> {
    FOLDERS.iter().filter_map(|folder| Some((folder.path.rsplit('/').next()?, folder.bundled_bin?)))
}

/// The bundled agent that has this id, program or alias.
pub fn bundled_id(name: &str) -> Option<&'static str> {
    let name = name.trim().to_lowercase();
    let named = bundled().find(|(id, bin)| *id == name || *bin == name);
    named.map(|(id, _)| id).or_else(|| BUNDLED_ALIASES.get(&name).copied())
}

/// Parses an agent of the bundled catalog, installed or not.
pub fn bundled_entry(id: &str) -> Result<Entry, LoadError> {
    let found = FOLDERS.iter().find(|it| it.bundled_bin.is_some() && name_of(Path::new(it.path)) == id);
    let folder = found.ok_or_else(|| LoadError::refused("this hive no longer bundles it; remove it"))?;
    let mut parsed = Builtins::default();
    parsed.add(folder)?;
    let entry = parsed.entries.pop().ok_or_else(|| LoadError::refused("it is only an example"))?;
    Ok(Entry { source: Source::Bundled, ..entry })
}

impl Entry {
    /// A file in the agent's folder. The caller checks it against its pin.
    pub fn file_beside(&self, name: &str) -> Result<Vec<u8>, FileError> {
        let (folder, path) = (self.file.with_file_name(""), self.file.with_file_name(name));
        if !matches!(self.source, Source::Builtin | Source::Bundled) {
            return crate::folder::read_within(&folder, &path, hive_manifest::MAX_FILE_BYTES);
        }
        let embedded = FOLDERS.iter().find(|embedded| Path::new(embedded.path) == folder);
        let bytes = embedded.and_then(|embedded| file_in(embedded.files, Path::new(name)));
        bytes.map(Vec::from).ok_or_else(|| FileError::refused(&path, "is not in this build of hive"))
    }
}

impl Builtins {
    fn load() -> Builtins {
        let mut builtins = Builtins::default();
        for folder in FOLDERS.iter().filter(|folder| folder.bundled_bin.is_none()) {
            if let Err(error) = builtins.add(folder) {
                let path = Path::new(folder.path);
                let file = path.join(MANIFEST_NAME);
                builtins.failures.push(Failure { id: name_of(path), source: Source::Builtin, file, error });
            }
        }
        builtins
    }

    fn add(&mut self, folder: &Folder) -> Result<(), LoadError> {
        let file = Path::new(folder.path).join(MANIFEST_NAME);
        let manifest = file_in(folder.files, Path::new(MANIFEST_NAME)).unwrap_or_default();
        let parsed = parse_agent(manifest, &file, Trust::Trusted)?;
        let agent = &parsed.value;
        crate::folder::check_name(Path::new(folder.path), &agent.id)?;
        if agent.example {
            self.example =
                Some(EmbeddedPlugin { id: agent.id.clone(), bin: agent.bin.clone(), files: folder.files });
            return Ok(());
        }
        let wanted = agent.provider.as_ref().map(|provider| provider.component.clone());
        let component = wanted.as_ref().and_then(|name| file_in(folder.files, name)).map(Component::new);
        let missing = wanted.filter(|_| component.is_none());
        self.entries.push(Entry::new(parsed, Source::Builtin, file, component));
        missing.map_or(Ok(()), |name| Err(LoadError::ProviderNotBuilt(name)))
    }
}
