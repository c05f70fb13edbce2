//! What a prompt asks for, and the work and dialogs that follow from it.

use std::time::{Duration, Instant};

use crate::process::Process;
use crate::store::Outcome;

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

pub enum Task {
    Reply { text: String, over: Duration },
    Run { id: String, process: Process },
    Fail,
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

/// The first directive in the prompt decides. Its argument is the rest of that line.
pub fn plan(prompt: &str, slow: Duration) -> Phase {
    let directed = prompt.match_indices(':').find_map(|(colon, _)| {
        let verb = prompt[..colon].rsplit(|c: char| !c.is_alphanumeric()).next()?;
        let text = prompt[colon + 1..].lines().next().unwrap_or("").trim().to_owned();
        Some(match verb {
            "say" => Task::reply(text).start(),
            "slow" => Task::Reply { text, over: slow }.start(),
            "run" => Phase::Asking(Dialog::Permission { id: crate::store::new_id(), command: text }),
            "ask" => Phase::Asking(Dialog::Question(text)),
            "quote" => Task::reply(QUOTE).start(),
            "fail" => Task::Fail.start(),
            "hang" => Task::Hang.start(),
            _ => return None,
        })
    });
    directed.unwrap_or_else(|| Task::reply(CANNED).start())
}
