//! Which evidence decides an agent's status. `docs/status.md` gives the rules.
//!
//! Evidence is ordered by the time at its source, so it may arrive late, out of order or twice.

mod decide;
mod evidence;
mod rewind;
mod track;
mod turns;
mod verdict;

use std::collections::BTreeMap;

pub use evidence::{Channel, Evidence, Lease, Reported, Signal, TerminalReport};
use serde::{Deserialize, Serialize};
pub use verdict::{Source, Verdict, Weighed};

use self::decide::{Clock, OUTLAST, Winner, screen_claim};
use self::track::{Claim, Sight, Track};
use self::turns::Turns;
use crate::rules::Dialog;
use crate::{Millis, Outcome, Status, WaitKind};

/// All that is remembered of one pane. Whoever stores it adds the format's version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pid: Option<u32>,
    started: Millis,
    gone: Option<Millis>,
    lease: Option<(Lease, Millis)>,
    tracks: BTreeMap<Source, Track>,
    sight: Option<Sight>,
    /// The screen has overruled all exact evidence up to this time.
    overruled: Option<Millis>,
    turns: Turns,
    status: Status,
    since: Option<Millis>,
}

impl Default for State {
    fn default() -> State {
        State {
            pid: None,
            started: Millis(0),
            gone: None,
            lease: None,
            tracks: BTreeMap::new(),
            sight: None,
            overruled: None,
            turns: Turns::default(),
            status: Status::Idle,
            since: None,
        }
    }
}

/// Takes in one piece of evidence. Gives the new state, the verdict, and when to come back with
/// [`Evidence::Tick`]: always after `now`, and `None` while nothing is pending.
pub fn weigh(mut state: State, evidence: Evidence, now: Millis) -> (State, Verdict, Option<Millis>) {
    state.follow_clock(now);
    state.take_in(evidence, now);
    let mut clock = Clock { now, deadline: None };
    let winner = state.decide(&mut clock);
    let verdict = state.publish(winner, &mut clock);
    (state, verdict, clock.deadline)
}

impl State {
    /// The UHP report that holds the pane.
    pub fn lease(&self) -> Option<&Lease> {
        self.lease.as_ref().map(|(lease, _)| lease)
    }

    /// Whether the agent or a client has told of its status, and so may again.
    pub fn is_told(&self) -> bool {
        self.lease.is_some() || self.live_tracks().any(|(_, track)| track.claim.is_some())
    }

    /// Whether the journal has told how the last turn ended.
    pub fn has_journalled_outcome(&self) -> bool {
        self.tracks.get(&Source::Journal).is_some_and(|track| track.outcome(&self.turns).is_some())
    }

    /// A stored state, made ready to carry on. It was stored when its status changed, which exact evidence can
    /// tell before the screen does. That screen is long gone, and must not outlast the evidence now.
    pub fn resumed(mut self) -> State {
        let status = self.status;
        let is_told = self.tracks.values().flat_map(|track| &track.claim).any(|claim| claim.status == status);
        // Within a turn the screen is kept, since it alone may know that a dialog was answered.
        if is_told && status != Status::Working {
            self.sight.take_if(|sight| sight.reading.status != status);
        }
        self
    }

    fn take_in(&mut self, evidence: Evidence, now: Millis) {
        match evidence {
            Evidence::ProcessAppeared { pid, started } => self.appear(pid, started.min(now), now),
            Evidence::ProcessGone => {
                self.gone.get_or_insert(now);
                self.lease = None;
                self.sight = None;
                self.cut_turn_short(now);
            }
            Evidence::Screen(reading) => match &mut self.sight {
                _ if self.gone.is_some() => {}
                Some(sight) => sight.see(reading, now),
                None => {
                    // A new daemon cannot date its first screen. While a dialog may yet be drawn, one without it
                    // is from before the wait, and no sign of an answer.
                    let is_awaited = self.status == Status::Blocked && reading.status != Status::Blocked;
                    let wait = self.since.filter(|since| is_awaited && now < *since + OUTLAST);
                    self.sight = Some(Sight::new(reading, wait.unwrap_or(now)));
                }
            },
            // A source whose clock runs ahead must not outrank everything that follows.
            Evidence::Terminal { at, report } => {
                self.hear(Source::Terminal, at.min(now), |track, at, turns| {
                    track.hear_report(at, report, turns)
                });
            }
            Evidence::Provider { channel, at, signal } => {
                let (source, at) = (channel.into(), at.map_or(now, |at| at.min(now)));
                self.hear(source, at, |track, at, turns| track.hear_signal(source, at, signal, turns));
            }
            Evidence::Report(lease) => self.lease = Some((lease, now)),
            Evidence::Release => self.lease = None,
            Evidence::Seen => self.turns.unseen = false,
            Evidence::Tick => {}
        }
    }

    fn hear(&mut self, source: Source, at: Millis, tell: impl FnOnce(&mut Track, Millis, &mut Turns)) {
        if at < self.started {
            return;
        }
        let track = self.tracks.entry(source).or_default();
        if self.lease.is_some() || self.gone.is_some() {
            // Detection counts no turns now, but keeps up for later and may still learn an outcome.
            tell(track, at, &mut self.turns.clone());
            track.told = track.told.min(self.turns.started);
        } else {
            tell(track, at, &mut self.turns);
        }
    }

    fn appear(&mut self, pid: u32, started: Millis, now: Millis) {
        if self.pid == Some(pid) && self.gone.is_none() {
            return;
        }
        if self.pid.is_some() || self.gone.is_some() {
            self.cut_turn_short(started);
            *self = State {
                turns: self.turns.clone(),
                status: self.status,
                since: self.since,
                ..State::default()
            };
            self.turns.ended_at = None;
        }
        self.tracks.values_mut().for_each(|track| track.forget_before(started));
        if self.turns.started_at < started {
            self.cut_turn_short(started.min(now));
        }
        self.pid = Some(pid);
        self.started = started;
    }

    fn cut_turn_short(&mut self, at: Millis) {
        if self.turns.is_open() {
            self.turns.close(at);
            self.turns.outcome = Some(Outcome::Interrupted);
        }
    }

    fn publish(&mut self, Winner { claim, guess }: Winner, clock: &mut Clock) -> Verdict {
        let now = clock.now;
        let since = match self.since {
            Some(since) if self.status == claim.status => since,
            last => claim.at.min(now).max(last.unwrap_or_default()),
        };
        (self.status, self.since) = (claim.status, Some(since));
        if !self.turns.is_open() {
            // Sources are in the order of how well they know an outcome.
            let told = self.tracks.values().find_map(|track| track.outcome(&self.turns));
            self.turns.outcome = told.or(self.turns.outcome);
        }
        let waits_in_menu = claim.status == Status::Idle
            && self
                .live_tracks()
                .any(|(source, track)| !source.misses_dialogs() && track.vague_wait.is_some());
        Verdict {
            status: claim.status,
            dialog: self.dialog(&claim),
            guess,
            unknown: self.is_unknown(&claim),
            menu: waits_in_menu || self.sight.as_ref().is_some_and(|sight| sight.reading.menu),
            settling: self.settles_at(&claim, since).is_some_and(|moment| !clock.has_reached(moment)),
            outcome: self.turns.outcome,
            unseen: self.turns.unseen,
            background: self.live_tracks().map(|(_, track)| track.background()).max().unwrap_or(0),
            since,
            turns_started: self.turns.started,
            turns_ended: self.turns.ended,
            evidence: self.explain(&claim, guess),
        }
    }

    /// Whether a claim rests only on a screen that does not tell.
    fn is_unknown(&self, claim: &Claim) -> bool {
        let is_from_screen = matches!(claim.source, Source::Default | Source::Screen | Source::Title);
        is_from_screen
            && claim.status == Status::Idle
            && self.sight.as_ref().is_some_and(|it| it.reading.unknown)
    }

    fn live_tracks(&self) -> impl DoubleEndedIterator<Item = (&Source, &Track)> {
        self.tracks.iter().filter(|_| self.gone.is_none())
    }

    /// The winner's word on the dialog, filled in from the screen, which alone shows the choices.
    fn dialog(&self, winner: &Claim) -> Option<Dialog> {
        let told = winner.dialog.clone()?;
        let seen = self.sight.as_ref().and_then(|sight| sight.reading.dialog.clone());
        // Until the dialog is drawn, the terminal's report says more than a state file does.
        let reported = || self.tracks.get(&Source::Terminal)?.claim.as_ref()?.dialog.clone();
        let seen = seen.or_else(|| reported().filter(|_| winner.source == Source::StateFile));
        let Some(seen) = seen.filter(|_| winner.source != Source::Report) else { return Some(told) };
        Some(Dialog {
            kind: if told.kind == WaitKind::Other { seen.kind } else { told.kind },
            text: if seen.text.is_empty() { told.text } else { seen.text },
            choices: if told.choices.is_empty() { seen.choices } else { told.choices },
        })
    }

    fn explain(&self, winner: &Claim, guess: bool) -> Vec<Weighed> {
        let word = |claim: &Claim| if self.is_unknown(claim) { "unknown" } else { claim.status.as_str() };
        let guess = guess && !self.is_unknown(winner);
        let weighed = |claim: &Claim, won, note: &str| Weighed {
            source: claim.source,
            says: format!("{} ({}{note})", word(claim), claim.what),
            won,
        };
        let mut evidence = vec![weighed(winner, true, if guess { ", so this is a guess" } else { "" })];
        let exact = self
            .live_tracks()
            .rev()
            .filter_map(|(_, track)| track.vague_wait.as_ref().or(track.claim.as_ref()));
        let seen = self.sight.as_ref().map(|sight| screen_claim(&sight.reading, sight.since));
        for claim in exact.chain(&seen) {
            if (claim.source, claim.status) == (winner.source, winner.status) {
                continue;
            }
            let note = match claim.source {
                _ if claim.status == winner.status => "",
                Source::Default => "; a default contradicts nothing",
                _ if winner.source == Source::Report => "; a report overrides it",
                Source::Screen | Source::Title => "; not enough to overrule",
                _ if winner.source <= Source::Title => "; the screen overrules it",
                _ if claim.at < winner.at => "; older",
                _ => "; not borne out",
            };
            evidence.push(weighed(claim, false, note));
        }
        evidence
    }
}
