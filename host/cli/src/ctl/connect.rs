//! The verbs that pass words from one agent to another.

use clap::Args;
use hive_protocol::PaneRef;
use hive_protocol::methods::{AgentConnect, AgentDisconnect, AgentTellParent, Connections};
use serde_json::json;

use super::talk::read_prompt;
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Connect {
    /// The pane whose replies are passed on
    #[arg(value_name = "PANE")]
    src: String,
    /// The pane that gets them as prompts
    #[arg(value_name = "TO_PANE")]
    dst: String,
}

#[derive(Args)]
pub struct Disconnect {
    /// The pane whose replies are passed on
    #[arg(value_name = "PANE")]
    src: String,
    /// The pane that gets them [default: every one, its parent too]
    #[arg(value_name = "TO_PANE")]
    dst: Option<String>,
}

#[derive(Args)]
pub struct Report {
    /// The message, or - to read it from standard input
    #[arg(allow_hyphen_values = true)]
    message: String,
    /// The pane that reports [default: the one that this runs in]
    #[arg(long, alias = "tile")]
    pane: Option<String>,
}

impl Connect {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        let request = AgentConnect { pane: PaneRef(self.src), to: PaneRef(self.dst) };
        announce(&host.call_across_crashes(|| request.clone())?, output)
    }
}

impl Disconnect {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        let request = AgentDisconnect { pane: PaneRef(self.src), to: self.dst.map(PaneRef) };
        announce(&host.call_across_crashes(|| request.clone())?, output)
    }
}

fn announce(Connections { pane, to, note }: &Connections, output: Output) -> Outcome {
    let mut result = json!({"ok": true});
    if let Some(note) = note {
        result["note"] = note.as_str().into();
        output.remark(note);
    }
    let to: Vec<String> = to.iter().map(|id| format!("pane {id}")).collect();
    let to = if to.is_empty() { "no pane".to_owned() } else { to.join(", ") };
    output.result(result, || format!("the replies of pane {pane} go to {to}"))
}

impl Report {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        let pane = self.pane.map(PaneRef).or(host.own_pane().map(PaneRef::from)).ok_or_else(|| {
            Failure::new("TILE_NOT_FOUND", "this runs in no pane, so it has no parent; --pane names one")
        })?;
        let text = if self.message == "-" { read_prompt()? } else { self.message };
        let parent = host.call(&AgentTellParent { pane, text })?.parent;
        output.result(json!({"delivered": true, "parent": parent}), || format!("reported to pane {parent}"))
    }
}
