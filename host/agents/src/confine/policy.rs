//! From a plan and the files as they are, to what the kernel is told.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use hive_broker::without_links;
use hive_os::confine::{Area, Policy};

use super::rules::Rules;
use super::{OwnHome, Plan, repository};

pub const TEMPORARY: [&str; 2] = ["/tmp", "/var/tmp"];

pub fn of(plan: &Plan) -> io::Result<Policy> {
    let (folder, mut rules) = (without_links(&plan.folder), Rules::default());
    check_folder(plan, &folder).map_err(|why| io::Error::other(format!("{} {why}", folder.display())))?;
    TEMPORARY.iter().for_each(|path| rules.area(Path::new(path), Area::Temporary));
    // Either may lie in a temporary folder, where a write would seem to succeed.
    plan.user_home
        .iter()
        .filter(|home| home.parent().is_some())
        .for_each(|home| rules.area(home, Area::Readable));
    rules.area(&std::env::current_exe()?, Area::Readable);
    plan.scratch.iter().for_each(|path| rules.area(path, Area::Scratch));
    plan.homes.iter().try_for_each(|home| open_home(&mut rules, home))?;
    rules.area(&folder, if plan.may_change_folder { Area::Writable } else { Area::Readable });
    repository::add(&mut rules, &folder, plan.may_change_folder);
    plan.settings.iter().for_each(|path| rules.guard(path));
    for (path, text) in &plan.stand_ins {
        if plan.settings.iter().any(|folder| path.parent() == Some(folder)) {
            rules.0.inserts.push((without_links(path), text.clone()));
        } else {
            rules.guard_file(path, text);
        }
    }
    for home in &plan.other_homes {
        // People keep these in a repository, and link to them.
        let entries = fs::read_dir(home).into_iter().flatten().flatten().map(|entry| entry.path());
        let is_in_folder = |path: &PathBuf| path.canonicalize().is_ok_and(|real| real.starts_with(&folder));
        let is_own = |path: &PathBuf| plan.homes.iter().any(|own| own.folder == *path);
        let paths = entries.filter(|path| path.is_symlink()).chain([home.clone()]);
        paths.filter(|path| is_in_folder(path) && !is_own(path)).for_each(|path| rules.guard(&path));
    }
    for path in &plan.hidden {
        if path.starts_with(&folder) && plan.may_change_folder && !path.exists() {
            rules.guard(path);
        } else if path.is_dir() {
            rules.area(path, Area::Hidden);
        }
    }
    plan.shown.iter().chain(&plan.hook_folder).for_each(|path| rules.area(path, Area::Readable));
    rules.0.sockets.extend(plan.hook_folder.as_deref().map(without_links));
    Ok(rules.0)
}

fn check_folder(plan: &Plan, folder: &Path) -> Result<(), String> {
    let worktrees = without_links(&plan.worktrees);
    let is_worktree = folder.strip_prefix(&worktrees).is_ok_and(|rest| rest.components().count() >= 2);
    if !is_worktree && plan.hidden.iter().any(|hidden| folder.starts_with(without_links(hidden))) {
        return Err("is among the folders that are hidden from a confined agent".to_owned());
    }
    if !plan.may_change_folder {
        return Ok(());
    }
    let mut homes = [plan.user_home.clone(), std::env::home_dir()].into_iter().flatten();
    if homes.any(|home| without_links(&home).starts_with(folder)) {
        return Err("holds your home, which is full of what runs later; use a project's folder".to_owned());
    }
    if plan.other_homes.iter().any(|home| without_links(home) == folder) {
        return Err("holds an agent's own settings".to_owned());
    }
    Ok(())
}

fn open_home(rules: &mut Rules, home: &OwnHome) -> io::Result<()> {
    let create = |folder: &Path| {
        let created = DirBuilder::new().recursive(true).mode(0o700).create(folder);
        created.map_err(|error| io::Error::other(format!("{}: {error}", folder.display())))
    };
    create(&home.folder)?;
    rules.area(&home.folder, Area::Scratch);
    for name in &home.sessions {
        let path: PathBuf = home.folder.join(name).components().collect();
        if name.ends_with('/') {
            create(&path)?;
        }
        rules.area(&path, Area::Writable);
    }
    home.except.iter().for_each(|name| rules.guard(&home.folder.join(name)));
    rules.0.mirrors.extend(home.logins.iter().map(|name| without_links(&home.folder).join(name)));
    Ok(())
}
