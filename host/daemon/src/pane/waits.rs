//! The requests that wait on a pane: counting them, and refusing those that could never end.

use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::AgentStatus;
use hive_protocol::{Code, Error};
use tokio::time::Instant;

use super::{Pane, PaneState, Resident};
use crate::now;

/// An agent that reports its own status has this long after its start to do so for the first time.
const FIRST_REPORT: Duration = Duration::from_secs(2);
/// An agent whose screen stays as it is for this long is not on its way to a dialog.
const STILL: Duration = Duration::from_secs(2);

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

    /// Waits for `wait`, unless it turns out that none of the `wanted` statuses will come.
    pub async fn unless_hopeless<T>(
        &self,
        wanted: &[AgentStatus],
        wait: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        tokio::select! {
            biased;
            ended = wait => ended,
            Ok(refusal) = self.until_hopeless(wanted) => Err(refusal),
        }
    }

    async fn until_hopeless(&self, wanted: &[AgentStatus]) -> Result<Error, Error> {
        let wants_rest = wanted.iter().any(|status| matches!(status, AgentStatus::Idle | AgentStatus::Done));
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
