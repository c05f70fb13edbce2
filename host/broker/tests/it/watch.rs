use std::fs;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use hive_broker::watch::Watch;

use crate::database::{query, writer};
use crate::home::{Home, ROOT, place};

fn watch() -> (Watch, Receiver<()>) {
    let (sender, changes) = channel();
    (Watch::new(move || sender.send(()).unwrap_or_default()), changes)
}

/// Whether a change was told since the last call. Events keep their order, so a later one marks the end.
fn fired(changes: &Receiver<()>) -> bool {
    let (other, (mut marker, marked)) = (Home::new(), watch());
    other.write("a.log", "");
    marker.set(&other.files, &[], &[place("b.log")]).unwrap();
    other.write("b.log", "");
    marked.recv_timeout(Duration::from_secs(60)).unwrap();
    changes.try_iter().count() > 0
}

fn pattern(text: &str) -> [(String, String); 1] {
    [(ROOT.into(), text.into())]
}

#[test]
fn a_file_is_seen_to_appear_change_and_go_though_its_root_is_made_later() {
    let (home, (mut watch, changes)) = (Home::new(), watch());
    let mut step = |name: &str, act: &dyn Fn()| {
        watch.set(&home.files, &pattern("sessions/*/*.jsonl"), &[]).unwrap();
        act();
        assert!(fired(&changes), "{name}");
    };
    for _ in 0..2 {
        step("root", &|| drop(home.path("x")));
        step("folders", &|| drop(home.path("sessions/a/x")));
        step("appears", &|| home.write("sessions/a/1.jsonl", ""));
        step("changes", &|| home.append("sessions/a/1.jsonl", "x"));
        step("folder moves", &|| fs::rename(home.path("sessions/a"), home.path("sessions/b")).unwrap());
        step("goes", &|| fs::remove_file(home.path("sessions/b/1.jsonl")).unwrap());
        step("root goes", &|| fs::remove_dir_all(home.dir.path().join(".wren")).unwrap());
    }
}

#[test]
fn a_folder_replaced_between_two_looks_is_watched_again() {
    let (home, (mut watch, changes)) = (Home::new(), watch());
    for _ in 0..2 {
        home.write("sessions/[1].jsonl", "");
        fired(&changes);
        watch.set(&home.files, &[], &[place("sessions/[1].jsonl")]).unwrap();
        home.append("sessions/[1].jsonl", "x");
        assert!(fired(&changes));
        fs::remove_dir_all(home.path("sessions")).unwrap();
    }
}

#[test]
fn reads_and_other_files_wake_nobody() {
    let (home, (mut watch, changes)) = (Home::new(), watch());
    home.write("a.log", "x");
    watch.set(&home.files, &pattern("a.*"), &[]).unwrap();
    home.files.read(&place("a.log"), 0, 9).unwrap();
    home.find("**");
    for path in ["b.log", "a.secret", "sessions/a.jsonl"] {
        home.write(path, "x");
    }
    assert!(!fired(&changes));
    home.append("a.log", "x");
    assert!(fired(&changes));
}

#[test]
fn replacing_or_dropping_a_watch_leaves_others_on_its_folder() {
    let (home, (mut first, first_changes), (mut second, second_changes)) = (Home::new(), watch(), watch());
    home.write("a.log", "");
    first.set(&home.files, &pattern("a.log"), &[]).unwrap();
    second.set(&home.files, &pattern("a.log"), &[]).unwrap();
    first.set(&home.files, &pattern("b.log"), &[]).unwrap();
    home.append("a.log", "x");
    assert_eq!((fired(&first_changes), fired(&second_changes)), (false, true));
    drop(first);
    home.append("b.log", "x");
    home.append("a.log", "x");
    assert_eq!((fired(&first_changes), fired(&second_changes)), (false, true));
    assert!(second.set(&home.files, &pattern("../*"), &[]).unwrap_err().contains("../*"));
}

#[test]
fn a_commit_fires_and_a_query_does_not() {
    let (home, (mut watch, changes)) = (Home::new(), watch());
    let writer = writer(&home);
    watch.set(&home.files, &[], &[place("data/a.db")]).unwrap();
    query(&home, "SELECT id FROM session").unwrap();
    assert!(!fired(&changes));
    writer.execute_batch("INSERT INTO session VALUES ('b', '')").unwrap();
    assert!(fired(&changes));
}
