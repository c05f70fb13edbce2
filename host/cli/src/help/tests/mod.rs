//! The rules that every command's help keeps.

mod reference;

use std::collections::BTreeSet;

use clap::Parser;

use super::*;

/// Every visible command, with the words that run it.
fn all(group: &Command, path: &str) -> Vec<(String, Command)> {
    let beneath = visible(group).flat_map(|command| all(command, &format!("{path} {}", command.get_name())));
    [(path.to_owned(), group.clone())].into_iter().chain(beneath).collect()
}

fn built() -> Vec<(String, Command)> {
    let mut root = documented();
    root.build();
    all(&root, "hive")
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|it: char| !it.is_alphanumeric()).map(str::to_lowercase)
}

#[test]
fn the_overview_fits_a_screen_and_leaves_out_only_the_protocol() {
    let help = documented().render_long_help().to_string();
    assert!(help.lines().count() <= 40 && help.lines().all(|line| line.len() <= 80), "{help}");
    let rows = help.lines().filter_map(|line| line.strip_prefix("  ")?.split("  ").next());
    let protocol = protocol_commands();
    let behind = protocol.lines().filter_map(|line| line.strip_prefix("  hive ")?.split(' ').next());
    let named: Vec<_> = rows.flat_map(|row| row.split(", ")).chain(behind).collect();
    let root = Cli::command();
    assert_eq!(BTreeSet::from_iter(named.iter().copied()), visible(&root).map(Command::get_name).collect());
    assert_eq!(named.len(), visible(&root).count(), "one is named twice");
    assert!(root.get_arguments().filter_map(clap::Arg::get_long).all(|it| help.contains(&format!("--{it}"))));
}

#[test]
fn every_command_and_argument_has_help() {
    for (path, command) in built() {
        let bare = command.get_arguments().find(|it| !it.is_hide_set() && it.get_help().is_none());
        assert!(command.get_about().is_some() && bare.is_none(), "{path} needs a doc comment: {bare:?}");
    }
}

#[test]
fn every_command_shows_an_example_of_itself() {
    for (path, mut command) in built().into_iter().skip(1) {
        for help in [command.render_help(), command.render_long_help()].map(|help| help.to_string()) {
            assert!(help.contains(&format!("Examples:\n  {path}")), "add a line to examples.txt:\n{help}");
        }
    }
}

#[test]
fn every_example_parses() {
    let overview = OVERVIEW.lines().filter_map(|line| line.strip_prefix("Example: ")).map(str::to_owned);
    let shown = built().into_iter().flat_map(|(path, command)| own_examples(&command, &path));
    let shown: BTreeSet<_> = shown.chain(overview).collect();
    assert_eq!(EXAMPLES.lines().find(|line| !line.starts_with('#') && !shown.contains(*line)), None);
    for example in shown {
        let words = shlex::split(&example).unwrap().into_iter().take_while(|word| word != "<" && word != ">");
        let parsed = Cli::try_parse_from(words).unwrap_or_else(|error| panic!("{example}\n{error}"));
        assert!(parsed.command.is_some(), "{example}");
    }
}

#[test]
fn help_has_one_name_for_a_pane_and_one_for_a_workspace() {
    for (path, mut command) in built() {
        let help = command.render_long_help().to_string();
        let other = words(&help).find(|word| word.starts_with("tile") || word.starts_with("frame"));
        assert_eq!(other, None, "{path}:\n{help}");
    }
}

#[test]
fn twins_have_the_same_arguments_and_help() {
    let root = Cli::command();
    let facts =
        |it: &Command| (it.get_long_about().cloned(), it.get_arguments().cloned().collect::<Vec<_>>());
    for (verb, twin) in TWINS {
        let verb = root.find_subcommand("ctl").unwrap().find_subcommand(verb).unwrap();
        assert_eq!(facts(verb), facts(root.find_subcommand(twin).unwrap()));
    }
}

#[test]
fn every_length_of_time_takes_a_unit() {
    let mut tried = 0;
    for (path, command) in built() {
        for flag in command.get_arguments() {
            let name = flag.get_value_names().and_then(<[_]>::first).map_or("", |name| name.as_str());
            if ["DURATION", "MS", "SECONDS"].contains(&name) || flag.get_id() == "timeout" {
                let alone = clap::Arg::new("time").value_parser(flag.get_value_parser().clone());
                for time in ["30s", "5m", "2h"] {
                    let parsed = Command::new("hive").arg(alone.clone()).try_get_matches_from(["hive", time]);
                    assert!(parsed.is_ok(), "{path} {flag} {time}");
                }
                tried += 1;
            }
        }
    }
    assert!(tried > 10);
}
