//! Races in one pane, on a clock that runs only while everything waits, and with no process.

mod agent;
mod dialogs;
mod halts;
mod hooks;
mod rig;
mod tracking;
mod typing;
