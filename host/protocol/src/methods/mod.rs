//! The parameters and results of every method, a file for each namespace.

mod acp;
mod agent;
mod approval;
mod attention;
mod automation;
mod backend;
mod control;
mod conversation;
mod diff;
mod events;
mod files;
mod git;
mod handoff;
mod history;
mod hook;
mod inspect;
mod layout;
mod mission;
mod module;
mod note;
mod open;
mod pane;
mod queue;
mod registry;
mod report;
mod search;
mod server;
mod session;
mod tab;
mod task;
mod terminal;
mod theme;
mod together;
mod trouble;
mod uhp;
mod ui;
mod workspace;
mod worktree;

pub use acp::*;
pub use agent::*;
pub use approval::*;
pub use attention::*;
pub use automation::*;
pub use backend::*;
pub use control::*;
pub use conversation::*;
pub use diff::*;
pub use events::*;
pub use files::*;
pub use git::*;
pub use handoff::*;
pub use history::*;
pub use hook::*;
pub use inspect::*;
pub use layout::*;
pub use mission::*;
pub use module::*;
pub use note::*;
pub use open::*;
pub use pane::*;
pub use queue::*;
pub use registry::*;
pub use report::*;
pub use search::*;
pub use server::*;
pub use session::*;
pub use tab::*;
pub use task::*;
pub use terminal::*;
pub use theme::*;
pub use together::*;
pub use trouble::*;
pub use uhp::*;
pub use ui::*;
pub use workspace::*;
pub use worktree::*;

wire! {
    /// A result with nothing to say.
    pub struct Done {}
}
