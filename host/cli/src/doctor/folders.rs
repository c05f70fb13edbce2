//! hive's four folders, and the programs that it runs.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{env, fs, io};

use hive_catalog::find_on_path;
use hive_config::Places;
use rustix::fs::{Access, access, statvfs};

use super::{Report, quoted};

const LEAST_FREE_MIB: u64 = 16;

pub fn check(report: &mut Report, places: &Places, temporary_fault: Option<&io::Error>) {
    let (paths, state) = (&places.paths, places.session_folder());
    let needed = [("state", &state), ("sockets", &paths.runtime)];
    // Without these, hive still runs agents.
    let wanted = [
        ("settings", &paths.config, "no setting can be changed and no agent installed"),
        ("cache", &paths.cache, "providers are compiled at every start"),
    ];
    for (role, folder, loss) in wanted {
        match obstacle(folder) {
            Some((what, mend)) => report.warning(format!("{role}: {what}, so {loss}"), mend),
            None => report.ok(format!("{role}: {}", folder.display())),
        }
    }
    for (role, folder) in needed {
        let foreign = || (folder == &paths.runtime).then(|| foreign(folder)).flatten();
        match foreign().or_else(|| obstacle(folder)) {
            Some((what, mend)) => report.fault(format!("{role}: {what}"), mend),
            None => report.ok(format!("{role}: {}", folder.display())),
        }
    }
    if fs::metadata(&paths.runtime).is_ok_and(|found| found.is_dir() && found.mode() & 0o077 != 0) {
        let mend = format!("run `chmod 700 {}`", quoted(&paths.runtime));
        report.warning("other users can enter the folder of sockets", mend);
    }
    if let Some(error) = temporary_fault {
        let what = format!("no temporary folder can be made, so state and agents were not checked: {error}");
        report.fault(what, "set TMPDIR to a folder that you can write to");
    }
    check_programs(report);
}

/// Why files cannot be written in a folder that need not exist yet, and the cure.
fn obstacle(folder: &Path) -> Option<(String, String)> {
    let nearest = folder.ancestors().find(|path| path.symlink_metadata().is_ok())?;
    let name = nearest.display();
    if !nearest.is_dir() {
        let mend = "move it away, or set HIVE_HOME to another folder";
        return Some((format!("{name} is not a folder"), mend.into()));
    }
    if let Err(error) = access(nearest, Access::READ_OK | Access::WRITE_OK | Access::EXEC_OK) {
        let mend = format!("run `chmod u+rwx {}`, or set HIVE_HOME to another folder", quoted(nearest));
        return Some((format!("{name} cannot be written ({error})"), mend));
    }
    // Some file systems report no size at all.
    let disk = statvfs(nearest).ok().filter(|disk| disk.f_blocks > 0)?;
    let free = disk.f_bavail.saturating_mul(disk.f_frsize) >> 20;
    (free < LEAST_FREE_MIB)
        .then(|| (format!("the disk of {name} has {free} MiB free"), "make room on it".into()))
}

fn foreign(folder: &Path) -> Option<(String, String)> {
    let found = folder.symlink_metadata().ok()?;
    (found.is_symlink() || found.uid() != rustix::process::geteuid().as_raw()).then(|| {
        let what = format!("{} is a link or belongs to another user", folder.display());
        (what, "remove it, or set HIVE_HOME to another folder".into())
    })
}

fn check_programs(report: &mut Report) {
    let path = crate::catalog::path();
    if let Ok(own) = env::current_exe().and_then(fs::canonicalize) {
        let mend = format!("put {} first in PATH", own.parent().unwrap_or(&own).display());
        match find_on_path("hive", &path) {
            None => report.warning("hive is not on PATH", mend),
            Some(found) if found.canonicalize().is_ok_and(|found| found != own) => {
                report.warning(format!("`hive` on PATH is another program, {}", found.display()), mend)
            }
            Some(_) => {}
        }
    }
    if find_on_path("git", &path).is_none() {
        report.warning("git is not on PATH, so worktrees and diffs do not work", "install git");
    }
}
