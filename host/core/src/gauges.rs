//! How much an agent has left: of its account's quota, and of its context.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Millis;
use crate::event::{Event, EventKind};

/// An account has a few. More would be a provider's mistake.
const MOST_WINDOWS: usize = 8;

/// A span of time over which an account's use is limited.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub minutes: u32,
    pub used_percent: f64,
    pub resets_at: Option<Millis>,
}

/// In tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fill {
    pub used: u64,
    pub size: u64,
}

/// The latest readings, each with its time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gauges {
    pub context: Option<(Millis, Fill)>,
    /// By their minutes.
    pub windows: BTreeMap<u32, (Millis, Window)>,
}

impl Gauges {
    /// Readings may come in any order. One that is dated after `now` is from before the clock was set back.
    pub fn apply(&mut self, event: &Event, now: Millis) {
        let at = event.at.map_or(now, |at| at.min(now));
        let is_own = event.subagent.is_none() && self.context.is_none_or(|(last, _)| last.min(now) <= at);
        match event.kind {
            EventKind::Quota(window) => self.note_window(at, window, now),
            EventKind::Context(fill) if is_own && fill.size > 0 => self.context = Some((at, fill)),
            EventKind::Compacted if is_own => self.context = None,
            _ => {}
        }
    }

    pub fn note_window(&mut self, at: Millis, window: Window, now: Millis) {
        let known = self.windows.get(&window.minutes);
        let is_news = known.map_or(self.windows.len() < MOST_WINDOWS, |(last, _)| (*last).min(now) <= at);
        if is_news && (0.0..=f64::MAX).contains(&window.used_percent) {
            self.windows.insert(window.minutes, (at, window));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(events: &[(u64, Option<&str>, EventKind)]) -> Gauges {
        let mut gauges = Gauges::default();
        for (at, subagent, kind) in events.iter().cloned() {
            let subagent = subagent.map(str::to_owned);
            gauges.apply(&Event { at: Some(Millis(at)), subagent, inherited: false, kind }, Millis(100));
        }
        gauges
    }

    #[test]
    fn the_context_is_the_sessions_own_latest_and_unknown_after_a_compaction() {
        let fill = |used| EventKind::Context(Fill { used, size: 10 });
        let events = [
            (2, None, fill(5)),
            (1, None, fill(3)),
            (3, Some("child"), fill(9)),
            (4, None, EventKind::Compacted),
        ];
        assert_eq!(after(&events[..3]).context, Some((Millis(2), Fill { used: 5, size: 10 })));
        assert_eq!(after(&events).context, None);
    }

    #[test]
    fn each_window_keeps_its_latest_sound_reading() {
        let window =
            |minutes, used_percent| EventKind::Quota(Window { minutes, used_percent, resets_at: None });
        let gauges = after(&[
            (2, None, window(300, 42.0)),
            (1, None, window(300, 7.0)),
            (3, None, window(300, f64::NAN)),
            (1, None, window(60, 1.0)),
        ]);
        assert_eq!(gauges.windows.values().map(|(_, it)| it.used_percent).collect::<Vec<_>>(), [1.0, 42.0]);
    }
}
