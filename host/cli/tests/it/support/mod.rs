mod terminal;

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use hive_protocol::client::Client;
use rustix::process::{Pid, Signal};
use serde_json::Value;
use tempfile::TempDir;
pub use terminal::UserTerminal;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_hive");
const DEADLINE: Duration = Duration::from_secs(60);

/// A home with the stand-in agent installed. Dropping it ends everything that was started there.
pub struct Hive {
    _home: TempDir,
    pub root: PathBuf,
    pub env: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Answer {
    pub code: i32,
    pub json: Value,
}

impl Hive {
    pub fn new() -> Hive {
        let hive = Hive::empty();
        hive.install_stand_in();
        hive
    }

    /// Without the stand-in.
    pub fn empty() -> Hive {
        let home = tempfile::tempdir().unwrap();
        let root = home.path().canonicalize().unwrap();
        for folder in ["bin", "project", "hive"] {
            fs::create_dir(root.join(folder)).unwrap();
        }
        // One cache for all tests, so that each component is compiled once.
        let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
        fs::create_dir_all(&cache).unwrap();
        symlink(cache, root.join("hive/cache")).unwrap();
        let at = |path: &str| root.join(path).display().to_string();
        let env = [
            ("HOME", at("")),
            ("HIVE_HOME", at("hive")),
            ("PATH", format!("{}:{}/usr/bin:/bin", at("bin"), gnu_tools())),
            ("SHELL", "/bin/sh".into()),
            ("PS1", "ready> ".into()),
            ("LANG", "C.UTF-8".into()),
        ];
        Hive { _home: home, root, env: env.map(|(name, value)| (name.to_owned(), value)).into() }
    }

    pub fn install_stand_in(&self) {
        let plugin = in_workspace("plugins/acme");
        self.ok(&["agents", "install", "--trust", plugin.to_str().unwrap()]);
        symlink(PROGRAM, self.path("bin/acme")).unwrap();
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    /// Sets a variable for later commands, and so for the panes that they start.
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.env.retain(|(known, _)| known != name);
        self.env.push((name.to_owned(), value.to_string()));
    }

    pub fn write(&self, relative: &str, text: &str) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    /// Puts a shell script on the `PATH`.
    pub fn script(&self, name: &str, body: &str) {
        let source = self.write(&format!("scripts/{name}"), &format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(&source, fs::Permissions::from_mode(0o755)).unwrap();
        // Copied by another process: a test that forks while this one writes would keep the file busy.
        let _ = fs::remove_file(self.path("bin").join(name));
        let copy = Command::new("cp").arg(source).arg(self.path("bin")).status();
        assert!(copy.unwrap().success());
    }

    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(self.env.iter().cloned())
            .current_dir(self.path("project"))
            .stdin(Stdio::null());
        command
    }

    /// Starts a command with `--json`; [`finish`] collects it.
    pub fn start(&self, args: &[&str]) -> Child {
        self.program(PROGRAM)
            .arg("--json")
            .args(args)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    pub fn run(&self, args: &[&str]) -> Answer {
        finish(self.start(args))
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Value {
        let answer = self.run(args);
        assert_eq!(answer.code, 0, "hive {args:?} gave {}", answer.json);
        answer.json
    }

    /// The message of a `ctl` command that must fail with this code.
    #[track_caller]
    pub fn refused(&self, args: &[&str], code: &str) -> String {
        let answer = self.run(args);
        assert_ne!(answer.code, 0, "hive {args:?} gave {}", answer.json);
        assert_eq!(answer.json["code"], code, "hive {args:?} gave {}", answer.json);
        answer.json["message"].as_str().unwrap().to_owned()
    }

    /// What a person sees on standard output.
    pub fn text(&self, args: &[&str]) -> String {
        String::from_utf8(self.program(PROGRAM).args(args).output().unwrap().stdout).unwrap()
    }

    /// Starts the stand-in and waits until it is ready.
    pub fn agent(&self, name: &str) {
        self.ok(&["ctl", "spawn", "--agent", "acme", "--name", name]);
        self.wait(name, "idle");
    }

    /// Starts a shell and waits for its prompt.
    pub fn shell(&self, name: &str) {
        self.ok(&["ctl", "run", "--name", name]);
        self.see(name, "ready>");
    }

    #[track_caller]
    pub fn send(&self, pane: &str, text: &str) -> Value {
        self.ok(&["ctl", "send", pane, text])
    }

    #[track_caller]
    pub fn read(&self, pane: &str) -> String {
        self.ok(&["ctl", "read", pane])["text"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn keys(&self, pane: &str, keys: &str) {
        self.ok(&["ctl", "keys", pane, keys]);
    }

    #[track_caller]
    pub fn wait(&self, pane: &str, until: &str) -> String {
        let answer = self.run(&["ctl", "wait", pane, "--until", until, "--timeout", "90000"]);
        assert_eq!(answer.code, 0, "{}\n{:#}\n{}", answer.json, self.explain(pane), self.screen(pane));
        answer.json["status"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn explain(&self, pane: &str) -> Value {
        self.ok(&["ctl", "explain", pane])
    }

    #[track_caller]
    pub fn screen(&self, pane: &str) -> String {
        self.ok(&["ctl", "screen", pane])["text"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn see(&self, pane: &str, text: &str) -> String {
        eventually(|| {
            Some(self.screen(pane)).filter(|screen| screen.contains(text)).ok_or_else(|| self.screen(pane))
        })
    }

    /// Waits until the explanation passes `test`.
    #[track_caller]
    pub fn explained(&self, pane: &str, test: impl Fn(&Value) -> bool) -> Value {
        eventually(|| {
            let explanation = self.explain(pane);
            if test(&explanation) { Ok(explanation) } else { Err(format!("{explanation:#}")) }
        })
    }

    pub fn tiles(&self) -> Vec<Value> {
        let frames = self.ok(&["ctl", "list"])["frames"].as_array().unwrap().clone();
        frames.iter().flat_map(|frame| frame["tiles"].as_array().unwrap().clone()).collect()
    }

    /// Waits until the named pane's tile passes `test`.
    #[track_caller]
    pub fn tile(&self, name: &str, test: impl Fn(&Value) -> bool) -> Value {
        eventually(|| {
            let tile = self.tiles().into_iter().find(|tile| tile["name"] == name).unwrap();
            if test(&tile) { Ok(tile) } else { Err(format!("{tile:#}")) }
        })
    }

    /// Stand-ins meet a usage limit for the next hour. Gives its reset, in Unix milliseconds.
    pub fn limit_usage(&self) -> u64 {
        let reset = hive_protocol::condition::now_ms() / 1000 + 3600;
        self.write(".acme/limit", &reset.to_string());
        reset * 1000
    }

    /// Every prompt that reached a stand-in's journal.
    pub fn prompts(&self) -> Vec<String> {
        let journals = fs::read_dir(self.path(".acme/sessions")).into_iter().flatten();
        let text: String =
            journals.map(|journal| fs::read_to_string(journal.unwrap().path()).unwrap()).collect();
        let records = text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        records
            .filter(|record| record["type"] == "prompt")
            .map(|record| record["text"].as_str().unwrap().into())
            .collect()
    }

    pub fn socket(&self) -> PathBuf {
        self.ok(&["server", "status"])["socket"].as_str().unwrap().into()
    }

    pub fn client(&self) -> Client {
        self.ok(&["ctl", "list"]);
        Client::new(self.socket())
    }

    /// A method's result, or its error.
    pub fn try_call(&self, method: &str, params: Value) -> Result<Value, hive_protocol::Error> {
        match self.client().request(method, &params) {
            Ok((result, _)) => Ok(result),
            Err(hive_protocol::client::ClientError::Refused(error)) => Err(error),
            Err(other) => panic!("{method}: {other}"),
        }
    }

    #[track_caller]
    pub fn call(&self, method: &str, params: Value) -> Value {
        self.try_call(method, params).unwrap()
    }

    pub fn daemon_pid(&self) -> u64 {
        self.ok(&["server", "status"])["pid"].as_u64().expect("the daemon runs")
    }

    pub fn kill_daemon(&self) {
        let pid = self.daemon_pid();
        signal(pid, Signal::KILL);
        wait_until_gone(pid);
    }
}

impl Drop for Hive {
    fn drop(&mut self) {
        let _ = self.program(PROGRAM).args(["server", "stop", "--panes"]).output();
    }
}

/// Leaves out a test, or a part of one, that this machine cannot run. CI must run everything, so there it fails.
#[track_caller]
pub fn skip(why: &str) {
    assert!(std::env::var_os("CI").is_none(), "no test may be skipped in CI: {why}");
    let test = std::thread::current();
    // Written past the harness, which hides what a passing test prints.
    let _ = writeln!(std::io::stderr(), "\nskipped: {}: {why}", test.name().unwrap_or_default());
}

/// The scripts in these tests are written for GNU's tools, which a Mac has from Homebrew.
fn gnu_tools() -> String {
    let gnu = ["coreutils", "findutils", "gnu-sed"].map(|package| format!("{package}/libexec/gnubin"));
    let within = gnu.iter().map(String::as_str).chain(["util-linux/bin"]);
    let folders = within.flat_map(|it| ["/opt/homebrew", "/usr/local"].map(|top| format!("{top}/opt/{it}:")));
    folders.filter(|_| cfg!(target_os = "macos")).collect()
}

pub fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Runs a script in the project.
#[track_caller]
pub fn sh(hive: &Hive, script: &str) -> String {
    let output = hive.program("sh").args(["-ec", script]).output().unwrap();
    assert!(output.status.success(), "{script}: {output:?}");
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

pub fn finish(command: Child) -> Answer {
    let output = command.wait_with_output().unwrap();
    let json = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no JSON in {output:?}"));
    Answer { code: output.status.code().unwrap(), json }
}

/// Waits for a condition. Its error describes what is seen instead.
#[track_caller]
pub fn eventually<T>(mut condition: impl FnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + DEADLINE;
    loop {
        match condition() {
            Ok(value) => return value,
            Err(seen) if Instant::now() > deadline => panic!("gave up waiting; last seen:\n{seen}"),
            Err(_) => std::thread::sleep(Duration::from_millis(25)),
        }
    }
}

pub fn signal(pid: u64, signal: Signal) {
    rustix::process::kill_process(Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

pub fn is_alive(pid: u64) -> bool {
    hive_os::process::facts(pid as u32).is_some()
}

#[track_caller]
pub fn wait_until_gone(pid: u64) {
    eventually(|| if is_alive(pid) { Err(format!("process {pid} lives")) } else { Ok(()) });
}

pub fn parent_of(pid: u64) -> u64 {
    hive_os::process::facts(pid as u32).unwrap().parent.into()
}

impl Hive {
    /// The oldest request for a permission or an answer, once there is one.
    pub fn request(&self) -> Value {
        let oldest = || self.call("approval.list", serde_json::json!({}))["requests"].get(0).cloned();
        eventually(|| oldest().ok_or("no request waits".into()))
    }
}
