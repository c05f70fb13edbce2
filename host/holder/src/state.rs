//! What clients are told about, and when it is time to tell them. No I/O; `now` is a steady clock in ms.

use std::hash::{DefaultHasher, Hash, Hasher};

use hive_term::{ReportedState, Terminal};

use crate::animation::Animation;
use crate::wire::{self, Event, Exit, Report, Screen};

const SCREEN_INTERVAL_MS: u64 = 10;
const FLOOD_SCREEN_INTERVAL_MS: u64 = 50;
/// While only a spinner or a counter moves.
const ANIMATION_SCREEN_INTERVAL_MS: u64 = 5000;
/// A pause of this length ends an animation, whose last frame may well mean something.
const ANIMATION_PAUSE_MS: u64 = 400;
/// More output than this between two screens is a flood.
const FLOOD_BYTES: usize = 64 * 1024;
const MAX_REPORT_IDS: usize = 64;
/// After Enter or a new foreground group, a program may `exec` without a sound. Clients look at these times.
const HINT_DELAYS_MS: [u64; 8] = [5, 15, 35, 65, 125, 250, 500, 1000];

pub struct State {
    pub terminal: Terminal,
    /// The latest screen as an encoded [`Event::Screen`], which is far smaller than a snapshot.
    pub screen_frame: Vec<u8>,
    pub revision: u64,
    screen_hash: Option<u64>,
    /// Wall-clock time of the last output that no screen has shown yet.
    changed_at_ms: Option<u64>,
    bytes_since_screen: usize,
    next_screen: u64,
    last_change: u64,
    /// When the next screen is taken if only an animation moves.
    next_frame: u64,
    pub animation: Animation,
    /// Since the last screen, more has happened than an animation.
    pub has_news: bool,
    pub is_flooded: bool,
    /// The latest report of each id with its serial number, oldest first.
    pub reports: Vec<(u64, Report)>,
    pub foreground: Option<u32>,
    /// Rises each time that clients should look at the foreground group.
    pub hints: u64,
    hints_since: u64,
    hint_delays: &'static [u64],
    pub exit: Option<Exit>,
}

impl State {
    pub fn new(terminal: Terminal, foreground: Option<u32>, at_ms: u64) -> Self {
        Self {
            terminal,
            screen_frame: Vec::new(),
            revision: 0,
            screen_hash: None,
            changed_at_ms: Some(at_ms),
            bytes_since_screen: 0,
            next_screen: 0,
            last_change: 0,
            next_frame: 0,
            animation: Animation::default(),
            has_news: true,
            is_flooded: false,
            reports: Vec::new(),
            foreground,
            hints: 0,
            hints_since: 0,
            // Launchers and shims `exec` too.
            hint_delays: &HINT_DELAYS_MS,
            exit: None,
        }
    }

    /// The terminal has taken `bytes` of output, or was resized.
    pub fn note_change(&mut self, bytes: usize, now: u64, at_ms: u64) {
        (self.changed_at_ms, self.last_change) = (Some(at_ms), now);
        self.has_news |= !self.animation.is_frame(&mut self.terminal, now);
        self.bytes_since_screen = self.bytes_since_screen.saturating_add(bytes);
    }

    /// When the next screen may be taken, if anything has happened to it.
    pub fn screen_due(&self) -> Option<u64> {
        let due = match self.has_news {
            true => self.next_screen,
            false => self.next_frame.min(self.last_change + ANIMATION_PAUSE_MS),
        };
        self.changed_at_ms.map(|_| due.max(self.terminal.frame_deadline().unwrap_or(0)))
    }

    pub fn take_screen(&mut self, now: u64) {
        let Some(at_ms) = self.changed_at_ms.take() else { return };
        self.has_news = false;
        self.is_flooded = std::mem::take(&mut self.bytes_since_screen) > FLOOD_BYTES;
        self.next_screen = now + if self.is_flooded { FLOOD_SCREEN_INTERVAL_MS } else { SCREEN_INTERVAL_MS };
        self.next_frame = now + ANIMATION_PAUSE_MS;
        let snapshot = self.terminal.snapshot();
        let mut hasher = DefaultHasher::new();
        snapshot.hash(&mut hasher);
        if self.screen_hash.replace(hasher.finish()) != Some(hasher.finish()) {
            self.revision += 1;
            self.next_frame = now + ANIMATION_SCREEN_INTERVAL_MS;
            let screen = Screen { snapshot, revision: self.revision, at_ms, foreground: self.foreground };
            self.screen_frame = wire::encode(&Event::Screen(screen)).unwrap_or_default();
        }
    }

    pub fn add_report(&mut self, report: Report) {
        let serial = self.reports.last().map_or(1, |(serial, _)| serial + 1);
        self.reports.retain(|(_, old)| old.report.id != report.report.id);
        if self.reports.len() >= MAX_REPORT_IDS {
            let reports = || self.reports.iter().map(|(_, old)| &old.report);
            let cleared = reports().position(|old| old.state == ReportedState::Clear);
            let oldest_part = reports().position(|old| old.id.is_some());
            self.reports.remove(cleared.or(oldest_part).unwrap_or(0));
        }
        self.reports.push((serial, report));
    }

    pub fn note_foreground(&mut self, foreground: Option<u32>, now: u64) {
        if std::mem::replace(&mut self.foreground, foreground) != foreground {
            self.hints += 1;
            self.restart_hints(now);
        }
    }

    pub fn restart_hints(&mut self, now: u64) {
        (self.hints_since, self.hint_delays) = (now, &HINT_DELAYS_MS);
    }

    pub fn hint_due(&self) -> Option<u64> {
        self.hint_delays.first().filter(|_| self.exit.is_none()).map(|delay| self.hints_since + delay)
    }

    pub fn take_hint(&mut self, now: u64) {
        self.hints += 1;
        while self.hint_due().is_some_and(|due| due <= now) {
            self.hint_delays = &self.hint_delays[1..];
        }
    }
}

#[cfg(test)]
mod tests {
    use hive_term::Size;

    use super::*;

    /// When screens are taken of outputs that come at these times.
    fn screens(outputs: impl IntoIterator<Item = (u64, String)>) -> Vec<u64> {
        let (mut state, mut taken) = (State::new(Terminal::new(Size::default()), None, 0), Vec::new());
        for (now, output) in outputs.into_iter().chain([(u64::MAX, String::new())]) {
            if let Some(due) = state.screen_due().filter(|due| *due < now) {
                taken.push(due.max(state.last_change));
                state.take_screen(due.max(state.last_change));
            }
            state.terminal.feed(output.as_bytes(), now);
            state.note_change(output.len(), now, now);
        }
        taken
    }

    #[test]
    fn an_animation_is_shown_seldom_but_its_end_and_any_news_are_not_kept_waiting() {
        let frames = || (0..=60).map(|step| (step * 100, format!("\rWorking {step}")));
        assert_eq!(screens(frames()), [0, 100, 5100, 6400]);
        assert_eq!(screens(frames().chain([(6050, "\rAllow?".to_owned())])), [0, 100, 5100, 6050]);
    }
}
