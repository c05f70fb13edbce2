//! A flag on the first line, then what a CLI prints for `--help`.
#![cfg_attr(feature = "libfuzzer", no_main)]

use hive_manifest::{values_in_help, without_escapes};

hive_fuzz::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let Some((flag, help)) = text.split_once('\n') else { return };
    assert!(!without_escapes(help).contains('\x1b'));
    let values = values_in_help(help, flag);
    for (index, value) in values.iter().enumerate() {
        let is_word = !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_graphic());
        assert!(is_word && !value.starts_with('-') && !values[..index].contains(value), "{value:?}");
    }
});
