use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use hive_catalog::find_on_path;

use crate::Home;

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
