//! Answering hooks. The provider says where the agent stands, the host picks an answer, the provider words it
//! and the hook prints it.

mod asking;
mod context;
mod line;

use std::rc::Rc;
use std::time::Duration;

use hive_agents::observe::{Errand, Hearing, Hooked, Moment, Observation};
use hive_core::Millis;
use hive_core::authority::{Channel, Evidence, Signal};
use hive_core::event::Event;
use hive_protocol::methods::HookReply;
use tokio::sync::oneshot;
use tokio::time::timeout;

pub use self::line::{Line, Printed};
use super::Pane;
use super::prompts::handover;
use crate::now;
use crate::server::connection::{Call, Connection};

/// How long a hook waits for the provider, which takes this long only while it is compiled.
const PROVIDER_PATIENCE: Duration = Duration::from_secs(3);

/// Gives a hook of the pane's own agent to its provider. The answer follows the reply.
pub fn take(call: &Call<'_>, pane: &Rc<Pane>, event: String, payload: Vec<u8>, at: Millis) -> HookReply {
    let state = pane.state();
    let Some(resident) = state.running() else { return HookReply::default() };
    let (sender, hearing) = oneshot::channel();
    let is_sound = resident.is_observed() && resident.observed.fault.is_none();
    let may_go_on = is_sound && state.prompts.pending().next().is_some();
    let heard = Box::new(move |hearing| drop(sender.send(hearing)));
    resident.hear_hook(Errand::Hear(Hooked { event, payload, at, may_go_on, heard }));
    if !is_sound {
        return HookReply::default();
    }
    let pane = pane.clone();
    call.after_reply(move |connection| answer(pane, connection, hearing, may_go_on));
    HookReply { output: None, wait_ms: Some(PROVIDER_PATIENCE.as_millis() as u64) }
}

async fn answer(
    pane: Rc<Pane>,
    connection: Connection,
    mut hearing: oneshot::Receiver<Hearing>,
    may_go_on: bool,
) {
    let (connection, hearing) = match timeout(PROVIDER_PATIENCE, &mut hearing).await {
        Ok(hearing) => (Some(connection), hearing),
        Err(_) => {
            // The agent goes on without an answer. What its hook said still counts.
            drop(connection);
            (None, hearing.await)
        }
    };
    let Ok(Hearing { hook, moment, events }) = hearing else { return };
    let line = Line::new(pane.clone(), hook, connection);
    match moment {
        Moment::FreshContext => context::supply(&pane, line, true).await,
        Moment::Prompt => context::supply(&pane, line, false).await,
        Moment::Asking { wait, holds_dialog } => asking::ask(&pane, line, wait, holds_dialog, &events).await,
        Moment::Stopping if may_go_on => {
            if !handover::hand_over(&pane, line).await {
                believe(&pane, events);
            }
        }
        Moment::Stopping => {}
        Moment::Other => asking::take_note(&pane, &events),
    }
}

fn believe(pane: &Rc<Pane>, events: Vec<Event>) {
    pane.update(|state| state.resident.as_mut().map(|resident| resident.take_in(Observation::Hook(events))));
}

/// An agent that takes a hook's answer goes on working, and fires no hook to say so.
pub fn note_going_on(pane: &Rc<Pane>, at: Millis) {
    let evidence = Evidence::Provider { channel: Channel::Hook, at: Some(at), signal: Signal::Working };
    pane.update(|state| state.resident.as_mut().map(|resident| resident.detector.evidence(evidence, now())));
}
