//! Write a provider: the part of a hive plugin that reads one agent's sessions.
//!
//! A provider knows no pane, screen or rule. It sees only what its manifest grants, starts nothing and
//! writes nothing. Implement any of [`Binding`], [`Journal`], [`Counting`], [`History`] and [`Hooks`],
//! name them in [`export!`], and build for `wasm32-wasip2`. The `testing` module runs the same code under plain
//! `cargo test`.
//!
//! ```
//! use hive_sdk::{Files, Journal, Result, Role, Sink, Source, jsonl, plain_id};
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Default, Serialize, Deserialize)]
//! struct Wren;
//!
//! #[derive(Deserialize)]
//! struct Reply {
//!     id: String,
//!     text: String,
//! }
//!
//! impl Journal for Wren {
//!     fn sources(files: &dyn Files, session: &str, _hint: Option<&str>) -> Result<Vec<Source>> {
//!         let journals = files.follow("wren", &format!("{}.jsonl", plain_id(session)?))?;
//!         Ok(journals.into_iter().map(|entry| Source::lines(session, entry.place)).collect())
//!     }
//!
//!     fn record(&mut self, line: &str, _source: &Source, sink: &mut dyn Sink) -> Result<()> {
//!         let reply: Reply = jsonl::parse(line)?;
//!         sink.message(&reply.id, Role::Assistant, &reply.text);
//!         Ok(())
//!     }
//! }
//!
//! hive_sdk::export!(Wren: Journal);
//! ```

#![deny(missing_docs)]

mod broker;
mod capability;
#[doc(hidden)]
pub mod component;
mod dialogue;
mod edit;
mod failure;
mod fields;
mod hooks;
pub mod jsonl;
mod mapping;
mod prompted;
mod release;
mod rewritten;
mod sink;
mod sql;
mod state;
#[cfg(not(target_family = "wasm"))]
pub mod testing;
mod text;
mod time;
mod wait;

pub use broker::{Agent, Denial, Entry, Files, Place, Process, Prompt, Value, log};
pub use capability::{
    Binding, Bond, Counting, Format, History, Journal, Need, Obstacle, Source, Stored, Summary,
};
pub use dialogue::Dialogue;
pub use edit::{Edit, Spelling};
pub use failure::{Cause, Failure, error_words};
pub use fields::{Fields, Json};
pub use hooks::{Answer, Heard, Hook, Hooks, Moment};
pub use prompted::StoredPrompt;
pub use release::{Release, by_release};
pub use rewritten::{Bookmark, Snapshot};
pub use sink::{Outcome, Role, Sink, Tokens, WaitKind};
pub use sql::Row;
pub use state::{is_news, keep_latest};
pub use text::{one_line, plain_id, tagged};
pub use time::{Millis, now, rfc3339};
pub use wait::{OpenWait, Question};

/// Why a call failed. The host shows its text to the user.
pub type Error = Box<dyn std::error::Error>;

/// The result of a provider's function.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Exports the named capabilities of a type, and no others: `export!(Wren: Binding, Journal, History);`
#[macro_export]
macro_rules! export {
    ($provider:ty: $($capability:ident),+ $(,)?) => {
        $(const _: () = {
            const fn implements<P: $crate::$capability>() {}
            implements::<$provider>();
            #[cfg(target_family = "wasm")]
            type Exported = $crate::component::Component<$provider>;
            #[cfg(target_family = "wasm")]
            $crate::export!(@$capability Exported);
        };)+
    };
    (@Binding $exported:ident) => {
        $crate::component::binding::export!($exported with_types_in $crate::component::binding);
    };
    (@Journal $exported:ident) => {
        $crate::component::journal::export!($exported with_types_in $crate::component::journal);
    };
    (@Counting $exported:ident) => {
        $crate::component::counting::export!($exported with_types_in $crate::component::counting);
    };
    (@Hooks $exported:ident) => {
        $crate::component::hooks::export!($exported with_types_in $crate::component::hooks);
    };
    (@History $exported:ident) => {
        $crate::component::history::export!($exported with_types_in $crate::component::history);
    };
}
