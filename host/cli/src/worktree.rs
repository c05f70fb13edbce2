//! `hive worktree`: the worktrees of the repository around the current folder.

use std::path::Path;

use clap::Subcommand;
use hive_protocol::methods::{WhichRepository, WorktreeCreate, WorktreeList, WorktreeRemove, WorktreeRow};
use serde_json::json;

use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output, table};

#[derive(Subcommand)]
pub enum Verb {
    /// List this repository's worktrees
    List,
    /// Give a new or existing branch a worktree, and print its path
    Create {
        /// The branch's name
        branch: String,
        /// Where a new branch starts [default: the main worktree's head]
        #[arg(long, value_name = "COMMIT")]
        base: Option<String>,
    },
    /// Remove a worktree and close its panes; its branch stays
    Remove {
        /// The worktree's branch or folder
        #[arg(value_name = "BRANCH|PATH")]
        worktree: String,
        /// Remove it even if that discards work or ends an agent
        #[arg(long)]
        force: bool,
    },
}

pub fn run(verb: Verb, output: Output) -> Outcome {
    let host = Host::find()?;
    let env = Some(hive_daemon::own_environment());
    let which = WhichRepository { cwd: Some(absolute(".")?), env, ..WhichRepository::default() };
    match verb {
        Verb::List => {
            let rows = host.call(&WorktreeList { which })?.worktrees;
            let cells = |row: &WorktreeRow| {
                let branch = row.branch.as_deref().unwrap_or("(no branch)");
                [branch, &row.path, if row.main { "(main worktree)" } else { "" }].map(str::to_owned)
            };
            output.data(json!(rows), || table(rows.iter().map(cells)))
        }
        Verb::Create { branch, base } => {
            let made = host.call(&WorktreeCreate { which, branch, base, open: Some(false) })?;
            output.data(json!(made), || made.path.clone())
        }
        Verb::Remove { worktree, force } => {
            // A path needs no repository around the current folder.
            let rows = match host.call(&WorktreeList { which: which.clone() }) {
                Err(_) if Path::new(&worktree).exists() => Vec::new(),
                listed => listed?.worktrees,
            };
            let hint = crate::mistyped::hint(&worktree, rows.iter().filter_map(|row| row.branch.as_deref()));
            let of_branch = rows.into_iter().find(|row| row.branch.as_ref() == Some(&worktree));
            let path = of_branch.map_or_else(|| absolute(&worktree), |row| Ok(row.path))?;
            let removal = host.call(&WorktreeRemove { path: path.clone(), force, which, closing: None });
            removal.map_err(|failure| Failure::new(failure.code, failure.message + &hint))?;
            output.data(json!({"path": path}), || format!("removed {path}"))
        }
    }
}

fn absolute(path: &str) -> Result<String, Failure> {
    let refuse =
        |why: &dyn std::fmt::Display| Failure::new("BAD_REQUEST", format!("the path {path:?}: {why}"));
    let whole = std::path::absolute(path).map_err(|error| refuse(&error))?;
    whole.into_os_string().into_string().map_err(|_| refuse(&"it is not UTF-8"))
}
