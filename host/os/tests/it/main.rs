use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use hive_os::peer::Peer;
use hive_os::process;
use hive_os::watch::{Interest, Notice, Watcher};

#[test]
fn the_peer_of_a_socket_is_the_process_that_made_it_and_a_file_has_none() {
    let (socket, _other) = UnixStream::pair().unwrap();
    let own = Peer { user: rustix::process::geteuid().as_raw(), pid: Some(std::process::id()) };
    assert_eq!(Peer::of(&socket).unwrap(), own);
    assert!(Peer::of(tempfile::tempfile().unwrap()).is_err());
}

#[test]
fn a_watcher_tells_a_file_from_a_folder_and_refuses_what_is_missing() {
    let home = tempfile::tempdir().unwrap();
    let root = home.path().canonicalize().unwrap();
    let (sender, notices) = mpsc::channel();
    let mut watcher = Watcher::new(Interest::Contents, move |notice| drop(sender.send(notice))).unwrap();
    watcher.watch(&root).unwrap();
    let is_told_as_file = |name: &str| loop {
        match notices.recv_timeout(Duration::from_secs(20)).unwrap() {
            Notice::Changed { paths, is_file } if paths.contains(&root.join(name)) => break is_file,
            _ => {}
        }
    };
    fs::write(root.join("file"), "").unwrap();
    assert!(is_told_as_file("file"));
    fs::create_dir(root.join("folder")).unwrap();
    assert!(!is_told_as_file("folder"));
    assert_eq!(watcher.watch(&root.join("missing")).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn a_write_to_a_file_that_is_held_open_is_told() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().canonicalize().unwrap().join("journal");
    let mut journal = fs::File::create(&path).unwrap();
    let (sender, notices) = mpsc::channel();
    let mut watcher = Watcher::new(Interest::Contents, move |notice| drop(sender.send(notice))).unwrap();
    watcher.watch(path.parent().unwrap()).unwrap();
    journal.write_all(b"line\n").unwrap();
    let notice = notices.recv_timeout(Duration::from_secs(20)).unwrap();
    assert_eq!(notice, Notice::Changed { paths: vec![path], is_file: true });
}

#[test]
fn a_child_shows_its_command_its_folder_and_its_open_files_until_it_ends() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().canonicalize().unwrap();
    let log = folder.join("log");
    let mut child = Command::new("/bin/cat");
    child.arg("-u").current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = child.stderr(fs::File::create(&log).unwrap()).spawn().unwrap();
    // Its echo shows that it has started.
    child.stdin.as_mut().unwrap().write_all(b"x").unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let (pid, own) = (child.id(), std::process::id());
    let facts = process::facts(pid).unwrap();
    assert_eq!((facts.argv.join(" "), facts.cwd, facts.parent), ("/bin/cat -u".into(), Some(folder), own));
    assert!(process::open_paths(pid).contains(&log));
    assert!(process::descendants(&[own]).contains(&pid) && process::ancestors(pid)[0] == own);
    assert_eq!(process::environment(own)["PATH"], std::env::var("PATH").unwrap());
    assert!(child.wait().unwrap().success());
    assert!(process::facts(pid).is_none());
}

#[test]
#[cfg(target_os = "linux")]
fn the_environment_of_a_process_that_keeps_replacing_its_program_is_whole() {
    let again = r#"exec /bin/sh -c "$0" "$0""#;
    let account = "x".repeat(5000);
    let mut child =
        Command::new("/bin/sh").args(["-c", again, again]).env("ACCOUNT", &account).spawn().unwrap();
    let wrong =
        (0..1000).filter(|_| process::environment(child.id()).get("ACCOUNT") != Some(&account)).count();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(wrong, 0);
}
