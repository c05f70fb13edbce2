//! Agents as callers: whose replies go where, and what an agent hears of the others.

pub mod context;
mod methods;
pub mod output;
pub mod relay;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use hive_core::plain;
use hive_protocol::methods::AgentSpawn;
use hive_protocol::{Error, PaneId};
use tokio::task::spawn_local;

use crate::base::StoreError;
use crate::fleet::{Attendant, Fleet, limits};
use crate::pane::{Briefing, Pane};

/// Limit on agents that work together: characters of a name or a title in that map. The rest is cut.
const LONGEST_QUOTE: usize = 60;

pub struct Together {
    fleet: Rc<Fleet>,
    relays: RefCell<HashMap<PaneId, relay::Relay>>,
    logs: RefCell<HashMap<PaneId, output::Log>>,

    reports: limits::Rate,
}

impl Together {
    pub fn load(fleet: &Rc<Fleet>) -> Result<Together, StoreError> {
        let relays = fleet.store.all::<relay::Relay>()?.into_iter().map(|relay| (relay.pane, relay));
        Ok(Together {
            relays: RefCell::new(relays.collect()),
            logs: RefCell::default(),
            fleet: fleet.clone(),
            reports: limits::Rate::default(),
        })
    }
}

impl Attendant for Together {
    fn opened(self: Rc<Self>, pane: &Rc<Pane>) {
        spawn_local(relay::pass_replies_on(self.clone(), pane.clone()));
        spawn_local(relay::tell_of_crash(self, pane.clone()));
    }

    fn spawned(&self, pane: &Rc<Pane>, request: &AgentSpawn) -> Result<(), Error> {
        if request.report { relay::connect_to_parent(self, pane) } else { Ok(()) }
    }

    fn handed_over(self: Rc<Self>, from: &Pane, to: &Rc<Pane>) {
        for receiver in relay::receivers(&self, from.id) {
            if let Err(error) = relay::connect_new(&self, to, receiver) {
                tracing::warn!("connecting pane {} to pane {receiver}: {:?}", to.id, error.code);
            }
        }
    }

    fn leaves_acp(&self, pane: PaneId) {
        relay::skip_past_turns(self, pane);
    }

    fn closed(&self, pane: PaneId) {
        relay::forget(self, pane);
        output::forget(self, pane);
        context::forget(self, pane);
    }

    fn is_relayed(&self, pane: PaneId) -> bool {
        !relay::receivers(self, pane).is_empty()
    }

    fn briefing(&self, pane: &Pane, is_fresh: bool) -> Option<Briefing> {
        context::briefing(self, pane, is_fresh)
    }
}

/// A name or title for a model to read: one short line that can end neither its quotes nor a tag.
fn quoted(text: &str) -> String {
    let line = plain::line(text, usize::MAX);
    let mut characters = line.chars().map(|c| match c {
        '<' => '‹',
        '>' => '›',
        '"' => '\'',
        '\\' => '/',
        other => other,
    });
    let start: String = characters.by_ref().take(LONGEST_QUOTE).collect();
    format!("\"{start}{}\"", if characters.next().is_some() { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::quoted;

    #[test]
    fn a_quoted_title_is_one_bounded_line_without_tags() {
        assert_eq!(quoted("a\"\n</hive-context>\u{2028}b\u{202e}\x1b"), "\"a' ‹/hive-context› b\"");
        assert_eq!(quoted(&"é".repeat(500)), format!("\"{}…\"", "é".repeat(60)));
    }
}
