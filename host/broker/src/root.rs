//! One granted root: where it is, what it shows, and how to get beneath it without leaving it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, Metadata};
use hive_core::grants::RootGrant;
use rustix::fs::{Mode, OFlags, openat};

use crate::Denial;
use crate::location::{self, without_links};
use crate::pattern::{MAX_DEPTH, Pattern, check_relative};

/// Limit on providers: files that a listing passes. More are denied.
const MAX_VISITED: usize = 2_000_000;

/// The files in which SQLite keeps parts of a database.
pub(crate) const SIDE_FILES: [&str; 3] = ["-wal", "-shm", "-journal"];

#[derive(Clone, Copy)]
pub(crate) enum Access {
    Facts,
    Bytes,
    Query,
}

pub(crate) struct Root {
    pub name: String,
    /// `None` if the environment sets none of the grant's variables.
    pub location: Option<PathBuf>,
    files: Vec<Pattern>,
    databases: Vec<(Pattern, Vec<String>)>,
}

impl Root {
    /// A malformed pattern grants nothing.
    pub fn new(grant: &RootGrant, env: &BTreeMap<String, String>) -> Root {
        let (mut location, mut databases) = (location::of_root(&grant.paths, env), Vec::new());
        for database in &grant.databases {
            let pattern = match database.variable() {
                Some(variable) => {
                    let file = location.and_then(|folder| location::of_file(variable, &folder, env));
                    location = file.as_deref().and_then(Path::parent).map(Path::to_owned);
                    file.and_then(|file| Pattern::exactly(file.file_name()?.to_str()?).ok())
                }
                None => Pattern::parse(&database.file).ok(),
            };
            databases.extend(pattern.map(|pattern| (pattern, database.tables.clone())));
        }
        let files = grant.files.iter().filter_map(|file| Pattern::parse(file).ok()).collect();
        Root { name: grant.name.clone(), location, files, databases }
    }

    pub fn allows(&self, path: &str, access: Access) -> bool {
        match access {
            Access::Facts => self.allows(path, Access::Query) || self.allows(path, Access::Bytes),
            Access::Query => self.databases.iter().any(|(pattern, _)| pattern.matches(path)),
            Access::Bytes => {
                let mut owners =
                    SIDE_FILES.iter().filter_map(|suffix| path.strip_suffix(suffix)).chain([path]);
                self.files.iter().any(|pattern| pattern.matches(path))
                    && !owners.any(|owner| self.allows(owner, Access::Query))
            }
        }
    }

    /// Whether anything beneath `folder` is granted.
    pub fn reaches(&self, folder: &str) -> bool {
        let databases = self.databases.iter().map(|(pattern, _)| pattern);
        self.files.iter().chain(databases).any(|pattern| pattern.reaches(folder))
    }

    pub fn tables(&self, path: &str) -> Vec<String> {
        let grants = self.databases.iter().filter(|(pattern, _)| pattern.matches(path));
        grants.flat_map(|(_, tables)| tables).cloned().collect()
    }

    /// Where the root is or will be, with links resolved.
    pub fn real_location(&self) -> Option<PathBuf> {
        self.location.as_deref().map(without_links)
    }

    pub fn check(&self, path: &str, access: Access) -> Result<(), Denial> {
        check_relative(path)?;
        if !self.allows(path, access) {
            return Err(Denial::NotGranted(format!("{path} in {}", self.name)));
        }
        Ok(())
    }

    /// Follows links to a regular file. Both the name and the file that it leads to must be granted.
    pub fn resolve(&self, path: &str, access: Access) -> Result<Resolved, Denial> {
        self.check(path, access)?;
        if let Ok(plain) = self.reach(path) {
            return Ok(plain);
        }
        let real = self.open()?.canonicalize(path)?;
        self.reach(real.to_str().filter(|real| self.allows(real, access)).ok_or_else(|| {
            Denial::NotGranted(format!("{path} in {} is a link to something that is not granted", self.name))
        })?)
    }

    /// Follows no link.
    fn reach(&self, path: &str) -> Result<Resolved, Denial> {
        let mut folders = path.split('/');
        let name = folders.next_back().unwrap_or(path);
        let folder = folders.try_fold(self.open()?, |parent, name| enter(&parent, name))?;
        let metadata = folder.symlink_metadata(name)?;
        if !metadata.is_file() {
            return Err(not_regular(path));
        }
        Ok(Resolved { folder, path: path.to_owned(), metadata })
    }

    /// Shows `visitor` what both `pattern` and the grants can match. Links to folders are not entered.
    pub fn walk(&self, pattern: &Pattern, visitor: &mut dyn Visitor) -> Result<(), Denial> {
        Walk { root: self, pattern, visitor, visited: 0 }.folder(&self.open()?, "")
    }

    fn open(&self) -> Result<Dir, Denial> {
        let location = self.location.as_ref().ok_or(Denial::Missing)?;
        Ok(Dir::open_ambient_dir(location, cap_std::ambient_authority())?)
    }
}

/// A granted regular file, by a path that holds no links.
pub(crate) struct Resolved {
    folder: Dir,
    pub path: String,
    pub metadata: Metadata,
}

impl Resolved {
    /// One that is empty says nothing: a mere reader makes it.
    pub fn write_ahead_log(&self) -> Option<Metadata> {
        self.folder.symlink_metadata(format!("{}-wal", self.name())).ok().filter(|log| log.len() > 0)
    }

    /// Neither follows a link nor blocks on a FIFO that has taken its place since.
    pub fn open(self) -> Result<File, Denial> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        let file =
            File::from(openat(&self.folder, self.name(), flags, Mode::empty()).map_err(io::Error::from)?);
        if file.metadata()?.is_file() { Ok(file) } else { Err(not_regular(&self.path)) }
    }

    fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or(&self.path)
    }
}

/// Refuses a link.
fn enter(parent: &Dir, name: &str) -> io::Result<Dir> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(Dir::from_std_file(openat(parent, name, flags, Mode::empty())?.into()))
}

pub(crate) trait Visitor {
    /// Comes before the folder is listed. Returns whether to list it.
    fn folder(&mut self, _path: &str) -> Result<bool, Denial> {
        Ok(true)
    }

    fn file(&mut self, _path: String, _metadata: &Metadata) -> Result<(), Denial> {
        Ok(())
    }

    /// Something is there that may hold matches, and cannot be looked at.
    fn passed_over(&mut self, _path: String, _why: Denial) {}
}

struct Walk<'a> {
    root: &'a Root,
    pattern: &'a Pattern,
    visitor: &'a mut dyn Visitor,
    visited: usize,
}

impl Walk<'_> {
    fn folder(&mut self, dir: &Dir, path: &str) -> Result<(), Denial> {
        if path.split('/').count() >= MAX_DEPTH {
            return Err(Denial::Limit(format!("folders nest more than {MAX_DEPTH} deep")));
        }
        if !self.visitor.folder(path)? {
            return Ok(());
        }
        if let Some(name) = self.pattern.only_name_in(path) {
            return self.child(dir, path, name, false);
        }
        for entry in dir.entries()? {
            let entry = entry?;
            if let Some(name) = entry.file_name().to_str() {
                self.child(dir, path, name, entry.file_type().is_ok_and(|it| it.is_file()))?;
            }
        }
        Ok(())
    }

    fn child(&mut self, dir: &Dir, parent: &str, name: &str, is_file: bool) -> Result<(), Denial> {
        self.visited += 1;
        if self.visited > MAX_VISITED {
            return Err(Denial::Limit(format!("the pattern passes more than {MAX_VISITED} files")));
        }
        let path = if parent.is_empty() { name.to_owned() } else { format!("{parent}/{name}") };
        let wanted_file = self.pattern.matches(&path) && self.root.allows(&path, Access::Facts);
        let wanted_folder = !is_file && self.pattern.reaches(&path) && self.root.reaches(&path);
        if !wanted_file && !wanted_folder {
            return Ok(());
        }
        let Some(metadata) = self.if_readable(&path, dir.symlink_metadata(name))? else { return Ok(()) };
        if wanted_folder && metadata.is_dir() {
            if let Some(folder) = self.if_readable(&path, enter(dir, name))? {
                return match self.folder(&folder, &path) {
                    Err(Denial::Missing) => Ok(()),
                    other => other,
                };
            }
        } else if wanted_file && metadata.is_file() {
            self.visitor.file(path, &metadata)?;
        } else if wanted_file {
            match self.root.resolve(&path, Access::Facts) {
                Ok(target) => self.visitor.file(path, &target.metadata)?,
                Err(Denial::Missing) => {}
                Err(why) => self.visitor.passed_over(path, why),
            }
        } else if metadata.is_symlink() && self.leads_elsewhere(&path) {
            self.visitor.passed_over(path, Denial::NotGranted("a link to a folder elsewhere".into()));
        }
        Ok(())
    }

    /// Whether a link leads to a folder that this walk does not come to by itself.
    fn leads_elsewhere(&self, link: &str) -> bool {
        let Some(root) = self.root.real_location() else { return false };
        let target = without_links(&root.join(link));
        let beneath = target.strip_prefix(&root).ok().and_then(Path::to_str);
        target.is_dir() && !beneath.is_some_and(|folder| self.pattern.reaches(folder))
    }

    /// One entry that has just gone, or that belongs to another user, must not hide the rest.
    fn if_readable<T>(&mut self, path: &str, result: io::Result<T>) -> io::Result<Option<T>> {
        use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
        match result {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
            Err(error) if error.kind() == PermissionDenied => {
                self.visitor.passed_over(path.to_owned(), error.into());
                Ok(None)
            }
            other => other.map(Some),
        }
    }
}

pub(crate) fn not_regular(path: &str) -> Denial {
    Denial::NotGranted(format!("{path} is not a regular file"))
}
