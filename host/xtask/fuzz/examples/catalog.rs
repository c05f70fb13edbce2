//! A catalog's `index.json`, as its publisher could sign it.
//!
//! The checks are private to their crate, so their files are included, and every signature counts as good.
#![cfg_attr(feature = "libfuzzer", no_main)]
#![allow(dead_code, reason = "the included files serve a whole crate")]

#[path = "../../../catalog/src/catalogs/error.rs"]
mod error;
#[path = "../../../catalog/src/catalogs/index.rs"]
mod index;
#[path = "../../../catalog/src/catalogs/reach.rs"]
mod reach;

use std::path::{Component, Path};

use error::CatalogError;
use index::Index;
use reach::Reach;

type LoadError = std::fmt::Error;
type InstallError = std::convert::Infallible;

mod keys {
    pub fn verifies(_key: &str, _bytes: &[u8], _signatures: &str) -> bool {
        true
    }
}

mod component {
    pub fn sha256(_bytes: &[u8]) -> String {
        unreachable!("no listed file is fetched")
    }
}

fn assert_inside(path: &str, depth: usize) {
    let names = Path::new(path).components().map(|part| matches!(part, Component::Normal(_)));
    assert_eq!(names.collect::<Vec<_>>(), vec![true; depth], "{path:?}");
}

hive_fuzz::fuzz_target!(|data: &[u8]| {
    let Ok(index) = Index::verified(data, "", "root") else { return };
    let _ = index.check_fresh();
    let stored: Index = serde_json::from_slice(&serde_json::to_vec(&index).unwrap()).unwrap();
    index.check_follows(&stored).expect("an index equals its stored copy");

    if index::check_listed(&index.rules).is_ok() {
        index.rules.iter().for_each(|file| assert_inside(&file.in_rules(), 3));
    }
    for (id, releases) in &index.plugins {
        for release in releases {
            let _ = index.check_not_revoked(id, &release.version);
            let _ = release.check_fits(id, &semver::Version::new(1, 0, 0));
            let _ = release.beyond(&releases[0]);
            assert!(release.beyond(release).is_empty());
            if release.check_files().is_ok() {
                release.files.iter().for_each(|it| assert_inside(&it.in_release(id, &release.version), 4));
            }
        }
    }
});
