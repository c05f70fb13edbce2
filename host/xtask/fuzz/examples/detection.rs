//! A detection file in TOML, and the rules of one that is accepted.
#![cfg_attr(feature = "libfuzzer", no_main)]

use hive_fuzz::rules;
use hive_manifest::{Rules, parse_detection};

hive_fuzz::fuzz_target!(|data: &[u8]| {
    match parse_detection(data, "wren.toml".as_ref()) {
        Ok(parsed) => {
            rules::show(&parsed.warnings);
            rules::apply(&Rules { sets: vec![parsed.value.rules], ..Rules::default() }, data);
        }
        Err(problems) => {
            assert!(!problems.is_empty());
            rules::show(&problems);
        }
    }
});
