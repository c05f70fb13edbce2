//! Keeping the files that stand in for missing settings out of `git status`, and so out of commits.
//! Git overlooks an empty folder by itself.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use hive_os::confine::{Policy, is_stand_in};
use hive_os::process;

use super::repository::{git, path_from};

/// With the id of a process and its worktree, it is the line before each pattern that the process added.
const MARK: &str = "# for the time of hive's confined run ";

/// Dropping it takes the patterns out again.
pub struct Exclusion {
    list: PathBuf,
    worktree: String,
}

impl Exclusion {
    pub fn add(folder: &Path, policy: &Policy) -> Option<Exclusion> {
        let top = path_from(folder, &["rev-parse", "--show-toplevel"])?;
        let worktree = top.to_string_lossy().replace('\n', " ");
        // No pattern hides a tracked file, and another branch may lack it.
        let is_tracked = |path: &&str| git(&top, &["ls-files", "--error-unmatch", "--", path]).is_some();
        let patterns: String = policy
            .stand_in_files()
            .filter_map(|path| Some((path, path.strip_prefix(&top).ok()?.to_str()?)))
            .filter(|(_, name)| !name.split('/').any(|part| part == ".git"))
            .filter(|(path, name)| !path.exists() || is_stand_in(path) || is_tracked(name))
            .map(|(_, name)| format!("{MARK}{} {worktree}\n/{}\n", std::process::id(), escaped(name)))
            .collect();
        let list = path_from(folder, &["rev-parse", "--path-format=absolute", "--git-path", "info/exclude"]);
        let exclusion = Exclusion { list: list.filter(|_| !patterns.is_empty())?, worktree };
        exclusion.rewrite(&patterns).ok().map(|()| exclusion)
    }

    /// The stand-ins of a run that was killed stay until the next run in its worktree.
    fn is_outdated(&self, run: &str) -> bool {
        let (pid, worktree) = run.trim_end_matches('\n').split_once(' ').unwrap_or_default();
        let is_cleared = worktree == self.worktree || !Path::new(worktree).exists();
        pid.parse()
            .is_ok_and(|pid| pid == std::process::id() || (is_cleared && process::facts(pid).is_none()))
    }

    fn rewrite(&self, own_patterns: &str) -> io::Result<()> {
        self.list.parent().map(fs::create_dir_all).transpose()?;
        // An earlier run could write here, and so leave a link to any file.
        if self.list.ancestors().take(2).any(Path::is_symlink) {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(&self.list)?;
        file.lock()?;
        let mut before = String::new();
        file.read_to_string(&mut before)?;
        let (mut after, mut lines) = (own_patterns.to_owned(), before.split_inclusive('\n'));
        while let Some(line) = lines.next() {
            match line.strip_prefix(MARK) {
                Some(run) if self.is_outdated(run) => drop(lines.next()),
                _ => after.push_str(line),
            }
        }
        file.rewind()?;
        file.write_all(after.as_bytes())?;
        file.set_len(after.len() as u64)
    }
}

impl Drop for Exclusion {
    fn drop(&mut self) {
        let _ = self.rewrite("");
    }
}

fn escaped(path: &str) -> String {
    let escape = |it: char| match it {
        '\n' => "?".to_owned(),
        '\\' | '*' | '?' | '[' | ' ' => format!("\\{it}"),
        _ => it.to_string(),
    };
    path.chars().map(escape).collect()
}
