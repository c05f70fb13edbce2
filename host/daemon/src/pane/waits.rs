//! Waiting for a status: when a wait is over, counting waits, and refusing those that could never end.

use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::{AgentStatus, Delivery};
use hive_protocol::{Code, Error};
use tokio::time::Instant;

use super::{Pane, PaneState, Resident, Ticket};
use crate::base::now;

/// Timing of status: how long an agent has after its start to report its status, before `send` and `wait`
/// refuse it as `unknown`.
const FIRST_REPORT: Duration = Duration::from_secs(2);
/// An agent whose screen stays as it is for this long is not on its way to a dialog.
const STILL: Duration = Duration::from_secs(2);

pub struct Wait<'a> {
    pub statuses: &'a [AgentStatus],
    pub deadline: Instant,
    pub takes_done_for_idle: &'a dyn Fn() -> bool,
    /// Nothing at rest counts while the work will go on by itself.
    pub through_reset: bool,
    /// Only this prompt's turn counts, and later prompts may be waiting. Otherwise none may be.
    pub turn: Option<&'a mut TurnWatch>,
}

/// Tells the turn of one prompt from the one that it is queued behind.
pub struct TurnWatch {
    key: String,
    last: Option<AgentStatus>,
    /// The first status of that turn.
    pub observed: Option<AgentStatus>,
}

impl Wait<'_> {
    /// The one predicate of every wait for a status: whether it matched, once it is over.
    fn end(&mut self, state: &PaneState) -> Result<Option<bool>, Error> {
        state.check_is_live()?;
        let has_begun = self.turn.as_mut().map(|turn| turn.follow(state)).transpose()?;
        let is_pause = self.through_reset && !state.is_busy() && state.is_going_on();
        let Some(status) = state.status().filter(|_| !is_pause) else { return Ok(None) };
        let rests = status.is_resting();
        let stands_in = rests && self.statuses.contains(&AgentStatus::Idle) && (self.takes_done_for_idle)();
        let matches = (stands_in || self.statuses.contains(&status))
            && has_begun.unwrap_or(!rests || state.is_at_rest());
        Ok((matches || state.has_held_prompts()).then_some(matches))
    }
}

impl TurnWatch {
    /// `before` is the status from before the prompt was submitted.
    pub fn new(ticket: &Ticket, before: Option<AgentStatus>) -> TurnWatch {
        TurnWatch { key: ticket.key.clone(), last: before, observed: None }
    }

    /// Whether it has started.
    fn follow(&mut self, state: &PaneState) -> Result<bool, Error> {
        let status = state.status().ok_or_else(|| state.not_running())?;
        let busy = state.is_busy().then_some(status);
        let seen = match state.prompts.get(&self.key).map(|prompt| &prompt.result) {
            Some(None) => return Ok(false),
            Some(Some(Ok(Delivery::Started))) => busy.or(Some(AgentStatus::Working)),
            Some(Some(Err(error))) if error.code != Code::Timeout => return Err(error.clone()),
            _ => busy.filter(|_| self.last != Some(status)),
        };
        (self.last, self.observed) = (Some(status), self.observed.or(seen));
        Ok(self.observed.is_some())
    }
}

#[derive(Default)]
pub struct Waits {
    pub statuses: Tally,
    pub prompts: Tally,
    pub starts: Tally,
}

#[derive(Default)]
pub struct Tally(Rc<()>);

impl Tally {
    /// The caller counts until it drops what this gives.
    pub fn join(&self) -> Rc<()> {
        self.0.clone()
    }

    pub fn count(&self) -> usize {
        Rc::strong_count(&self.0) - 1
    }
}

impl Pane {
    /// Whether its agent could come to have one of these statuses. One that has just started gets time to report.
    pub async fn can_come_to(&self, statuses: &[AgentStatus]) -> Result<bool, Error> {
        self.until_greeted().await;
        let age = self.state().running().map_or(FIRST_REPORT, |resident| now().since(resident.started));
        self.within(FIRST_REPORT.saturating_sub(age), |state| state.can_come_to(statuses)).await
    }

    /// False at the deadline, and on a held queue. It fails when the pane ends, or once it is clear that no such status will come.
    pub async fn await_status(&self, mut wait: Wait<'_>) -> Result<bool, Error> {
        let (statuses, deadline) = (wait.statuses, Some(wait.deadline));
        let ended = self.until(deadline, |state| wait.end(state).transpose());
        let has_matched = tokio::select! {
            biased;
            ended = ended => ended?.transpose()? == Some(true),
            Ok(refusal) = self.until_hopeless(statuses) => return Err(refusal),
        };
        self.after_turn().await;
        Ok(has_matched)
    }

    async fn until_hopeless(&self, wanted: &[AgentStatus]) -> Result<Error, Error> {
        let wants_rest = wanted.iter().any(|status| status.is_resting());
        let rests_unseen = |state: &PaneState| {
            wants_rest
                && state.status() == Some(AgentStatus::Unknown)
                && state.is_at_rest()
                && !state.can_come_to(&[AgentStatus::Idle])
        };
        loop {
            self.until(None, |state| (!state.can_come_to(wanted) || rests_unseen(state)).then_some(()))
                .await?;
            if !self.can_come_to(wanted).await? {
                break;
            }
            let seen = self.state().screen_revision;
            let moves =
                |state: &PaneState| (state.screen_revision != seen || !rests_unseen(state)).then_some(());
            if self.until_drawn(Some(Instant::now() + STILL), moves).await?.is_none() {
                break;
            }
        }
        let wanted: Vec<_> = wanted.iter().map(|status| status.as_str()).collect();
        let state = self.state();
        Ok(Code::UnsupportedCapability.error(format!(
            "the wait would never end: the status of {} is {}, and nothing that hive can trust says when it is {}",
            state.agent_or_command(),
            state.status_word(),
            wanted.join(" or "),
        )))
    }
}

impl PaneState {
    /// True without an agent, since any may be started there.
    pub fn can_come_to(&self, statuses: &[AgentStatus]) -> bool {
        let can_show = |resident: &Resident| statuses.iter().any(|status| resident.can_show(*status));
        self.running().is_none_or(can_show)
    }
}
