//! What a command line gets that does not parse.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::CommandFactory;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use hive_catalog::manifest::near_miss;

use crate::failure::Failure;
use crate::output::{Output, join_words};
use crate::{Cli, help, remote};

/// The commands that fail as `ctl` does.
const BARE: &str = "new ls send read approve stop close ctl session uhp call agent pane tab workspace exec automation task lease";
/// Those that fail in an envelope, with the exit codes of `ctl`.
const CODED: &str = "quota turns changes undo redo land race service web";

/// What other programs call a command.
const ELSEWHERE: [(&str, &str); 4] =
    [("kill", "close"), ("schedule", "automation"), ("search", "history search"), ("status", "ls")];

/// A script that asked for JSON gets JSON, even when its command line is wrong.
pub fn refuse(mut error: clap::Error) -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).take_while(|word| word != "--").collect();
    let json = words.iter().any(|word| word == "--json");
    match error.kind() {
        ErrorKind::DisplayHelp => help::show(std::env::args_os()),
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand if !json => help::show(std::env::args_os()),
        ErrorKind::InvalidSubcommand => point_to_ctl(&mut error, &words),
        _ => {}
    }
    if !error.use_stderr() || !json {
        error.exit();
    }
    let text = error.render().to_string();
    let mut paragraphs = text.trim_start_matches("error: ").split("\n\n").map(join_words);
    let said: Vec<_> =
        paragraphs.next().into_iter().chain(paragraphs.filter(|it| it.starts_with("tip:"))).collect();
    let (failure, output) = (Err(Failure::new("USAGE", said.join("; "))), Output { json });
    let command = remote::Line::of(&words).command;
    let is_among = |names: &str| names.split(' ').any(|name| command.is_some_and(|it| it == name));
    let is_unknown = command.is_some_and(|name| Cli::command().find_subcommand(name).is_none());
    if is_unknown || is_among(CODED) || words.windows(2).any(|pair| pair[0] == "task" && pair[1] == "run") {
        output.finish_coded(failure)
    } else if is_among(BARE) {
        output.finish(failure)
    } else {
        output.finish_enveloped(failure)
    }
}

/// The parser suggests only names of the same level, and `hive explain` means `hive ctl explain`.
fn point_to_ctl(error: &mut clap::Error, words: &[OsString]) {
    let root = Cli::command();
    let Some(typed) = remote::Line::of(words).command.and_then(|word| word.to_str()) else { return };
    if let Some((_, ours)) = ELSEWHERE.iter().find(|(theirs, _)| *theirs == typed) {
        return drop(
            error.insert(ContextKind::SuggestedSubcommand, ContextValue::String((*ours).to_owned())),
        );
    }
    let verbs = root.find_subcommand("ctl").into_iter().flat_map(clap::Command::get_subcommands);
    let names = root.get_subcommands().chain(verbs).map(clap::Command::get_name);
    let Some(name) = near_miss(typed, names).filter(|_| root.find_subcommand(typed).is_none()) else {
        return;
    };
    let meant = match help::TWINS.iter().find(|(verb, _)| *verb == name) {
        Some((_, twin)) => (*twin).to_owned(),
        None if root.find_subcommand(name).is_some() => name.to_owned(),
        None => format!("ctl {name}"),
    };
    error.insert(ContextKind::SuggestedSubcommand, ContextValue::String(meant));
}
