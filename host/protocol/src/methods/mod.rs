//! The parameters and results of every method, a file for each namespace.

/// Gives each type the derives that everything on the wire needs.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $item
    )*};
}

mod agent;
mod backend;
mod events;
mod hook;
mod layout;
mod pane;
mod server;
mod session;
mod tab;
mod terminal;
mod uhp;
mod workspace;

pub use agent::*;
pub use backend::*;
pub use events::*;
pub use hook::*;
pub use layout::*;
pub use pane::*;
pub use server::*;
pub use session::*;
pub use tab::*;
pub use terminal::*;
pub use uhp::*;
pub use workspace::*;

wire! {
    /// A result with nothing to say.
    pub struct Done {}
}
