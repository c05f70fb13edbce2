//! The limit on the rate of screens. It goes by when output came and how long it was, never by what it drew.

const INTERVAL_MS: u64 = 10;
const FLOOD_INTERVAL_MS: u64 = 50;
/// While output only repeats itself, as a spinner's does. One rate for all would either keep a dialog waiting
/// behind a spinner, or wake the daemon for every frame.
const REPEAT_INTERVAL_MS: u64 = 400;
/// More output than this between two screens is a flood.
const FLOOD_BYTES: usize = 64 * 1024;
/// Output repeats if it is exactly as long as one of this many before it.
const REMEMBERED: usize = 8;
/// For how long output is remembered, and for how long it may be the answer to a key.
const RECENT_MS: u64 = 1000;

#[derive(Default)]
pub struct Pace {
    /// The lengths of the latest outputs, each with the time at which it is forgotten.
    recent: [(usize, u64); REMEMBERED],
    answering_until: u64,
    last_screen: Option<u64>,
    bytes_since_screen: usize,
    /// Since the last screen, more has happened than repeats.
    pub has_news: bool,
    pub is_flooded: bool,
}

impl Pace {
    pub fn note_output(&mut self, bytes: usize, now: u64) {
        let is_repeat = self.recent.iter().any(|&(length, until)| length == bytes && now < until);
        self.has_news |= !is_repeat || now < self.answering_until;
        self.recent.rotate_left(1);
        self.recent[REMEMBERED - 1] = (bytes, now + RECENT_MS);
        self.bytes_since_screen = self.bytes_since_screen.saturating_add(bytes);
    }

    pub fn note_key(&mut self, now: u64) {
        self.answering_until = now + RECENT_MS;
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

    /// When screens are taken of outputs with these times and lengths.
    fn screens(mut pace: Pace, outputs: impl IntoIterator<Item = (u64, usize)>) -> Vec<u64> {
        let (mut taken, mut changed) = (Vec::new(), None::<u64>);
        for (now, bytes) in outputs.into_iter().chain([(1 << 32, 0)]) {
            if let Some(due) = changed.map(|at| at.max(pace.next_screen())).filter(|due| *due < now) {
                taken.push(due);
                pace.note_screen(due);
            }
            pace.note_output(bytes, now);
            changed = Some(now);
        }
        taken
    }

    fn spinner() -> impl Iterator<Item = (u64, usize)> {
        (0..10).map(|frame| (frame * 90, 30 + frame as usize % 2))
    }

    #[test]
    fn a_spinner_is_shown_seldom_and_its_last_frame_too() {
        assert_eq!(screens(Pace::default(), spinner()), [0, 90, 490, 890]);
    }

    #[test]
    fn other_output_does_not_wait_behind_a_spinner() {
        assert_eq!(screens(Pace::default(), spinner().chain([(820, 500)])), [0, 90, 490, 820]);
    }

    #[test]
    fn a_repeat_goes_at_once_after_a_quiet_spell_or_a_key() {
        assert_eq!(screens(Pace::default(), [(0, 5), (450, 5)]), [0, 450]);
        let mut answering = Pace::default();
        answering.note_key(0);
        assert_eq!(screens(answering, [(0, 1), (50, 1), (100, 1)]), [0, 50, 100]);
    }

    #[test]
    fn a_burst_is_coalesced_and_a_flood_more_so() {
        assert_eq!(screens(Pace::default(), [(0, 1), (2, 2), (4, 3)]), [0, 10]);
        assert_eq!(screens(Pace::default(), [(0, 100_000), (2, 100_000), (60, 100_000)]), [0, 50, 100]);
    }
}
