//! What an observer tells of its agent.

use hive_runtime::conversation::Conversation;
use hive_runtime::event::{Bond, Event};

#[derive(Debug)]
pub enum Observation {
    /// The first answer, and each that differs from the one before.
    Bond(Bond),
    /// What the agent says of its own state, outside its journal.
    State(Vec<Event>),
    /// A hook named another session than the last one did.
    Announced(String),
    /// What a hook said, dated.
    Hook(Vec<Event>),
    /// A journal is read from its start: another session's, or one that was replaced.
    Opened,
    /// The end of a long journal that was just opened. It is only for showing, until `CaughtUp`.
    Tail(Box<Conversation>),
    Journal(Vec<Event>),
    /// All that the opened journal held has been delivered.
    CaughtUp,
    /// Why precision is lost. None when the provider works again.
    Fault(Option<String>),
    /// The provider will not be tried again for this agent.
    SwitchedOff(String),
    Log(String),
}
