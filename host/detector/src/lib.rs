//! One agent's status, from its rules and whatever is heard of it.
//!
//! It does no I/O and reads no clock, so a live pane and a replayed recording are judged alike.

pub mod replay;

use std::collections::BTreeMap;
use std::sync::Arc;

use hive_core::authority::{Channel, Evidence, Reported, State, TerminalReport, Verdict, weigh};
use hive_core::event::Event;
use hive_core::rules::{Input, Reading, Rules};
use hive_core::screen::{Cursor, Row, Screen};
use hive_core::{Millis, Status, WaitKind};
use hive_term::{ReportedState, Snapshot, StatusReport};

/// After each call that takes `now`, publish [`Detector::verdict`] if it changed, and arrange a
/// [`Detector::tick`] for [`Detector::deadline`].
pub struct Detector {
    rules: Arc<Rules>,
    state: State,
    verdict: Verdict,
    deadline: Option<Millis>,
    sight: Option<(Screen, Reading)>,
    /// A screen that matches nothing may be one that the rules were not written for.
    distrusts_absence: bool,
    has_matched: bool,
}

impl Detector {
    pub fn new(rules: Arc<Rules>, now: Millis) -> Detector {
        Detector::restore(rules, State::default(), now)
    }

    /// Carries on from a stored [`Detector::state`]. Evidence that it already holds may be given again.
    pub fn restore(rules: Arc<Rules>, state: State, now: Millis) -> Detector {
        let (state, verdict, deadline) = weigh(state.resumed(), Evidence::Tick, now);
        Detector {
            rules,
            state,
            verdict,
            deadline,
            sight: None,
            distrusts_absence: false,
            has_matched: false,
        }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.deadline
    }

    /// What the rules made of the last screen.
    pub fn reading(&self) -> Option<&Reading> {
        self.sight.as_ref().map(|(_, reading)| reading)
    }

    /// The input box. It is absent while any evidence says that a dialog or a menu would take the keys.
    pub fn input(&self) -> Input {
        match &self.sight {
            Some((screen, reading)) if !self.verdict.menu && self.verdict.status != Status::Blocked => {
                self.rules.input(screen, reading)
            }
            _ => Input::Absent,
        }
    }

    /// As [`Rules::shown_options`], of the last screen.
    pub fn shown_options(&self) -> BTreeMap<String, String> {
        let sight = self.sight.as_ref().filter(|_| !self.rules.options.is_empty());
        sight.map(|(screen, _)| self.rules.shown_options(screen)).unwrap_or_default()
    }

    /// Changes the rules, and reads the last screen again.
    pub fn set_rules(&mut self, rules: Arc<Rules>, now: Millis) {
        self.rules = rules;
        if let Some((screen, _)) = self.sight.take() {
            self.read(screen, now);
        }
    }

    /// From here on, a screen that matches nothing reads as unknown.
    pub fn distrust_absence(&mut self, now: Millis) {
        self.distrusts_absence = true;
        self.set_rules(self.rules.clone(), now);
    }

    /// Whether the screen has text, but neither a rule nor the input box is found in it.
    pub fn matches_nothing(&self) -> bool {
        self.sight.as_ref().is_some_and(|(screen, reading)| self.is_strange(screen, reading))
    }

    fn is_strange(&self, screen: &Screen, reading: &Reading) -> bool {
        let is_unread = reading.status == Status::Idle && (reading.is_default() || reading.title);
        is_unread
            && screen.rows.iter().any(|row| !row.text.is_empty())
            && match self.rules.input(screen, reading) {
                Input::Absent => true,
                // Rules that know rest only by the absence of work are borne out by any match.
                Input::Unknown => reading.is_default() && !(reading.idle_by_absence && self.has_matched),
                Input::Ready | Input::Draft(_) => false,
            }
    }

    pub fn screen(&mut self, snapshot: &Snapshot, now: Millis) {
        self.read(to_screen(snapshot), now);
    }

    /// `at` is when the terminal got the report.
    pub fn report(&mut self, report: &StatusReport, at: Millis, now: Millis) {
        self.evidence(Evidence::Terminal { at, report: to_report(report) }, now);
    }

    pub fn event(&mut self, channel: Channel, event: &Event, now: Millis) {
        if let Some(evidence) = Evidence::from_event(channel, event) {
            self.evidence(evidence, now);
        }
    }

    pub fn tick(&mut self, now: Millis) {
        self.evidence(Evidence::Tick, now);
    }

    pub fn evidence(&mut self, evidence: Evidence, now: Millis) {
        if evidence == Evidence::ProcessGone {
            self.sight = None;
        }
        (self.state, self.verdict, self.deadline) = weigh(std::mem::take(&mut self.state), evidence, now);
    }

    fn read(&mut self, screen: Screen, now: Millis) {
        let mut reading = self.rules.read(&screen);
        self.has_matched |= !reading.is_default();
        if self.distrusts_absence && self.is_strange(&screen, &reading) {
            (reading.unknown, reading.idle_by_absence) = (true, false);
        }
        self.evidence(Evidence::Screen(reading.clone()), now);
        self.sight = Some((screen, reading));
    }
}

pub fn to_screen(snapshot: &Snapshot) -> Screen {
    let hive_term::Cursor { row, column, visible } = snapshot.cursor;
    let to_row =
        |row: &hive_term::Row| Row { text: row.text.clone(), wrapped: row.wrapped, faint: row.faint.clone() };
    Screen {
        rows: snapshot.rows.iter().map(to_row).collect(),
        columns: snapshot.columns,
        title: snapshot.title.clone(),
        cursor: Cursor { row, column, visible },
    }
}

fn to_report(report: &StatusReport) -> TerminalReport {
    let state = match report.state {
        ReportedState::Idle => Reported::Idle,
        ReportedState::Working => Reported::Working,
        ReportedState::Blocked => Reported::Blocked(match report.kind.as_deref() {
            Some("permission") => WaitKind::Permission,
            Some("question") => WaitKind::Question,
            _ => WaitKind::Other,
        }),
        ReportedState::Done => Reported::Done,
        ReportedState::Error => Reported::Error,
        ReportedState::Clear => Reported::Clear,
    };
    TerminalReport { state, id: report.id.clone(), message: report.msg.clone().unwrap_or_default() }
}
