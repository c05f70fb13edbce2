//! `hive ctl`: the verbs that scripts and agents use.

mod approve;
mod connect;
mod conversation;
mod frames;
mod handoff;
mod inspect;
pub mod list;
mod queue;
pub mod start;
mod stream;
mod switch;
mod talk;
mod workflow;

use clap::{Args, Subcommand};
use hive_protocol::PaneRef;
use hive_protocol::methods::{AgentSleep, AgentStop, PaneClose, PaneFocus, PaneKeys, PaneRestart};
use serde_json::json;
pub use talk::read_prompt;

use crate::host::Host;
use crate::output::{Outcome, Output};

#[derive(Subcommand)]
pub enum Verb {
    /// Start an agent in a new pane
    Spawn(Box<start::Spawn>),
    /// Start any command, or a shell, in a new pane
    Run(start::Run),
    /// Give an agent a prompt; succeeds once its turn starts or the prompt is queued
    Send(talk::Send),
    /// Press keys in a pane
    Keys {
        #[command(flatten)]
        tile: Tile,
        /// Such as Down,Enter or ctrl+c; whatever names no key is typed as text
        #[arg(required = true, value_delimiter = ',')]
        keys: Vec<String>,
    },
    /// Wait for the reply to the latest prompt, and print it
    Read(talk::Read),
    /// Print what was said and done in an agent's session
    Conversation(conversation::Show),
    /// Wait until an agent has one of these statuses
    Wait(talk::Wait),
    /// Interrupt an agent's turn, or call off its going on at a reset; its queue then holds
    Stop(Tile),
    /// End an idle agent's processes to save memory; a prompt or a key wakes it in the same session
    Sleep(Tile),
    /// List, edit and cancel the prompts that wait for an agent, or let a held queue go on
    #[command(subcommand)]
    Queue(queue::Verb),
    /// List the permissions and questions that wait for an answer
    Approvals(approve::Approvals),
    /// Answer a permission or a question
    Approve(approve::Approve),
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
    Screen(Tile),
    /// Say why a pane has its status
    Explain(Tile),
    /// List the panes
    List {
        /// Only this workspace: its id, its name or a part of its name
        #[arg(long)]
        frame: Option<String>,
        /// Also the panes of every machine in `hive hosts list`
        #[arg(long, conflicts_with = "frame")]
        all_hosts: bool,
        /// How long a host may take before it counts as unreachable
        #[arg(long, value_name = "MS", default_value_t = 5000, requires = "all_hosts")]
        timeout: u32,
    },
    /// List the workspaces
    Frames,
    /// Make a pane the focused one
    Focus(Tile),
    /// Start an ended pane again: its agent in the same session, or else its command
    Restart {
        #[command(flatten)]
        tile: Tile,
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
    /// End a pane and every process in it
    Close(Tile),
}

#[derive(Args)]
pub struct Tile {
    /// A pane's id or name
    tile: String,
}

impl Tile {
    pub fn pane(&self) -> PaneRef {
        PaneRef(self.tile.clone())
    }
}

pub fn run(verb: Verb, output: Output) -> Outcome {
    let host = &Host::find()?;
    match verb {
        Verb::Spawn(spawn) => spawn.run(host, output),
        Verb::Run(run) => run.run(host, output),
        Verb::Send(send) => send.run(host, output),
        Verb::Keys { tile, keys } => {
            let sent = host.call(&PaneKeys { pane: tile.pane(), keys })?;
            output.result(json!({"ok": true, "keys": sent.keys}), String::new)
        }
        Verb::Read(read) => read.run(host, output),
        Verb::Conversation(show) => show.run(host, output),
        Verb::Wait(wait) => wait.run(host, output),
        Verb::Stop(tile) => {
            host.call(&AgentStop { pane: tile.pane() })?;
            output.result(json!({"ok": true}), || format!("stopped {}", tile.tile))
        }
        Verb::Sleep(tile) => {
            host.call_across_crashes(|| AgentSleep { pane: tile.pane() })?;
            output.result(json!({"ok": true}), || format!("{} sleeps; a prompt or a key wakes it", tile.tile))
        }
        Verb::Queue(verb) => verb.run(host, output),
        Verb::Approvals(approvals) => approvals.run(host, output),
        Verb::Approve(approve) => approve.run(host, output),
        Verb::Workflow(workflow) => workflow.run(host, output),
        Verb::Report(report) => report.run(host, output),
        Verb::Connect(connect) => connect.run(host, output),
        Verb::Disconnect(disconnect) => disconnect.run(host, output),
        Verb::Stream(stream) => stream.run(host, output),
        Verb::Screen(tile) => inspect::screen(host, tile.pane(), output),
        Verb::Explain(tile) => inspect::explain(host, tile.pane(), output),
        Verb::List { all_hosts: true, timeout, .. } => crate::remote::survey::list(timeout, output),
        Verb::List { frame, .. } => list::run(host, frame.as_deref(), output),
        Verb::Frames => frames::list(host, output),
        Verb::Focus(tile) => {
            host.call(&PaneFocus { pane: Some(tile.pane()) })?;
            output.result(json!({"ok": true}), || format!("focused {}", tile.tile))
        }
        Verb::Restart { tile, fresh, new_env, args } => {
            let env = Some(hive_daemon::own_environment());
            start::announce(
                &host.call(&PaneRestart { pane: tile.pane(), fresh, env, args, new_env })?,
                output,
            )
        }
        Verb::Handoff(handoff) => handoff.run(host, output),
        Verb::Switch(switch) => switch.run(host, output),
        Verb::Close(tile) => {
            host.call(&PaneClose { pane: Some(tile.pane()) })?;
            output.result(json!({"ok": true}), || format!("closed {}", tile.tile))
        }
    }
}
