//! What a prompt asks for, and the work and dialogs that follow from it.

use std::time::{Duration, Instant};

use crate::account::Error;
use crate::options::Knobs;
use crate::process::Process;
use crate::store::Outcome;

const VERBS: [&str; 7] = ["say", "slow", "run", "ask", "quote", "fail", "hang"];
const CANNED: &str = "I only stand in for an agent. Try say:, slow:, run:, ask:, quote:, fail: or hang:.";
const QUOTE: &str = "\
A permission dialog looks like this:
Allow this command?
rm -rf build
❯ 1. Yes
  2. No
Enter to choose · Esc to cancel
And a running turn like this:
⠋ Working… (esc to interrupt)
Neither is open now. Would you like to hear more?";

pub enum Phase {
    /// Until the given time.
    Splash(Instant),
    /// With the way the last turn ended.
    Ready(Option<Outcome>),
    Working(Work),
    Asking(Dialog),
}

impl Phase {
    /// What the turn is about to fail with.
    pub fn error(&self) -> Option<Error> {
        let Self::Working(Work { task: Task::Fail(error), .. }) = self else { return None };
        Some(error.clone())
    }
}

pub enum Task {
    Reply { text: String, over: Duration },
    Run { id: String, process: Process },
    Fail(Error),
    Hang,
}

pub struct Work {
    pub task: Task,
    pub since: Instant,
}

impl Task {
    pub fn reply(text: impl Into<String>) -> Self {
        Self::Reply { text: text.into(), over: Duration::ZERO }
    }

    pub fn start(self) -> Phase {
        Phase::Working(Work { task: self, since: Instant::now() })
    }
}

#[derive(Clone)]
pub enum Dialog {
    Trust { folder: String },
    Permission { id: String, command: String },
    Question(String),
}

impl Dialog {
    pub fn kind(&self) -> &'static str {
        if matches!(self, Self::Question(_)) { "question" } else { "permission" }
    }

    pub fn wording(&self) -> (&str, &str) {
        match self {
            Self::Trust { folder } => ("Trust this folder?", folder),
            Self::Permission { command, .. } => ("Allow this command?", command),
            Self::Question(question) => (question, ""),
        }
    }
}

/// The first directive of the last line that has one: its verb, and all that follows it.
pub fn directive(prompt: &str) -> Option<(&str, &str)> {
    let all = prompt.match_indices(':').filter_map(|(colon, _)| {
        let verb = prompt[..colon].rsplit(|c: char| !c.is_alphanumeric()).next()?;
        VERBS.contains(&verb).then(|| (verb, &prompt[colon + 1..]))
    });
    all.min_by_key(|(_, rest)| rest.matches('\n').count())
}

/// A directive's argument is the rest of its line.
pub fn plan(prompt: &str, knobs: &Knobs) -> Phase {
    if let Some(limit) = Error::limit(&knobs.home) {
        return Task::Fail(limit).start();
    }
    let (verb, rest) = directive(prompt).unwrap_or_default();
    let text = rest.lines().next().unwrap_or("").trim().to_owned();
    match verb {
        "say" => Task::reply(text).start(),
        "slow" => Task::Reply { text, over: knobs.slow }.start(),
        "run" => Phase::Asking(Dialog::Permission { id: crate::store::new_id(), command: text }),
        "ask" => Phase::Asking(Dialog::Question(text)),
        "quote" => Task::reply(QUOTE).start(),
        "fail" => Task::Fail(Error::named(&text)).start(),
        "hang" => Task::Hang.start(),
        _ => Task::reply(CANNED).start(),
    }
}
