//! The pages that follow the manifests and their schema.

use std::fs;

use xtask::{docs, workspace};

#[test]
fn the_table_of_agents_is_current() {
    let committed = fs::read_to_string(workspace().join(docs::SUPPORTED_AGENTS)).unwrap();
    let is_current = committed == docs::supported_agents(&workspace()).unwrap();
    assert!(is_current, "{} is stale; run cargo xtask docs", docs::SUPPORTED_AGENTS);
}

#[test]
fn the_reference_names_every_key_and_word_of_the_schema() {
    let page = fs::read_to_string(workspace().join("docs/manifest.md")).unwrap();
    let schema = hive_manifest::json_schema();
    let blocks = schema["$defs"].as_object().unwrap().values().chain([&schema]);
    let mut names = Vec::new();
    for (key, shape) in blocks.flat_map(|block| block["properties"].as_object().unwrap()) {
        let words =
            [&shape["enum"], &shape["items"]["enum"]].into_iter().filter_map(|words| words.as_array());
        names.extend(words.flatten().filter_map(|word| word.as_str()).chain([key.as_str()]));
    }
    assert!(names.contains(&"overlapPriority") && names.contains(&"tailNonEmpty"));
    names.retain(|name| !page.contains(&format!("`{name}`")));
    assert!(names.is_empty(), "describe these in docs/manifest.md: {names:?}");
}
