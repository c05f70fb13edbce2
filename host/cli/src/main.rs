//! The `hive` binary: every command, the daemon and the holders.

mod agents;
mod ask;
mod attach;
mod catalog;
mod completions;
mod config;
mod ctl;
mod demo;
mod doctor;
mod failure;
mod figures;
mod help;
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
mod refusal;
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

use clap::{Args, Parser, Subcommand};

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
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    /// Use this named session, which has a daemon and panes of its own [env: HIVE_SESSION]
    #[arg(long, global = true, display_order = 100, value_name = "NAME", allow_hyphen_values = true)]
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
    ///
    /// Ctrl+] detaches. The pane takes the size of the terminal that last attached or resized. Ctrl+Z goes to the
    /// pane; SIGTSTP from outside gives your terminal back until `fg`.
    Attach(attach::Arguments),
    /// Open the terminal interface at Settings; `hive` alone opens it at your panes
    Settings,
    /// Chat with agents in a browser, and pair a phone
    Web(web::Arguments),
    /// List, install and configure agents, and try their rules; needs no daemon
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
    ///
    /// An account is an agent, or an agent with a profile. hive asks no vendor: it shows what the agents last recorded.
    /// So an agent that records no quota is not listed, and use from elsewhere shows only after the next turn.
    Quota,
    /// List the agents that run under this user, in any terminal
    Ps,
    /// Publish and use signed catalogs of agents
    #[command(subcommand)]
    Catalog(catalog::Verb),
    /// Read and change the settings
    #[command(subcommand)]
    Config(config::Verb),
    #[command(flatten)]
    Protocol(uhp::Command),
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
    ///
    /// It also offers the panes that are open, workspaces, agents, profiles and branches. For that it runs `hive` from
    /// your PATH, which starts no daemon.
    Completions(completions::Arguments),
    /// Print the man page, or write one for every command
    Man(manual::Man),
    /// See hive at work with a stand-in agent; needs no agent and no API key
    ///
    /// In a temporary home, it answers a dialog, survives a crash of the daemon, waits out a usage limit, undoes a turn
    /// and lands the work. The last two need git.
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
    completions::answer_shell();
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
        Err(error) => return refusal::refuse(error),
    };
    let output = Output { json: cli.globals.json };
    if let Some(session) = cli.globals.session {
        host::SESSION_FLAG.get_or_init(|| session);
    }
    match cli.command {
        None if tui::has_terminal() && !cli.globals.json => output.finish(tui::run(None)),
        None => help::documented().print_help().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS),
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
        Some(Command::Quota) => output.finish_coded(quota::run(output)),
        Some(Command::Ps) => output.finish_enveloped(ps::run(output)),
        Some(Command::Catalog(verb)) => output.finish_enveloped(catalog::run(verb, output)),
        Some(Command::Config(verb)) => output.finish_enveloped(config::run(verb, output)),
        Some(Command::Protocol(command)) => output.finish(command.run(output)),
        Some(Command::Server(arguments)) => output.finish(server::run(arguments, output)),
        Some(Command::Service(verb)) => output.finish_coded(service::run(verb, output)),
        Some(Command::Session(verb)) => output.finish(session::run(verb, output)),
        Some(Command::Hosts(verb)) => output.finish_enveloped(remote::hosts::run(verb, output)),
        Some(Command::Doctor) => output.finish_enveloped(doctor::run(output)),
        Some(Command::Completions(arguments)) => output.finish_enveloped(arguments.run(output)),
        Some(Command::Man(arguments)) => output.finish_enveloped(arguments.run(output)),
        Some(Command::Demo(arguments)) => output.finish(demo::run(&arguments)),
    }
}
