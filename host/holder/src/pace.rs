//! The limits on the rates of screens and of status reports. They go by the output alone, and never read the screen.

use std::hash::{DefaultHasher, Hasher};

/// Limit on panes: milliseconds between two screens. The changes come as one.
const INTERVAL_MS: u64 = 10;
/// Limit on panes: milliseconds between two screens in a flood of output.
const FLOOD_INTERVAL_MS: u64 = 50;
/// Limit on panes: milliseconds between two screens while only a spinner moves.
///
/// While output only repeats itself, as a spinner's does. One rate for all would either keep a dialog waiting
/// behind a spinner, or wake the daemon for every frame.
const REPEAT_INTERVAL_MS: u64 = 1000;
/// More output than this between two screens is a flood.
const FLOOD_BYTES: usize = 64 * 1024;
/// Output repeats if, but for its digits, it equals one of this many that came lately.
const REMEMBERED: usize = 32;
/// Longer than a spinner's round.
const LATELY_MS: u64 = 3000;
/// For how long output may be the answer to a key.
const ANSWER_MS: u64 = 1000;

/// Limit on panes: status reports of a pane in one window. More are a flood, and are paced.
const REPORTS_IN_WINDOW: usize = 32;
/// Limit on panes: milliseconds of the window in which status reports are counted.
const REPORT_WINDOW_MS: u64 = 100;

/// Reports go at once, but of a flood only the latest of each id, once in a window.
#[derive(Default)]
pub struct ReportPace {
    window_end: u64,
    count: usize,
    is_flooded: bool,
    /// When those that were held back go.
    pub due: Option<u64>,
}

impl ReportPace {
    pub fn admits(&mut self, now: u64) -> bool {
        if now >= self.window_end {
            self.is_flooded = self.count > REPORTS_IN_WINDOW && now < self.window_end + REPORT_WINDOW_MS;
            (self.window_end, self.count) = (now + REPORT_WINDOW_MS, 0);
        }
        self.count += 1;
        self.is_flooded |= self.count > REPORTS_IN_WINDOW;
        self.due = self.is_flooded.then(|| self.due.unwrap_or(self.window_end));
        !self.is_flooded
    }
}

#[derive(Default)]
pub struct Pace {
    /// The digests of the latest outputs, each with the time at which it is forgotten.
    recent: [(u64, u64); REMEMBERED],
    answering_until: u64,
    last_screen: Option<u64>,
    bytes_since_screen: usize,
    /// Since the last screen, more has happened than repeats.
    pub has_news: bool,
    pub is_flooded: bool,
}

impl Pace {
    pub fn note_output(&mut self, bytes: &[u8], now: u64) {
        self.has_news |= self.is_flooded || !self.repeats(bytes, now) || now < self.answering_until;
        self.bytes_since_screen = self.bytes_since_screen.saturating_add(bytes.len());
    }

    fn repeats(&mut self, bytes: &[u8], now: u64) -> bool {
        let mut hasher = DefaultHasher::new();
        bytes.split(u8::is_ascii_digit).for_each(|part| hasher.write(part));
        let digest = hasher.finish();
        let is_known = self.recent.iter().any(|&(known, until)| known == digest && now < until);
        self.recent.rotate_left(1);
        self.recent[REMEMBERED - 1] = (digest, now + LATELY_MS);
        is_known
    }

    pub fn note_key(&mut self, now: u64) {
        (self.recent, self.answering_until) = (Default::default(), now + ANSWER_MS);
    }

    pub fn note_screen(&mut self, now: u64) {
        (self.last_screen, self.has_news) = (Some(now), false);
        self.is_flooded = std::mem::take(&mut self.bytes_since_screen) > FLOOD_BYTES;
    }

    /// The earliest time for the next screen.
    pub fn next_screen(&self) -> u64 {
        let interval = match (self.is_flooded, self.has_news) {
            (true, _) => FLOOD_INTERVAL_MS,
            (false, true) => INTERVAL_MS,
            (false, false) => REPEAT_INTERVAL_MS,
        };
        self.last_screen.map_or(0, |last| last + interval)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When screens are taken of these outputs.
    fn screens<T: AsRef<[u8]>>(mut pace: Pace, outputs: impl IntoIterator<Item = (u64, T)>) -> Vec<u64> {
        let (mut taken, mut changed) = (Vec::new(), None::<u64>);
        for (now, bytes) in outputs {
            if let Some(due) = changed.map(|at| at.max(pace.next_screen())).filter(|due| *due < now) {
                taken.push(due);
                pace.note_screen(due);
            }
            pace.note_output(bytes.as_ref(), now);
            changed = Some(now);
        }
        taken.extend(changed.map(|at| at.max(pace.next_screen())));
        taken
    }

    fn spinner() -> impl Iterator<Item = (u64, String)> {
        (0..10).map(|frame| (frame * 90, format!("{} Working {frame}s", ['⠋', '⠙'][frame as usize % 2])))
    }

    #[test]
    fn a_spinner_is_shown_seldom_and_its_last_frame_too() {
        assert_eq!(screens(Pace::default(), spinner()), [0, 90, 1090]);
    }

    #[test]
    fn other_output_does_not_wait_behind_a_spinner_though_it_is_as_long() {
        for other in ["✓ Working 9s", "Allow this now"] {
            assert_eq!(screens(Pace::default(), spinner().chain([(820, other.into())])), [0, 90, 820]);
        }
    }

    #[test]
    fn a_repeat_goes_at_once_after_a_quiet_spell_or_a_key() {
        assert_eq!(screens(Pace::default(), [(0, "a"), (1050, "a")]), [0, 1050]);
        let mut answering = Pace::default();
        answering.note_key(0);
        assert_eq!(screens(answering, [(0, "a"), (50, "a"), (100, "a")]), [0, 50, 100]);
    }

    #[test]
    fn reports_are_held_back_only_while_they_flood() {
        let mut pace = ReportPace::default();
        assert_eq!((0..10_000).filter(|step| pace.admits(step / 10)).count(), REPORTS_IN_WINDOW);
        assert_eq!(pace.due, Some(REPORT_WINDOW_MS));
        assert!((2000..3000).step_by(5).all(|now| pace.admits(now)) && pace.due.is_none());
    }

    #[test]
    fn a_burst_is_coalesced_and_a_flood_more_so() {
        assert_eq!(screens(Pace::default(), [(0, "a"), (2, "b"), (4, "c")]), [0, 10]);
        let flood = "a".repeat(100_000);
        assert_eq!(screens(Pace::default(), [(0, &flood), (2, &flood), (60, &flood)]), [0, 50, 100]);
    }
}
