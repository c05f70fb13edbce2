//! Which of the evidence wins.

use std::time::Duration;

use super::track::{Claim, Sight, is_firm};
use super::{Source, State};
use crate::rules::{Dialog, Reading};
use crate::{Millis, Status, WaitKind};

/// Timing of status: how long idle must last on the screen alone, since spinners drop out for a frame.
const SETTLE: Duration = Duration::from_millis(240);
/// Timing of status: how long it must last after a dialog, which may be gone while it is drawn again.
const REDRAW: Duration = Duration::from_millis(400);
/// Timing of status: how far the screen may trail exact evidence. After that, a change to working or blocked
/// wins at once.
const LAG: Duration = Duration::from_millis(300);
/// Timing of status: how long an idle screen must last to overrule exact evidence.
const STEADY: Duration = Duration::from_millis(1500);
/// Timing of status: how long a screen that has not changed since exact evidence must outlast it.
pub(super) const OUTLAST: Duration = Duration::from_secs(2);
/// Timing of status: how long a dialog must have shown before hive presses keys in it.
///
/// Agents ignore keys on a dialog that has just been drawn, lest someone who is typing answers it.
const FRESH_DIALOG: Duration = Duration::from_millis(600);

/// The time, and the soonest moment at which a question put to it would get another answer.
pub(super) struct Clock {
    pub now: Millis,
    pub deadline: Option<Millis>,
}

impl Clock {
    pub fn has_reached(&mut self, moment: Millis) -> bool {
        if moment > self.now {
            self.deadline = Some(self.deadline.map_or(moment, |deadline| deadline.min(moment)));
        }
        moment <= self.now
    }
}

pub(super) struct Winner {
    pub claim: Claim,
    pub guess: bool,
}

impl State {
    /// Picks the winner, and counts the start or the end of a turn that it shows.
    pub(super) fn decide(&mut self, clock: &mut Clock) -> Winner {
        self.lease.take_if(|(lease, _)| clock.has_reached(lease.expires));
        let winner = match (self.lease_claim(), self.gone) {
            (Some(claim), _) => Winner { claim, guess: false },
            (None, Some(at)) => {
                Winner { claim: Claim::new(Source::Process, at, Status::Idle, "it has exited"), guess: false }
            }
            (None, None) => self.detect(clock),
        };
        let claim = &winner.claim;
        match claim.status {
            _ if winner.guess => {}
            Status::Idle => self.turns.close(claim.at),
            // A spinner that lingers after the end is no new turn.
            Status::Working
                if claim.source <= Source::Title
                    && self.turns.ended_at.is_some_and(|end| claim.at <= end + LAG) => {}
            Status::Working => {
                let before = self.turns.started;
                self.turns.open(claim.at);
                if self.turns.started > before
                    && let Some(track) = self.tracks.get_mut(&claim.source)
                {
                    track.told = self.turns.started;
                }
            }
            Status::Blocked => {}
        }
        winner
    }

    fn detect(&mut self, clock: &mut Clock) -> Winner {
        let winner = match self.exact(clock) {
            Some(exact) => self.against_screen(exact, clock),
            None => self.screen_alone(clock),
        };
        match self.vague_wait(&winner.claim) {
            Some(wait) => Winner { claim: wait.clone(), guess: false },
            None => winner,
        }
    }

    /// The exact claim that stands, before the screen has its say.
    fn exact(&self, clock: &mut Clock) -> Option<Claim> {
        let stands = |claim: &&Claim| Some(claim.at) > self.overruled;
        let children = self.tracks.values().flat_map(|track| track.children.values());
        if let Some(blocked) =
            children.filter_map(|child| child.blocked.as_ref()).filter(stands).max_by_key(|claim| claim.at)
        {
            return Some(blocked.clone());
        }
        let mut claims: Vec<&Claim> =
            self.tracks.values().filter_map(|track| track.claim.as_ref()).filter(stands).collect();
        // An agent may report a menu as a wait of no known kind.
        if self.sight.as_ref().is_some_and(|sight| sight.reading.menu) {
            claims.retain(|claim| claim.dialog.as_ref().is_none_or(|dialog| dialog.kind != WaitKind::Other));
        }
        claims.sort_by_key(|claim| std::cmp::Reverse((claim.at, claim.source)));
        let first = claims
            .iter()
            .position(|claim| self.doubted_until(claim).is_none_or(|moment| clock.has_reached(moment)));
        // With the only claim in doubt as an echo, the turn stays as it was counted.
        let Some(first) = first else {
            let (status, what) = if self.turns.is_open() {
                (Status::Working, "a turn is open")
            } else {
                (Status::Idle, "the turn has ended")
            };
            return claims.first().map(|claim| Claim::new(claim.source, claim.at, status, what));
        };
        let (latest, mut older) = (claims[first], claims[first..].iter().copied());
        let claim = match latest.status {
            // Its record of the turn can be dated after the dialog that the turn led to.
            Status::Working if latest.source.misses_dialogs() => older
                .find(|claim| !claim.source.misses_dialogs() || claim.status == Status::Idle)
                .filter(|claim| claim.status == Status::Blocked),
            // The agent itself says that the turn goes on for as long as its sub-agents run.
            Status::Idle => older.find(|claim| {
                claim.source == Source::Terminal
                    && claim.status == Status::Working
                    && self.tracks[&claim.source].running_children() > 0
            }),
            Status::Working | Status::Blocked => None,
        };
        Some(self.unless_answered(claim.unwrap_or(latest)))
    }

    fn doubted_until(&self, claim: &Claim) -> Option<Millis> {
        match claim.status {
            Status::Idle => self.turns.doubts_end(self.tracks[&claim.source].told),
            Status::Working | Status::Blocked => claim.not_before,
        }
    }

    /// No journal or hook tells of an approval, but a closed dialog or a finished tool does.
    fn unless_answered(&self, claim: &Claim) -> Claim {
        let closed = self.sight.as_ref().and_then(|sight| sight.dialog_closed);
        let answered = self.tracks.values().map(|track| track.tool_ended).chain([closed]).max().flatten();
        if claim.status == Status::Blocked && claim.source.misses_dialogs() && answered > Some(claim.at) {
            return Claim::new(claim.source, claim.at, Status::Working, "its dialog has been answered");
        }
        claim.clone()
    }

    fn against_screen(&mut self, exact: Claim, clock: &mut Clock) -> Winner {
        if exact.status == Status::Idle && exact.at >= self.turns.started_at {
            self.turns.close(exact.at);
        }
        // A dialog that is erased to be drawn again has not been answered, and a journal cannot know better.
        if let Some(Sight { reading, before: Some((before, until)), .. }) = &self.sight
            && (exact.source, exact.status) == (Source::Journal, Status::Working)
            && (self.status, before.status) == (Status::Blocked, Status::Blocked)
            && reading.is_default()
            && self.tracks.values().all(|track| track.tool_ended < Some(*until))
            && !clock.has_reached(*until + REDRAW)
        {
            return Winner { claim: screen_claim(before, *until), guess: false };
        }
        let contradicts = |sight: &&Sight| is_firm(&sight.reading) && sight.reading.status != exact.status;
        let Some(sight) = self.sight.as_ref().filter(contradicts) else {
            return Winner { claim: exact, guess: false };
        };
        let seen = screen_claim(&sight.reading, sight.since);
        let newer = seen.at > exact.at;
        let wins_at = match (seen.status, exact.status) {
            (Status::Blocked, Status::Working) if seen.at >= exact.at || exact.source.misses_dialogs() => {
                seen.at
            }
            (Status::Idle, _) if newer => seen.at + STEADY,
            (Status::Working, Status::Blocked) if newer => seen.at.max(exact.at + LAG),
            (Status::Working | Status::Blocked, Status::Idle) if seen.at > exact.at + LAG => seen.at,
            _ => exact.at + OUTLAST,
        };
        if !clock.has_reached(wins_at) {
            return Winner { claim: exact, guess: false };
        }
        // A dialog only suspends the turn, and a screen that has yet to show the turn does not end it.
        if seen.status != Status::Blocked && (newer || exact.status == Status::Blocked) {
            self.overruled = Some(seen.at.max(exact.at));
        }
        let guess = seen.status == Status::Idle && self.overruled < Some(exact.at);
        Winner { claim: seen, guess }
    }

    fn screen_alone(&self, clock: &mut Clock) -> Winner {
        let Some(sight) = &self.sight else {
            return Winner {
                claim: Claim::new(Source::Default, clock.now, Status::Idle, "there is no evidence yet"),
                guess: true,
            };
        };
        if let Some((before, until)) = &sight.before
            && self.status != Status::Idle
            && !clock.has_reached(*until + if before.status == Status::Blocked { REDRAW } else { SETTLE })
        {
            return Winner { claim: screen_claim(before, *until), guess: before.is_default() };
        }
        let reading = &sight.reading;
        let last_rule = sight.before.as_ref().and_then(|(before, _)| before.rule.as_ref());
        match last_rule {
            Some(rule) if reading.is_default() && reading.idle_by_absence => {
                let what = format!("rule {rule} no longer matches");
                Winner { claim: Claim::new(Source::Screen, sight.since, Status::Idle, what), guess: false }
            }
            _ => Winner {
                claim: screen_claim(reading, sight.since),
                guess: reading.is_default() || reading.menu,
            },
        }
    }

    /// A wait of no known kind is a dialog only inside a turn, and only if the screen does not know better.
    fn vague_wait(&self, winner: &Claim) -> Option<&Claim> {
        let mut waits = self.tracks.values().filter_map(|track| track.vague_wait.as_ref());
        let screen_differs =
            self.sight.as_ref().is_some_and(|sight| sight.reading.menu || is_firm(&sight.reading));
        waits.find(|wait| winner.status == Status::Working && wait.at >= winner.at && !screen_differs)
    }

    /// When an interface that trails the winner is taken to have caught up, if it has not shown that by then.
    pub(super) fn settles_at(&self, winner: &Claim, since: Millis) -> Option<Millis> {
        let shows =
            |status| self.sight.as_ref().filter(|it| is_firm(&it.reading) && it.reading.status == status);
        let reported = self.tracks.get(&Source::Terminal).and_then(|track| track.claim.as_ref());
        match winner.status {
            _ if matches!(winner.source, Source::Report | Source::Process) => None,
            Status::Working => None,
            Status::Blocked => {
                Some(shows(Status::Blocked).map_or(since + OUTLAST, |it| it.since + FRESH_DIALOG))
            }
            Status::Idle => {
                let is_busy = reported.is_some_and(|claim| claim.status != Status::Idle);
                (is_busy || shows(Status::Working).is_some()).then(|| since + OUTLAST)
            }
        }
    }

    pub(super) fn lease_claim(&self) -> Option<Claim> {
        let (lease, at) = self.lease.as_ref()?;
        let text = lease.message.clone().unwrap_or_default();
        let dialog = (lease.status == Status::Blocked).then_some(Dialog {
            kind: WaitKind::Other,
            text,
            choices: Vec::new(),
        });
        Some(Claim {
            dialog,
            ..Claim::new(Source::Report, *at, lease.status, format!("reported by {}", lease.source))
        })
    }
}

pub(super) fn screen_claim(reading: &Reading, at: Millis) -> Claim {
    let (source, what) = match &reading.rule {
        None => (Source::Default, "no screen rule matches".to_owned()),
        Some(rule) if reading.menu => (Source::Screen, format!("rule {rule} sees a menu")),
        Some(rule) => {
            (if reading.title { Source::Title } else { Source::Screen }, format!("rule {rule} matches"))
        }
    };
    Claim { dialog: reading.dialog.clone(), ..Claim::new(source, at, reading.status, what) }
}
