use std::fs;
use std::os::unix::fs::symlink;

use hive_config::{LastGood, Paths, Profile, Settings};
use tempfile::TempDir;

fn home() -> (TempDir, Paths) {
    let root = tempfile::tempdir().unwrap();
    let paths = Paths::under(root.path());
    fs::create_dir(&paths.config).unwrap();
    (root, paths)
}

#[test]
fn an_edit_keeps_comments_unknown_keys_and_a_link() {
    let (root, paths) = home();
    let before = "# Mine\nversion = 1\ndisabled = ['a'] # too slow\nlater = true\n\n[options.wren]\nmodel = 'small' # cheap\n";
    let real = root.path().join("dotfile.toml");
    fs::write(&real, before).unwrap();
    symlink(&real, paths.settings()).unwrap();
    Settings::update(&paths, |settings| {
        settings.set_disabled("b", true);
        settings.options.get_mut("wren").unwrap().insert("model".to_owned(), "big".to_owned());
    })
    .unwrap();
    assert_eq!(
        fs::read_to_string(&real).unwrap(),
        before.replace("['a']", "['a', \"b\"]").replace("'small'", "\"big\"")
    );
}

#[test]
fn what_hive_wrote_last_outlives_a_slow_reader_and_a_broken_edit() {
    let (_root, paths) = home();
    Settings::update(&paths, |settings| settings.set_disabled("a", true)).unwrap();
    let read_earlier = fs::read(paths.settings()).unwrap();
    let latest = Settings::update(&paths, |settings| settings.set_disabled("b", true)).unwrap();
    LastGood::of(&paths, &paths.config).keep("settings.toml", &paths.settings(), &read_earlier);
    fs::write(paths.settings(), "disabled = [").unwrap();
    assert!(Settings::load_and_keep(&paths).is_err());
    assert_eq!(Settings::recall(&paths), Some(latest));
}

#[test]
fn every_setting_is_stored_and_can_be_cleared() {
    let (_root, paths) = home();
    let env = [("WREN_HOME".to_owned(), "/work".to_owned())].into();
    let profile =
        Profile { agent: "wren".to_owned(), args: vec!["-v".to_owned()], env, ..Profile::default() };
    let stored = Settings::update(&paths, |settings| {
        settings.default_agent = Some("wren".to_owned());
        settings.profiles.insert("work".to_owned(), profile);
        settings.options.entry("wren".to_owned()).or_default().insert("mode".to_owned(), "ask".to_owned());
    });
    assert_eq!(Settings::load(&paths).unwrap(), stored.unwrap());
    assert!(fs::read_to_string(paths.settings()).unwrap().starts_with("version = 1\n"));
    Settings::update(&paths, |settings| *settings = Settings::default()).unwrap();
    assert_eq!(Settings::load(&paths).unwrap(), Settings::default());
}

#[test]
fn a_file_that_cannot_be_read_is_kept_and_reported() {
    let (_root, paths) = home();
    for (text, cause) in [("version = 2\n", "version 2"), ("\ndisabled = 3\n", "settings.toml:2:12")] {
        let file = paths.settings();
        fs::write(&file, text).unwrap();
        let error = Settings::update(&paths, |settings| settings.set_disabled("a", true)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}

#[test]
fn edits_at_once_all_land() {
    let (_root, paths) = home();
    std::thread::scope(|scope| {
        for id in ["a", "b", "c", "d", "e", "f"] {
            scope.spawn(|| Settings::update(&paths, |settings| settings.set_disabled(id, true)).unwrap());
        }
    });
    assert_eq!(Settings::load(&paths).unwrap().disabled.len(), 6);
}

#[test]
fn a_file_is_read_in_the_encodings_that_editors_save() {
    let (_root, paths) = home();
    let text = "\u{feff}# é\r\ntheme = 'dusk'\r\n";
    let wide = |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    for bytes in [text.into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
        fs::write(paths.settings(), bytes).unwrap();
        assert_eq!(Settings::load(&paths).unwrap().theme.as_deref(), Some("dusk"));
    }
    fs::write(paths.settings(), b"\n# \xe9\n").unwrap();
    let error = Settings::load(&paths).unwrap_err().to_string();
    assert!(error.ends_with("settings.toml:2:3: this is not UTF-8; save the file as UTF-8"), "{error}");
}
