//! Taking a prompt from a caller, who hears whether it started, was queued or was refused.

use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::Delivery;
use hive_protocol::{Code, Error};
use hive_term::keys::{self, Key};
use tokio::time::Instant;

use super::{Obstacle, Prompt};
use crate::now;
use crate::pane::{Pane, PaneState};

/// A dialog that was just answered, or a draft that was just entered, gets this long to go.
const GRACE: Duration = Duration::from_secs(2);

/// Stores the prompt once the agent is ready for it or busy with a turn. Until then nothing has happened,
/// so this can be cancelled.
pub async fn accept(pane: &Rc<Pane>, prompt: Prompt) -> Result<(), Error> {
    let deadline = Instant::now() + prompt.patience.max(GRACE);
    let is_acceptable = |state: &PaneState| match hindrance(state) {
        None => state.prompts.pending().next().is_none() || state.running().is_none(),
        Some(obstacle) => obstacle == Obstacle::Working,
    };
    let is_stuck = |state: &PaneState| hindrance(state).is_some_and(|obstacle| obstacle.needs_a_person());
    loop {
        let look = |state: &PaneState| (is_acceptable(state) || is_stuck(state)).then_some(());
        let is_late = pane.until(Some(deadline), look).await?.is_none();
        if is_late || !pane.within(GRACE, |state| !is_stuck(state)).await? {
            let why = hindrance(&pane.state())
                .map_or("an earlier prompt has yet to start".to_owned(), |it| it.to_string());
            return Err(Code::AgentNotReady.error(format!("nothing was sent: {why}")));
        }
        // Keys that have yet to show may be a draft.
        let unechoed = pane.state().typing.echoed_by().since(crate::now());
        if !unechoed.is_zero() && hindrance(&pane.state()).is_none() && Instant::now() < deadline {
            pane.within(unechoed.min(GRACE), is_stuck).await?;
        } else if is_acceptable(&pane.state()) {
            return pane.update(|state| match state.running() {
                Some(_) if state.prompts.get(&prompt.key).is_some() => Ok(()),
                Some(_) => state.prompts.push(&pane.daemon.store, prompt),
                None => Err(state.not_running()),
            });
        }
    }
}

/// What became of an accepted prompt. One that something holds back counts as queued.
pub async fn receipt(pane: &Pane, key: &str) -> Result<Delivery, Error> {
    let receipt = pane.until(None, |state| match state.prompts.get(key) {
        Some(Prompt { result: Some(result), .. }) => Some(result.clone()),
        Some(Prompt { typed: None, .. }) => hindrance(state).map(|_| Ok(Delivery::Queued)),
        Some(prompt) => prompt.is_handed().then_some(Ok(Delivery::Queued)),
        None => Some(Err(Code::SendFailed.error("the prompt was withdrawn"))),
    });
    receipt.await?.expect("there is no deadline")
}

/// For a pane without an agent: the text and Enter, as one write.
pub async fn enter_line(pane: &Rc<Pane>, text: &str, key: Option<String>) -> Result<(), Error> {
    pane.update(|state| state.last_request = now());
    let modes = pane.state().screen.modes;
    let paste = if text.is_empty() { Vec::new() } else { keys::paste(text, &modes) };
    pane.write(key, [paste, Key::Enter.encode(&modes)].concat()).await
}

fn hindrance(state: &PaneState) -> Option<Obstacle> {
    let is_typing = state.prompts.pending().any(|prompt| prompt.typed.is_some_and(|typed| !typed.by_hook));
    // The draft may be an earlier prompt on its way in.
    Obstacle::in_pane(state, state.running()?)
        .filter(|obstacle| !(is_typing && matches!(obstacle, Obstacle::Draft(_) | Obstacle::Menu)))
}
