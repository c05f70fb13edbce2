//! What hive remembers of an install, so that it can be undone with no manifest and in any environment.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use hive_catalog::sha256;
use hive_config::Paths;
use serde::{Deserialize, Serialize};

use super::{Error, disk};

const VERSION: u32 = 1;
const HEARD: &str = "heard";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Receipt {
    pub version: u32,
    pub file: PathBuf,
    /// The whole file is hive's.
    pub is_script: bool,
    /// What it would hold without hive's entries. `None` if hive made it.
    pub before: Option<String>,
    /// What a file that hive makes starts from.
    pub base: String,
    /// The SHA-256 of what hive wrote.
    pub written: String,
    /// The folders that hive made for it, deepest first.
    pub folders: Vec<PathBuf>,
}

impl Receipt {
    /// For entries that hive has no record of, such as ones that came with a repository of dotfiles.
    pub fn blank(file: &Path, is_script: bool, base: &str) -> Receipt {
        let (file, base, before) = (file.to_owned(), base.to_owned(), Some(String::new()));
        Receipt {
            version: VERSION,
            file,
            is_script,
            before,
            base,
            written: String::new(),
            folders: Vec::new(),
        }
    }
}

/// One agent's receipts: one for each config file, since a user may have several homes for it.
#[derive(Clone, Debug)]
pub struct Receipts {
    folder: PathBuf,
}

impl Receipts {
    pub fn of(paths: &Paths, id: &str) -> Receipts {
        Receipts { folder: paths.state.join("hooks").join(id) }
    }

    /// Held while a config is changed. The system releases it when its holder dies.
    pub fn lock(&self) -> Result<File, Error> {
        let lock = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
            let folder = File::open(&self.folder)?;
            folder.lock().map(|()| folder)
        };
        lock().map_err(Error::at(&self.folder))
    }

    pub fn find(&self, file: &Path) -> Result<Option<Receipt>, Error> {
        read(&self.path_for(file))
    }

    pub fn all(&self) -> Result<Vec<Receipt>, Error> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let paths = paths.filter(|path| path.extension().is_some_and(|it| it == "json"));
        paths.filter_map(|path| read(&path).transpose()).collect()
    }

    pub fn keep(&self, receipt: &Receipt) -> Result<(), Error> {
        let path = self.path_for(&receipt.file);
        let text = serde_json::to_string(receipt).map_err(Error::at(&receipt.file))?;
        disk::replace(&path, &text)
            .and_then(|()| disk::delete(&self.folder.join(HEARD)))
            .map_err(Error::at(&path))
    }

    pub fn forget(&self, file: &Path) -> Result<(), Error> {
        disk::delete(&self.path_for(file)).map_err(Error::at(&self.folder))
    }

    pub fn is_heard(&self) -> bool {
        self.folder.join(HEARD).exists()
    }

    pub fn note_heard(&self) {
        if !self.is_heard() {
            let made = DirBuilder::new().recursive(true).mode(0o700).create(&self.folder);
            let _ = made.and_then(|()| File::create(self.folder.join(HEARD)));
        }
    }

    fn path_for(&self, file: &Path) -> PathBuf {
        self.folder.join(format!("{:.16}.json", sha256(file.as_os_str().as_encoded_bytes())))
    }
}

fn read(path: &Path) -> Result<Option<Receipt>, Error> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
        text => text.map_err(Error::at(path))?,
    };
    let why = match serde_json::from_str::<Receipt>(&text) {
        Ok(receipt) if receipt.version == VERSION => return Ok(Some(receipt)),
        Ok(_) => "it is from a newer hive".to_owned(),
        Err(error) => format!("it is damaged ({error}); delete it to go on without it"),
    };
    Err(Error::at(path)(why))
}
