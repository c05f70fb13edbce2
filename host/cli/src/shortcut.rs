//! Command lines that are read without the whole parser, whose building takes a fifth of a listing's time.

use std::ffi::OsString;

use clap::Parser;

use crate::verbs::Verbs;
use crate::{Cli, Command, Globals, ctl, server};

#[derive(Parser)]
struct CtlAlone {
    #[command(flatten)]
    globals: Globals,
    #[command(subcommand)]
    verb: ctl::Verb,
}

/// None leaves it to the whole parser, which also words all help and every refusal.
pub fn parse(words: &[OsString]) -> Option<Cli> {
    let ctl = |verb| Command::Ctl(Verbs { verb });
    let list = |json| {
        (Globals { json, session: None }, ctl(ctl::Verb::List { frame: None, all_hosts: false, timeout: 0 }))
    };
    let (globals, command) = match words.iter().map(|word| word.to_str()).collect::<Option<Vec<_>>>()?[..] {
        // Status bars poll these.
        ["ctl", "list"] => list(false),
        ["ctl", "list", "--json"] | ["--json", "ctl", "list"] => list(true),
        ["ctl", ..] => CtlAlone::try_parse_from(words).map(|it| (it.globals, ctl(it.verb))).ok()?,
        // A first command waits for this.
        ["server", "--detached", session] => {
            let session = Some(session.strip_prefix("--session=")?.to_owned());
            (Globals { json: false, session }, Command::Server(server::Arguments::detached()))
        }
        _ => return None,
    };
    Some(Cli { globals, host: None, command: Some(command) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortcut_gives_what_the_whole_parser_does() {
        let gist = |cli: Cli| {
            let verb = match &cli.command {
                Some(Command::Ctl(Verbs { verb })) => Some(std::mem::discriminant(verb)),
                _ => None,
            };
            (cli.globals.json, cli.globals.session, cli.command.as_ref().map(std::mem::discriminant), verb)
        };
        for line in [
            "ctl list",
            "ctl list --json",
            "--json ctl list",
            "ctl --session a run --json -- cat --json",
            "ctl queue list --session=b",
            "server --detached --session=c",
            "ctl list --unknown",
            "ctl --help",
            "ctl",
        ] {
            let words: Vec<OsString> = line.split(' ').map(OsString::from).collect();
            let whole = Cli::try_parse_from([&["hive".into()], &words[..]].concat());
            assert_eq!(parse(&words).map(gist), whole.ok().map(gist), "{line}");
        }
    }
}
