use std::fs;
use std::os::unix::fs::symlink;

use hive_broker::Denial;

use crate::home::{Home, ROOT, files, place};

#[test]
fn only_granted_files_are_found_read_and_located() {
    let home = Home::new();
    assert!(home.find("**").is_empty());
    for path in ["sessions/b/2.jsonl", "sessions/1.jsonl", "a.log", "auth.json", "sessions/key", "x/a.log"] {
        home.write(path, "hello");
    }
    assert_eq!(home.find("**"), ["a.log", "sessions/1.jsonl", "sessions/b/2.jsonl"]);
    assert_eq!(home.find("sessions/*"), ["sessions/1.jsonl"]);
    assert_eq!(home.find("**/{2,3}.jsonl"), ["sessions/b/2.jsonl"]);
    assert_eq!(home.files.stat(&place("a.log")).unwrap().size, 5);
    assert_eq!(home.files.read(&place("a.log"), 1, 3).unwrap(), b"ell");
    assert_eq!(home.files.read(&place("a.log"), u64::MAX, u32::MAX).unwrap(), b"");
    assert_eq!(home.files.stat(&place("b.log")), Err(Denial::Missing));
    for path in ["auth.json", "absent.json", "data/../auth.json", "/a.log", "data//a", ""] {
        assert!(matches!(home.files.read(&place(path), 0, 9), Err(Denial::NotGranted(_))), "{path}");
    }
    assert_eq!(home.files.locate(&home.path("b.log")), Some(place("b.log")));
    assert_eq!(home.files.locate(&home.path("auth.json")), None);
    assert_eq!(home.files.locate(&home.path("data/../auth.json")), None);
}

#[test]
fn malformed_patterns_and_unknown_roots_are_refused() {
    let home = Home::new();
    assert_eq!(home.files.check_watch(ROOT, "sessions/*"), Ok(()));
    let nested = format!("{}a{}", "{a,".repeat(200), "}".repeat(200));
    for (root, pattern) in [("other", "*"), (ROOT, "../*"), (ROOT, "[a"), (ROOT, &nested)] {
        assert!(home.files.check_watch(root, pattern).is_err(), "{pattern}");
        assert!(home.files.find(root, pattern).is_err(), "{pattern}");
    }
}

#[test]
fn a_link_is_followed_only_to_a_granted_file() {
    let home = Home::new();
    for path in ["a.log", "auth.json", "private/s.jsonl", "../outside.log"] {
        home.write(path, path);
    }
    for (link, target) in
        [("ok.log", "a.log"), ("in.log", "auth.json"), ("out.log", "../outside.log"), ("sessions", "private")]
    {
        symlink(target, home.path(link)).unwrap();
    }
    assert_eq!(home.files.read(&place("ok.log"), 0, 99).unwrap(), b"a.log");
    assert_eq!(home.find("**"), ["a.log", "ok.log"]);
    for path in ["in.log", "out.log", "sessions/s.jsonl"] {
        assert!(matches!(home.files.read(&place(path), 0, 9), Err(Denial::NotGranted(_))), "{path}");
    }
}

#[test]
fn a_fifo_is_refused_without_blocking() {
    let home = Home::new();
    assert!(std::process::Command::new("mkfifo").arg(home.path("pipe.log")).status().unwrap().success());
    assert!(matches!(home.files.read(&place("pipe.log"), 0, 9), Err(Denial::NotGranted(_))));
    assert!(home.find("*").is_empty());
}

#[test]
fn roots_and_variables_come_from_the_agents_environment() {
    let home = Home::new();
    home.write("a.log", "x");
    let (user, link) = (home.dir.path().to_str().unwrap(), home.dir.path().join("link"));
    symlink(".wren", &link).unwrap();
    let moved = files(&[("WREN_HOME", link.to_str().unwrap()), ("KEY", "secret")]);
    assert_eq!(moved.read(&place("a.log"), 0, 9).unwrap(), b"x");
    assert_eq!(moved.locate(&home.path("a.log").canonicalize().unwrap()), Some(place("a.log")));
    assert_eq!(moved.variable("WREN_HOME").unwrap().as_deref(), link.to_str());
    assert!(matches!(moved.variable("KEY"), Err(Denial::NotGranted(_))));
    assert!(files(&[("WREN_HOME", ""), ("HOME", user)]).stat(&place("a.log")).is_ok());
    assert_eq!(files(&[]).stat(&place("a.log")), Err(Denial::Missing));
}

#[test]
fn depth_is_limited_only_where_the_pattern_goes() {
    let home = Home::new();
    home.write("sessions/a/1.jsonl", "");
    home.write(&format!("sessions/{}1.jsonl", "deep/".repeat(40)), "");
    assert_eq!(home.find("sessions/*/*.jsonl"), ["sessions/a/1.jsonl"]);
    assert!(matches!(home.files.find(ROOT, "**"), Err(Denial::Limit(_))));
}

#[test]
fn one_read_is_limited() {
    let home = Home::new();
    fs::File::create(home.path("a.log")).unwrap().set_len(1 << 30).unwrap();
    assert_eq!(home.files.read(&place("a.log"), 0, 1 << 20).unwrap().len(), 1 << 20);
    assert!(matches!(home.files.read(&place("a.log"), 0, u32::MAX), Err(Denial::Limit(_))));
}

#[test]
fn fifty_thousand_sessions_are_found() {
    let home = Home::new();
    for project in 0..50 {
        let first = home.path(&format!("sessions/{project}/0.jsonl"));
        fs::write(&first, "").unwrap();
        for session in 1..1000 {
            fs::hard_link(&first, first.with_file_name(format!("{session}.jsonl"))).unwrap();
        }
    }
    assert_eq!(home.find("sessions/*/*.jsonl").len(), 50_000);
}

#[test]
fn a_link_that_leads_out_of_a_search_is_named_and_one_within_it_is_not() {
    let home = Home::new();
    home.write("sessions/a/1.jsonl", "");
    home.write("../elsewhere/2.jsonl", "");
    for (target, link) in [("a", "sessions/b"), ("../../elsewhere", "sessions/c"), ("gone", "sessions/d")] {
        std::os::unix::fs::symlink(target, home.path(link)).unwrap();
    }
    assert_eq!(home.find("sessions/*/*.jsonl"), ["sessions/a/1.jsonl"]);
    assert_eq!(Vec::from_iter(home.files.take_passed_over().into_keys()), [place("sessions/c")]);
}

#[test]
fn a_setting_can_name_a_root_and_a_variable_a_database() {
    use hive_core::grants::{DatabaseGrant, Grants, RootGrant};
    let home = Home::new();
    let folder = home.dir.path().canonicalize().unwrap();
    let located = |paths: &[&str], file: &str, variables: &[(&str, &str)]| {
        let databases = vec![DatabaseGrant { file: file.into(), tables: vec!["session".into()] }];
        let paths = paths.iter().map(ToString::to_string).collect();
        let root = RootGrant { name: "it".into(), paths, files: Vec::new(), databases };
        let env = variables.iter().copied().chain([("HOME", folder.to_str().unwrap())]);
        let env = env.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let files = hive_broker::Files::new(&Grants { roots: vec![root], ..Grants::default() }, &env);
        let found = files.find("it", "*").unwrap().into_iter().map(|entry| entry.place.path);
        found.map(|name| files.locations()[0].join(name)).collect::<Vec<_>>()
    };
    for file in ["one.db", "two.db", "../moved/three.db"] {
        home.write(file, "");
    }
    let (two, three) = (folder.join(".wren/two.db"), folder.join("moved/three.db"));
    assert_eq!(located(&["~/.wren"], "$DB", &[("DB", "two.db")]), [two]);
    assert_eq!(located(&["~/.wren"], "$DB", &[("DB", three.to_str().unwrap())]), [&*three]);
    assert!(located(&["~/.wren"], "$DB", &[]).is_empty());

    let paths = ["$OTHER/settings.json#/store/dir", "~/.wren/settings.json#/store/dir", "~/.wren"];
    assert_eq!(located(&paths, "*.db", &[]).len(), 2);
    home.write("settings.json", "// mine\n{\"store\": {\"dir\": \"~/moved\"}}");
    assert_eq!(located(&paths, "*.db", &[]), [three]);
    assert_eq!(located(&paths, "*.db", &[("OTHER", "/none")]).len(), 2);
}

#[test]
fn a_star_stands_for_any_part_of_one_name() {
    let home = Home::new();
    for name in ["a", "aa", "aéa", "ab", "ba", "a-folder/a", ".a"] {
        home.write(&format!("data/{name}"), "");
    }
    assert_eq!(home.find("data/a*a"), ["data/aa", "data/aéa"]);
    assert_eq!(home.find("data/*a"), ["data/.a", "data/a", "data/aa", "data/aéa", "data/ba"]);
    assert_eq!(home.find("data/*/*"), ["data/a-folder/a"]);
    assert_eq!(home.find("data/{b,c}*"), ["data/ba"]);
    assert_eq!(home.find("data/*b*"), ["data/ab", "data/ba"]);
}
