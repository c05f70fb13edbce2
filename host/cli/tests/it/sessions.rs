use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Hive, PROGRAM, eventually, is_alive, wait_until_gone};

/// Ends a named session's panes when dropped.
struct Session<'a>(&'a Hive, &'a str);

impl Session<'_> {
    fn ok(&self, args: &[&str]) -> Value {
        self.0.ok(&[&["--session", self.1], args].concat())
    }

    fn tile(&self) -> Value {
        self.ok(&["ctl", "list"])["frames"][0]["tiles"][0].clone()
    }

    fn entry(&self) -> Value {
        let listed = self.0.ok(&["session", "list"]);
        listed["sessions"].as_array().unwrap().iter().find(|entry| entry["name"] == self.1).unwrap().clone()
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.0.run(&["session", "stop", "--panes", "--", self.1]);
        self.0.run(&["session", "delete", "--", self.1]);
    }
}

/// The rules by which careful clients refuse an endpoint.
#[track_caller]
fn assert_acceptable(socket: &Path) {
    let (folder, user) = (socket.parent().unwrap(), rustix::process::geteuid().as_raw());
    assert_eq!(socket.canonicalize().unwrap().as_os_str(), socket.as_os_str());
    assert!(socket.as_os_str().len() < 104);
    let facts = |path: &Path| fs::metadata(path).map(|found| (found.uid(), found.mode() & 0o7777)).unwrap();
    assert_eq!([facts(socket), facts(folder)], [(user, 0o600), (user, 0o700)]);
    let is_closed = folder.ancestors().all(|ancestor| facts(ancestor).1 & 0o022 == 0);
    assert!(is_closed || folder.ends_with(format!("tmp/luvus-{user}")), "{socket:?}");
}

#[test]
fn listing_starts_and_creates_nothing() {
    let mut hive = Hive::empty();
    hive.set("HIVE_HOME", hive.path("unused").display());
    let socket = hive.socket();
    let default = json!({
        "name": "default", "default": true, "running": false, "socket_path": socket,
        "session_dir": hive.path("unused/state"), "endpoint": {"transport": "unix_socket", "address": socket},
    });
    assert_eq!(hive.ok(&["--session", "new", "session", "list"]), json!({"sessions": [default]}));
    assert!(!hive.path("unused").exists() && !socket.exists());
}

#[test]
fn sessions_share_no_pane_and_stop_one_at_a_time() {
    let hive = Hive::empty();
    let work = Session(&hive, "work");
    hive.shell("home");
    hive.ok(&["ctl", "run", "--name", "job", "--session", "work"]);
    assert_eq!(hive.tiles().iter().map(|tile| &tile["name"]).collect::<Vec<_>>(), ["home"]);
    let (job, daemon) = (work.tile()["pid"].as_u64().unwrap(), hive.daemon_pid());
    assert_eq!(work.entry()["running"], true);
    assert!(hive.refused(&["session", "delete", "work"], "SESSION_IN_USE").contains("runs"));

    hive.ok(&["session", "stop", "work"]);
    assert_eq!(work.entry()["running"], false);
    assert!(hive.refused(&["session", "delete", "work"], "SESSION_IN_USE").contains("live panes"));
    assert!(is_alive(job));
    hive.ok(&["session", "stop", "work", "--panes"]);
    wait_until_gone(job);

    let folder = PathBuf::from(work.entry()["session_dir"].as_str().unwrap());
    assert!(folder.join("work.db").exists() && folder.join("work.log").exists());
    hive.ok(&["session", "delete", "work"]);
    assert!(!folder.exists());
    hive.refused(&["session", "stop", "work"], "NOT_FOUND");
    hive.refused(&["session", "delete", "default"], "USAGE");
    assert_eq!((hive.daemon_pid(), hive.tiles().len()), (daemon, 1));
}

#[test]
fn a_pane_finds_its_own_session_unless_it_names_another() {
    let hive = Hive::empty();
    let (work, other) = (Session(&hive, "work"), Session(&hive, "other"));
    let script = r#"{ "$0" --json server status; "$0" --json --session default server status;
        HIVE_SESSION=other "$0" --json server status; } > part; mv part seen; exec cat"#;
    other.ok(&["ctl", "list"]);
    work.ok(&["ctl", "run", "--", "sh", "-c", script, PROGRAM]);
    let seen =
        eventually(|| fs::read_to_string(hive.path("project/seen")).map_err(|error| error.to_string()));
    let socket = |line| serde_json::from_str::<Value>(line).unwrap()["socket"].clone();
    let expected = [&work.entry()["socket_path"], &json!(hive.socket()), &other.entry()["socket_path"]];
    assert_eq!(json!(seen.lines().map(socket).collect::<Value>()), json!(expected));
}

#[test]
fn the_variable_starts_the_named_session_alone() {
    let mut hive = Hive::empty();
    hive.set("HIVE_SESSION", "-a.b_c");
    assert_eq!(hive.call("ping", json!({}))["session"], "-a.b_c");
    assert_eq!(hive.ok(&["--session", "default", "server", "status"])["running"], false);
}

#[test]
fn a_name_that_could_leave_the_folder_is_refused() {
    let hive = Hive::empty();
    for name in ["", ".", "..", "../x", "a b", "é", &"n".repeat(65)] {
        assert!(hive.refused(&["--session", name, "ctl", "list"], "USAGE").contains("1 to 64"));
        hive.refused(&["session", "delete", name], "USAGE");
    }
}

#[test]
fn careful_clients_accept_the_socket_wherever_the_home_is() {
    let outside = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (real, shared) = (outside.path().join("r"), outside.path().join("s"));
    for (folder, mode) in [(&real, 0o755), (&shared, 0o775)] {
        fs::create_dir(folder).unwrap();
        fs::set_permissions(folder, fs::Permissions::from_mode(mode)).unwrap();
    }
    symlink(&real, outside.path().join("link")).unwrap();
    let long = "n".repeat(64);
    for home in [None, Some("link/h"), Some("s/h"), Some(&"deep/".repeat(30))] {
        let mut hive = Hive::empty();
        if let Some(home) = home {
            hive.set("HIVE_HOME", outside.path().join(home).display());
        }
        for name in ["default", &long] {
            let session = Session(&hive, name);
            session.ok(&["ctl", "run"]);
            assert_acceptable(Path::new(session.entry()["endpoint"]["address"].as_str().unwrap()));
            let pid = session.tile()["pid"].clone();
            session.ok(&["server", "stop"]);
            assert!(pid.is_u64() && session.tile()["pid"] == pid);
        }
    }
}
