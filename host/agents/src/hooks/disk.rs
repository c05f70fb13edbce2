//! Reading and replacing a file that belongs to someone else.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

/// Limit on hooks: bytes of a config file to install into. A larger one is refused.
const MOST_BYTES: u64 = 8 << 20;
const MOST_LINKS: usize = 16;

/// `None` if there is no such file.
pub fn read(path: &Path) -> io::Result<Option<String>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
        // Opening a FIFO would wait for ever.
        Ok(facts) if !facts.is_file() => Err(io::Error::other("it is not a regular file")),
        Ok(facts) if facts.len() > MOST_BYTES => {
            Err(io::Error::other("it is larger than the limit of 8 MiB"))
        }
        Ok(_) => fs::read_to_string(path).map(Some),
    }
}

/// Where a chain of links ends, even if nothing is there yet.
pub fn target(path: &Path) -> PathBuf {
    let next = |path: &PathBuf| Some(path.with_file_name("").join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}

/// The folders above `path` that do not exist, deepest first.
pub fn missing_folders(path: &Path) -> Vec<PathBuf> {
    let is_missing = |folder: &&Path| fs::symlink_metadata(folder).is_err();
    target(path).ancestors().skip(1).take_while(is_missing).map(PathBuf::from).collect()
}

/// Replaces the file whole. Links to it, its mode and its owner survive. A new one is private.
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target = target(path);
    let old = fs::metadata(&target).ok();
    let folder = target.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
    old.iter().try_for_each(|old| imitate(draft.as_file(), old))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(&target)?;
    Ok(())
}

fn imitate(file: &File, old: &Metadata) -> io::Result<()> {
    let new = file.metadata()?;
    if (new.uid(), new.gid()) != (old.uid(), old.gid()) {
        fchown(file, Some(old.uid()), Some(old.gid()))?;
    }
    file.set_permissions(old.permissions())
}

pub fn delete(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
