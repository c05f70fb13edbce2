//! `hive ctl handoff`.

use clap::Args;
use hive_protocol::methods::AgentHandoff;

use super::Target;
use crate::host::Host;
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Handoff {
    #[command(flatten)]
    target: Target,
    /// The agent that takes over: an id from `hive agents list`
    #[arg(long, value_name = "AGENT", required_unless_present = "profile")]
    agent: Option<String>,
    /// Its profile, such as one for another account
    #[arg(long, value_name = "PROFILE")]
    profile: Option<String>,
    /// A name for the new pane
    #[arg(long)]
    name: Option<String>,
}

impl Handoff {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        let Handoff { target, agent, profile, name } = self;
        let env = Some(hive_daemon::own_environment());
        super::start::announce(
            &host.call(&AgentHandoff { pane: target.pane(), agent, profile, name, env })?,
            output,
        )
    }
}
