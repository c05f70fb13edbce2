//! The page of the manual that is written from the commands.

use std::fs;
use std::path::Path;

use clap::{Arg, Command};

use super::built;
use crate::failure::EXITS;
use crate::help::{own_examples, twin_of};

const PAGE: &str = "docs/reference/commands.md";
const CURE: &str = "UPDATE_DOCS=1 cargo test -p hive --bin hive reference";

#[test]
fn the_reference_page_is_current() {
    let (path, page) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(PAGE), page());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).is_ok_and(|text| text == page), "{PAGE} is stale; run {CURE}");
}

fn page() -> String {
    let commands = built();
    let exits = EXITS.iter().map(|exit| {
        let codes: Vec<_> = exit.codes.iter().map(|code| format!("`{code}`")).collect();
        format!("| {} | {} | {} |\n", exit.status, exit.meaning, codes.join(", "))
    });
    let head = include_str!("reference.md")
        .replace("{cure}", CURE)
        .replace("{overview}\n", crate::help::OVERVIEW)
        .replace("{options}\n", &arguments(commands[0].1.get_arguments()))
        .replace("{exits}\n", &exits.collect::<String>());
    commands.into_iter().skip(1).fold(head, |page, (path, command)| page + &section(&path, command))
}

fn section(path: &str, mut command: Command) -> String {
    let mut parts = vec![format!("{} `{path}`", if path.matches(' ').count() == 1 { "##" } else { "###" })];
    if let Some(twin) = twin_of(path) {
        return format!("\n{}\n\nThe same as [`{twin}`](#{}).\n", parts[0], twin.replace(' ', "-"));
    }
    let about = command.get_long_about().or(command.get_about()).unwrap().to_string();
    parts.extend(about.split("\n\n").map(|paragraph| format!("{}.", paragraph.trim_end_matches('.'))));
    let own = || command.get_arguments().filter(|it| !it.is_global_set());
    let (table, examples) = (arguments(own()), own_examples(&command, path));
    if !table.is_empty() {
        let usage = command.render_usage().to_string();
        parts.push(format!("`{}`", usage.lines().next().unwrap().trim_start_matches("Usage: ")));
        parts.push(table.trim_end().to_owned());
    }
    let after = command.get_after_help().unwrap().to_string();
    parts.extend(
        after.starts_with("Verbs: ").then(|| after.split("\n\n").next().unwrap().replace('\n', "\n\n")),
    );
    if !examples.is_empty() {
        parts.push(format!("```sh\n{}\n```", examples.join("\n")));
    }
    format!("\n{}\n", parts.join("\n\n"))
}

fn arguments<'a>(all: impl Iterator<Item = &'a Arg>) -> String {
    let rows: String = all.filter(|it| !it.is_hide_set() && it.get_id() != "help").map(row).collect();
    if rows.is_empty() { rows } else { format!("| Argument | Meaning |\n|---|---|\n{rows}") }
}

fn row(argument: &Arg) -> String {
    let short = argument.get_short().map(|letter| format!("-{letter}, ")).unwrap_or_default();
    let mut meaning = argument.get_help().unwrap().to_string();
    if argument.get_action().takes_values() {
        let values = argument.get_possible_values().iter().map(|it| it.get_name().to_owned()).collect();
        let defaults = argument.get_default_values().iter().map(|it| it.display().to_string()).collect();
        let variable = argument.get_env().iter().map(|it| it.display().to_string()).collect();
        let notes: [(_, Vec<_>); 3] = [("one of", values), ("default", defaults), ("env", variable)];
        let notes = notes.iter().filter(|(_, words)| !words.is_empty());
        meaning.extend(notes.map(|(name, words)| format!(" [{name}: {}]", words.join(", "))));
    }
    let cells = [format!("`{short}{argument}`"), meaning].map(|cell| cell.replace('|', "\\|"));
    format!("| {} |\n", cells.join(" | "))
}
