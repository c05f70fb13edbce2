//! Answering hooks. The provider says where the agent stands, the host picks an answer, the provider words it
//! and the hook prints it.

mod asking;

mod line;

use std::rc::Rc;
use std::time::Duration;

use hive_agents::observe::{Errand, Hearing, HookAnswer, Hooked, Moment, Observation};
use hive_core::authority::{Channel, Evidence, Signal};
use hive_core::event::{Event, EventKind};
use hive_core::{Millis, Outcome};
use tokio::sync::oneshot;
use tokio::time::timeout;

pub use self::line::{HookEnd, Line, Printed};
use super::prompts::handover;
use super::{Briefing, Pane};
use crate::base::now;

/// Limit on hooks: a hook's wait for the provider. Then the agent goes on without it.
///
/// How long a hook waits for the provider, which takes this long only while it is compiled.
pub const PROVIDER_PATIENCE: Duration = Duration::from_secs(3);

/// A hook that the provider is reading.
pub struct Heard {
    pane: Rc<Pane>,
    hearing: oneshot::Receiver<Hearing>,
    may_go_on: bool,
}

impl Pane {
    /// Gives a hook of its own agent to the provider. None if no answer can follow.
    pub fn hear_hook(self: &Rc<Self>, event: String, payload: Vec<u8>, at: Millis) -> Option<Heard> {
        let (state, (sender, hearing)) = (self.state(), oneshot::channel());
        let resident = state.running()?;
        let is_sound = resident.is_observed() && resident.observed.fault.is_none();
        let may_go_on = is_sound && state.prompts.pending().next().is_some();
        let heard = Box::new(move |hearing| drop(sender.send(hearing)));
        resident.hear_hook(Errand::Hear(Hooked { event, payload, at, may_go_on, heard }));
        is_sound.then(|| Heard { pane: self.clone(), hearing, may_go_on })
    }
}

pub async fn answer(Heard { pane, mut hearing, may_go_on }: Heard, end: impl HookEnd) {
    let (end, hearing) = match timeout(PROVIDER_PATIENCE, &mut hearing).await {
        Ok(hearing) => (Some(end), hearing),
        Err(_) => {
            // The agent goes on without an answer. What its hook said still counts.
            drop(end);
            (None, hearing.await)
        }
    };
    let Ok(Hearing { hook, moment, events }) = hearing else { return };
    let line = Line::new(pane.clone(), hook, end);
    match moment {
        Moment::FreshContext => brief(&pane, line, true).await,
        Moment::Prompt => brief(&pane, line, false).await,
        Moment::Asking { wait, holds_dialog } => asking::ask(&pane, line, wait, holds_dialog, &events).await,
        Moment::Stopping if may_go_on => {
            let is_cut_short = |event: &Event| matches!(event.kind, EventKind::TurnEnded { outcome, .. } if outcome != Outcome::Finished);
            if events.iter().any(is_cut_short) || !handover::hand_over(&pane, line).await {
                believe(&pane, events);
            }
        }
        Moment::Stopping => {}
        Moment::Other => asking::take_note(&pane, &events),
    }
}

async fn brief(pane: &Pane, line: Line<impl HookEnd>, is_fresh: bool) {
    let news = [pane.host.briefing(pane, is_fresh), pane.untold_asides().filter(|_| !is_fresh)];
    let Some(Briefing { text, told }) = news.into_iter().flatten().reduce(Briefing::and) else { return };
    let Some(output) = line.word(HookAnswer::Context(text)).await else { return };
    if line.print(output).await == Printed::Yes && !pane.state().closed {
        told();
    }
}

fn believe(pane: &Rc<Pane>, events: Vec<Event>) {
    pane.update(|state| state.resident.as_mut().map(|resident| resident.take_in(Observation::Hook(events))));
}

/// An agent that takes a hook's answer goes on working, and fires no hook to say so.
pub(super) fn note_going_on(pane: &Rc<Pane>, at: Millis) {
    let evidence = Evidence::Provider { channel: Channel::Hook, at: Some(at), signal: Signal::Working };
    pane.update(|state| state.resident.as_mut().map(|resident| resident.detector.evidence(evidence, now())));
}
