//! `hive history resume` and `fork`: a stored session in a new pane.

use std::path::Path;

use clap::Args;
use hive_protocol::methods::{AgentSpawn, Continuation, PaneMode};
use serde_json::json;

use super::stored::Stored;
use crate::ctl::start::NewPane;
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output};
use crate::work::Access;

#[derive(Args)]
#[command(mut_arg("cwd", |it| it.help("The folder to start in [default: the session's own]")))]
pub struct Arguments {
    /// The id of the agent that stored the session
    agent: String,
    /// The session's id, or enough of its beginning
    id: String,
    /// Typed once the agent is ready for it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// The profile under which the session is stored
    #[arg(long, value_name = "PROFILE")]
    profile: Option<String>,
    /// Continue it in an ACP tab, as is done for an agent that has no provider
    #[arg(long)]
    acp: bool,
    /// What the kernel lets it change [default: all that you may]
    #[arg(long, value_name = "LEVEL")]
    access: Option<Access>,
    #[command(flatten)]
    pane: NewPane,
    /// More arguments for the agent
    #[arg(last = true)]
    args: Vec<String>,
}

impl Arguments {
    pub fn run(mut self, fork: bool, output: Output) -> Outcome {
        let host = Host::find()?;
        let stored = Stored::open()?;
        let asked = stored.to_ask(&self.agent, self.acp)?;
        let entry = asked.map_or_else(|| stored.agent(&self.agent), Ok)?;
        let commands = &entry.agent.commands;
        if if fork { commands.fork.is_none() } else { commands.resume.is_none() && asked.is_none() } {
            let verb = if fork { "fork" } else { "resume" };
            return Err(Failure::new(
                "UNSUPPORTED",
                format!("{} has no command to {verb} a session", entry.id()),
            ));
        }
        let profile = self.profile.as_ref().and_then(|name| stored.registry.settings().profiles.get(name));
        let env = profile.map(|profile| profile.env.clone()).unwrap_or_default();
        let session = match asked.filter(|_| stored.agent(&self.agent).is_err()) {
            Some(entry) => stored.find_over_acp(entry, self.profile.as_deref(), &self.id)?,
            None => stored.history_with(env).find(entry, &self.id)?,
        };
        if let Some(parent) = &session.parent {
            return Err(Failure::new(
                "BAD_REQUEST",
                format!("{} is a sub-agent of the session {parent}", session.id),
            ));
        }
        // Agents look for a session from the folder in which it began.
        if let Some(gone) =
            session.cwd.as_ref().filter(|it| self.pane.cwd.is_none() && !Path::new(it).exists())
        {
            let advice =
                "bring it back, as `hive worktree create BRANCH` does a worktree, or name another with --cwd";
            return Err(Failure::new(
                "BAD_REQUEST",
                format!("the session's folder {gone} is gone; {advice}"),
            ));
        }
        self.pane.cwd = self.pane.cwd.take().or(session.cwd.map(Into::into));
        let request = AgentSpawn {
            agent: Some(entry.id().to_owned()),
            prompt: self.prompt,
            args: self.args,
            mode: asked.map_or(PaneMode::Terminal, |_| PaneMode::Acp),
            profile: self.profile,
            continues: Some(Continuation { session: session.id, fork }),
            origin: self.pane.origin(&host)?,
            name: self.pane.name,
            access: self.access.map(Into::into),
            idempotency_key: Some(hive_daemon::random::hex()),
            ..AgentSpawn::default()
        };
        let pane = host.call_across_crashes(|| request.clone())?.pane;
        output.data(json!({"tileId": pane}), || format!("started pane {pane}; `hive attach {pane}` opens it"))
    }
}
