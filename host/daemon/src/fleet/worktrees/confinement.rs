//! Which worktrees a confined agent could have written to. What it left there may outlast its pane.

use std::path::Path;

use hive_protocol::methods::AccessLevel;
use serde::{Deserialize, Serialize};

use crate::base::record;
use crate::fleet::Fleet;
use crate::git::worktree::real;
use crate::git::{Repository, shown};
use crate::pane::Confined;

#[derive(Serialize, Deserialize)]
pub struct Entrusted {
    worktree: String,
    to: Confined,
}

record!(Entrusted, "entrusted", |it| it.worktree);

fn writer(confined: &Confined) -> Option<Repository> {
    Repository::around(&real(confined.folder.as_ref())).filter(|_| confined.level == AccessLevel::Workspace)
}

/// For a pane that starts. The main worktree is the user's own, and is never marked for good.
pub fn note(fleet: &Fleet, confined: Option<&Confined>) {
    let Some((confined, repository)) = confined.zip(confined.and_then(writer)).filter(|(_, it)| it.is_linked)
    else {
        return;
    };
    let all = fleet.store.all::<Entrusted>().unwrap_or_default();
    all.iter().filter(|it| !Path::new(&it.worktree).exists()).for_each(|gone| fleet.store.forget(gone));
    fleet.store.note(&Entrusted { worktree: shown(&repository.root), to: confined.clone() });
}

pub fn of(fleet: &Fleet, folder: &Path) -> Option<Confined> {
    Some(fleet.store.get::<Entrusted>(&shown(&Repository::around(&real(folder))?.root))?.to)
}

/// Of an open pane in the worktree whose top is `root`.
pub fn of_pane_in(fleet: &Fleet, root: &Path) -> Option<Confined> {
    let confined = fleet.panes().into_iter().filter_map(|pane| pane.state().record().confined.clone());
    { confined }.find(|confined| writer(confined).is_some_and(|it| it.root == root))
}
