use std::fs;

use xtask::{files_beneath, web, workspace};

#[test]
fn the_page_was_built_from_its_sources() {
    assert!(
        web::is_fresh(&workspace()).unwrap(),
        "the page is older than its sources; run `cargo xtask web`"
    );
}

#[test]
fn the_types_of_the_page_are_those_of_the_protocol() {
    let is_fresh = web::types::is_fresh(&workspace()).unwrap();
    assert!(is_fresh, "{} is stale; run `cargo xtask web`", web::types::TYPES);
}

#[test]
fn a_changed_schema_makes_the_types_stale() {
    let copy = tempfile::tempdir().unwrap();
    let types = copy.path().join(web::types::TYPES);
    fs::create_dir_all(types.parent().unwrap()).unwrap();
    fs::copy(workspace().join(web::types::TYPES), types).unwrap();
    let methods = fs::read_to_string(workspace().join(web::types::METHODS)).unwrap();
    for (more, is_fresh) in [("", true), ("uhp.stats\n", false)] {
        fs::write(copy.path().join(web::types::METHODS), methods.clone() + more).unwrap();
        assert_eq!(web::types::is_fresh(copy.path()).unwrap(), is_fresh);
    }
}

#[test]
fn a_changed_source_or_asset_makes_the_page_stale() {
    let copy = tempfile::tempdir().unwrap();
    let mut files = web::sources(&workspace()).unwrap();
    files.extend(files_beneath(&workspace().join(web::ASSETS)).unwrap());
    files.push(workspace().join("host/web/assets.digest"));
    for file in files {
        let target = copy.path().join(file.strip_prefix(workspace()).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::copy(file, target).unwrap();
    }
    for path in ["page/src/main.tsx", "page/package-lock.json", "assets/page.js"] {
        assert!(web::is_fresh(copy.path()).unwrap());
        let file = copy.path().join("host/web").join(path);
        let original = fs::read(&file).unwrap();
        fs::write(&file, "changed").unwrap();
        assert!(!web::is_fresh(copy.path()).unwrap(), "{path}");
        fs::write(&file, original).unwrap();
    }
}

#[test]
fn the_page_holds_no_trace_of_its_builder() {
    for file in files_beneath(&workspace().join(web::ASSETS)).unwrap() {
        let text = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
        for trace in ["node_modules", "/home/", "/Users/", "/root/"] {
            assert!(!text.contains(trace), "{} holds {trace}", file.display());
        }
    }
    let lock = fs::read_to_string(workspace().join(web::SOURCES).join("package-lock.json")).unwrap();
    assert!(!lock.contains("\"resolved\""), "the lock file names a registry");
}
