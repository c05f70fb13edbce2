use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use hive_catalog::{Paths, find_on_path};

use crate::Home;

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
fn only_the_owner_can_enter_the_runtime_folder() {
    let home = Home::new();
    let paths = Paths { runtime: home.at("run"), ..home.paths.clone() };
    fs::create_dir(&paths.runtime).unwrap();
    paths.create_runtime().unwrap();
    assert_eq!(fs::metadata(&paths.runtime).unwrap().permissions().mode() & 0o777, 0o700);
    symlink(&paths.runtime, home.at("link")).unwrap();
    assert!(Paths { runtime: home.at("link"), ..paths }.create_runtime().is_err());
}

#[test]
fn the_first_executable_file_on_the_path_is_found() {
    let home = Home::new();
    home.write("a/wren/is-a-folder", "");
    home.write("b/wren", "");
    let program = home.write("c/wren", "");
    fs::set_permissions(&program, Permissions::from_mode(0o755)).unwrap();
    let path = std::env::join_paths(["a", "b", "c"].map(|folder| home.at(folder))).unwrap();
    assert_eq!(find_on_path("wren", &path), Some(program));
    assert_eq!((find_on_path("lark", &path), find_on_path("../c/wren", &path)), (None, None));
}
