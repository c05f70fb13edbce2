//! `hive hooks`: putting hive's hook into an agent's own config. It needs no daemon.

use std::env;
use std::path::Path;

use clap::{Args, Subcommand};
use hive_agents::hooks::{self, Change, Error, Site};
use hive_catalog::{Entry, Registry};
use hive_config::Paths;
use serde_json::json;
use similar::TextDiff;

use crate::failure::Failure;
use crate::host;
use crate::output::{Outcome, Output};

#[derive(Subcommand)]
pub enum Verb {
    /// Add hive's hook to the agent's config, so that it also works when you start the agent by hand
    Install(Edit),
    /// Say whether the hook is installed, and whether the agent has run it
    Status {
        /// The agent
        #[arg(value_name = "AGENT")]
        id: String,
    },
    /// Take the hook out, and leave the config as it was
    Remove(Edit),
}

#[derive(Args)]
pub struct Edit {
    /// The agent
    #[arg(value_name = "AGENT")]
    id: String,
    /// Show the change as a diff, and make none
    #[arg(long)]
    dry_run: bool,
}

pub fn run(verb: Verb, output: Output) -> Outcome {
    let paths = host::paths()?;
    let (Verb::Install(Edit { id, .. }) | Verb::Remove(Edit { id, .. }) | Verb::Status { id }) = &verb;
    crate::catalog::add_bundled(&paths);
    let registry = Registry::load(&paths, None);
    let entry = registry.find(id).map_err(|error| Failure::new("NOT_FOUND", error))?;
    let site = Site::of(&paths, entry, &hive_daemon::own_environment())?;
    let program = env::current_exe()?.to_string_lossy().into_owned();
    let (change, is_dry) = match verb {
        Verb::Install(_) if entry.disabled => {
            let message = format!("{} is switched off, so it gets no hooks", entry.id());
            return Err(Failure::new("BAD_REQUEST", message));
        }
        Verb::Install(Edit { dry_run: true, .. }) => (Some(site.plan_install(&program)?), true),
        Verb::Install(_) => (Some(site.install(&program)?), false),
        Verb::Remove(Edit { dry_run: true, .. }) => (Some(site.plan_removal()?), true),
        Verb::Remove(_) => (Some(site.remove()?), false),
        Verb::Status { .. } => (None, false),
    };
    let status = site.status()?;
    let is_outdated = status.installed && site.plan_install(&program).is_ok_and(|change| !change.is_empty());
    let diff = change.as_ref().map(|change| diff(&site.file, change));
    let state = match (status.installed, status.heard) {
        (false, _) => "not installed",
        (true, false) => "installed but not heard from",
        (true, true) => "installed",
    };
    let data = json!({
        "id": entry.id(),
        "installed": status.installed,
        "files": [site.file.to_string_lossy()],
        "state": state,
        "heard": status.heard,
        "outdated": is_outdated,
        "per_launch": is_per_launch(entry),
        "backup": site.backup().as_deref().map(Path::to_string_lossy),
        "changed": !is_dry && change.is_some_and(|change| !change.is_empty()),
        "diff": diff.as_ref().filter(|_| is_dry),
    });
    output.data(data, || match diff.filter(|_| is_dry) {
        Some(diff) if diff.is_empty() => format!("nothing to change in {}", site.file.display()),
        Some(diff) => diff.trim_end().to_owned(),
        None => {
            let mut lines = vec![format!("{}: {state} ({})", entry.id(), site.file.display())];
            lines.extend(site.backup().map(|backup| format!("The first backup is {}.", backup.display())));
            lines.extend(advice(entry, status, is_outdated));
            lines.join("\n")
        }
    })
}

fn advice(entry: &Entry, status: hooks::Status, is_outdated: bool) -> Option<String> {
    let (id, label) = (entry.id(), &entry.agent.label);
    if is_outdated {
        Some(format!("It differs from what this hive would write; `hive hooks install {id}` updates it."))
    } else if status.installed && !status.heard {
        Some(format!("Start {label} in a pane, and trust the hook if it asks you to review it."))
    } else {
        let is_covered = !status.installed && is_per_launch(entry);
        is_covered.then(|| format!("{label} gets its hooks anyway whenever hive starts it."))
    }
}

fn is_per_launch(entry: &Entry) -> bool {
    entry.agent.integration.as_ref().is_some_and(|integration| integration.is_per_launch())
}

fn diff(file: &Path, Change { before, after }: &Change) -> String {
    let name =
        |text: &Option<String>| if text.is_some() { file.to_string_lossy() } else { "/dev/null".into() };
    let (old, new) = (before.as_deref().unwrap_or_default(), after.as_deref().unwrap_or_default());
    TextDiff::from_lines(old, new).unified_diff().header(&name(before), &name(after)).to_string()
}

/// For a command that has done its own work, but could not take an agent's hook out as well.
pub fn warn_still_in(error: &Error) {
    Output { json: false }.remark(&format!("warning: a hook is still installed: {error}"));
}

/// For `hive hook` in a pane: whether this run comes from an installed entry that the launch's own repeats.
pub fn stands_down() -> bool {
    let words: Vec<_> = env::args_os().filter_map(|word| word.into_string().ok()).collect();
    let Some(id) = words.iter().find_map(|word| hooks::installed_for(word)) else { return false };
    if let Ok(paths) = Paths::from_env() {
        hooks::note_heard(&paths, id);
    }
    env::var(hooks::LAUNCHED_WITH).is_ok_and(|ids| ids.split(',').any(|hooked| hooked == id))
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::new(
            if matches!(error, Error::Unsupported(_)) { "UNSUPPORTED" } else { "HOOKS_FAILED" },
            error,
        )
    }
}
