//! Compiled components on disk. An entry is a checksum, then Wasmtime's own format.
//!
//! An entry can always be made again, so one that does not fit is replaced and no failure is an error.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};
use wasmtime::Engine;
use wasmtime::component::Component;

const FORMAT_VERSION: u32 = 1;
/// Limit on providers: compiled components in the cache. The one that was used longest ago goes.
///
/// Each upgrade of hive or of a provider leaves entries behind.
const KEPT_ENTRIES: usize = 32;

pub(crate) struct CacheEntry<'a> {
    engine: &'a Engine,
    folder: &'a Path,
    name: String,
}

impl<'a> CacheEntry<'a> {
    pub fn new(engine: &'a Engine, folder: &'a Path, digest: &str) -> CacheEntry<'a> {
        let mut compatibility = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut compatibility);
        CacheEntry {
            engine,
            folder,
            name: format!("{digest}-{:016x}.v{FORMAT_VERSION}", compatibility.finish()),
        }
    }

    /// The entry is copied, not mapped, so nothing done to the file later can reach running code.
    pub fn read(&self) -> Option<Component> {
        let bytes = fs::read(self.path()).ok()?;
        let (checksum, code) = bytes.split_first_chunk()?;
        if *checksum != self.checksum(code) {
            return None;
        }
        // Not every file system notes a read by itself.
        let used = fs::FileTimes::new().set_accessed(SystemTime::now());
        let _ = fs::File::open(self.path()).and_then(|file| file.set_times(used));
        // SAFETY: the checksum shows that these are the bytes that `write` got from Wasmtime. The folder
        // is the user's own, so whoever can forge an entry can already run code as the user.
        unsafe { Component::deserialize(self.engine, code) }.ok()
    }

    pub fn write(&self, component: &Component) -> wasmtime::Result<()> {
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(self.folder)?;

        self.make_room();
        // Named like an entry, so that one which a crash leaves is pruned like one.
        let mut file = tempfile::NamedTempFile::with_prefix_in(&self.name, self.folder)?;
        let code = component.serialize()?;
        file.write_all(&self.checksum(&code))?;
        file.write_all(&code)?;
        file.persist(self.path())?;
        Ok(())
    }

    /// Removes the entries that have been unused for longest.
    fn make_room(&self) {
        let has_digest = |name: &str| {
            name.split_once('-')
                .is_some_and(|(it, _)| it.len() == 64 && it.bytes().all(|b| b.is_ascii_hexdigit()))
        };
        let files = fs::read_dir(self.folder).into_iter().flatten().flatten();
        let mut entries: Vec<(SystemTime, PathBuf)> = files
            .filter(|file| file.file_name().to_str().is_some_and(has_digest))
            .filter_map(|file| Some((file.metadata().ok()?.accessed().ok()?, file.path())))
            .collect();
        entries.sort_unstable();
        entries.iter().rev().skip(KEPT_ENTRIES - 1).for_each(|(_, path)| drop(fs::remove_file(path)));
    }

    fn path(&self) -> PathBuf {
        self.folder.join(&self.name)
    }

    /// It covers the name, so that one provider's entry never passes for another's.
    fn checksum(&self, code: &[u8]) -> [u8; 32] {
        Sha256::new().chain_update(&self.name).chain_update(code).finalize().into()
    }
}
