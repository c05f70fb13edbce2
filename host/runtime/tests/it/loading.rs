use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use hive_runtime::{Capability, INTERFACE_VERSION, LoadError, Provider, Runtime, Sandbox};

use crate::support::{component, digest, load, no_files, probe, probe_text};

fn load_afresh(cache: &Path, bytes: &[u8]) -> Provider {
    Runtime::new(cache.into()).load(bytes, &digest(bytes), &[Capability::History]).unwrap()
}

fn only_entry(cache: &Path) -> PathBuf {
    let mut entries: Vec<_> = fs::read_dir(cache).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(entries.len(), 1, "{entries:?}");
    entries.remove(0)
}

fn assert_works(provider: Provider) {
    assert_eq!(Sandbox::new(provider, no_files()).scan().unwrap().value, []);
}

#[test]
fn the_interface_version_is_that_of_the_wit_file() {
    assert!(
        include_str!("../../../../wit/agent.wit")
            .contains(&format!("package hive:agent@{INTERFACE_VERSION};"))
    );
}

#[test]
fn what_is_no_whole_component_is_refused_with_the_reason() {
    let whole = component("acme");
    for length in [6, whole.len() / 2, whole.len() - 1] {
        let error = load(&whole[..length]).unwrap_err();
        assert!(matches!(error, LoadError::Invalid(_)), "{error}");
    }
    assert_eq!(load(&wat::parse_str("(module)").unwrap()).unwrap_err(), LoadError::CoreModule);
    assert_eq!(load(b"").unwrap_err(), LoadError::NotWasm);
    assert_eq!(load(b"<html>Not found</html>").unwrap_err(), LoadError::NotWasm);
}

#[test]
fn another_interface_version_is_refused_with_both_versions() {
    for (name, version) in
        [("broker", "1.1.0"), ("history", "1.1.0"), ("history", "2.0.0"), ("history", "0.9.0")]
    {
        let text = probe_text("", "").replace(&format!("{name}@1.0.0"), &format!("{name}@{version}"));
        let message = load(&wat::parse_str(text).unwrap()).unwrap_err().to_string();
        assert!(message.contains(version) && message.contains("1.0.0"), "{message}");
    }
}

#[test]
fn an_import_that_the_host_lacks_is_named() {
    let bytes = wat::parse_str(r#"(component (import "spawn" (func)))"#).unwrap();
    assert!(matches!(load(&bytes), Err(LoadError::Mismatch(why)) if why.contains("spawn")));
}

#[test]
fn claims_and_digests_are_checked_even_for_a_loaded_provider() {
    let (cache, bytes) = (tempfile::tempdir().unwrap(), probe("", ""));
    let runtime = Runtime::new(cache.path().into());
    assert_eq!(runtime.load(&bytes, &digest(&bytes), &[]).unwrap().exports(), [Capability::History]);
    let claimed = runtime.load(&bytes, &digest(&bytes), &[Capability::Journal]);
    assert_eq!(claimed.unwrap_err(), LoadError::MissingCapability(Capability::Journal));
    let swapped = runtime.load(&probe("nop", ""), &digest(&bytes), &[]);
    assert!(matches!(swapped, Err(LoadError::WrongDigest { .. })));
}

#[test]
fn a_provider_is_compiled_once() {
    let (cache, bytes) = (tempfile::tempdir().unwrap(), probe("", ""));
    let runtime = Runtime::new(cache.path().into());
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_works(runtime.load(&bytes, &digest(&bytes), &[]).unwrap()));
        }
    });
    let entry = only_entry(cache.path());
    let inode = entry.metadata().unwrap().ino();
    assert_works(load_afresh(cache.path(), &bytes));
    assert_eq!(entry.metadata().unwrap().ino(), inode, "the entry on disk was not used");

    fs::remove_file(&entry).unwrap();
    assert_works(runtime.load(&bytes, &digest(&bytes), &[]).unwrap());
    assert!(!entry.exists(), "the provider in memory was not used");
}

#[test]
fn a_rewritten_entry_harms_no_loaded_provider_and_is_compiled_again() {
    let (cache, other, bytes) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap(), probe("", ""));
    load_afresh(cache.path(), &bytes);
    load_afresh(other.path(), &probe("", "unreachable"));
    let entry = only_entry(cache.path());
    let good = fs::read(&entry).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;

    for damaged in
        [Vec::new(), good[..good.len() / 2].to_vec(), flipped, fs::read(only_entry(other.path())).unwrap()]
    {
        let loaded = load_afresh(cache.path(), &bytes);
        fs::write(&entry, &damaged).unwrap();
        assert_works(loaded);
        assert_works(load_afresh(cache.path(), &bytes));
        assert!(fs::read(&entry).unwrap() != damaged, "the entry was not replaced");
    }
}

#[test]
fn an_unwritable_cache_is_no_error() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_works(load_afresh(&file.path().join("cache"), &probe("", "")));
}
