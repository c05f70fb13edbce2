//! What of Git's data a confined agent may write. Git runs what its config and its hooks name, as whoever uses it next.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use hive_broker::without_links;
use hive_os::confine::Area;

use super::rules::Rules;

/// What a commit in a worktree writes in the data that all worktrees share.
const SHARED_DATA: [&str; 6] = ["objects", "refs", "logs", "reftable", "lfs", "rr-cache"];
/// In a Git folder, these hold commands or lead to other configs.
const COMMANDS: [&str; 4] = ["config", "hooks", "modules", "worktrees"];
/// Limit on access levels: folders that are searched for repositories. Those beyond are not protected.
const MOST_FOLDERS_SEARCHED: usize = 20_000;
/// Limit on access levels: levels that are searched for repositories. Deeper ones, and those in
/// `node_modules`, are not protected.
const DEEPEST_SEARCHED: usize = 6;

pub fn add(rules: &mut Rules, folder: &Path, may_change: bool) {
    let ask =
        |question: &[&str]| path_from(folder, &[&["rev-parse", "--path-format=absolute"], question].concat());
    let (own, common) = (ask(&["--git-dir"]), ask(&["--git-common-dir"]));
    let top = ask(&["--show-toplevel"]).filter(|top| top.components().count() > 2);
    // They may lie in a temporary folder, or in one that is hidden.
    for data in [&top, &common, &own].into_iter().flatten().filter(|data| !data.starts_with(folder)) {
        rules.area(data, Area::Readable);
    }
    if !may_change {
        return;
    }
    if let (Some(own), Some(common)) = (own.filter(|own| !own.starts_with(folder)), common)
        && belongs_to(folder, &own, &common)
    {
        rules.area(&own, Area::Writable);
        if own == common {
            guard_data(rules, &own);
        } else {
            SHARED_DATA.iter().for_each(|name| rules.area(&common.join(name), Area::Writable));
            ["commondir", "gitdir", "modules"].iter().for_each(|name| rules.guard(&own.join(name)));
            rules.guard_file(&own.join("config.worktree"), "");
            let own_notes = fs::read_dir(&own).into_iter().flatten().flatten();
            own_notes
                .filter(|it| it.file_name().as_bytes().starts_with(b"hive-"))
                .for_each(|it| rules.guard(&it.path()));
        }
    }
    guard_entry(rules, &folder.join(".git"));
    nested(folder).iter().for_each(|entry| guard_entry(rules, entry));
    if let Some(hooks) = ask(&["--git-path", "hooks"]) {
        // Husky's own hooks call those in the folder above.
        rules.guard(hooks.parent().filter(|_| hooks.ends_with("_")).unwrap_or(&hooks));
        let links = fs::read_dir(&hooks).into_iter().flatten().flatten().map(|entry| entry.path());
        links.filter(|hook| hook.is_symlink()).for_each(|hook| rules.guard(&hook));
    }
    configs(folder).iter().for_each(|config| rules.guard_file(config, ""));
}

/// A `.git` file can name any folder, so that folder has to name this one too.
fn belongs_to(folder: &Path, own: &Path, common: &Path) -> bool {
    if own == common {
        let named = path_from(folder, &["config", "--local", "core.worktree"]);
        return named.is_some_and(|path| without_links(&own.join(path)) == folder);
    }
    let named = fs::read_to_string(own.join("gitdir")).unwrap_or_default();
    own.parent() == Some(&common.join("worktrees"))
        && without_links(&own.join(named.trim_end_matches('\n'))) == folder.join(".git")
}

/// A `.git` that is a file, or missing, must stay so.
fn guard_entry(rules: &mut Rules, entry: &Path) {
    if !entry.is_symlink() && entry.join("HEAD").exists() {
        guard_data(rules, entry)
    } else {
        rules.guard(entry)
    }
}

fn guard_data(rules: &mut Rules, data: &Path) {
    COMMANDS.iter().for_each(|name| rules.guard(&data.join(name)));
    rules.guard_file(&data.join("config.worktree"), "");
    // It would make Git take the config and the hooks from another folder. Git fails on one that names none.
    rules.guard_file(&data.join("commondir"), "./\n");
}

/// The `.git` of each repository and submodule beneath the folder, the nearest first.
fn nested(folder: &Path) -> Vec<PathBuf> {
    let (mut found, mut waiting) = (Vec::new(), VecDeque::from([(folder.to_owned(), 0)]));
    for _ in 0..MOST_FOLDERS_SEARCHED {
        let Some((next, depth)) = waiting.pop_front() else { break };
        for entry in fs::read_dir(next).into_iter().flatten().flatten() {
            let (name, is_folder) = (entry.file_name(), entry.file_type().is_ok_and(|it| it.is_dir()));
            if name == ".git" {
                found.extend((depth > 0).then(|| entry.path()));
            } else if is_folder && depth < DEEPEST_SEARCHED && name != "node_modules" {
                waiting.push_back((entry.path(), depth + 1));
            }
        }
    }
    found
}

/// Every file that Git reads settings from, or would if it were there.
fn configs(folder: &Path) -> Vec<PathBuf> {
    let listing = git(folder, &["config", "--list", "--show-origin", "-z"]).unwrap_or_default();
    let fields: Vec<&[u8]> = listing.split(|byte| *byte == 0).collect();
    let mut files = Vec::new();
    for [origin, setting] in fields.as_chunks().0 {
        let Some(file) = origin.strip_prefix(b"file:").map(|it| folder.join(OsStr::from_bytes(it))) else {
            continue;
        };
        let setting = String::from_utf8_lossy(setting);
        let (key, value) = setting.split_once('\n').unwrap_or_default();
        if key.starts_with("include") && key.ends_with(".path") && !value.starts_with('~') {
            files.push(file.with_file_name("").join(value));
        }
        files.extend(file.exists().then_some(file));
    }
    files.dedup();
    files
}

pub fn path_from(folder: &Path, args: &[&str]) -> Option<PathBuf> {
    Some(OsStr::from_bytes(git(folder, args)?.strip_suffix(b"\n")?).into())
}

/// These commands run nothing that a config names. The variables could point them at another repository.
pub fn git(folder: &Path, args: &[&str]) -> Option<Vec<u8>> {
    let mut command = Command::new("git");
    command.args(args).current_dir(folder).stdin(Stdio::null());
    for name in ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE"] {
        command.env_remove(name);
    }
    command.output().ok().filter(|output| output.status.success()).map(|output| output.stdout)
}
