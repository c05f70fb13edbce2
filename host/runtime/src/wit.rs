//! The generated bindings, and the translation between their types and ours.

use hive_broker::{Denial, Entry, Place, Value};
use hive_core::Cause;
use hive_core::event::{Bond, Obstacle, Role, Tie, Tokens};
use hive_core::process::Process;

use crate::{
    Fault, Format, Heard, Hook, HookAnswer, Limits, Millis, Moment, Outcome, Source, Stored, Summary,
    WaitKind,
};

mod generated {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "provider",
        imports: { default: trappable },
        exports: { default: async },
    });
}

pub(crate) use generated::exports::hive::agent::{binding, counting, history, hooks, journal};
pub(crate) use generated::hive::agent::{broker, events};

/// Converts between two enums whose cases have the same names.
macro_rules! same_cases {
    ($from:ty => $to:ty: $($case:ident $(($value:ident))?),+) => {
        impl From<$from> for $to {
            fn from(from: $from) -> Self {
                type Other = $from;
                match from {
                    $(Other::$case $(($value))? => Self::$case $(($value))?),+
                }
            }
        }
    };
}

same_cases!(events::Outcome => Outcome: Finished, Interrupted, Failed);
same_cases!(events::Cause => Cause: UsageLimit, Overloaded, Auth, ContextFull, Network, Other);
same_cases!(events::Role => Role: User, Assistant, Reasoning, Notice);
same_cases!(events::WaitKind => WaitKind: Permission, Question, Other);
same_cases!(journal::Format => Format: Lines, Database);
same_cases!(Format => journal::Format: Lines, Database);
same_cases!(Denial => broker::Denial: Missing, NotGranted(why), Limit(why), Failed(why));
same_cases!(Value => broker::Value: Null, Integer(value), Real(value), Text(value), Blob(value));
same_cases!(broker::Value => Value: Null, Integer(value), Real(value), Text(value), Blob(value));
same_cases!(HookAnswer => hooks::Answer: Context(text), ContinueWith(text), Allow, Deny(text), Choose(texts));
same_cases!(binding::Obstacle => Obstacle: CapabilityMissing, ProcessNotRecognized, SessionNotFound,
    SessionNotBound, UnsupportedVersion, Malformed, LimitExceeded, Cancelled);

impl From<events::Tokens> for Tokens {
    fn from(events::Tokens { input, cached, cache_write, output }: events::Tokens) -> Self {
        Self { input, cached, cache_write, output }
    }
}

impl From<broker::Place> for Place {
    fn from(place: broker::Place) -> Self {
        Self { root: place.root, path: place.path }
    }
}

impl From<Place> for broker::Place {
    fn from(place: Place) -> Self {
        Self { root: place.root, path: place.path }
    }
}

impl From<Entry> for broker::Entry {
    fn from(entry: Entry) -> Self {
        Self { place: entry.place.into(), size: entry.size, modified: entry.modified.0 }
    }
}

impl From<&Process> for broker::Process {
    fn from(process: &Process) -> Self {
        Self {
            pid: process.pid,
            parent: process.parent,
            argv: process.argv.clone(),
            cwd: process.cwd.as_ref().map(|cwd| cwd.to_string_lossy().into_owned()),
            started: process.started.0,
            start_marker: process.start_marker.clone(),
        }
    }
}

impl From<&Source> for journal::Source {
    fn from(source: &Source) -> Self {
        let Source { session, subagent, place, format, inherited, note } = source.clone();
        Self { session, subagent, place: place.into(), format: format.into(), inherited, note }
    }
}

impl binding::Bond {
    pub(crate) fn checked(self, limits: &Limits) -> Result<Bond, Fault> {
        let checked = |tie: binding::Tie| {
            limits.id(tie.session).map(|session| Tie { session, evidence: limits.label(tie.evidence) })
        };
        Ok(match self {
            Self::Exact(tie) => Bond::Exact(checked(tie)?),
            Self::Guess(tie) => Bond::Guess(checked(tie)?),
            Self::NotBound(reason) => Bond::NotBound { reason: limits.label(reason) },
            Self::Unavailable((obstacle, reason)) => {
                Bond::Unavailable { obstacle: obstacle.into(), reason: limits.label(reason) }
            }
        })
    }
}

impl journal::Source {
    pub(crate) fn checked(self, limits: &Limits) -> Result<Source, Fault> {
        crate::limits::at_most(self.note.len(), limits.state, "bytes in a source's note")?;
        Ok(Source {
            session: limits.id(self.session)?,
            subagent: limits.optional_id(self.subagent)?,
            place: Place { root: limits.id(self.place.root)?, path: limits.path(self.place.path)? },
            format: self.format.into(),
            inherited: self.inherited,
            note: self.note,
        })
    }
}

impl history::Stored {
    pub(crate) fn checked(self, limits: &Limits) -> Result<Stored, Fault> {
        Ok(Stored { key: limits.path(self.key)?, updated: Millis(self.updated) })
    }
}

impl history::Summary {
    pub(crate) fn checked(self, limits: &Limits) -> Result<Summary, Fault> {
        Ok(Summary {
            id: limits.id(self.id)?,
            cwd: self.cwd.map(|cwd| limits.path(cwd)).transpose()?,
            title: self.title.map(|title| limits.label(title)),
            parent: limits.optional_id(self.parent)?,
        })
    }
}

impl From<&Hook> for hooks::Hook {
    fn from(hook: &Hook) -> Self {
        let Hook { event, payload, session } = hook.clone();
        Self { event, payload, session }
    }
}

impl hooks::Heard {
    pub(crate) fn checked(self, limits: &Limits) -> Result<Heard, Fault> {
        let moment = match self.moment {
            hooks::Moment::FreshContext => Moment::FreshContext,
            hooks::Moment::Prompt => Moment::Prompt,
            hooks::Moment::Asking(hooks::Request { wait, holds_dialog }) => {
                Moment::Asking { wait: limits.id(wait)?, holds_dialog }
            }
            hooks::Moment::Stopping => Moment::Stopping,
            hooks::Moment::Other => Moment::Other,
        };
        Ok(Heard { session: limits.optional_id(self.session)?, moment, state: limits.state(self.state)? })
    }
}
