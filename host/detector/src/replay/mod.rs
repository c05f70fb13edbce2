//! Judging a recorded terminal as a live pane would be judged, at the recording's own times.

mod cast;

use std::sync::Arc;

use hive_core::rules::Rules;
use hive_core::{Millis, Status};
use hive_term::{Snapshot, Terminal};
use serde::Serialize;

pub use self::cast::CastError;
use self::cast::{Action, Cast};
use crate::Detector;

/// A holder sends screens no more often than this.
const SCREEN_INTERVAL_MS: u64 = 10;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// Seconds from the start of the recording.
    pub t: f64,
    pub status: Status,
    pub why: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Check {
    pub markers: usize,
    pub misses: Vec<Miss>,
}

/// A marker at which the published status was another.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Miss {
    pub t: f64,
    pub marker: String,
    pub expected: Status,
    pub status: Status,
    pub why: String,
    /// The rule that matched the screen, whether or not it won.
    pub rule: Option<String>,
    pub title: String,
    pub screen: String,
}

/// What [`play`] shows its observer.
pub struct Moment<'a> {
    pub at: Millis,
    /// The line and text of a marker. Without one, the detector has just weighed something.
    pub marker: Option<(usize, &'a str)>,
    pub detector: &'a Detector,
    pub screen: &'a Snapshot,
}

/// The statuses that would be published, from the first on. Markers play no part.
pub fn replay(rules: Arc<Rules>, cast: &str) -> Result<Vec<Change>, CastError> {
    let mut changes: Vec<Change> = Vec::new();
    play(rules, cast, |Moment { at, detector, .. }| {
        let verdict = detector.verdict();
        if changes.last().is_none_or(|last| last.status != verdict.status) {
            changes.push(Change { t: seconds(at), status: verdict.status, why: verdict.why() });
        }
    })?;
    Ok(changes)
}

/// Compares the published status with each marker of the form `STATE: why`.
pub fn check(rules: Arc<Rules>, cast: &str) -> Result<Check, CastError> {
    let mut check = Check { markers: 0, misses: Vec::new() };
    let mut unreadable = None;
    play(rules, cast, |Moment { at, marker, detector, screen }| {
        let Some((line, marker)) = marker else { return };
        check.markers += 1;
        let verdict = detector.verdict();
        match cast::marked_status(marker) {
            Ok(expected) if expected == verdict.status => {}
            Ok(expected) => check.misses.push(Miss {
                t: seconds(at),
                marker: marker.to_owned(),
                expected,
                status: verdict.status,
                why: verdict.why(),
                rule: detector.reading().and_then(|reading| reading.rule.clone()),
                title: screen.title.clone(),
                screen: screen.text(),
            }),
            Err(reason) => _ = unreadable.get_or_insert(CastError { line, reason }),
        }
    })?;
    unreadable.map_or(Ok(check), Err)
}

/// Plays an asciicast recording to a detector. Whatever is pending at its end runs its course.
pub fn play(rules: Arc<Rules>, cast: &str, observe: impl FnMut(Moment)) -> Result<(), CastError> {
    let Cast { size, steps } = cast::parse(cast)?;
    let mut player = Player {
        terminal: Terminal::new(size),
        detector: Detector::new(rules, Millis(0)),
        screen: Snapshot::default(),
        changed: None,
        next_screen: 0,
        observe,
    };
    player.show(Millis(0), None);
    for step in &steps {
        player.run_until(step.at);
        match &step.action {
            Action::Output(output) => player.output(output.as_bytes(), step.at),
            Action::Resize(size) => {
                player.terminal.resize(*size);
                player.changed = Some(step.at);
            }
            Action::Marker(marker) => player.show(step.at, Some((step.line, marker))),
            Action::Other => {}
        }
    }
    player.run_until(Millis(u64::MAX));
    Ok(())
}

struct Player<F> {
    terminal: Terminal,
    detector: Detector,
    screen: Snapshot,
    /// The time of the last output that no screen has shown yet.
    changed: Option<Millis>,
    next_screen: u64,
    observe: F,
}

impl<F: FnMut(Moment)> Player<F> {
    fn output(&mut self, bytes: &[u8], now: Millis) {
        let (frames, rest) = hive_term::split_after_last_frame(bytes);
        self.feed(frames, now);
        // If the rest opens another frame, this is the only moment when the screen is whole.
        if rest.windows(8).any(|window| window == b"\x1b[?2026h") {
            self.run_until(now);
        }
        self.feed(rest, now);
    }

    fn feed(&mut self, bytes: &[u8], now: Millis) {
        if bytes.is_empty() {
            return;
        }
        self.terminal.feed(bytes, now.0);
        self.terminal.take_replies();
        self.changed = Some(now);
        for report in self.terminal.take_reports() {
            self.detector.report(&report, now, now);
            self.show(now, None);
        }
    }

    /// Takes the screens and fires the deadlines that are due by `end`, each at its own time.
    fn run_until(&mut self, end: Millis) {
        loop {
            let whole = Millis(self.next_screen.max(self.terminal.frame_deadline().unwrap_or(0)));
            let screen_due = self.changed.map(|changed| changed.max(whole));
            let due = screen_due.into_iter().chain(self.detector.deadline()).min();
            let Some(now) = due.filter(|due| *due <= end) else { return };
            if screen_due == Some(now) {
                (self.changed, self.next_screen) = (None, now.0 + SCREEN_INTERVAL_MS);
                self.screen = self.terminal.snapshot();
                self.detector.screen(&self.screen, now);
            } else {
                self.detector.tick(now);
            }
            self.show(now, None);
        }
    }

    fn show(&mut self, at: Millis, marker: Option<(usize, &str)>) {
        (self.observe)(Moment { at, marker, detector: &self.detector, screen: &self.screen });
    }
}

fn seconds(at: Millis) -> f64 {
    at.0 as f64 / 1000.0
}
