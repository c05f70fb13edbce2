//! What an agent says through its hooks, and what the host says back.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{Result, Sink, jsonl};

/// Reads an agent's hooks and words the host's answers. The host installs and runs the hooks.
pub trait Hooks {
    /// What is remembered from one hook of a process to the next, such as the ids of sub-agents.
    /// Keep it small. It starts as its default, and does so again when the daemon restarts.
    type Memory: Default + Serialize + DeserializeOwned;

    /// Maps one hook to events. A sub-agent's go under [`Sink::about`].
    fn hear(memory: &mut Self::Memory, hook: &Hook, sink: &mut dyn Sink) -> Result<Heard>;

    /// What the hook must print to give this answer. `None` if the agent cannot take it there.
    fn encode(_hook: &Hook, _answer: &Answer) -> Result<Option<String>> {
        Ok(None)
    }
}

/// One run of the hook command.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hook {
    /// The name that the command was given.
    pub event: String,
    /// Its standard input. Long strings in a very large payload are cut.
    pub payload: Vec<u8>,
    /// The session that the agent is bound to so far.
    pub session: Option<String>,
}

impl Hook {
    /// The payload, read as JSON.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        jsonl::parse(&String::from_utf8_lossy(&self.payload))
    }

    /// An answer in the form that several agents share: `{"hookSpecificOutput": {"hookEventName": …, key: value}}`.
    pub fn specific_output(&self, key: &str, value: Value) -> Value {
        json!({"hookSpecificOutput": {"hookEventName": self.event, key: value}})
    }
}

/// What a hook means to the host, besides its events.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Heard {
    /// The session that the agent shows now, if the hook proves it. Never a sub-agent's.
    pub session: Option<String>,
    /// Which answers make sense.
    pub moment: Moment,
}

/// Where the agent stands while its hook runs. A sub-agent's hook is `Asking` or `Other`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Moment {
    /// The model has no context from the host: a session began, was resumed or was compacted.
    FreshContext,
    /// A prompt is about to reach the model.
    Prompt,
    /// The agent is about to wait for a person.
    Asking {
        /// The id that was given to [`Sink::wait_started`].
        wait: String,
        /// Whether the agent keeps its own dialog back until the hook ends.
        holds_dialog: bool,
    },
    /// The turn is about to end, and could go on.
    Stopping,
    /// No answer is of use.
    #[default]
    Other,
}

impl Moment {
    /// The moment of a prompt, for an agent whose hook of a compaction takes no context: the first prompt after
    /// one is [`FreshContext`](Self::FreshContext). It clears `is_compacted`.
    pub fn prompt(is_compacted: &mut bool) -> Self {
        if std::mem::take(is_compacted) { Self::FreshContext } else { Self::Prompt }
    }
}

/// What the host wants of the agent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Text for the model, at [`Moment::FreshContext`] or [`Moment::Prompt`].
    Context(String),
    /// A prompt to go on with, at [`Moment::Stopping`].
    ContinueWith(String),
    /// Grants what is asked.
    Allow,
    /// Refuses what is asked, with a reason for the model.
    Deny(String),
    /// Answers a question.
    Choose(Vec<String>),
}

/// One call of [`Hooks::hear`], from stored memory to stored memory.
pub(crate) fn hear<P: Hooks>(hook: &Hook, state: &[u8], sink: &mut dyn Sink) -> Result<(Heard, Vec<u8>)> {
    let mut memory = if state.is_empty() { P::Memory::default() } else { serde_json::from_slice(state)? };
    let heard = P::hear(&mut memory, hook, sink)?;
    Ok((heard, serde_json::to_vec(&memory)?))
}
