//! `hive completions`. The script asks hive at each Tab, so it can offer the names that exist just then.

use std::process::Stdio;
use std::time::Duration;

use clap::{Arg, Args, Command, CommandFactory};
use clap_complete::env::Shells;
use clap_complete::{ArgValueCandidates, CompleteEnv, CompletionCandidate, Shell};
use hive_protocol::methods::{PaneOverview, WorkspaceOverview};

use crate::failure::Failure;
use crate::host::{self, Host};
use crate::output::{Outcome, Output};
use crate::{Cli, agents};

/// The script sets it to the shell's name.
const VARIABLE: &str = "HIVE_COMPLETE";
/// A daemon that hangs must not hang the shell.
const PATIENCE: Duration = Duration::from_secs(2);
/// zsh runs a file from `fpath` for the first Tab, at which the script alone would only register itself.
const ZSH_AUTOLOAD: &str = "if [[ $funcstack[1] == _hive ]]; then _clap_dynamic_completer_hive \"$@\"; fi\n";

#[derive(Args)]
pub struct Arguments {
    /// The shell that is to read the script
    shell: Shell,
}

impl Arguments {
    pub fn run(self, output: Output) -> Outcome {
        let (mut script, shells) = (Vec::new(), Shells::builtins());
        let unknown = || Failure::new("USAGE", format!("there are no completions for {}", self.shell));
        let shell = shells.completer(&self.shell.to_string()).ok_or_else(unknown)?;
        shell.write_registration(VARIABLE, "hive", "hive", "hive", &mut script)?;
        if self.shell == Shell::Zsh {
            script.extend(ZSH_AUTOLOAD.as_bytes());
        }
        output.document(&script)
    }
}

/// If the script started this process, answers it and exits.
pub fn answer_shell() {
    CompleteEnv::with_factory(|| with_names(Cli::command())).var(VARIABLE).complete();
}

fn with_names(command: Command) -> Command {
    command.mut_args(offer_names).mut_subcommands(with_names)
}

/// What an argument's help calls its value decides what is offered.
fn offer_names(argument: Arg) -> Arg {
    let kind = argument.get_value_names().and_then(<[_]>::first).map_or("", |name| name.as_str());
    let names: fn() -> Option<Vec<String>> = match kind {
        "PANE" | "TO_PANE" | "PANE|REQUEST" => panes,
        "WORKSPACE" => || Some(overview()?.into_iter().map(|workspace| workspace.name).collect()),
        "AGENT" | "AGENT,AGENT" => agent_ids,
        "PROFILE" => {
            || Some(hive_config::Settings::load(&host::paths().ok()?).ok()?.profiles.into_keys().collect())
        }
        "BRANCH" | "COMMIT" => || branches("%(refname:lstrip=2)"),
        "BRANCH|PATH" => || branches("%(if)%(worktreepath)%(then)%(refname:lstrip=2)%(end)"),
        "STATUSES" => || Some(crate::ctl::talk::statuses().map(|it| it.as_str().to_owned()).collect()),
        "SETTING" => || Some(crate::config::names(&hive_config::Settings::load(&host::paths().ok()?).ok()?)),
        _ if argument.get_id() == "host" => {
            || Some(crate::remote::hosts::configured().ok()?.into_keys().collect())
        }
        _ => return argument,
    };
    argument.add(ArgValueCandidates::new(move || {
        names().into_iter().flatten().filter(|name| is_plain(name)).map(CompletionCandidate::new).collect()
    }))
}

/// bash puts a name on the line unquoted, and anyone may have named a branch.
fn is_plain(name: &str) -> bool {
    !name.starts_with('-') && name.chars().all(|it| it.is_alphanumeric() || "-_./@+".contains(it))
}

/// The value of a flag on the line that is being completed. bash makes `=` a word of its own.
fn typed(flag: &str) -> Option<String> {
    let words: Vec<_> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let mut words = words.iter().flat_map(|word| word.splitn(2, '=')).filter(|word| !word.is_empty());
    words.find(|word| *word == flag).and_then(|_| words.next()).map(str::to_owned)
}

/// Starts no daemon, and asks no other machine.
fn overview() -> Option<Vec<WorkspaceOverview>> {
    if typed("--host").is_some() {
        return None;
    }
    if let Some(session) = typed("--session") {
        host::SESSION_FLAG.get_or_init(|| session);
    }
    let (client, (sender, reply)) = (Host::find().ok()?.client, std::sync::mpsc::channel());
    std::thread::spawn(move || sender.send(client.call(&PaneOverview {}).ok()).is_ok());
    Some(reply.recv_timeout(PATIENCE).ok()??.workspaces)
}

fn panes() -> Option<Vec<String>> {
    let panes = overview()?.into_iter().flat_map(|workspace| workspace.panes);
    Some(
        panes
            .map(|it| it.name.filter(|name| is_plain(name)).unwrap_or_else(|| it.pane.to_string()))
            .collect(),
    )
}

fn agent_ids() -> Option<Vec<String>> {
    let registry = agents::lookup::registry(&host::paths().ok()?);
    Some(registry.entries().iter().map(|entry| entry.id().to_owned()).collect())
}

fn branches(format: &str) -> Option<Vec<String>> {
    let mut git = std::process::Command::new("git");
    git.args(["for-each-ref", "--format", format, "refs/heads"]).stdin(Stdio::null());
    Some(String::from_utf8_lossy(&git.output().ok()?.stdout).split_whitespace().map(str::to_owned).collect())
}
