//! Agents as callers: who started whom, whose replies go where, and what an agent hears of the others.

pub mod context;
pub mod methods;
pub mod output;
pub mod relay;

use std::cell::RefCell;
use std::collections::HashMap;

use hive_protocol::PaneId;

use crate::base::store::{Store, StoreError};
use crate::server::daemon::Daemon;

const LONGEST_QUOTE: usize = 60;

pub struct Together {
    relays: RefCell<HashMap<PaneId, relay::Relay>>,
    logs: RefCell<HashMap<PaneId, output::Log>>,
    starts: limits::Rate,
    reports: limits::Rate,
}

impl Together {
    pub fn load(store: &Store) -> Result<Together, StoreError> {
        let relays = store.all::<relay::Relay>()?.into_iter().map(|relay| (relay.pane, relay));
        Ok(Together {
            relays: RefCell::new(relays.collect()),
            logs: RefCell::default(),
            starts: limits::Rate::default(),
            reports: limits::Rate::default(),
        })
    }
}

/// Drops all that is kept of a closed pane.
pub fn forget(daemon: &Daemon, pane: PaneId) {
    relay::forget(daemon, pane);
    output::forget(daemon, pane);
    context::forget(daemon, pane);
}

/// A name or title for a model to read: one short line that can end neither its quotes nor a tag.
fn quoted(text: &str) -> String {
    let line = crate::plain::line(text, usize::MAX);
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
