//! The tutorial's commands, typed into a shell as its reader would.

use std::fs;
use std::os::unix::fs::symlink;

use rustix::process::Signal;

use crate::support::{
    Hive, PROGRAM, UserTerminal, eventually, in_workspace, is_alive, signal, wait_until_gone,
};

/// The tutorial's port may be taken where the tests run.
const PORTS: [&str; 2] = ["--port 7490", "--port 0"];

/// What the prose says that a command shows.
const PROMISES: [(&str, &[&str]); 3] = [
    ("hive ls", &["menu", "hours", "blocked"]),
    ("hive turns menu", &["tea", "gravel"]),
    ("hive web pair --name phone", &["https://hive.example.org/"]),
];

struct Reader {
    terminal: UserTerminal,
    entered: usize,
    /// A command that was left running, which a failed test must end.
    job: Option<u64>,
}

impl Reader {
    /// Enters a command, does what the tutorial says to do in it, and gives its output once it has succeeded.
    fn enter(&mut self, command: &str) -> String {
        self.terminal.press(&format!("{}\r", command.replace(PORTS[0], PORTS[1])));
        let start = self.prompt(self.entered).0;
        self.entered += 1;
        if command.starts_with("hive approve") {
            self.see_after(start, "Allow it?");
            self.terminal.press("y\r");
        } else if command == "hive" {
            self.terminal.until(|it| {
                it.alternate_screen() && ["menu", "hours"].iter().all(|name| it.contents().contains(name))
            });
            self.terminal.press("\x1dj\x1dq");
        }
        let (end, status) = self.prompt(self.entered);
        let raw = self.terminal.raw();
        let output = raw[start..end].split_once('\n').unwrap().1;
        assert_eq!(status, "0", "{command} gave:\n{output}");
        if command.ends_with('&') {
            self.job =
                Some(output.split_once("[1] ").unwrap().1.lines().next().unwrap().trim().parse().unwrap());
            self.see_after(start, "let a device in");
        }
        output.to_owned()
    }

    /// Where the prompt that follows this many commands stands, and the status that it shows.
    fn prompt(&self, commands: usize) -> (usize, String) {
        let mark = format!("<{}:", commands + 1);
        eventually(|| {
            let raw = self.terminal.raw();
            let found = raw
                .find(&mark)
                .and_then(|at| Some((at, raw[at + mark.len()..].split_once('>')?.0.to_owned())));
            found.ok_or(raw)
        })
    }

    fn see_after(&self, start: usize, text: &str) {
        eventually(|| {
            let shown = self.terminal.raw()[start..].to_owned();
            if shown.contains(text) { Ok(()) } else { Err(shown) }
        });
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.job.filter(|pid| is_alive(*pid)).into_iter().for_each(|pid| signal(pid, Signal::KILL));
    }
}

#[test]
fn the_tutorial_works_as_written() {
    let mut hive = Hive::empty();
    symlink(in_workspace("plugins"), hive.path("project/plugins")).unwrap();
    // Installing would build hive a second time, so this `cargo` puts the program under test on the `PATH`.
    let install = r#"[ "$*" = "install --locked --path host/cli" ] && ln -s "$BUILT" "$HOME/bin/hive""#;
    hive.script("cargo", install);
    hive.set("BUILT", PROGRAM);
    hive.set("PS1", r"<\#:$?> ");
    let home = hive.path("hive-tutorial/home");
    fs::create_dir_all(&home).unwrap();
    symlink(hive.path("hive/cache"), home.join("cache")).unwrap();
    let terminal = UserTerminal::of("bash", &hive, &["--norc", "--noediting"]);
    // So that the tutorial's daemon is the one that is stopped after a failure.
    hive.set("HIVE_HOME", home.display());
    let mut reader = Reader { terminal, entered: 0, job: None };
    reader.prompt(0);

    let tutorial = fs::read_to_string(in_workspace("docs/tutorial.md")).unwrap();
    let (mut output, mut kept) = (String::new(), 0);
    for (language, block) in tutorial.split("```").skip(1).step_by(2).filter_map(|it| it.split_once('\n')) {
        if language != "sh" {
            assert!(block.lines().all(|line| output.contains(line)), "expected:\n{block}\nshown:\n{output}");
            continue;
        }
        for command in block.lines() {
            output = reader.enter(command);
            for (_, parts) in PROMISES.iter().filter(|(about, _)| *about == command) {
                assert!(parts.iter().all(|part| output.contains(part)), "{command} gave:\n{output}");
                kept += 1;
            }
        }
    }
    assert_eq!(kept, PROMISES.len());
    wait_until_gone(reader.job.take().unwrap());
    assert!(!hive.path("hive-tutorial").exists());
}
