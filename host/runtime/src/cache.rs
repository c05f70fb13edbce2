//! Compiled components on disk. An entry is a checksum, then Wasmtime's own format.
//!
//! An entry can always be made again, so one that does not fit is replaced and no failure is an error.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use wasmtime::Engine;
use wasmtime::component::Component;

const FORMAT_VERSION: u32 = 1;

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
        // SAFETY: the checksum shows that these are the bytes that `write` got from Wasmtime. The folder
        // is the user's own, so whoever can forge an entry can already run code as the user.
        unsafe { Component::deserialize(self.engine, code) }.ok()
    }

    pub fn write(&self, component: &Component) -> wasmtime::Result<()> {
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(self.folder)?;

        let mut file = tempfile::NamedTempFile::new_in(self.folder)?;
        let code = component.serialize()?;
        file.write_all(&self.checksum(&code))?;
        file.write_all(&code)?;
        file.persist(self.path())?;
        Ok(())
    }

    fn path(&self) -> PathBuf {
        self.folder.join(&self.name)
    }

    /// It covers the name, so that one provider's entry never passes for another's.
    fn checksum(&self, code: &[u8]) -> [u8; 32] {
        Sha256::new().chain_update(&self.name).chain_update(code).finalize().into()
    }
}
