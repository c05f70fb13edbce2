//! Running the command of `--hook`, and reading what it answers.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use crate::process::Process;

/// What a hook may print.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Context(String),
    Continue(String),
    Allow(bool),
    Deny(String),
    Choose(Vec<String>),
}

/// A hook that has been started.
pub struct Hook(Process);

impl Hook {
    /// It is named after the payload's type.
    pub fn start(command: &str, payload: &Value) -> Result<Hook> {
        let event = payload["type"].as_str().unwrap_or_default();
        Process::with_input(&format!("{command} {event}"), &payload.to_string()).map(Hook)
    }

    /// Once it has ended: its answer, if it gave one.
    pub fn ending(&mut self) -> Result<Option<Option<Answer>>> {
        Ok(self.0.result()?.map(|(_, output)| serde_json::from_str(&output).ok()))
    }

    pub fn wait(mut self) -> Result<Option<Answer>> {
        self.0.wait()?;
        Ok(self.ending()?.flatten())
    }
}
