//! `hive agents`: the agents that hive knows. None of it needs a daemon.

mod choices;
mod from_catalog;
mod import;
mod install;
mod list;
pub mod lookup;
mod mask;
mod new;
mod profile;
mod record;
mod replaced;
mod replay;
mod settings;
mod show;
pub mod test;
mod validate;

pub use choices::Choices;
use clap::Subcommand;
use hive_catalog::manifest;

use crate::host;
use crate::output::{Outcome, Output};

#[derive(Subcommand)]
pub enum Verb {
    /// List the built-in and installed agents, where each comes from and where its program is
    List(list::Arguments),
    /// Show all about one agent, with the values of its options
    Show(show::Arguments),
    /// Install an agent from a catalog or from its folder, or a detection file
    Install(install::Arguments),
    /// Fetch the newest versions of the agents that came from catalogs
    Update(from_catalog::Updating),
    /// Go back to the version that was installed before
    Rollback(from_catalog::Rollback),
    /// Remove an installed agent or detection file
    Remove(install::Removal),
    /// Let an agent be spawned again
    Enable(settings::Switch),
    /// Keep an agent from being spawned; it is still recognised
    Disable(settings::Switch),
    /// Show or set the agent that is spawned when none is named
    Default(settings::DefaultAgent),
    /// Store choices for an agent's options
    Set(settings::Set),
    /// Show or set whether an agent's panes open in the terminal or in the chat view
    OpenIn(settings::View),
    /// Named ways to launch an agent, such as under a second account
    #[command(subcommand)]
    Profile(profile::Verb),
    /// Check a manifest or a detection file without installing it
    Validate(validate::Arguments),
    /// Copy agents from this machine's Hivemind and Luvus folders
    Import(import::Arguments),
    /// Print the JSON Schema of agent.yaml, for editors
    Schema,
    /// Print the statuses that a recorded terminal would have had
    Replay(replay::Arguments),
    /// Make a folder with a commented manifest for a new agent
    New(new::Arguments),
    /// Record a program's terminal; Ctrl+] then i, w or b marks it as idle, working or blocked
    Record(record::Arguments),
    /// Print an agent's journal with the words masked, for a report
    Mask(mask::Arguments),
    /// Check a folder's manifest against the marks in its recordings
    Test(test::Arguments),
}

pub fn run(verb: Verb, output: Output) -> Outcome {
    let paths = host::paths()?;
    if matches!(
        verb,
        Verb::List(_)
            | Verb::Enable(_)
            | Verb::Disable(_)
            | Verb::Default(_)
            | Verb::Set(_)
            | Verb::OpenIn(_)
            | Verb::Profile(_)
    ) {
        crate::catalog::add_bundled(&paths);
    }
    match verb {
        Verb::List(arguments) => arguments.run(&paths, output),
        Verb::Show(arguments) => arguments.run(&paths, output),
        Verb::Install(arguments) => arguments.run(&paths, output),
        Verb::Update(arguments) => arguments.run(&paths, output),
        Verb::Rollback(arguments) => arguments.run(&paths, output),
        Verb::Remove(arguments) => arguments.run(&paths, output),
        Verb::Enable(arguments) => arguments.run(&paths, false, output),
        Verb::Disable(arguments) => arguments.run(&paths, true, output),
        Verb::Default(arguments) => arguments.run(&paths, output),
        Verb::Set(arguments) => arguments.run(&paths, output),
        Verb::OpenIn(arguments) => arguments.run(&paths, output),
        Verb::Profile(verb) => profile::run(verb, &paths, output),
        Verb::Validate(arguments) => arguments.run(&paths, output),
        Verb::Import(arguments) => arguments.run(&paths, output),
        Verb::Schema => output.data(manifest::json_schema(), || format!("{:#}", manifest::json_schema())),
        Verb::Replay(arguments) => arguments.run(&lookup::registry(&paths), output),
        Verb::New(arguments) => arguments.run(output),
        Verb::Record(arguments) => arguments.run(output),
        Verb::Mask(arguments) => arguments.run(output),
        Verb::Test(arguments) => arguments.run(output),
    }
}
