//! What a provider tells the host.

use serde::{Deserialize, Serialize};

use crate::{Edit, Failure, Millis};

/// How a turn, a tool call or a sub-agent ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It ran to its end.
    Finished,
    /// A person stopped or refused it.
    Interrupted,
    /// An error ended it.
    Failed,
}

/// Who speaks in a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Only what was typed.
    User,
    /// Only what was replied.
    Assistant,
    /// The model's thinking.
    Reasoning,
    /// Anything else worth showing, such as an error.
    Notice,
}

/// What an agent waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitKind {
    /// Leave to use a tool.
    Permission,
    /// The answer to a question.
    Question,
    /// Anything else from a person.
    Other,
}

/// The tokens of one request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// Input that was neither read from the cache nor written to it.
    pub input: u64,
    /// Input read from the cache.
    pub cached: u64,
    /// Input written to the cache.
    pub cache_write: u64,
    /// Output, reasoning included.
    pub output: u64,
}

impl Tokens {
    /// For an agent whose `input` counts the two cache figures too.
    pub fn without_cache_in_input(self) -> Self {
        Self { input: self.input.saturating_sub(self.cached).saturating_sub(self.cache_write), ..self }
    }
}

impl std::ops::Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            cached: self.cached.saturating_add(other.cached),
            cache_write: self.cache_write.saturating_add(other.cache_write),
            output: self.output.saturating_add(other.output),
        }
    }
}

/// Takes a provider's events. The host implements this.
///
/// Ids are the agent's own, and an event with a known id replaces the earlier one. [`at`](Self::at),
/// [`about`](Self::about) and [`inherited`](Self::inherited) last at most until the end of the batch, so
/// set them for each record.
pub trait Sink {
    /// Dates the events that follow. Undated events count as happening when they are read.
    fn at(&mut self, time: Option<Millis>);
    /// Says whose events follow, where sub-agents share a journal. `None` means the source's owner.
    fn about(&mut self, subagent: Option<&str>);
    /// Says whether the events that follow were copied from another session, as in a fork.
    fn inherited(&mut self, copied: bool);

    /// The folder that the session started in.
    fn cwd(&mut self, path: &str);
    /// The session's name.
    fn title(&mut self, title: &str);
    /// The model now in use.
    fn model(&mut self, model: &str);
    /// The agent release that wrote the records.
    fn release(&mut self, version: &str);
    /// The session that this one is a fork of.
    fn forked_from(&mut self, session: &str);

    /// The agent began to work on a prompt.
    fn turn_started(&mut self, id: &str);
    /// The turn is over. Send it once, after the turn's reply.
    fn turn_ended(&mut self, outcome: Outcome, detail: Option<&str>);
    /// Ends the turn as failed, in place of [`turn_ended`](Self::turn_ended), once the agent's own retries are
    /// spent. `detail` is the agent's own words. Send it again if a later record tells more.
    fn turn_failed(&mut self, _failure: Failure, detail: Option<&str>) {
        self.turn_ended(Outcome::Failed, detail);
    }
    /// A prompt waits in the agent's own queue.
    fn prompt_queued(&mut self, text: &str);
    /// The oldest queued prompt with this text left the queue: it was taken up or withdrawn.
    fn prompt_dequeued(&mut self, text: &str);

    /// Adds or replaces a message.
    fn message(&mut self, id: &str, role: Role, text: &str);
    /// The message was cut short, so it is no finished reply.
    fn message_cut(&mut self, id: &str);
    /// Removes a message or tool call.
    fn remove(&mut self, id: &str);
    /// Removes a message or tool call, and all that came after it.
    fn rewind(&mut self, id: &str);
    /// The agent replaced its context with a summary.
    fn compacted(&mut self);

    /// The model called a tool. `summary` is one line for a person; `input` is JSON.
    fn tool_started(&mut self, id: &str, name: &str, summary: &str, input: &str);
    /// The changes to files that a started call asks for, whether or not it is allowed. They replace those told
    /// before, and starting the call again drops them. [`Spelling`](crate::Spelling) finds them in an input.
    fn tool_edits(&mut self, _id: &str, _edits: &[Edit]) {}
    /// The call ended.
    fn tool_ended(&mut self, id: &str, outcome: Outcome, output: &str);

    /// The agent waits for a person.
    fn wait_started(&mut self, id: &str, kind: WaitKind, text: &str, choices: &[String]);
    /// That wait is over.
    fn wait_ended(&mut self, id: &str);

    /// What one request used. `cost` is in US dollars, and only what the agent stored.
    fn usage(&mut self, request: &str, model: Option<&str>, tokens: Tokens, cost: Option<f64>);
    /// Comes right after [`usage`](Self::usage): how many of its `cache_write` tokens are kept for an hour.
    fn cached_for_an_hour(&mut self, _request: &str, _tokens: u64) {}
    /// How much is used of the account's quota for a span of `minutes`. Send only what the agent recorded.
    fn quota(&mut self, _minutes: u32, _used_percent: f64, _resets_at: Option<Millis>) {}
    /// How full the model's context is, in tokens. Send it only where the agent recorded both figures.
    fn context(&mut self, _used: u64, _size: u64) {}

    /// A sub-agent began.
    fn subagent_started(&mut self, id: &str, title: &str);
    /// That sub-agent stopped.
    fn subagent_ended(&mut self, id: &str, outcome: Outcome);
    /// How many tasks go on outside the turn.
    fn background(&mut self, tasks: u32);

    /// The agent itself says that it is idle, as in a state file.
    fn idle(&mut self);
    /// The agent itself says that it is working.
    fn working(&mut self);
    /// The agent itself says that it waits for a person.
    fn blocked(&mut self, kind: WaitKind, text: &str);

    /// The records are in a form that this provider does not know, so counts would mislead.
    fn unreadable(&mut self, reason: &str);
    /// A part of the session cannot be read, or was never stored, so its counts may be too low.
    fn incomplete(&mut self, _reason: &str) {}
}
