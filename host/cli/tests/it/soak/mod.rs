//! The soak. `cargo test` runs it small; `cargo xtask soak` sets the `HIVE_SOAK_*` variables that make it full.
#![cfg(target_os = "linux")]

mod crashes;
mod steady;

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use hive_protocol::client::Client;
use serde_json::Value;

use crate::hooks::{HOOKED, integrated};
use crate::support::{Answer, Hive, PROGRAM, finish};

/// The value of `HIVE_SOAK_<name>`.
fn size(name: &str, short: u64) -> u64 {
    std::env::var(format!("HIVE_SOAK_{name}")).map_or(short, |text| text.parse().expect("a whole number"))
}

/// The same numbers for the same seed and stream.
struct Dice(DefaultHasher);

impl Dice {
    fn new(stream: &str) -> Dice {
        let mut hasher = DefaultHasher::new();
        (size("SEED", 1), stream).hash(&mut hasher);
        Dice(hasher)
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.0.write_u8(0);
        self.0.finish() % limit
    }

    fn pause(&mut self, longest_ms: u64) {
        std::thread::sleep(Duration::from_millis(self.below(longest_ms)));
    }
}

/// A home with its own copy of the binary under test, which is the hooked stand-in too.
struct Rig {
    hive: Hive,
    program: PathBuf,
}

impl Rig {
    fn new() -> Rig {
        let mut hive = integrated(HOOKED);
        hive.set("ACME_SLOW_MS", 1500);
        let rig = Rig { program: hive.path("bin/hive"), hive };
        rig.install();
        fs::remove_file(rig.hive.path("bin/acme")).unwrap();
        symlink(&rig.program, rig.hive.path("bin/acme")).unwrap();
        rig
    }

    /// Puts a new file in the binary's place, as an upgrade does.
    fn install(&self) {
        let older = std::env::var_os("HIVE_SOAK_OLDER").filter(|_| !self.program.exists());
        let source = older.or(std::env::var_os("HIVE_SOAK_PROGRAM")).unwrap_or(PROGRAM.into());
        let draft = self.program.with_extension("new");
        // Copied by another process: a test that forks while this one writes would keep the file busy.
        assert!(Command::new("cp").arg(source).arg(&draft).status().unwrap().success());
        fs::rename(draft, &self.program).unwrap();
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.hive.program(&self.program);
        command.arg("--json").args(args).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, args: &[&str]) -> Answer {
        finish(self.command(args).spawn().unwrap())
    }

    #[track_caller]
    fn ok(&self, args: &[&str]) -> Value {
        let answer = self.run(args);
        assert_eq!(answer.code, 0, "hive {args:?} gave {}", answer.json);
        answer.json
    }

    fn client(&self) -> Client {
        Client::new(self.ok(&["server", "status"])["socket"].as_str().unwrap())
    }

    /// Starts a stand-in that `reports` its state to the terminal or not, and gives its pid.
    fn agent(&self, name: &str, reports: bool) -> u64 {
        let mut spawn = self.command(&["ctl", "spawn", "--agent", "acme", "--name", name]);
        let answer = finish(spawn.env("ACME_REPORTS", u8::from(reports).to_string()).spawn().unwrap());
        assert_eq!(answer.code, 0, "{}", answer.json);
        self.wait(name, "idle");
        self.ok(&["ctl", "explain", name])["pid"].as_u64().unwrap()
    }

    #[track_caller]
    fn wait(&self, name: &str, until: &str) {
        let answer = self.run(&["ctl", "wait", name, "--until", until, "--timeout", "90000"]);
        assert_eq!(answer.code, 0, "{}\n{}", answer.json, self.describe(name));
    }

    /// Allows what the agent asks for, if it asks. Gives the answer to that.
    fn allow(&self, name: &str) -> Option<Value> {
        let request = self.run(&["ctl", "approvals", name]).json["requests"][0].clone();
        Some(self.run(&["ctl", "approve", request["id"].as_str()?, "allow"]).json)
    }

    fn describe(&self, name: &str) -> String {
        let [explanation, screen] = ["explain", "screen"].map(|verb| self.run(&["ctl", verb, name]).json);
        format!("{explanation:#}\n{}", screen["text"].as_str().unwrap_or_default().trim_end())
    }

    /// The daemon of this home, from the moment when it has the lock.
    fn daemon(&self) -> Option<u64> {
        let pid = fs::read_to_string(self.hive.path("hive/state/default.lock")).ok()?.parse().ok()?;
        let is_server = fs::read_to_string(format!("/proc/{pid}/cmdline")).ok()?.contains("--detached");
        (is_server && self.runs_here(pid)).then_some(pid)
    }

    fn runs_here(&self, pid: u64) -> bool {
        fs::read_link(format!("/proc/{pid}/exe")).is_ok_and(|program| program.starts_with(&self.hive.root))
    }
}
