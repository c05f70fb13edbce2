//! The screens about agents: their settings, starting and resuming one, why it has its status, and what it used.

mod history;
mod new_agent;
mod parts;
mod settings;
mod standing;
#[cfg(test)]
mod tests;
mod usage;
mod why;

pub use history::History;
use hive_protocol::methods::{PaneFocus, RegistryList, RegistryProbe};
use hive_protocol::{PaneId, PaneRef};
pub use new_agent::{NewAgent, hand_over};
pub use settings::Settings;
pub use standing::Standing;
pub use usage::Usage;
pub use why::why;

use crate::model::Model;
use crate::screen::Context;

/// Agents are looked for where this client would start them.
fn search_path(model: &Model) -> Option<String> {
    model.client.env.as_ref().map(|env| env.get("PATH").cloned().unwrap_or_default())
}

fn listing(model: &Model) -> RegistryList {
    RegistryList { cwd: Some(model.origin().cwd), path: search_path(model) }
}

fn probing(model: &Model, agent: &str) -> RegistryProbe {
    RegistryProbe { agent: agent.to_owned(), cwd: Some(model.origin().cwd), path: search_path(model) }
}

fn go_to(pane: PaneId, context: &mut Context) {
    context.close_all();
    context.send(PaneFocus { pane: Some(PaneRef(pane.to_string())) });
}
