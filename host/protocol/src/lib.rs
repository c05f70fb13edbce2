//! UHP, the one way into the daemon: frames, the method registry and a blocking client.
//!
//! This crate knows the wire and nothing of how a method is served.

pub mod access;
pub mod client;
mod error;
pub mod frame;
mod ids;
pub mod methods;
pub mod registry;
pub mod schema;
pub mod tree;

pub use error::{Code, Error};
pub use hive_core::plain;
pub use ids::{PaneId, PaneRef, Position};
pub use registry::Method;
