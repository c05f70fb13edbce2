use std::fs;
use std::io::ErrorKind;
use std::os::unix::net::UnixStream;
use std::sync::mpsc;
use std::time::Duration;

use hive_os::peer::Peer;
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
