//! What the benchmarks share.

pub mod events;
pub mod hive;
pub mod journals;
pub mod processes;
pub mod samples;
pub mod table;
pub mod text;
pub mod tmux;
pub mod wait;
