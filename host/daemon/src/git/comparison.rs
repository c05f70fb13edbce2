//! What differs between two trees or commits.

use std::path::PathBuf;

use hive_protocol::Error;
use hive_protocol::methods::WorkTally;

use super::{Git, Printed, path, text};

const DIFF: [&str; 4] = ["diff-tree", "-r", "--no-ext-diff", "--no-textconv"];

pub struct Difference {
    pub path: PathBuf,
    /// Of one that was renamed.
    pub old_path: Option<PathBuf>,
    pub letter: char,
    /// None on the side that lacks it.
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub mode: String,
    pub object: String,
}

impl Difference {
    pub fn is_submodule(&self) -> bool {
        self.old.iter().chain(&self.new).any(|it| it.mode == "160000")
    }
}

impl Git {
    /// A rename is two of them.
    pub async fn differences(&self, from: &str, to: &str) -> Result<Vec<Difference>, Error> {
        self.compare(from, to, "--no-renames").await
    }

    pub async fn differences_with_renames(&self, from: &str, to: &str) -> Result<Vec<Difference>, Error> {
        self.compare(from, to, "--find-renames").await
    }

    async fn compare(&self, from: &str, to: &str, renames: &str) -> Result<Vec<Difference>, Error> {
        let printed = self.run([&DIFF[..], &["-z", renames, from, to, "--"]].concat()).await?;
        if printed.is_cut {
            return Err(self.failure("more files differ than can be listed"));
        }
        let mut fields = printed.fields();
        let next = || {
            let header = text(fields.next()?.strip_prefix(b":")?);
            let [old_mode, new_mode, old, new, kind] = header.split(' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let entry = |mode: &str, object: &str| {
                (mode != "000000").then(|| Entry { mode: mode.to_owned(), object: object.to_owned() })
            };
            let letter = kind.chars().next()?;
            let old_path = (letter == 'R').then(|| fields.next().map(path)).flatten();
            let (old, new) = (entry(old_mode, old), entry(new_mode, new));
            Some(Difference { path: path(fields.next()?), old_path, letter, old, new })
        };
        Ok(std::iter::from_fn(next).collect())
    }

    pub async fn patch(&self, from: &str, to: &str) -> Result<Printed, Error> {
        let options = ["--patch", "--find-renames", from, to, "--"];
        self.run([&["-c", "core.quotePath=false"], &DIFF[..], &options].concat()).await
    }

    pub async fn tally(&self, from: &str, to: &str) -> Result<WorkTally, Error> {
        let mut tally = WorkTally::default();
        for line in self.lines([&DIFF[..], &["--numstat", "--find-renames", from, to, "--"]].concat()).await?
        {
            // A binary file has dashes.
            let mut counts = line.split('\t').map(|count| count.parse().unwrap_or(0));
            tally.files += 1;
            tally.added += counts.next().unwrap_or(0);
            tally.removed += counts.next().unwrap_or(0);
        }
        Ok(tally)
    }
}
