//! These show what Seatbelt is told and what happens around it. What it then enforces needs a Mac.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::*;
use crate::confine::Guard;

/// Has the folders `project/.git/hooks` and `state/trees/one`.
struct Home(TempDir);

impl Home {
    fn new() -> Home {
        let home = tempfile::Builder::new().prefix("home").tempdir_in("/tmp").unwrap();
        for folder in ["project/.git/hooks", "state/trees/one"] {
            fs::create_dir_all(home.path().join(folder)).unwrap();
        }
        Home(home)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn policy(&self, areas: &[(&str, Area)], guards: &[&str]) -> Policy {
        Policy {
            areas: areas.iter().map(|(name, area)| (self.path(name), *area)).collect(),
            guards: guards.iter().map(|name| Guard { path: self.path(name), stand_in: None }).collect(),
            ..Policy::default()
        }
    }

    /// Those that name this home, which is written `~`.
    fn rules(&self, policy: &Policy) -> Vec<String> {
        let (profile, home) = (profile::of(policy, &[]).unwrap(), self.0.path().to_str().unwrap());
        profile.lines().filter(|line| line.contains(home)).map(|line| line.replace(home, "~")).collect()
    }

    /// Enforces nothing. It claims that the proof held only if it is to `pretend`.
    fn launcher(&self, pretend: bool) -> PathBuf {
        let claim = if pretend { r#"case "$*" in *"/proof"*) exit 0;; esac"# } else { "" };
        let script = format!("#!/bin/sh\n[ \"$1 $3\" = '-p --' ] || exit 9\nshift 3\n{claim}\nexec \"$@\"\n");
        // Written by another process: a test that forks while this one writes would keep the file busy.
        let mut writer = Command::new("sh");
        writer.args(["-c", r#"printf %s "$0" > launcher && chmod +x launcher"#, &script]);
        assert!(writer.current_dir(self.0.path()).status().unwrap().success());
        self.path("launcher")
    }

    fn script(&self, script: &str) -> Option<Command> {
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(self.path("project")).env("WORD", "given");
        Some(command)
    }
}

#[test]
fn the_deepest_area_comes_last_and_what_cannot_be_thrown_away_is_denied() {
    let home = Home::new();
    let areas = [
        ("state/trees/one", Area::Writable),
        ("state", Area::Hidden),
        ("project", Area::Scratch),
        ("project/missing", Area::Writable),
    ];
    let mut policy = home.policy(&areas, &[]);
    policy.mirrors = vec![home.path("project/login"), home.path("state/login")];
    policy.sockets = vec![home.path("hooks/")];
    let expected = [
        r#"(deny file-write* (subpath "~/state"))"#,
        r#"(deny file-read-data (subpath "~/state"))"#,
        r#"(deny file-write* (subpath "~/project"))"#,
        r#"(allow file-write* (subpath "~/state/trees/one"))"#,
        r#"(deny file-write-create file-write-unlink (literal "~/state/trees/one"))"#,
        r#"(allow file-read-data (subpath "~/state/trees/one"))"#,
        r#"(allow file-read-data (literal "~/state/trees"))"#,
        r#"(allow file-read-data (literal "~/state"))"#,
        r#"(allow file-write-data (literal "~/project/login"))"#,
        r#"(allow network-outbound (remote unix-socket (subpath "~/hooks")))"#,
        r#"(allow network-bind network-inbound (local unix-socket (subpath "~/hooks")))"#,
    ];
    assert_eq!(home.rules(&policy), expected);
}

#[test]
fn a_guard_pins_the_folders_above_it_and_a_missing_one_holds_in_any_spelling() {
    let home = Home::new();
    let mut policy = home.policy(&[("project", Area::Writable)], &["project/.git/hooks", "project/.a/sk"]);
    policy.mirrors = vec![home.path("project/.git/hooks/login")];
    let expected = [
        r#"(allow file-write* (subpath "~/project"))"#,
        r#"(deny file-write-create file-write-unlink (literal "~/project"))"#,
        r#"(deny file-write-create file-write-unlink (literal "~/project/.a") (regex "^~/project/\\.[aA]$"))"#,
        "(deny file-write* (subpath \"~/project/.a/sk\") \
         (regex \"^~/project/\\\\.[aA]/(s|S|\u{17f})(k|K|\u{212a})(/.*)?$\"))",
        r#"(deny file-write-create file-write-unlink (literal "~/project/.git"))"#,
        r#"(deny file-write* (subpath "~/project/.git/hooks"))"#,
    ];
    assert_eq!(home.rules(&policy), expected);
}

#[test]
fn a_name_cannot_add_a_rule_and_one_that_cannot_be_written_down_is_refused() {
    let home = Home::new();
    let policy = home.policy(&[(r#"é\")) (allow default) ;"#, Area::Readable)], &[]);
    assert_eq!(home.rules(&policy), [r#"(deny file-write* (subpath "~/é\\\")) (allow default) ;"))"#]);
    for name in [&b"/a\nb"[..], b"/a\xff", b"relative"] {
        let policy =
            Policy { areas: vec![(OsStr::from_bytes(name).into(), Area::Hidden)], ..Policy::default() };
        assert!(profile::of(&policy, &[]).unwrap_err().to_string().contains("cannot be named"));
    }
}

#[test]
fn the_profile_denies_by_default_and_closes_every_bracket() {
    let profile = profile::of(&Policy::default(), &["/dev/ttys007".into()]).unwrap();
    let rules: String = profile.lines().filter(|line| !line.trim_start().starts_with(';')).collect();
    assert!(rules.starts_with("(version 1)(deny default)"), "{rules}");
    assert!(rules.contains(r#"file-ioctl (literal "/dev/ttys007"))(deny file-link)"#), "{rules}");
    assert_eq!(rules.matches('(').count(), rules.matches(')').count());
}

#[test]
fn nothing_runs_if_the_launcher_is_missing_or_enforces_nothing() {
    let home = Home::new();
    for (launcher, reason) in [(home.path("missing"), "missing"), (home.launcher(false), "does not hold")] {
        let refusal = run(&launcher, &Policy::default(), home.script("touch ran")).unwrap_err();
        assert!(refusal.to_string().contains(reason), "{refusal}");
    }
    assert!(!home.path("project/ran").exists());
}

#[test]
fn a_run_has_a_temporary_folder_and_leaves_neither_that_nor_a_process() {
    let home = Home::new();
    let policy = home.policy(&[("project", Area::Writable)], &["project/.a/b", "project/.c/d"]);
    let script = r#"touch "$TMPDIR/x" .a/mine; sleep 600 & echo "$WORD $TMPDIR $!" > said; exit 3"#;
    assert_eq!(run(&home.launcher(true), &policy, home.script(script)).unwrap().code(), Some(3));
    let said = fs::read_to_string(home.path("project/said")).unwrap();
    let [word, temporary, left] = said.split_whitespace().collect::<Vec<_>>()[..] else { panic!("{said}") };
    assert!(word == "given" && temporary.contains("hive-run-") && !Path::new(temporary).exists(), "{said}");
    assert_eq!(["project/.a/mine", "project/.c"].map(|name| home.path(name).exists()), [true, false]);
    let deadline = Instant::now() + Duration::from_secs(60);
    while crate::process::facts(left.parse().unwrap()).is_some() {
        assert!(Instant::now() < deadline, "{left} still runs");
        std::thread::sleep(Duration::from_millis(10));
    }
}
