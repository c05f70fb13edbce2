use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use hive_broker::Files;
use hive_core::grants::{Grants, RootGrant};
use hive_runtime::{LoadError, Provider, Runtime};
use sha2::{Digest, Sha256};

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Runtime::new(Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled")));

pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn load(bytes: &[u8]) -> Result<Provider, LoadError> {
    RUNTIME.load(bytes, &digest(bytes), &[])
}

pub fn component(agent: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../plugins/{agent}/provider.wasm", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn probe_text(start: &str, scan: &str) -> String {
    include_str!("probe.wat").replace("START", start).replace("SCAN", scan)
}

pub fn probe(start: &str, scan: &str) -> Vec<u8> {
    wat::parse_str(probe_text(start, scan)).unwrap()
}

pub fn no_files() -> Files {
    Files::new(&Grants::default(), &BTreeMap::new())
}

pub fn files(root: &str, folder: &Path, patterns: &[&str]) -> Files {
    let root = RootGrant {
        name: root.into(),
        paths: vec!["$ROOT".into()],
        files: patterns.iter().map(|&pattern| pattern.into()).collect(),
        databases: Vec::new(),
    };
    let environment = BTreeMap::from([("ROOT".into(), folder.to_str().unwrap().into())]);
    Files::new(&Grants { roots: vec![root], ..Grants::default() }, &environment)
}
