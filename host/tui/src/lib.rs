//! The terminal interface. It is a UHP client, and knows no agent, rule or provider.

pub mod actions;
mod agents;
mod app;
mod arrange;
mod chrome;
mod help;
mod hosts;
pub mod key;
pub mod keymap;
pub mod layers;
mod link;
pub mod model;
mod palette;
mod pane;
pub mod screen;
mod surround;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
pub mod text;
pub mod theme;
mod tty;
mod views;
mod welcome;
pub mod widgets;

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use hive_hosts::Hosts;
use hive_protocol::PaneId;
use hive_protocol::client::Client;
use hive_protocol::methods::Origin;
pub use tty::{RawTerminal, signal_pipe, suspend};

pub struct Options {
    pub client: Client,
    /// The folder and the environment of new panes.
    pub origin: Origin,
    /// The name of an action to begin with.
    pub action: Option<&'static str>,
    /// Returns when a daemon listens, or could not be started.
    pub start_daemon: Arc<dyn Fn() + Send + Sync>,
    pub hosts: Hosts,
    pub attach: Attach,
}

/// Gives the terminal to a pane of the daemon at that socket, until the person detaches.
pub type Attach = fn(&Path, PaneId) -> std::io::Result<()>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Left,
    /// The user asked to see the demo.
    Demo,
}

/// Takes over the terminal on standard input and output, and gives it back however this ends.
pub fn run(options: Options) -> std::io::Result<Ending> {
    // A panic's message would be lost on the alternate screen, or spoil it when the emulator recovers.
    static PANIC: Mutex<String> = Mutex::new(String::new());
    let message = || PANIC.lock().unwrap_or_else(PoisonError::into_inner);
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| *message() = panic.to_string()));
    let ending = panic::catch_unwind(AssertUnwindSafe(|| app::App::new(options)?.run()));
    panic::set_hook(usual_hook);
    ending.unwrap_or_else(|_| {
        Err(std::io::Error::other(format!("the interface {}; your panes keep running", message())))
    })
}
