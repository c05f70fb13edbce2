//! Keeps input from answering a request that the person has not seen in that place.

use std::time::{Duration, Instant};

use hive_protocol::PaneId;
use hive_protocol::methods::{AgentStatus, PaneSummary};

/// Keys closer than this are one run, decided on before its first key. Nobody reads a request faster, either.
const PAUSE: Duration = Duration::from_millis(500);
/// A move of the focus this soon after a command is that command's doing.
const COMMAND_TIME: Duration = Duration::from_secs(2);

/// Where keys would go.
#[derive(Clone, PartialEq)]
pub struct Target {
    pane: PaneId,
    /// Since when it is blocked, if it is.
    blocked: Option<u64>,
    question: Option<String>,
}

impl Target {
    pub fn of(pane: &PaneSummary) -> Target {
        let blocked = (pane.status == Some(AgentStatus::Blocked)).then(|| pane.since_ms.unwrap_or_default());
        Target { pane: pane.pane, blocked, question: pane.question.clone() }
    }
}

#[derive(Default)]
pub struct Sight {
    /// None while a screen of hive's takes the keys.
    target: Option<Target>,
    /// How many of the next inputs were typed before the target showed.
    typed_ahead: usize,
    is_ahead: bool,
    commanded_at: Option<Instant>,
    /// The last key of a run that may go on.
    typed_at: Option<Instant>,
    /// The last Enter that a dialog took, an agent's or hive's.
    confirmed_at: Option<Instant>,
    request_left_at: Option<Instant>,
    /// When the target changed under the person's hands, or a key of that run was last held back.
    surprised_at: Option<Instant>,
}

impl Sight {
    /// `waiting` inputs have been read, and not yet handled.
    pub fn look(&mut self, target: Option<Target>, waiting: usize, now: Instant) {
        if self.target == target {
            return;
        }
        let is_recent = |at: Option<Instant>| at.is_some_and(|at| now < at + PAUSE);
        let place = |target: &Option<Target>| target.as_ref().map(|it| it.pane);
        let request = |target: &Option<Target>| target.as_ref().and_then(|it| it.blocked);
        let before = std::mem::replace(&mut self.target, target);
        let is_surprise = if place(&before) == place(&self.target) {
            let is_other = request(&before) != request(&self.target);
            if is_other && request(&before).is_some() {
                self.request_left_at = Some(now);
            }
            request(&self.target).is_some()
                && (is_recent(self.typed_at) || is_other && is_recent(self.request_left_at))
        } else {
            (self.typed_ahead, self.request_left_at, self.surprised_at) = (waiting, None, None);
            let is_own_move = self.commanded_at.is_some_and(|at| now < at + COMMAND_TIME);
            before.is_some() && !is_own_move
        };
        if is_surprise {
            self.surprised_at = Some(now);
        }
    }

    /// Runs for each input, as its turn comes.
    pub fn next_input(&mut self) {
        self.is_ahead = self.typed_ahead > 0;
        self.typed_ahead = self.typed_ahead.saturating_sub(1);
    }

    /// A key or a click that hive itself took.
    pub fn command(&mut self, is_enter: bool, now: Instant) {
        (self.commanded_at, self.typed_at, self.confirmed_at) = (Some(now), None, is_enter.then_some(now));
    }

    /// Whether input may go to the target.
    pub fn admits(&mut self, is_enter: bool, now: Instant) -> bool {
        let is_recent = |at: Option<Instant>| at.is_some_and(|at| now < at + PAUSE);
        let is_blocked = self.target.as_ref().is_some_and(|it| it.blocked.is_some());
        // The next dialog can be on the screen before its status has arrived, so a second Enter waits regardless.
        if is_blocked && (is_recent(self.surprised_at) || is_enter && is_recent(self.confirmed_at)) {
            self.surprised_at = Some(now);
            return false;
        }
        if is_blocked && self.is_ahead {
            return false;
        }
        self.commanded_at = None;
        self.typed_at = (is_blocked || !is_enter).then_some(now);
        self.confirmed_at = (is_blocked && is_enter).then_some(now);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Steps are `MS:EVENT`. `a` and `b` show that pane at work, and `A` and `B` a new request of its; `hive` and
    /// `hive-enter` are commands; `key` and `enter` are typed. Gives the times of those that were held back.
    fn held_back(steps: &str) -> Vec<u64> {
        let (mut sight, start, mut held) = (Sight::default(), Instant::now(), Vec::new());
        for (ms, event) in steps.split(' ').filter_map(|step| step.split_once(':')) {
            let ms = ms.parse().unwrap();
            let now = start + Duration::from_millis(ms);
            match event {
                "key" | "enter" => held.extend((!sight.admits(event == "enter", now)).then_some(ms)),
                "hive" | "hive-enter" => sight.command(event == "hive-enter", now),
                _ => {
                    let pane =
                        PaneId::parse(if event.eq_ignore_ascii_case("a") { "1" } else { "2" }).unwrap();
                    let blocked = matches!(event, "A" | "B").then_some(ms);
                    sight.look(Some(Target { pane, blocked, question: None }), 0, now);
                }
            }
        }
        held
    }

    #[test]
    fn a_request_that_comes_under_the_hands_takes_no_key_before_a_pause() {
        assert_eq!(held_back("0:a 100:key 200:A 300:key 700:enter 1300:enter"), [300, 700]);
        assert_eq!(held_back("0:A 900:key 920:a 960:A 1000:key 1600:key"), [1000]);
        assert_eq!(held_back("0:A 900:B 1000:key"), [1000], "another client moved the focus");
        assert_eq!(held_back("0:A 900:A 1000:key"), [1000], "another client answered the first");
        assert_eq!(held_back("0:A 900:enter 1000:enter"), [1000]);
        assert_eq!(held_back("0:a 900:hive-enter 920:B 1000:enter"), [1000]);
    }

    #[test]
    fn a_request_that_was_sought_or_awaited_is_answered_at_once() {
        assert_eq!(held_back("0:a 100:key 200:hive 220:B 300:key 350:key 400:enter"), [0; 0]);
        assert_eq!(held_back("0:a 100:key 150:enter 200:A 300:enter"), [0; 0]);
        assert_eq!(held_back("0:a 100:key 150:b 200:key"), [0; 0]);
    }
}
