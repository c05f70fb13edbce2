use std::os::unix::fs::symlink;

use hive_catalog::{Profile, Settings};

use crate::{Home, text_of};

#[test]
fn an_edit_keeps_comments_unknown_keys_and_a_link() {
    let home = Home::new();
    let before = "# Mine\nversion = 1\ndisabled = ['a'] # too slow\nlater = true\n\n[options.wren]\nmodel = 'small' # cheap\n";
    let real = home.write("dotfiles/hive.toml", before);
    std::fs::create_dir(&home.paths.config).unwrap();
    symlink(&real, home.paths.settings()).unwrap();
    Settings::update(&home.paths, |settings| {
        settings.set_disabled("b", true);
        settings.options.get_mut("wren").unwrap().insert("model".to_owned(), "big".to_owned());
    })
    .unwrap();
    assert_eq!(text_of(&real), before.replace("['a']", "['a', \"b\"]").replace("'small'", "\"big\""));
}

#[test]
fn every_setting_is_stored_and_can_be_cleared() {
    let home = Home::new();
    let env = [("WREN_HOME".to_owned(), "/work".to_owned())].into();
    let profile =
        Profile { agent: "wren".to_owned(), args: vec!["-v".to_owned()], env, ..Profile::default() };
    let stored = Settings::update(&home.paths, |settings| {
        settings.default_agent = Some("wren".to_owned());
        settings.profiles.insert("work".to_owned(), profile);
        settings.options.entry("wren".to_owned()).or_default().insert("mode".to_owned(), "ask".to_owned());
    });
    assert_eq!(Settings::load(&home.paths).unwrap(), stored.unwrap());
    assert!(text_of(&home.paths.settings()).starts_with("version = 1\n"));
    Settings::update(&home.paths, |settings| *settings = Settings::default()).unwrap();
    assert_eq!(Settings::load(&home.paths).unwrap(), Settings::default());
}

#[test]
fn a_file_that_cannot_be_read_is_kept_and_reported() {
    let home = Home::new();
    for (text, cause) in [("version = 2\n", "version 2"), ("\ndisabled = 3\n", "settings.toml:2:12")] {
        let file = home.write("config/settings.toml", text);
        let error = Settings::update(&home.paths, |settings| settings.set_disabled("a", true)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(text_of(&file), text);
    }
}

#[test]
fn edits_at_once_all_land() {
    let home = Home::new();
    std::thread::scope(|scope| {
        for id in ["a", "b", "c", "d", "e", "f"] {
            scope
                .spawn(|| Settings::update(&home.paths, |settings| settings.set_disabled(id, true)).unwrap());
        }
    });
    assert_eq!(Settings::load(&home.paths).unwrap().disabled.len(), 6);
}
