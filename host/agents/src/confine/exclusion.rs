//! Keeping the files that stand in for missing settings out of `git status`, and so out of commits.
//! Git overlooks an empty folder by itself.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use hive_broker::process;
use hive_os::confine::Policy;

use super::repository::path_from;

/// With the id of a process, it is the line before each pattern that the process added.
const MARK: &str = "# for the time of hive's confined run ";

/// Dropping it takes the patterns out again.
pub struct Exclusion(PathBuf);

impl Exclusion {
    pub fn add(folder: &Path, policy: &Policy) -> Option<Exclusion> {
        let top = path_from(folder, &["rev-parse", "--show-toplevel"])?;
        let files = policy.stand_in_files().filter_map(|path| path.strip_prefix(&top).ok()?.to_str());
        let patterns: String = files
            .filter(|path| !path.split('/').any(|part| part == ".git"))
            .map(|path| format!("{MARK}{}\n/{}\n", std::process::id(), escaped(path)))
            .collect();
        let list = path_from(folder, &["rev-parse", "--path-format=absolute", "--git-path", "info/exclude"]);
        let exclusion = Exclusion(list.filter(|_| !patterns.is_empty())?);
        exclusion.rewrite(&patterns).ok().map(|()| exclusion)
    }

    /// Also takes out what a run that was killed has left.
    fn rewrite(&self, own_patterns: &str) -> io::Result<()> {
        self.0.parent().map(fs::create_dir_all).transpose()?;
        // An earlier run could write here, and so leave a link to any file.
        if self.0.ancestors().take(2).any(Path::is_symlink) {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let mut file = File::options().read(true).write(true).create(true).truncate(false).open(&self.0)?;
        file.lock()?;
        let mut before = String::new();
        file.read_to_string(&mut before)?;
        let (mut after, mut lines) = (own_patterns.to_owned(), before.split_inclusive('\n'));
        while let Some(line) = lines.next() {
            match line.strip_prefix(MARK).and_then(|pid| pid.trim_end().parse().ok()) {
                Some(pid) if pid == std::process::id() || process::facts(pid).is_none() => drop(lines.next()),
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
