//! hive's own methods for panes, agents and the daemon. Each parses, calls an operation and shapes the reply.

mod agent;
mod approval;
mod attach;
pub mod events;
mod hook;
mod pane;
mod queue;
mod server;
mod token;
mod worktree;
