//! `hive history`: the sessions that agents have stored.

mod list;
mod over_acp;
mod reopen;
mod search;
mod show;
pub mod stored;

use clap::Subcommand;

use crate::output::{Outcome, Output};

#[derive(Subcommand)]
pub enum Verb {
    /// List this folder's sessions, newest first
    List(list::Arguments),
    /// Print a session's conversation and tokens
    Show(show::Arguments),
    /// Find text in the prompts and replies of every agent
    Search(search::Arguments),
    /// Continue a session in a new pane
    Resume(reopen::Arguments),
    /// Start a new session from a copy of one, in a new pane
    Fork(reopen::Arguments),
}

pub fn run(verb: Verb, output: Output) -> Outcome {
    match verb {
        Verb::List(arguments) => arguments.run(output),
        Verb::Show(arguments) => arguments.run(output),
        Verb::Search(arguments) => arguments.run(output),
        Verb::Resume(arguments) => arguments.run(false, output),
        Verb::Fork(arguments) => arguments.run(true, output),
    }
}
