//! The files under a folder: in a repository, those that Git does not ignore.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use hive_protocol::{Code, Error};

use super::location::Location;
use super::{Git, path};
use crate::base::{Environment, off_the_loop};

/// Limit on Git: bytes of a listing of files. The rest is cut.
const MOST_BYTES: usize = 8 << 20;
/// Limit on Git: files that are listed outside a repository. The rest are left out.
const MOST_WALKED: usize = 20_000;

pub struct Listing {
    /// From the folder.
    pub paths: BTreeSet<PathBuf>,
    pub is_cut: bool,
}

pub async fn list(folder: &str, env: Environment) -> Result<Listing, Error> {
    let root = PathBuf::from(folder);
    if Location::around(&root).is_none() {
        let walked = off_the_loop(move || walk(&root)).await?;
        return walked.map_err(|error| Code::NotFound.error(format!("{folder} cannot be listed: {error}")));
    }
    let args = ["ls-files", "-z", "-t", "--cached", "--others", "--deleted", "--exclude-standard"];
    let printed = Git::in_folder(root, Code::GitError, env).with_most_bytes(MOST_BYTES).run(args).await?;
    off_the_loop(move || {
        // `R` tags a deleted file, which is also listed as cached, and `S` one left out of a sparse checkout.
        let named = |is_absent: bool| -> BTreeSet<_> {
            let tagged = printed.fields().filter_map(|field| field.split_at_checked(2));
            tagged
                .filter(|(tag, _)| matches!(tag[0], b'R' | b'S') == is_absent)
                .map(|it| path(it.1))
                .collect()
        };
        Listing { paths: &named(false) - &named(true), is_cut: printed.is_cut }
    })
    .await
}

/// Level by level, so that a cut loses the deepest. It follows no link and enters no repository.
fn walk(root: &Path) -> std::io::Result<Listing> {
    fs::read_dir(root)?;
    let mut listing = Listing { paths: BTreeSet::new(), is_cut: false };
    let mut folders = VecDeque::from([PathBuf::new()]);
    while let Some(folder) = folders.pop_front() {
        for entry in fs::read_dir(root.join(&folder)).into_iter().flatten().flatten() {
            if listing.paths.len() == MOST_WALKED {
                return Ok(Listing { is_cut: true, ..listing });
            }
            let found = folder.join(entry.file_name());
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) && !entry.path().join(".git").exists() {
                folders.push_back(found.clone());
            }
            listing.paths.insert(found);
        }
    }
    Ok(listing)
}
