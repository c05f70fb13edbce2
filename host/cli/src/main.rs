//! The `hive` binary: every command, the daemon and the holders.

mod agents;
mod ask;
mod attach;
mod catalog;
mod config;
mod ctl;
mod demo;
mod doctor;
mod failure;
mod figures;
mod history;
mod hook;
mod hooks;
mod host;
mod manual;
mod mcp;
mod mistyped;
mod output;
mod plugin;
mod ps;
mod quota;
mod raw;
mod remote;
mod rescan;
mod server;
mod service;
mod session;
mod skill;
mod time;
mod trouble;
mod tui;
mod uhp;
mod usage;
mod web;
mod work;
mod worktree;

use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::failure::Failure;
use crate::output::Output;

/// Runs coding agents in terminals that outlive it, and knows which one waits for you.
#[derive(Parser)]
#[command(name = "hive", version)]
struct Cli {
    #[command(flatten)]
    globals: Globals,
    /// Run the command on another machine, through ssh; goes before the command
    #[arg(long, value_name = "NAME")]
    host: Option<String>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Args)]
struct Globals {
    /// Print the result as one line of JSON
    #[arg(long, global = true)]
    json: bool,
    /// Use this named session, which has a daemon and panes of its own [env: HIVE_SESSION]
    #[arg(long, global = true, value_name = "NAME", allow_hyphen_values = true)]
    session: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    New(Box<ctl::start::Spawn>),
    Ls(ctl::list::List),
    #[command(flatten)]
    Everyday(ctl::Everyday),
    /// Every verb that starts, drives and inspects agents, for scripts
    #[command(subcommand)]
    Ctl(ctl::Verb),
    /// Serve the verbs of ctl to an MCP client, on standard input and output
    Mcp(mcp::Arguments),
    /// Install, check and remove the skill that teaches agents to use hive
    #[command(subcommand)]
    Skill(skill::Verb),
    /// Use a pane as your terminal
    Attach(attach::Arguments),
    /// Open the terminal interface at Settings; `hive` alone opens it at your panes
    Settings,
    /// Chat with agents in a browser, and pair a phone
    Web(web::Arguments),
    /// List, install and configure agents, and try their rules
    #[command(subcommand)]
    Agents(agents::Verb),
    /// Put hive's hook into an agent's own config, or take it out
    #[command(subcommand)]
    Hooks(hooks::Verb),
    /// Write, build and test a provider, which reads an agent's sessions
    #[command(subcommand)]
    Plugin(plugin::Verb),
    /// List, read and search the sessions that agents have stored
    #[command(subcommand)]
    History(history::Verb),
    /// List, create and remove Git worktrees for agents
    #[command(subcommand)]
    Worktree(worktree::Verb),
    #[command(flatten)]
    Work(work::Command),
    /// Add up the tokens and cost that agents have stored
    Usage(usage::Arguments),
    /// Show how much of each account's quota is used, and when it resets
    Quota,
    /// List the agents that run under this user, in any terminal
    Ps,
    /// Publish and use signed catalogs of agents
    #[command(subcommand)]
    Catalog(catalog::Verb),
    /// Read and change the settings
    #[command(subcommand)]
    Config(config::Verb),
    /// Discover the protocol, bridge a request, and manage tokens
    #[command(subcommand)]
    Uhp(uhp::Verb),
    /// Call any UHP method
    Call(uhp::call::Arguments),
    #[command(flatten)]
    Wire(uhp::WireVerb),
    #[command(flatten)]
    Namespace(uhp::Namespace),
    /// Run the daemon in the foreground, ask about it or stop it
    Server(server::Arguments),
    /// Keep the daemon and the page running, through logouts and reboots
    #[command(subcommand)]
    Service(service::Verb),
    /// List, stop and delete named sessions
    #[command(subcommand)]
    Session(session::Verb),
    /// Keep the list of other machines
    #[command(subcommand)]
    Hosts(remote::hosts::Verb),
    /// Check this installation, and say how to mend what is wrong; changes nothing
    Doctor,
    /// Print the script that completes hive's commands in a shell
    Completions(manual::Completions),
    /// Print the man page, or write one for every command
    Man(manual::Man),
    /// See hive at work with a stand-in agent; needs no agent and no API key
    Demo(demo::Arguments),
}

fn main() -> ExitCode {
    // A holder stays small by never building the command line's parser.
    if std::env::args_os().nth(1).is_some_and(|first| first == hive_daemon::HOLDER_ARGUMENT) {
        return hive_holder::run();
    }
    if std::env::args_os().nth(1).is_some_and(|first| first == hive_daemon::JOB_ARGUMENT) {
        return hive_daemon::keep_job();
    }
    // The parser would answer an unknown flag with exit code 2, which agents take for a refusal.
    if std::env::args_os().nth(1).is_some_and(|first| first == hook::ARGUMENT) {
        return hook::run();
    }
    if let [first, plan] = &std::env::args_os().skip(1).take(3).collect::<Vec<_>>()[..]
        && first == hive_bridge::BRIDGE_ARGUMENT
    {
        return hive_bridge::run(&plan.to_string_lossy());
    }
    if std::env::args_os().nth(1).is_some_and(|first| first == hive_agents::confine::ARGUMENT) {
        return hive_agents::confine::run();
    }
    if demo::is_stand_in() {
        return hive_stand_in::run();
    }
    // The other machine's hive parses the command, and may know more commands than this one.
    if let Some(code) = remote::intercept() {
        return code;
    }
    run_command()
}

/// Not inlined, since every holder would carry its stack frame.
#[inline(never)]
fn run_command() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return refuse_usage(&error),
    };
    let output = Output { json: cli.globals.json };
    if let Some(session) = cli.globals.session {
        host::SESSION_FLAG.get_or_init(|| session);
    }
    match cli.command {
        None if tui::has_terminal() && !cli.globals.json => output.finish(tui::run(None)),
        None => Cli::command().print_help().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS),
        Some(Command::New(spawn)) => output.finish(ctl::run(ctl::Verb::Spawn(spawn), output)),
        Some(Command::Ls(list)) => output.finish(ctl::run(ctl::Verb::List(list), output)),
        Some(Command::Everyday(verb)) => output.finish(ctl::run(ctl::Verb::Everyday(verb), output)),
        Some(Command::Ctl(verb)) => output.finish(ctl::run(verb, output)),
        // Standard output belongs to the protocol.
        Some(Command::Mcp(arguments)) => Output { json: false }.finish(mcp::run(arguments)),
        Some(Command::Skill(verb)) => output.finish_enveloped(skill::run(&verb, output)),
        Some(Command::Attach(arguments)) => output.finish(attach::run(&arguments)),
        Some(Command::Settings) => output.finish(tui::run(Some("settings"))),
        Some(Command::Web(arguments)) => arguments.run(output),
        Some(Command::Agents(verb)) => output.finish_enveloped(agents::run(verb, output)),
        Some(Command::Hooks(verb)) => output.finish_enveloped(hooks::run(verb, output)),
        Some(Command::Plugin(verb)) => output.finish_enveloped(plugin::run(verb, output)),
        Some(Command::History(verb)) => output.finish_enveloped(history::run(verb, output)),
        Some(Command::Worktree(verb)) => output.finish_enveloped(worktree::run(verb, output)),
        Some(Command::Work(command)) => command.run(output),
        Some(Command::Usage(arguments)) => output.finish_enveloped(arguments.run(output)),
        Some(Command::Quota) => output.finish_enveloped(quota::run(output)),
        Some(Command::Ps) => output.finish_enveloped(ps::run(output)),
        Some(Command::Catalog(verb)) => output.finish_enveloped(catalog::run(verb, output)),
        Some(Command::Config(verb)) => output.finish_enveloped(config::run(verb, output)),
        Some(Command::Uhp(verb)) => output.finish(uhp::run(verb, output)),
        Some(Command::Call(arguments)) => output.finish(arguments.run(output)),
        Some(Command::Wire(verb)) => output.finish(verb.run()),
        Some(Command::Namespace(call)) => output.finish(call.run()),
        Some(Command::Server(arguments)) => output.finish(server::run(arguments, output)),
        Some(Command::Service(verb)) => output.finish_enveloped(service::run(verb, output)),
        Some(Command::Session(verb)) => output.finish(session::run(verb, output)),
        Some(Command::Hosts(verb)) => output.finish_enveloped(remote::hosts::run(verb, output)),
        Some(Command::Doctor) => output.finish_enveloped(doctor::run(output)),
        Some(Command::Completions(arguments)) => {
            output.finish_enveloped(arguments.run(Cli::command(), output))
        }
        Some(Command::Man(arguments)) => output.finish_enveloped(arguments.run(Cli::command(), output)),
        Some(Command::Demo(arguments)) => output.finish(demo::run(&arguments)),
    }
}

/// A script that asked for JSON gets JSON, even when its command line is wrong.
fn refuse_usage(error: &clap::Error) -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).take_while(|word| word != "--").collect();
    if !error.use_stderr() || !words.iter().any(|word| word == "--json") {
        error.exit();
    }
    let text = error.render().to_string();
    let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    let failure = Err(Failure::new("USAGE", message.split_whitespace().collect::<Vec<_>>().join(" ")));
    let output = Output { json: true };
    match remote::Line::of(&words).command {
        _ if words.windows(2).any(|pair| pair[0] == "task" && pair[1] == "run") => {
            output.finish_enveloped(failure)
        }
        Some(command)
            if [
                "new",
                "ls",
                "send",
                "read",
                "approve",
                "stop",
                "close",
                "ctl",
                "session",
                "uhp",
                "call",
                "agent",
                "pane",
                "tab",
                "workspace",
                "exec",
                "automation",
                "task",
                "lease",
            ]
            .iter()
            .any(|name| command == *name) =>
        {
            output.finish(failure)
        }
        _ => output.finish_enveloped(failure),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without_help(command: &clap::Command, path: &str) -> Vec<String> {
        let arguments = command.get_arguments().filter(|it| !it.is_hide_set() && it.get_help().is_none());
        let mut found: Vec<String> = arguments.map(|it| format!("{path} <{}>", it.get_id())).collect();
        for child in command.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help") {
            let path = format!("{path} {}", child.get_name());
            found.extend(without_help(child, &path));
            found.extend(child.get_about().is_none().then_some(path));
        }
        found
    }

    #[test]
    fn every_visible_command_and_argument_has_help() {
        let missing = without_help(&Cli::command(), "hive");
        assert!(missing.is_empty(), "these need a doc comment: {missing:#?}");
    }
}
