use std::fs;

use xtask::{components, files_beneath, workspace};

#[test]
fn every_component_was_built_from_its_sources() {
    let ids = components::ids(&workspace()).unwrap();
    assert!(!ids.is_empty());
    let stale: Vec<_> =
        ids.into_iter().filter(|id| !components::is_fresh(&workspace(), id).unwrap()).collect();
    let stale = stale.join(" ");
    assert!(stale.is_empty(), "a component is older than its sources; run `cargo xtask components {stale}`");
}

#[test]
fn code_makes_a_component_stale_but_tests_and_manifests_do_not() {
    let copy = tempfile::tempdir().unwrap();
    for file in
        ["sdk", "wit", "plugins/acme"].iter().flat_map(|part| files_beneath(&workspace().join(part)).unwrap())
    {
        let target = copy.path().join(file.strip_prefix(workspace()).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::copy(file, target).unwrap();
    }
    let built = ["plugins/acme/src/lib.rs", "plugins/acme/provider.wasm", "sdk/src/lib.rs", "wit/agent.wit"];
    let others = ["plugins/acme/agent.yaml", "plugins/acme/tests/it.rs", "sdk/src/testing/mod.rs"];
    for path in built.into_iter().chain(others) {
        let file = copy.path().join(path);
        let original = fs::read(&file).unwrap();
        fs::write(&file, "changed").unwrap();
        assert_eq!(components::is_fresh(copy.path(), "acme").unwrap(), others.contains(&path), "{path}");
        fs::write(&file, original).unwrap();
    }
}

#[test]
fn no_component_holds_a_path_of_its_builder() {
    for id in components::ids(&workspace()).unwrap() {
        let bytes = fs::read(components::folder(&workspace(), &id).join("provider.wasm")).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        for trace in ["/.cargo/", "/.rustup/", "/registry/src/", "/home/", "/Users/"] {
            assert!(!text.contains(trace), "{id} holds {trace}; build it with `cargo xtask components {id}`");
        }
    }
}

#[test]
fn a_plugin_that_borrows_a_provider_has_the_lenders_hook_script_too() {
    let script = |folder: &std::path::Path| fs::read_to_string(folder.join("hive.ts")).ok();
    let mut compared = 0;
    for id in components::ids(&workspace()).unwrap() {
        let lenders = script(&components::folder(&workspace(), &id));
        for borrower in components::borrowers(&workspace(), &id).unwrap() {
            assert!(script(&borrower) == lenders, "copy hive.ts from {id} to {}", borrower.display());
            compared += 1;
        }
    }
    assert!(compared > 0);
}
