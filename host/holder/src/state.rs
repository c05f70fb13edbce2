//! What clients are told about, and when it is time to tell them. No I/O; `now` is a steady clock in ms.

use std::hash::{DefaultHasher, Hash, Hasher};

use hive_term::{ReportedState, Terminal};

use crate::pace::{Pace, ReportPace};
use crate::wire::{self, Event, Exit, Report, Screen};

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
    pub pace: Pace,
    /// The latest report of each id with its serial number, oldest first.
    pub reports: Vec<(u64, Report)>,
    last_report: u64,
    /// The serial number of the last that clients may have.
    pub released_report: u64,
    pub report_pace: ReportPace,
    pub foreground: Option<u32>,
    /// Rises each time that clients should look at the foreground group.
    pub hints: u64,
    hints_since: u64,
    hint_delays: &'static [u64],
    pub exit: Option<Exit>,
    pub is_asleep: bool,
}

impl State {
    pub fn new(terminal: Terminal, foreground: Option<u32>, at_ms: u64) -> Self {
        Self {
            terminal,
            screen_frame: Vec::new(),
            revision: 0,
            screen_hash: None,
            changed_at_ms: Some(at_ms),
            pace: Pace::default(),
            reports: Vec::new(),
            last_report: 0,
            released_report: 0,
            report_pace: ReportPace::default(),
            foreground,
            hints: 0,
            hints_since: 0,
            // Launchers and shims `exec` too.
            hint_delays: &HINT_DELAYS_MS,
            exit: None,
            is_asleep: false,
        }
    }

    pub fn note_output(&mut self, bytes: &[u8], now: u64, at_ms: u64) {
        self.changed_at_ms = Some(at_ms);
        self.pace.note_output(bytes, now);
    }

    pub fn note_resize(&mut self, at_ms: u64) {
        (self.changed_at_ms, self.pace.has_news) = (Some(at_ms), true);
    }

    /// When the next screen may be taken, if anything has happened to it.
    pub fn screen_due(&self) -> Option<u64> {
        self.changed_at_ms.map(|_| self.pace.next_screen().max(self.terminal.frame_deadline().unwrap_or(0)))
    }

    pub fn take_screen(&mut self, now: u64) {
        let Some(at_ms) = self.changed_at_ms.take() else { return };
        self.pace.note_screen(now);
        let snapshot = self.terminal.snapshot();
        let mut hasher = DefaultHasher::new();
        snapshot.hash(&mut hasher);
        if self.screen_hash.replace(hasher.finish()) != Some(hasher.finish()) {
            self.revision += 1;
            let screen = Screen { snapshot, revision: self.revision, at_ms, foreground: self.foreground };
            self.screen_frame = wire::encode(&Event::Screen(screen)).unwrap_or_default();
        }
    }

    pub fn add_report(&mut self, report: Report, now: u64) {
        self.last_report += 1;
        self.reports.retain(|(_, old)| old.report.id != report.report.id);
        if self.reports.len() >= MAX_REPORT_IDS {
            let reports = || self.reports.iter().map(|(_, old)| &old.report);
            let cleared = reports().position(|old| old.state == ReportedState::Clear);
            let oldest_part = reports().position(|old| old.id.is_some());
            self.reports.remove(cleared.or(oldest_part).unwrap_or(0));
        }
        self.reports.push((self.last_report, report));
        if self.report_pace.admits(now) {
            self.release_reports();
        }
    }

    pub fn release_reports(&mut self) {
        (self.released_report, self.report_pace.due) = (self.last_report, None);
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
        self.hint_delays
            .first()
            .filter(|_| self.exit.is_none() && !self.is_asleep)
            .map(|delay| self.hints_since + delay)
    }

    pub fn take_hint(&mut self, now: u64) {
        self.hints += 1;
        while self.hint_due().is_some_and(|due| due <= now) {
            self.hint_delays = &self.hint_delays[1..];
        }
    }
}
