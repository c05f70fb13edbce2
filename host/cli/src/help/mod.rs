//! The command line with its overview and examples. Only a request for help pays for building it.

#[cfg(test)]
mod tests;

use std::ffi::OsStr;

use clap::builder::styling::Style;
use clap::{Command, CommandFactory, Subcommand};

use crate::Cli;
use crate::output::table;

const OVERVIEW: &str = include_str!("overview.txt");
const EXAMPLES: &str = include_str!("examples.txt");
const HEADING: Style = Style::new().bold().underline();
/// How many of its verbs' examples a group shows.
const BORROWED: usize = 3;

/// The verbs of `ctl` that stand at the top level too, each with its name there.
pub const TWINS: [(&str, &str); 7] = [
    ("spawn", "new"),
    ("list", "ls"),
    ("send", "send"),
    ("read", "read"),
    ("approve", "approve"),
    ("stop", "stop"),
    ("close", "close"),
];

pub fn documented() -> Command {
    let line = |line: &str| match line.split_once(':').filter(|_| !line.starts_with(' ')) {
        Some((heading, rest)) => format!("{HEADING}{heading}:{HEADING:#}{rest}\n"),
        None => format!("{line}\n"),
    };
    let root = Cli::command().mut_subcommand("uhp", |uhp| uhp.after_help(protocol_commands()));
    root.mut_subcommands(|command| with_examples(command, "hive"))
        .override_help(OVERVIEW.lines().map(line).collect::<String>())
}

/// Prints the help that these words ask for.
pub fn show<W: AsRef<OsStr>>(words: impl IntoIterator<Item = W>) -> ! {
    let words = words.into_iter().map(|word| word.as_ref().to_owned());
    documented().try_get_matches_from(words).expect_err("the words ask for help").exit()
}

/// Those that the overview leaves to `hive uhp --help`.
fn protocol_commands() -> String {
    let group = crate::uhp::Command::augment_subcommands(Command::new("hive"));
    let rows = visible(&group).filter(|it| it.get_name() != "uhp").map(|it| {
        [format!("  hive {}", it.get_name()), it.get_about().map(ToString::to_string).unwrap_or_default()]
    });
    format!("{HEADING}The protocol's other commands:{HEADING:#}\n{}", table(rows))
}

fn visible(group: &Command) -> impl Iterator<Item = &Command> {
    group.get_subcommands().filter(|command| !command.is_hide_set() && command.get_name() != "help")
}

fn with_examples(command: Command, parent: &str) -> Command {
    let path = format!("{parent} {}", command.get_name());
    let lines: String = examples(&command, &path).iter().map(|line| format!("\n  {line}")).collect();
    let before = command.get_after_help().map(|text| format!("{}\n\n", text.ansi())).unwrap_or_default();
    let text = format!("{before}{HEADING}Examples:{HEADING:#}{lines}");
    let command = if lines.is_empty() { command } else { command.after_help(text) };
    command.mut_subcommands(|verb| with_examples(verb, &path))
}

fn examples(command: &Command, path: &str) -> Vec<String> {
    let own = own_examples(command, path);
    if !own.is_empty() {
        return own;
    }
    let first = |verb: &Command| examples(verb, &format!("{path} {}", verb.get_name())).into_iter().next();
    visible(command).filter_map(first).take(BORROWED).collect()
}

fn own_examples(command: &Command, path: &str) -> Vec<String> {
    let written = twin_of(path).unwrap_or_else(|| path.to_owned());
    let is_its = |rest: &&str| {
        let mut words = rest.split(' ');
        words.next() == Some("") && words.next().is_none_or(|word| command.find_subcommand(word).is_none())
    };
    let rests = EXAMPLES.lines().filter_map(|line| line.strip_prefix(&written)).filter(is_its);
    rests.map(|rest| format!("{path}{rest}")).collect()
}

fn twin_of(path: &str) -> Option<String> {
    let verb = path.strip_prefix("hive ctl ")?;
    TWINS.iter().find(|(own, _)| *own == verb).map(|(_, twin)| format!("hive {twin}"))
}
