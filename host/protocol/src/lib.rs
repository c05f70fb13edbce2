//! UHP, the one way into the daemon: frames, the method registry, the events and a blocking client.
//!
//! This crate knows the wire and nothing of how a method is served.

/// Gives each type the derives that everything on the wire needs.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $item
    )*};
}

pub mod access;
pub mod client;
pub mod condition;
mod error;
pub mod event;
pub mod frame;
mod ids;
pub mod methods;
pub mod paging;
pub mod registry;
pub mod schema;
pub mod tree;

pub use error::{Code, Error};
pub use event::Event;
pub use hive_core::plain;
pub use ids::{PaneId, PaneRef, Position};
pub use registry::Method;
