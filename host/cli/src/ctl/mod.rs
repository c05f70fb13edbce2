//! `hive ctl`: the verbs that drive agents. The everyday ones stand at the top level too.

mod approve;
mod connect;
mod conversation;
mod dialog;
mod handoff;
mod inspect;
pub mod list;
mod queue;
pub mod start;
mod stream;
mod switch;
pub mod talk;
mod workflow;
mod workspaces;

use clap::{Args, Subcommand};
use hive_protocol::PaneRef;
use hive_protocol::methods::{AgentSleep, AgentStop, PaneClose, PaneFocus, PaneKeys, PaneRestart};
use serde_json::json;
pub use talk::read_prompt;

use crate::host::Host;
use crate::output::{Outcome, Output};

#[derive(Subcommand)]
pub enum Verb {
    Spawn(Box<start::Spawn>),
    List(list::List),
    #[command(flatten)]
    Everyday(Everyday),
    /// Start any command, or a shell, in a new pane
    Run(start::Run),
    /// Press keys in a pane, 40 ms apart
    Keys {
        #[command(flatten)]
        target: Target,
        /// Such as Down,Enter or ctrl+c; whatever names no key is typed as text
        #[arg(required = true, value_delimiter = ',')]
        keys: Vec<String>,
    },
    /// Print what was said and done in an agent's session
    Conversation(conversation::Show),
    /// Wait until an agent has one of these statuses
    ///
    /// Neither idle nor done matches while the agent starts or a prompt has yet to start. A wait that can never end is
    /// refused at once, and so is one while prompts wait in a held queue. It carries on across a crash of the daemon.
    Wait(talk::Wait),
    /// End an idle agent's processes to save memory; a prompt or a key wakes it in the same session
    Sleep(Target),
    /// List, edit and cancel the prompts that wait for an agent, or let a held queue go on
    #[command(subcommand)]
    Queue(queue::Verb),
    /// List the permissions and questions that wait for an answer
    Approvals(approve::Approvals),
    /// Put several agents to work on items or stages, and collect their replies
    Workflow(Box<workflow::Workflow>),
    /// Send a message to the agent that started this one, in place of this turn's reply
    Report(connect::Report),
    /// Pass each later reply of one agent to another, as a prompt
    Connect(connect::Connect),
    /// Stop passing an agent's replies on
    Disconnect(connect::Disconnect),
    /// Print a pane's output as plain text, as it comes
    Stream(stream::Stream),
    /// Print what a pane shows
    Screen(Target),
    /// Say why a pane has its status
    Explain(Target),
    /// List the workspaces
    #[command(alias = "frames")]
    Workspaces,
    /// Make a pane the focused one
    Focus(Target),
    /// Start an ended pane again: its agent in the same session, or else its command
    Restart {
        #[command(flatten)]
        target: Target,
        /// Start a new session, with the same flags
        #[arg(long)]
        fresh: bool,
        /// Give it this command's variables and arguments, even if they name another account
        #[arg(long)]
        new_env: bool,
        /// The arguments that hive did not store, such as one with a key
        #[arg(last = true)]
        args: Vec<String>,
    },
    /// Have another agent take over an agent's work and its queue
    Handoff(handoff::Handoff),
    /// Move an agent's session between its own terminal interface and ACP
    Switch(switch::Switch),
}

// These stand at the top level too, under the same names.
#[derive(Subcommand)]
pub enum Everyday {
    Send(talk::Send),
    Read(talk::Read),
    Approve(approve::Approve),
    /// Interrupt an agent's turn, or call off its going on at a reset; its queue then holds
    Stop(Target),
    /// End a pane and every process in it
    Close(Target),
}

#[derive(Args)]
pub struct Target {
    /// A pane's id or name
    pane: String,
}

impl Target {
    pub fn pane(&self) -> PaneRef {
        PaneRef(self.pane.clone())
    }
}

pub fn run(verb: Verb, output: Output) -> Outcome {
    let host = &Host::find()?;
    match verb {
        Verb::Spawn(spawn) => spawn.run(host, output),
        Verb::Run(run) => run.run(host, output),
        Verb::List(list) => list.run(host, output),
        Verb::Everyday(verb) => verb.run(host, output),
        Verb::Keys { target, keys } => {
            let sent = host.call(&PaneKeys { pane: target.pane(), keys })?;
            output.result(json!({"ok": true, "keys": sent.keys}), String::new)
        }
        Verb::Conversation(show) => show.run(host, output),
        Verb::Wait(wait) => wait.run(host, output),
        Verb::Sleep(target) => {
            host.call_across_crashes(|| AgentSleep { pane: target.pane() })?;
            output
                .result(json!({"ok": true}), || format!("{} sleeps; a prompt or a key wakes it", target.pane))
        }
        Verb::Queue(verb) => verb.run(host, output),
        Verb::Approvals(approvals) => approvals.run(host, output),
        Verb::Workflow(workflow) => workflow.run(host, output),
        Verb::Report(report) => report.run(host, output),
        Verb::Connect(connect) => connect.run(host, output),
        Verb::Disconnect(disconnect) => disconnect.run(host, output),
        Verb::Stream(stream) => stream.run(host, output),
        Verb::Screen(target) => inspect::screen(host, target.pane(), output),
        Verb::Explain(target) => inspect::explain(host, target.pane(), output),
        Verb::Workspaces => workspaces::list(host, output),
        Verb::Focus(target) => {
            host.call(&PaneFocus { pane: Some(target.pane()) })?;
            output.result(json!({"ok": true}), || format!("focused {}", target.pane))
        }
        Verb::Restart { target, fresh, new_env, args } => {
            let env = Some(hive_daemon::own_environment());
            start::announce(
                &host.call(&PaneRestart { pane: target.pane(), fresh, env, args, new_env })?,
                output,
            )
        }
        Verb::Handoff(handoff) => handoff.run(host, output),
        Verb::Switch(switch) => switch.run(host, output),
    }
}

impl Everyday {
    fn run(self, host: &Host, output: Output) -> Outcome {
        match self {
            Everyday::Send(send) => send.run(host, output),
            Everyday::Read(read) => read.run(host, output),
            Everyday::Approve(approve) => approve.run(host, output),
            Everyday::Stop(target) => {
                host.call(&AgentStop { pane: target.pane() })?;
                output.result(json!({"ok": true}), || format!("stopped {}", target.pane))
            }
            Everyday::Close(target) => {
                host.call(&PaneClose { pane: Some(target.pane()) })?;
                output.result(json!({"ok": true}), || format!("closed {}", target.pane))
            }
        }
    }
}
