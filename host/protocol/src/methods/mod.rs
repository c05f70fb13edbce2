//! The parameters and results of every method, a file for each namespace.

/// Gives each type the derives that everything on the wire needs.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $item
    )*};
}

mod agent;
mod events;
mod hook;
mod pane;
mod server;
mod terminal;

pub use agent::*;
pub use events::*;
pub use hook::*;
pub use pane::*;
pub use server::*;
pub use terminal::*;

wire! {
    /// A result with nothing to say.
    pub struct Done {}
}
