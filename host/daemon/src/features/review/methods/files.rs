use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hive_protocol::Error;
use hive_protocol::methods::{Done, FileRow, FileTree, FilesRefresh, FilesTree};

use crate::base::off_the_loop;
use crate::features::Handle;
use crate::fleet::{Caller, Fleet};
use crate::git::files::{self, Listing};
use crate::git::shown;

/// Limit on Git: rows of `files.tree`. The rest are left out.
const MOST_ROWS: usize = 3000;

impl Handle<Fleet> for FilesTree {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<FileTree, Error> {
        let root = fleet.folder_of(&self.which)?;
        let listing = files::list(&root, call.git_environment(None)).await?;
        off_the_loop(move || tree(root, &listing)).await
    }
}

impl Handle<Fleet> for FilesRefresh {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<Done, Error> {
        files::list(&fleet.folder_of(&self.which)?, call.git_environment(None)).await.map(|_| Done {})
    }
}

/// As many whole levels as fit.
fn tree(root: String, listing: &Listing) -> FileTree {
    let level = |depth: usize| -> BTreeSet<PathBuf> {
        let deep_enough = listing.paths.iter().filter(|path| path.iter().nth(depth).is_some());
        deep_enough.map(|path| path.iter().take(depth + 1).collect()).collect()
    };
    let (mut paths, mut levels) = (level(0), 1);
    let is_whole = loop {
        let next = level(levels);
        if next.is_empty() || paths.len() + next.len() > MOST_ROWS {
            break next.is_empty();
        }
        paths.extend(next);
        levels += 1;
    };
    let parents: BTreeSet<_> = paths.iter().filter_map(|path| path.parent()).collect();
    let rows = Vec::from_iter(paths.iter().map(|path| {
        let (whole, expanded) = (Path::new(&root).join(path), parents.contains(path.as_path()));
        FileRow {
            path: shown(&whole),
            name: shown(path.file_name().unwrap_or_default().as_ref()),
            depth: path.iter().count() - 1,
            dir: expanded || whole.symlink_metadata().is_ok_and(|it| it.is_dir()),
            expanded,
        }
    }));
    FileTree { root, rows, truncated: listing.is_cut || !is_whole }
}
