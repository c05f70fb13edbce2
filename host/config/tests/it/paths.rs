use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use hive_config::{Paths, Places};

fn paths(variables: &[(&str, &str)]) -> std::io::Result<Paths> {
    Paths::from_variables(|wanted| {
        variables.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value.into())
    })
}

#[test]
fn folders_follow_xdg_unless_hive_home_moves_them_all() {
    let usual = paths(&[("HOME", "/h"), ("XDG_CACHE_HOME", "/c"), ("XDG_CONFIG_HOME", "relative")]).unwrap();
    let expected = ["/h/.config/hive", "/h/.local/state/hive", "/c/hive", "/h/.local/state/hive/run"];
    assert_eq!([&usual.config, &usual.state, &usual.cache, &usual.runtime], expected.map(Path::new));
    assert_eq!(paths(&[("HOME", "/h"), ("HIVE_HOME", "/x")]).unwrap(), Paths::under(Path::new("/x")));
    assert!(paths(&[]).unwrap_err().to_string().contains("HIVE_HOME"));
}

#[test]
fn a_long_home_gets_a_short_runtime_folder_of_its_own() {
    let runtime = |letter: &str| Paths::under(&Path::new("/").join(letter.repeat(120))).runtime;
    assert!(runtime("a").as_os_str().len() < 50 && runtime("a") != runtime("b"));
}

#[test]
fn every_socket_fits_the_shorter_address_of_macos_however_long_the_home() {
    for length in 1..130 {
        let paths = Paths::under(&Path::new("/").join("h".repeat(length)));
        let named = Places::named(paths.clone(), &"s".repeat(30)).unwrap();
        for places in [Places::new(paths), named] {
            for socket in [places.hook_socket(), places.bridge_socket(u32::MAX), places.socket] {
                assert!(socket.as_os_str().len() <= 103, "{}", socket.display());
            }
        }
    }
}

#[test]
fn only_the_owner_can_enter_the_runtime_folder() {
    let home = tempfile::tempdir().unwrap();
    let (runtime, link) = (home.path().join("run"), home.path().join("link"));
    let paths = Paths { runtime, ..Paths::under(home.path()) };
    fs::create_dir(&paths.runtime).unwrap();
    paths.create_runtime().unwrap();
    assert_eq!(fs::metadata(&paths.runtime).unwrap().permissions().mode() & 0o777, 0o700);
    symlink(&paths.runtime, &link).unwrap();
    assert!(Paths { runtime: link, ..paths }.create_runtime().is_err());
}
