use std::ffi::OsStr;
use std::path::PathBuf;

use rustix::fs::Access;

/// The first program named `bin` in the folders of `path`, a value of `PATH`.
///
/// Relative folders are skipped, so that a checkout cannot supply an agent's program.
pub fn find_on_path(bin: &str, path: &OsStr) -> Option<PathBuf> {
    std::env::split_paths(path)
        .filter(|folder| folder.is_absolute() && !bin.contains('/'))
        .map(|folder| folder.join(bin))
        .find(|file| file.is_file() && rustix::fs::access(file, Access::EXEC_OK).is_ok())
}
