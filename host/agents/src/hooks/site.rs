//! The one file that holds an agent's installed hooks, and the changes that hive makes to it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use hive_catalog::manifest::{HookInstall, HookTable, is_agent_id};
use hive_catalog::{Entry, sha256};
use hive_config::Paths;
use serde_json::Value;

use super::receipt::{Receipt, Receipts};
use super::syntax::Syntax;
use super::{Error, disk, edit, installed_flag, pinned_file};

/// In a script, this stands where an installed copy has its flag.
const LAUNCHED_FLAG: &str = "--launched";

pub struct Site<'a> {
    pub file: PathBuf,
    entry: &'a Entry,
    install: &'a HookInstall,
    table: &'a HookTable,
    receipts: Receipts,
    flag: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status {
    pub installed: bool,
    /// The agent has run an installed hook in a pane since the last change.
    pub heard: bool,
}

/// The text of the file, or `None` where there is no file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Change {
    pub fn is_empty(&self) -> bool {
        self.before == self.after
    }
}

impl<'a> Site<'a> {
    /// `env` is the environment that the agent would be started in.
    pub fn of(paths: &Paths, entry: &'a Entry, env: &BTreeMap<String, String>) -> Result<Site<'a>, Error> {
        let (id, integration) = (entry.id(), entry.agent.integration.as_ref());
        let found = integration.and_then(|it| Some((it.install.as_ref()?, &it.table)));
        let (install, table) = found.ok_or_else(|| Error::Unsupported(id.to_owned()))?;
        let file = install.paths.iter().find_map(|path| hive_broker::expand(path, env));
        let file =
            file.filter(|it| it.is_absolute()).ok_or_else(|| Error::Nowhere(install.paths.join(" or ")))?;
        Ok(Site { file, entry, install, table, receipts: Receipts::of(paths, id), flag: installed_flag(id) })
    }

    pub fn status(&self) -> Result<Status, Error> {
        let text = disk::read(&self.file).map_err(Error::at(&self.file))?.unwrap_or_default();
        let installed = match self.install.script {
            Some(_) => text.contains(&self.flag),
            None => !Syntax::of(&self.file, &text)
                .found(&text, &self.flag)
                .map_err(Error::at(&self.file))?
                .is_empty(),
        };
        Ok(Status { installed, heard: installed && self.receipts.is_heard() })
    }

    /// The copy of the file from before hive first changed it.
    pub fn backup(&self) -> Option<PathBuf> {
        Some(backup_of(&self.file)).filter(|backup| backup.exists())
    }

    /// What [`Site::install`] would do. `program` is the absolute path of hive's binary.
    pub fn plan_install(&self, program: &str) -> Result<Change, Error> {
        let before = disk::read(&self.file).map_err(Error::at(&self.file))?;
        let after = match &self.install.script {
            Some(_) if before.as_ref().is_some_and(|text| !text.contains(&self.flag)) => {
                return Err(Error::at(&self.file)("it exists and is not hive's"));
            }
            Some(name) => {
                let script = String::from_utf8_lossy(&pinned_file(self.entry, name)?).into_owned();
                if !script.contains(LAUNCHED_FLAG) {
                    return Err(Error::Script(format!("{name} does not pass {LAUNCHED_FLAG} to the hook")));
                }
                script.replace(LAUNCHED_FLAG, &self.flag)
            }
            None => self.with_entries(before.as_deref(), program)?,
        };
        Ok(Change { before, after: Some(after) })
    }

    pub fn install(&self, program: &str) -> Result<Change, Error> {
        let _lock = self.receipts.lock()?;
        let change = self.plan_install(program)?;
        let Some(after) = change.after.as_deref().filter(|_| !change.is_empty()) else { return Ok(change) };
        let earlier = self.receipt()?;
        let before = without_hooks(&earlier, &self.flag, change.before.as_deref())?;
        if let Some(text) = before.as_ref().filter(|_| self.backup().is_none()) {
            let backup = backup_of(&self.file);
            disk::replace(&backup, text).map_err(Error::at(&backup))?;
        }
        let folders = Some(disk::missing_folders(&self.file)).filter(|missing| !missing.is_empty());
        let folders = folders.unwrap_or_else(|| earlier.folders.clone());
        // The receipt comes first: after a crash it only fails to match the file.
        self.receipts.keep(&Receipt { before, folders, written: sha256(after.as_bytes()), ..earlier })?;
        disk::replace(&self.file, after).map_err(Error::at(&self.file))?;
        Ok(change)
    }

    /// What [`Site::remove`] would do.
    pub fn plan_removal(&self) -> Result<Change, Error> {
        plan_removal(&self.receipt()?, &self.flag)
    }

    pub fn remove(&self) -> Result<Change, Error> {
        let _lock = self.receipts.lock()?;
        remove(&self.receipts, &self.receipt()?, &self.flag)
    }

    fn receipt(&self) -> Result<Receipt, Error> {
        let blank = || Receipt::blank(&self.file, self.install.script.is_some(), &self.install.base);
        Ok(self.receipts.find(&self.file)?.unwrap_or_else(blank))
    }

    fn with_entries(&self, text: Option<&str>, program: &str) -> Result<String, Error> {
        let entries = self.table.entries(program, Some(&self.flag));
        let wanted: Vec<(String, Value)> = entries.map(|(event, entry)| (event.to_owned(), entry)).collect();
        if let Some(text) = text {
            let found =
                Syntax::of(&self.file, text).found(text, &self.flag).map_err(Error::at(&self.file))?;
            if found.len() == wanted.len() && wanted.iter().all(|entry| found.contains(entry)) {
                return Ok(text.to_owned());
            }
        }
        let clean = without_hooks(&self.receipt()?, &self.flag, text)?;
        let clean = clean.unwrap_or_else(|| Syntax::start(&self.file, &self.install.base));
        Syntax::of(&self.file, &clean).add(&clean, &wanted).map_err(Error::at(&self.file))
    }
}

/// Takes an agent's hooks out of every file that hive installed them in, and gives the files that changed.
pub fn take_out(paths: &Paths, id: &str) -> Result<Vec<PathBuf>, Error> {
    let (receipts, flag) = (Receipts::of(paths, id), installed_flag(id));
    if !is_agent_id(id) || receipts.all()?.is_empty() {
        return Ok(Vec::new());
    }
    let _lock = receipts.lock()?;
    let one =
        |it: Receipt| remove(&receipts, &it, &flag).map(|change| (!change.is_empty()).then_some(it.file));
    // One broken file does not keep the hooks in the others.
    let outcomes: Vec<_> = receipts.all()?.into_iter().map(one).collect();
    outcomes.into_iter().filter_map(Result::transpose).collect()
}

fn plan_removal(receipt: &Receipt, flag: &str) -> Result<Change, Error> {
    let before = disk::read(&receipt.file).map_err(Error::at(&receipt.file))?;
    Ok(Change { after: without_hooks(receipt, flag, before.as_deref())?, before })
}

fn remove(receipts: &Receipts, receipt: &Receipt, flag: &str) -> Result<Change, Error> {
    let (change, file) = (plan_removal(receipt, flag)?, &receipt.file);
    match &change.after {
        _ if change.is_empty() => Ok(()),
        Some(text) => disk::replace(file, text),
        None => disk::delete(&disk::target(file)),
    }
    .map_err(Error::at(file))?;
    let backup = backup_of(file);
    if disk::read(&backup).is_ok_and(|copy| copy.is_some() && copy == change.after) {
        disk::delete(&backup).map_err(Error::at(&backup))?;
    }
    // One that the agent has put something in since then stays.
    let _ = receipt.folders.iter().try_for_each(fs::remove_dir);
    receipts.forget(file)?;
    Ok(change)
}

/// The original bytes if nobody has edited the file since, and otherwise their edits without hive's.
fn without_hooks(receipt: &Receipt, flag: &str, text: Option<&str>) -> Result<Option<String>, Error> {
    let Some(text) = text else { return Ok(None) };
    if sha256(text.as_bytes()) == receipt.written {
        return Ok(receipt.before.clone());
    }
    if receipt.is_script {
        return Ok((!text.contains(flag)).then(|| text.to_owned()));
    }
    let before = &receipt.before.clone().unwrap_or_else(|| Syntax::start(&receipt.file, &receipt.base));
    let rest =
        Syntax::of(&receipt.file, text).remove(text, flag, before).map_err(Error::at(&receipt.file))?;
    let is_spent = receipt.before.is_none() && rest != text && edit::is_same(&rest, before);
    Ok((!is_spent).then_some(rest))
}

fn backup_of(file: &Path) -> PathBuf {
    file.with_added_extension("hive-backup")
}
