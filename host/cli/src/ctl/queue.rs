//! The verbs that show and change the prompts that wait.

use clap::Subcommand;
use hive_protocol::PaneRef;
use hive_protocol::methods::{QueueCancel, QueueEdit, QueueList, QueueResume, QueueRetry, QueuedPrompt};
use serde_json::json;

use super::Target;
use super::talk::read_prompt;
use crate::host::Host;
use crate::output::{Outcome, Output, shorten, table};

#[derive(Subcommand)]
pub enum Verb {
    /// List the prompts that have not reached their agent
    List {
        /// A pane's id or name [default: every pane]
        pane: Option<String>,
    },
    /// Replace a prompt's text; it keeps its place
    Edit {
        /// From `hive ctl queue list`
        id: String,
        /// The new prompt, or - to read it from standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Drop a prompt
    Cancel {
        /// From `hive ctl queue list`
        id: String,
    },
    /// Queue a prompt again that failed or is in doubt
    Retry {
        /// From `hive ctl queue list`
        id: String,
        /// Type it although the agent's status is unknown; never into a known dialog
        #[arg(long)]
        force: bool,
    },
    /// Let a queue go on that holds after a failed or interrupted turn
    Resume(Target),
}

impl Verb {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        match self {
            Verb::List { pane } => {
                let queue = host.call(&QueueList { pane: pane.map(PaneRef) })?;
                output.result(json!(queue), || describe(&queue.prompts))
            }
            Verb::Edit { id, text } => {
                let text = if text == "-" { read_prompt()? } else { text };
                let prompt = host.call(&QueueEdit { id, text })?.prompt;
                output.result(json!({"ok": true, "prompt": prompt}), || format!("changed {}", prompt.id))
            }
            Verb::Cancel { id } => {
                host.call(&QueueCancel { id: id.clone() })?;
                output.result(json!({"ok": true}), || format!("cancelled {id}"))
            }
            Verb::Retry { id, force } => {
                let prompt = host.call(&QueueRetry { id, force })?.prompt;
                output.result(json!({"ok": true, "prompt": prompt}), || format!("queued as {}", prompt.id))
            }
            Verb::Resume(target) => {
                host.call(&QueueResume { pane: target.pane() })?;
                output.result(json!({"ok": true}), || format!("the queue of {} goes on", target.pane))
            }
        }
    }
}

fn describe(prompts: &[QueuedPrompt]) -> String {
    if prompts.is_empty() {
        return "no prompt waits".into();
    }
    let row = |prompt: &QueuedPrompt| {
        [
            prompt.id.clone(),
            prompt.pane.to_string(),
            prompt.state.as_str().into(),
            shorten(&prompt.text, 50),
            shorten(prompt.note.as_deref().unwrap_or_default(), 200),
        ]
    };
    table(
        [["ID", "PANE", "STATE", "PROMPT", "NOTE"].map(String::from)]
            .into_iter()
            .chain(prompts.iter().map(row)),
    )
}
