//! Commands that consist of further commands.

use clap::{Args, Subcommand};

// Clap defers a command's arguments, but not its subcommands unless they come as arguments. Building the verbs of
// every command would take a tenth of a short command's time. A doc comment here would replace each one's help.
#[derive(Args)]
pub struct Verbs<V: Subcommand> {
    #[command(subcommand)]
    pub verb: V,
}
