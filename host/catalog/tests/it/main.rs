mod builtins;
mod install;
mod search;
mod sources;

use std::fs;
use std::path::{Path, PathBuf};

use hive_catalog::Registry;
use hive_config::Paths;
use tempfile::TempDir;

struct Home {
    root: TempDir,
    paths: Paths,
}

impl Home {
    fn new() -> Home {
        let root = tempfile::tempdir().unwrap();
        Home { paths: Paths::under(root.path()), root }
    }

    fn at(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    fn write(&self, path: &str, text: &str) -> PathBuf {
        let file = self.at(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, text).unwrap();
        file
    }

    fn load(&self) -> Registry {
        Registry::load(&self.paths, None)
    }
}

fn manifest(id: &str, label: &str) -> String {
    let caps =
        "promptDelivery: typed, turnSignal: false, resume: none, supervise: human, blockedDetection: false";
    format!("manifestVersion: 1\nid: {id}\nlabel: {label}\nbin: {id}\nenabled: true\ncaps: {{ {caps} }}\n")
}

fn label(registry: &Registry, id: &str) -> String {
    registry.find(id).unwrap().agent.label.clone()
}

#[track_caller]
fn assert_fails(registry: &Registry, id: &str, cause: &str) {
    let listed =
        |failure: &hive_catalog::Failure| failure.id == id && failure.error.to_string().contains(cause);
    assert!(registry.failures().iter().any(listed), "{:#?}", registry.failures());
}

fn text_of(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}
