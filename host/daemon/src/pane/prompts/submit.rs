//! The one way in for a prompt. Its caller hears whether it started, was queued or was refused.

use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::{AgentStatus, Delivery};
use hive_protocol::{Code, Error};
use tokio::time::Instant;

use super::{Obstacle, Prompt, send};
use crate::base::random;
use crate::now;
use crate::pane::{Pane, PaneState};

/// A dialog that was just answered, or a draft that was just entered, gets this long to go.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Offer {
    pub text: String,
    /// A key that the pane has had lately changes nothing.
    pub key: Option<String>,
    /// How long the agent may take to be ready, and again to start its turn.
    pub patience: Option<Duration>,
    /// It is typed although the agent's status is unknown.
    pub force: bool,
    /// The caller may mean it for a shell or another program.
    pub is_for_any_program: bool,
}

/// Stands for a prompt that was taken.
pub struct Ticket {
    pub key: String,
    pub id: String,
    /// Otherwise it was entered as a line, since no agent's process is seen.
    is_stored: bool,
}

/// Takes a prompt once the agent is ready for it or busy with a turn. Until then nothing has happened, so this
/// can be cancelled.
pub async fn submit(pane: &Rc<Pane>, offer: Offer) -> Result<Ticket, Error> {
    pane.until_greeted().await;
    pane.update(|state| state.recognise(pane));
    let key = offer.key.clone().unwrap_or_else(random::hex);
    let ticket = Ticket { id: Prompt::blank(pane.id, key.clone()).id(), key, is_stored: true };
    if pane.state().prompts.get(&ticket.key).is_some() {
        return Ok(ticket);
    }
    if pane.state().running().is_none() {
        check_takes_a_line(&pane.state(), &offer)?;
        send::enter_line(pane, &offer.text, offer.key).await?;
        return Ok(Ticket { is_stored: false, ..ticket });
    }
    let prompt = Prompt::new(pane.id, offer.text, Some(ticket.key.clone()))?;
    let prompt = Prompt { patience: offer.patience.unwrap_or(prompt.patience), force: offer.force, ..prompt };
    await_room(pane, &prompt).await?;
    admit(pane, prompt).map(|()| ticket)
}

/// For the methods that enter a line in any terminal. None where that line is no prompt.
pub async fn submit_if_agent(pane: &Rc<Pane>, text: &str) -> Option<Result<(), Error>> {
    pane.update(|state| state.recognise(pane));
    pane.state().status().filter(|_| !text.is_empty())?;
    let taken = submit(pane, Offer { text: text.to_owned(), ..Offer::default() }).await;
    Some(taken.map(drop).map_err(|error| Code::SendFailed.error(error.message)))
}

/// Stores a prompt whatever the agent is doing. It goes once nothing is in its way.
pub(super) fn admit(pane: &Rc<Pane>, prompt: Prompt) -> Result<(), Error> {
    pane.update(|state| match state.running() {
        Some(_) if state.prompts.get(&prompt.key).is_some() => Ok(()),
        Some(_) => state.prompts.push(&pane.daemon.store, prompt),
        None => Err(state.not_running()),
    })
}

fn check_takes_a_line(state: &PaneState, offer: &Offer) -> Result<(), Error> {
    let id = state.record.id;
    if state.hold().is_some() {
        // An agent that only a report tells of has no input box that a courier could watch.
        state.check_is_not_held_blocked()
    } else if !offer.is_for_any_program {
        Err(Code::AgentNotReady.error(format!("nothing was sent: no agent runs in pane {id}")))
    } else if state.detected_agent().is_some() {
        Err(state.not_running())
    } else if state.prompts.expects_agent {
        Err(Code::AgentNotRunning.error(format!(
            "nothing was sent: the agent in pane {id} has left, and a shell would run the text; \
             `hive ctl keys` types there"
        )))
    } else {
        Ok(())
    }
}

async fn await_room(pane: &Pane, prompt: &Prompt) -> Result<(), Error> {
    let deadline = Instant::now() + prompt.patience.max(GRACE);
    let hindrance = |state: &PaneState| hindrance(state, prompt);
    if !prompt.force && !pane.can_come_to(&[AgentStatus::Idle]).await? {
        let dialog = hindrance(&pane.state()).filter(|obstacle| matches!(obstacle, Obstacle::Dialog(_)));
        return Err(dialog.unwrap_or(Obstacle::Unknown).refusal());
    }
    let is_acceptable = |state: &PaneState| match hindrance(state) {
        None => state.prompts.pending().next().is_none() || state.running().is_none(),
        Some(obstacle) => obstacle == Obstacle::Working,
    };
    let is_stuck = |state: &PaneState| hindrance(state).is_some_and(|obstacle| obstacle.needs_a_person());
    loop {
        let look = |state: &PaneState| (is_acceptable(state) || is_stuck(state)).then_some(());
        let is_late = pane.until(Some(deadline), look).await?.is_none();
        if is_late || !pane.within(GRACE, |state| !is_stuck(state)).await? {
            let behind = || Code::AgentNotReady.error("nothing was sent: an earlier prompt has yet to start");
            return Err(hindrance(&pane.state()).map_or_else(behind, |obstacle| obstacle.refusal()));
        }
        // Keys that have yet to show may be a draft.
        let unechoed = pane.state().typing.echoed_by().since(now());
        if !unechoed.is_zero() && hindrance(&pane.state()).is_none() && Instant::now() < deadline {
            pane.within(unechoed.min(GRACE), is_stuck).await?;
        } else if is_acceptable(&pane.state()) {
            return Ok(());
        }
    }
}

impl Ticket {
    /// What became of the prompt. One that something holds back counts as queued.
    pub async fn delivery(&self, pane: &Pane) -> Result<Delivery, Error> {
        if !self.is_stored {
            return Ok(Delivery::Entered);
        }
        let delivery = pane.until(None, |state| match state.prompts.get(&self.key) {
            Some(Prompt { result: Some(result), .. }) => Some(result.clone()),
            Some(prompt @ Prompt { typed: None, .. }) => {
                hindrance(state, prompt).map(|_| Ok(Delivery::Queued))
            }
            Some(prompt) => prompt.is_handed().then_some(Ok(Delivery::Queued)),
            None => Some(Err(Code::SendFailed.error("the prompt was withdrawn"))),
        });
        delivery.await?.expect("there is no deadline")
    }
}

fn hindrance(state: &PaneState, prompt: &Prompt) -> Option<Obstacle> {
    let is_typing = state.prompts.pending().any(|prompt| prompt.typed.is_some_and(|typed| !typed.by_hook));
    Obstacle::to(prompt, state, state.running()?).filter(|obstacle| match obstacle {
        // The draft may be an earlier prompt on its way in.
        Obstacle::Draft(_) | Obstacle::Menu => !is_typing,
        Obstacle::Leftover => false,
        _ => true,
    })
}
