use std::collections::BTreeMap;

use super::Home;
use crate::{Agent, Denial, Entry, Files, Place, Process, Prompt};

/// The facts about a running agent.
#[derive(Clone, Debug, Default)]
pub struct FakeAgent {
    /// The agent's process, then those beneath it, parents first.
    pub processes: Vec<Process>,
    /// Which process holds which file open.
    pub open: Vec<(u32, Place)>,
    /// Its environment. Only granted names are shown.
    pub variables: BTreeMap<String, String>,
    /// The session id passed at launch.
    pub launch_session: Option<String>,
    /// The session id announced through a hook.
    pub announced_session: Option<String>,
    /// The session that its pane was last bound to.
    pub bound_session: Option<String>,
    /// Its pane's latest prompt. It is shown only under the grant.
    pub last_prompt: Option<Prompt>,
}

impl FakeAgent {
    /// An agent with one process.
    pub fn new(pid: u32, argv: &[&str]) -> Self {
        Self::default().child(1, pid, argv)
    }

    /// Adds a process beneath `parent`.
    pub fn child(mut self, parent: u32, pid: u32, argv: &[&str]) -> Self {
        let argv = argv.iter().map(|&word| word.to_owned()).collect();
        self.processes.push(Process { pid, parent, argv, ..Process::default() });
        self
    }

    /// Puts its processes in a folder.
    pub fn working_in(mut self, folder: &str) -> Self {
        self.processes.iter_mut().for_each(|process| process.cwd = Some(folder.to_owned()));
        self
    }

    /// Sends its pane a prompt.
    pub fn prompted(self, text: &str, at: crate::Millis) -> Self {
        Self { last_prompt: Some(Prompt { text: text.to_owned(), at, taken: Vec::new() }), ..self }
    }

    /// Lets a process hold a file open.
    pub fn holding(mut self, pid: u32, root: &str, path: &str) -> Self {
        self.open.push((pid, Place::new(root, path)));
        self
    }

    pub(super) fn seen_from<'a>(&'a self, home: &'a Home) -> impl Agent + 'a {
        Granted { agent: self, home }
    }
}

struct Granted<'a> {
    agent: &'a FakeAgent,
    home: &'a Home,
}

impl Agent for Granted<'_> {
    fn processes(&self) -> Vec<Process> {
        self.agent.processes.clone()
    }

    fn open_files(&self, pid: u32) -> Result<Vec<Entry>, Denial> {
        if self.agent.processes.iter().all(|process| process.pid != pid) {
            return Err(Denial::NotGranted(format!("process {pid}")));
        }
        let held = self.agent.open.iter().filter(|(holder, _)| *holder == pid);
        Ok(held.filter_map(|(_, place)| self.home.stat(place).ok()).collect())
    }

    fn variable(&self, name: &str) -> Result<Option<String>, Denial> {
        if !self.home.grants_variable(name) {
            return Err(Denial::NotGranted(format!("the variable {name}")));
        }
        Ok(self.agent.variables.get(name).cloned())
    }

    fn launch_session(&self) -> Option<String> {
        self.agent.launch_session.clone()
    }

    fn announced_session(&self) -> Option<String> {
        self.agent.announced_session.clone()
    }

    fn bound_session(&self) -> Option<String> {
        self.agent.bound_session.clone()
    }

    fn last_prompt(&self) -> Option<Prompt> {
        self.agent.last_prompt.clone().filter(|_| self.home.grants_prompts)
    }
}
