use std::io::{BufRead, BufReader};
use std::ops::{Deref, DerefMut};
use std::process::{Child, Stdio};
use std::{env, fs, thread};

use serde_json::Value;

use crate::support::{Hive, eventually};

/// What the scenarios must know of an agent. Keys are named as `hive ctl keys` takes them.
pub struct Agent {
    pub id: &'static str,
    /// Arguments without which it cannot be bound when a person starts it.
    pub by_hand: &'static str,
    pub new_conversation: &'static str,
    pub forks: bool,
    /// Each of these but the last changes the screen. None if it has no trust dialog.
    pub trust: &'static [&'static str],
    /// The first choice of its permission dialog.
    pub approval: &'static str,
    pub interrupt: &'static str,
    pub deny: &'static str,
}

impl Agent {
    pub const USUAL: Agent = Agent {
        id: "",
        by_hand: "",
        new_conversation: "/new",
        forks: true,
        trust: &["Enter"],
        approval: "1. Yes",
        interrupt: "Escape",
        deny: "Escape",
    };
}

/// A home in which one real agent is set up to talk to the scripted model.
pub struct Lab {
    hive: Hive,
    model: Child,
    pub cli: Agent,
}

impl Lab {
    pub fn new(cli: Agent) -> Lab {
        assert!(env::var_os("HIVE_LAB").is_some(), "real agents run only in isolation: cargo xtask lab");
        let mut hive = Hive::empty();
        for name in ["HIVE_LAB", "PATH", "USER", "PYTHONDONTWRITEBYTECODE"] {
            hive.set(name, env::var(name).unwrap());
        }
        configure(&mut hive, cli.id);
        let mut command = hive.program("/opt/lab/model.py");
        command.env("PROMPT_LOG", hive.path("prompts")).env("REQUEST_LOG", hive.path("requests"));
        let model = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lab = Lab { hive, model, cli };
        let greeting = BufReader::new(lab.model.stdout.as_mut().unwrap()).lines().next();
        assert!(greeting.is_some(), "the scripted model did not start");
        lab
    }

    /// Sets up another agent in the same home.
    pub fn add(&mut self, id: &str) {
        configure(&mut self.hive, id);
    }

    #[track_caller]
    pub fn spawn(&self, name: &str, options: &[&str]) {
        self.ok(&[&["ctl", "spawn", "--agent", self.cli.id, "--name", name], options].concat());
    }

    /// Starts the agent as a person would, in a shell.
    #[track_caller]
    pub fn type_into_shell(&self, name: &str) {
        self.shell(name);
        self.send(name, &format!("{} {}", self.cli.id, self.cli.by_hand));
        self.explained(name, |explanation| explanation["agent"] == self.cli.id);
    }

    /// Runs one turn, and checks that its own reply comes back.
    #[track_caller]
    pub fn converse(&self, pane: &str, words: &str) {
        self.send(pane, &format!("say: {words}"));
        assert_eq!(self.read(pane), words);
    }

    /// Checks that the turn ends without success and that the agent takes the next prompt.
    #[track_caller]
    pub fn recovers_from(&self, pane: &str, outcome: &str) -> Value {
        self.wait(pane, "idle");
        let answer = self.run(&["ctl", "read", pane]);
        assert_eq!((answer.code, answer.json["outcome"].as_str()), (1, Some(outcome)), "{answer:?}");
        self.converse(pane, "recovered");
        answer.json
    }

    #[track_caller]
    pub fn session(&self, pane: &str) -> Value {
        self.explained(pane, |explanation| !explanation["session"].is_null())["session"].clone()
    }

    /// The prompts that reached the model.
    pub fn heard(&self) -> Vec<String> {
        let log = fs::read_to_string(self.path("prompts")).unwrap_or_default();
        let prompts = log.lines().map(|line| serde_json::from_str::<String>(line).unwrap());
        // An agent may put the time, or facts about the folder, before one.
        let ends = ["</current_datetime>", "</session_context>", "</system-reminder>", "queued prompt says:"];
        let typed = |text: &str| {
            let text = text.trim_end_matches("</hook_prompt>");
            ends.iter().fold(text, |rest, end| rest.rsplit(end).next().unwrap()).trim().to_owned()
        };
        // Qwen Code asks by itself what the user might type next.
        prompts.filter(|text| !text.starts_with("[SUGGESTION MODE")).map(|text| typed(&text)).collect()
    }

    /// Checks that one request carried both of these prompts.
    #[track_caller]
    pub fn heard_together(&self, prompts: [&str; 2]) {
        let requests = fs::read_to_string(self.path("requests")).unwrap();
        let has_both = |request: &str| prompts.iter().all(|prompt| request.contains(prompt));
        assert!(requests.lines().any(has_both), "no request held {prompts:?}");
    }

    #[track_caller]
    pub fn await_file(&self, relative: &str) {
        eventually(|| if self.path(relative).exists() { Ok(()) } else { Err(format!("no {relative}")) });
    }
}

fn configure(hive: &mut Hive, id: &str) {
    let configured = hive.program("/opt/lab/configure.py").arg(id).output().unwrap();
    assert!(configured.status.success(), "{configured:?}");
    for line in String::from_utf8(configured.stdout).unwrap().lines() {
        let (name, value) = line.split_once('=').unwrap();
        hive.set(name, value);
    }
}

impl Deref for Lab {
    type Target = Hive;

    fn deref(&self) -> &Hive {
        &self.hive
    }
}

impl DerefMut for Lab {
    fn deref_mut(&mut self) -> &mut Hive {
        &mut self.hive
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        if thread::panicking() {
            let report = "for pane in rev one two sh; do
                hive ctl screen $pane && hive ctl explain $pane; done 2>/dev/null; cut -c-200 ../prompts";
            let _ = self.program("sh").args(["-c", report]).status();
        }
        let _ = self.model.kill();
        let _ = self.model.wait();
    }
}
