//! Which agent runs in a pane.
//!
//! Process facts decide whenever there are any. Text (the launch command, the title, the screen) is
//! consulted only when processes cannot be seen, because any program can print an agent's name.

mod program;
#[cfg(test)]
mod tests;
mod text;
mod tree;

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::process::Process;
use crate::screen::Screen;
use program::Program;
pub use program::is_general_runtime;

/// How one agent shows itself. Names are in lower case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    /// Unmistakable names, trusted even in screen text.
    pub distinct: Vec<String>,
    /// Ordinary words, trusted only as a program's name, in a launch command or in a title.
    pub ambiguous: Vec<String>,
    /// Names whose binary also carries a version or a platform: `name-1.2.3`, `name-x86_64-linux`,
    /// `name/versions/1.2.3`.
    pub versioned: Vec<String>,
    /// Packages that an interpreter runs, with their whole scope.
    pub packages: Vec<String>,
    /// Between two agents with equally good evidence, the higher wins.
    pub overlap_priority: i32,
}

/// Where an identity comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// Whoever opened the pane named its agent.
    Given,
    ProcessTree,
    LaunchCommand,
    OscTitle,
    ScreenText,
    PriorIdentity,
}

impl Source {
    /// One of UHP's `agent_authorities`, which count a given name as part of the launch.
    pub fn as_str(self) -> &'static str {
        match self {
            Source::ProcessTree => "process_tree",
            Source::Given | Source::LaunchCommand => "launch_command",
            Source::OscTitle => "osc_title",
            Source::ScreenText => "screen_text",
            Source::PriorIdentity => "prior_identity",
        }
    }
}

/// All that is known of a pane.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clues<'a> {
    /// The id of the agent that the user says runs here.
    pub given: Option<&'a str>,
    /// The foreground process group, its leader first. Empty when processes cannot be seen.
    pub processes: &'a [Process],
    /// What the pane was started with.
    pub command: &'a [String],
    pub screen: Option<&'a Screen>,
    /// The id of the agent last seen here.
    pub previous: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identified {
    pub agent: String,
    pub source: Source,
    /// The agent's own process, behind any launcher. Known only from [`Source::ProcessTree`].
    pub pid: Option<u32>,
    pub why: String,
}

/// The identities of all known agents.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recognizer {
    agents: Vec<(String, Identity)>,
}

impl Recognizer {
    /// Takes agent ids with their identities. Where nothing else decides, the earlier wins.
    pub fn new(agents: impl IntoIterator<Item = (String, Identity)>) -> Self {
        let mut agents: Vec<_> = agents.into_iter().collect();
        agents.sort_by_key(|(_, identity)| Reverse(identity.overlap_priority));
        Recognizer { agents }
    }

    pub fn identify(&self, clues: Clues<'_>) -> Option<Identified> {
        if let Some(given) = clues.given.and_then(|id| self.only(id)) {
            let id = &given.agents[0].0;
            return tree::search(&given, clues.processes).or_else(|| {
                Some(from_text(id, Source::Given, format!("the name {id} was given for this pane")))
            });
        }
        if !clues.processes.is_empty() {
            return tree::search(self, clues.processes);
        }
        self.by_command(clues.command).or_else(|| self.by_screen(clues.screen?)).or_else(|| {
            let (id, _) = self.agents.iter().find(|(id, _)| Some(id.as_str()) == clues.previous)?;
            Some(from_text(id, Source::PriorIdentity, format!("{id} was last seen in this pane")))
        })
    }

    fn only(&self, id: &str) -> Option<Recognizer> {
        let agent = self.agents.iter().find(|(known, _)| known == id)?;
        Some(Recognizer { agents: vec![agent.clone()] })
    }

    /// The agent that a program is, with the evidence. A package outranks a name, which two agents may share.
    fn by_program(&self, program: &Program) -> Option<(&str, String)> {
        let first = |test: fn(&Program, &Identity) -> Option<String>| {
            self.agents.iter().find_map(|(id, identity)| Some((id.as_str(), test(program, identity)?)))
        };
        first(Program::runs_package_of).or_else(|| first(Program::has_name_of))
    }

    fn by_command(&self, command: &[String]) -> Option<Identified> {
        let program = Program::of(&Process { argv: command.to_vec(), ..Process::default() });
        if let Some((id, evidence)) = self.by_program(&program) {
            return Some(from_text(id, Source::LaunchCommand, format!("the launch command {evidence}")));
        }
        let (id, name) = self.named_in(&command.join(" "), true)?;
        Some(from_text(id, Source::LaunchCommand, format!("the launch command holds the word {name}")))
    }

    fn by_screen(&self, screen: &Screen) -> Option<Identified> {
        if let Some((id, name)) = self.named_in(&screen.title, true) {
            return Some(from_text(id, Source::OscTitle, format!("the title holds the word {name}")));
        }
        let rows: Vec<&str> = screen.rows.iter().map(|row| row.text.as_str()).collect();
        let (id, name) = self.named_in(&rows.join("\n"), false)?;
        Some(from_text(id, Source::ScreenText, format!("the screen holds the word {name}")))
    }

    /// A distinct name outranks an ambiguous one, which counts only in `deliberate` text.
    fn named_in(&self, text: &str, deliberate: bool) -> Option<(&str, &str)> {
        let text = text.to_lowercase();
        let first = |names: fn(&Identity) -> &Vec<String>| {
            self.agents.iter().find_map(|(id, identity)| {
                let name = names(identity).iter().find(|name| text::holds_word(&text, name))?;
                Some((id.as_str(), name.as_str()))
            })
        };
        first(|identity| &identity.distinct)
            .or_else(|| deliberate.then(|| first(|identity| &identity.ambiguous))?)
    }
}

fn from_text(agent: &str, source: Source, why: String) -> Identified {
    Identified { agent: agent.to_owned(), source, pid: None, why }
}
