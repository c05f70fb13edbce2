//! Moving an agent between its own terminal interface and ACP.

use clap::{Args, ValueEnum};
use hive_protocol::methods::{AgentSwitch, Launched, PaneMode};
use hive_protocol::{Method, PaneRef};
use serde_json::json;

use crate::ask;
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Switch {
    /// A pane's id or name
    pane: String,
    /// How the agent is to run from now on
    mode: Mode,
    /// Agree to fetch the ACP adapter that the agent needs, if any
    #[arg(long)]
    fetch_adapter: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    Terminal,
    Acp,
}

impl Switch {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        let mode = match self.mode {
            Mode::Terminal => PaneMode::Terminal,
            Mode::Acp => PaneMode::Acp,
        };
        let request = AgentSwitch { pane: PaneRef(self.pane), mode, fetch_adapter: self.fetch_adapter };
        let Launched { pane, .. } = call_with_consent(host, output, request, |it| it.fetch_adapter = true)?;
        output.result(json!({"tileId": pane, "mode": mode}), || format!("switched pane {pane}"))
    }
}

/// Where an adapter is missing, asks a person who is there, and calls again with their consent.
/// The request must be safe to repeat.
pub fn call_with_consent<M: Method + Clone>(
    host: &Host,
    output: Output,
    mut request: M,
    consent: impl FnOnce(&mut M),
) -> Result<M::Reply, Failure> {
    let refusal = match host.call_across_crashes(|| request.clone()) {
        Err(failure) if failure.code == "CONSENT_REQUIRED" => failure,
        other => return other,
    };
    if !output.json && ask::is_attended() && ask::agrees(&format!("{}. Fetch it?", refusal.message))? {
        consent(&mut request);
        return host.call_across_crashes(|| request.clone());
    }
    Err(Failure::new("CONSENT_REQUIRED", format!("{}; --fetch-adapter agrees to that", refusal.message)))
}
