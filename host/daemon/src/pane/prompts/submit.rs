//! The one way in for a prompt. Its caller hears whether it started, was queued or was refused.

use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::{AgentStatus, Delivery};
use hive_protocol::{Code, Error};
use tokio::time::Instant;

use super::Obstacle;
use crate::base::{now, random};
use crate::pane::{Pane, PaneState, Prompt};

/// A dialog that was just answered, or a draft that was just entered, gets this long to go.
const GRACE: Duration = Duration::from_secs(2);

pub struct Offer {
    pub text: String,
    /// A key that the pane has had lately changes nothing.
    pub key: Option<String>,
    /// How long the agent may take to be ready, and again to start its turn.
    pub patience: Option<Duration>,
    /// It is typed although the agent's status is unknown.
    pub force: bool,
    pub policy: Policy,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Policy {
    /// Taken once the agent is ready for it or busy with a turn, and refused if that needs a person.
    WhenReady,
    /// The same, but where no agent runs it is entered as a line.
    AnyProgram,
    /// Taken whatever the agent is doing. It goes once nothing is in its way, and never jumps a held queue.
    Queue,
    /// The same, but it belongs to the turn that runs or was just cut short, so it goes before all that wait.
    First,
}

impl Offer {
    pub fn of(text: String) -> Offer {
        Offer { text, key: None, patience: None, force: false, policy: Policy::WhenReady }
    }

    pub fn queued(text: String, key: Option<String>) -> Offer {
        Offer { key, policy: Policy::Queue, ..Offer::of(text) }
    }
}

/// Stands for a prompt that was taken.
pub struct Ticket {
    pub key: String,
    pub id: String,
    /// Otherwise it was entered as a line, since no agent's process is seen.
    is_stored: bool,
}

impl Pane {
    /// Until it returns nothing has happened, so it can be cancelled.
    pub async fn submit(self: &Rc<Self>, offer: Offer) -> Result<Ticket, Error> {
        self.until_greeted().await;
        self.recognise();
        let key = offer.key.clone().unwrap_or_else(random::hex);
        let ticket = Ticket { id: Prompt::blank(self.id, key.clone()).id(), key, is_stored: true };
        if self.state().prompts.get(&ticket.key).is_some() {
            return Ok(ticket);
        }
        let is_personal = matches!(offer.policy, Policy::WhenReady | Policy::AnyProgram);
        if self.state().running().is_none() && is_personal {
            check_takes_a_line(&self.state(), &offer)?;
            self.enter_line(&offer.text, offer.key).await?;
            return Ok(Ticket { is_stored: false, ..ticket });
        }
        let prompt = Prompt::new(self.id, offer.text, Some(ticket.key.clone()))?;
        let prompt = Prompt {
            patience: offer.patience.unwrap_or(prompt.patience),
            force: offer.force,
            is_personal,
            ..prompt
        };
        if is_personal {
            await_room(self, &prompt).await?;
        }
        self.update(|state| match state.running() {
            Some(_) if state.prompts.get(&prompt.key).is_some() => Ok(ticket),
            Some(_) if offer.policy == Policy::First => {
                state.prompts.put_first(&self.context.store, prompt).map(|()| ticket)
            }
            // Its time counts from here, since it may have waited for the turn's end.
            Some(_) => {
                state.prompts.push(&self.context.store, Prompt { accepted: now(), ..prompt }).map(|()| ticket)
            }
            None => Err(state.not_running()),
        })
    }

    /// For the methods that enter a line in any terminal. None where that line is no prompt.
    pub async fn submit_if_agent(self: &Rc<Self>, text: &str) -> Option<Result<(), Error>> {
        self.recognise();
        self.state().status().filter(|_| !text.is_empty())?;
        let taken = self.submit(Offer::of(text.to_owned())).await;
        Some(taken.map(drop).map_err(|error| Code::SendFailed.error(error.message)))
    }
}

fn check_takes_a_line(state: &PaneState, offer: &Offer) -> Result<(), Error> {
    let id = state.record.id;
    if state.hold().is_some() {
        // An agent that only a report tells of has no input box that a courier could watch.
        state.check_is_not_held_blocked()
    } else if offer.policy != Policy::AnyProgram {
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
    if !prompt.force && !pane.state().is_asleep() && !pane.can_come_to(&[AgentStatus::Idle]).await? {
        let dialog = hindrance(&pane.state()).filter(|obstacle| matches!(obstacle, Obstacle::Dialog(_)));
        return Err(dialog.unwrap_or(Obstacle::Unknown).refusal());
    }
    let is_acceptable = |state: &PaneState| match hindrance(state) {
        _ if state.prompts.awaits_reset() => true,
        None => state.prompts.due().is_none() || state.running().is_none(),
        // Its place in the queue must not depend on how long an agent takes to wake.
        Some(obstacle) => matches!(obstacle, Obstacle::Working | Obstacle::Asleep) || state.is_waking(),
    };
    let is_stuck = |state: &PaneState| {
        !state.prompts.awaits_reset() && hindrance(state).is_some_and(|obstacle| obstacle.needs_a_person())
    };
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
            Some(Prompt { typed: None, .. }) if state.has_held_prompts() => Some(Ok(Delivery::Queued)),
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
