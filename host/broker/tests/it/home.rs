//! A temporary home, with grants on its `.wren` folder.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use hive_broker::{Files, Place};
use hive_core::grants::{DatabaseGrant, Grants, RootGrant};

pub const ROOT: &str = "wren";

pub struct Home {
    pub dir: tempfile::TempDir,
    pub files: Files,
}

impl Home {
    pub fn new() -> Home {
        let dir = tempfile::Builder::new().prefix("a home?%#").tempdir().unwrap();
        Home { files: files(&[("HOME", dir.path().to_str().unwrap())]), dir }
    }

    /// The absolute path, whose folder now exists.
    pub fn path(&self, path: &str) -> PathBuf {
        let path = self.dir.path().join(".wren").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn append(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let mut file = fs::File::options().create(true).append(true).open(self.path(path)).unwrap();
        file.write_all(bytes.as_ref()).unwrap();
    }

    pub fn find(&self, pattern: &str) -> Vec<String> {
        self.files.find(ROOT, pattern).unwrap().into_iter().map(|entry| entry.place.path).collect()
    }
}

pub fn files(env: &[(&str, &str)]) -> Files {
    let root = RootGrant {
        name: ROOT.into(),
        paths: vec!["$WREN_HOME".into(), "~/.wren".into()],
        files: vec!["sessions/**/*.jsonl".into(), "*.log".into(), "data/**".into()],
        databases: vec![DatabaseGrant { file: "data/*.db".into(), tables: vec!["session".into()] }],
    };
    let env: BTreeMap<_, _> = env.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    Files::new(&Grants { roots: vec![root], variables: vec!["WREN_HOME".into()], prompts: false }, &env)
}

pub fn place(path: &str) -> Place {
    Place::new(ROOT, path)
}
