//! Listing and changing the prompts that wait.

use std::rc::Rc;

use hive_protocol::methods::{Done, Queue, QueueCancel, QueueEdit, QueueList, QueueRetry, ThePrompt};
use hive_protocol::{Code, Error, frame};

use super::Serve;
use crate::pane::Pane;
use crate::pane::prompts::queue;
use crate::server::connection::Call;

/// What is left of each text when the list is too long for a frame. The first that fits is taken.
const SHORTER_BYTES: [usize; 3] = [16 << 10, 1 << 10, 64];

impl Serve for QueueList {
    async fn serve(self, call: &Call<'_>) -> Result<Queue, Error> {
        let panes = match &self.pane {
            Some(pane) => vec![call.daemon.find(pane)?],
            None => call.daemon.panes(),
        };
        let mut prompts: Vec<_> = panes.iter().flat_map(|pane| queue::list(&pane.state())).collect();
        for longest in SHORTER_BYTES {
            if frame::encode(&prompts).len() < frame::MAX_BYTES - 4096 {
                break;
            }
            for prompt in prompts.iter_mut().filter(|prompt| prompt.text.len() > longest) {
                prompt.text.truncate(prompt.text.floor_char_boundary(longest));
                prompt.cut = true;
            }
        }
        Ok(Queue { prompts })
    }
}

impl Serve for QueueEdit {
    async fn serve(self, call: &Call<'_>) -> Result<ThePrompt, Error> {
        let (pane, key) = find(call, &self.id)?;
        pane.update(|state| state.prompts.edit(&call.daemon.store, &key, self.text))?;
        listed(&pane, &key)
    }
}

impl Serve for QueueCancel {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let (pane, key) = find(call, &self.id)?;
        pane.update(|state| state.prompts.cancel(&call.daemon.store, &key))?;
        Ok(Done {})
    }
}

impl Serve for QueueRetry {
    async fn serve(self, call: &Call<'_>) -> Result<ThePrompt, Error> {
        let (pane, key) = find(call, &self.id)?;
        listed(&pane, &queue::retry(&pane, &key, self.force)?)
    }
}

/// A listed prompt's pane and key.
fn find(call: &Call<'_>, id: &str) -> Result<(Rc<Pane>, String), Error> {
    let found = call.daemon.panes().into_iter().find_map(|pane| {
        let state = pane.state();
        let prompt = state.prompts.all().iter().find(|it| it.state().is_some() && it.id() == id)?;
        Some((pane.clone(), prompt.key.clone()))
    });
    found.ok_or_else(|| Code::NotFound.error(format!("no prompt {id:?} is queued; it may have been sent")))
}

fn listed(pane: &Pane, key: &str) -> Result<ThePrompt, Error> {
    let state = pane.state();
    let id = state.prompts.get(key).map(|prompt| prompt.id());
    let prompt = queue::list(&state).into_iter().find(|prompt| Some(&prompt.id) == id.as_ref());
    prompt.map(|prompt| ThePrompt { prompt }).ok_or_else(|| Code::NotFound.error("the prompt has been sent"))
}
