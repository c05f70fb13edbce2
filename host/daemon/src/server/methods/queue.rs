//! Listing and changing the prompts that wait.

use std::rc::Rc;

use hive_protocol::methods::*;
use hive_protocol::{Code, Error, frame};

use crate::base::off_the_loop;
use crate::pane::Pane;
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

/// What is left of each text when the list is too long for a frame. The first that fits is taken.
const SHORTER_BYTES: [usize; 3] = [16 << 10, 1 << 10, 64];

impl Serve for QueueList {
    async fn serve(self, call: &Call<'_>) -> Result<Queue, Error> {
        let panes = match &self.pane {
            Some(pane) => vec![call.fleet.find(pane)?],
            None => call.fleet.panes(),
        };
        let mut prompts: Vec<_> = panes.iter().flat_map(|pane| pane.state().queue()).collect();
        off_the_loop(move || {
            for longest in SHORTER_BYTES {
                if frame::encode(&prompts).len() < frame::MAX_BYTES - 4096 {
                    break;
                }
                for prompt in prompts.iter_mut().filter(|prompt| prompt.text.len() > longest) {
                    prompt.text.truncate(prompt.text.floor_char_boundary(longest));
                    prompt.cut = true;
                }
            }
            Queue { prompts }
        })
        .await
    }
}

impl Serve for QueueEdit {
    async fn serve(self, call: &Call<'_>) -> Result<ThePrompt, Error> {
        let (pane, key) = find(call, &self.id)?;
        pane.edit_prompt(&key, self.text)?;
        listed(&pane, &self.id)
    }
}

impl Serve for QueueCancel {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let (pane, key) = find(call, &self.id)?;
        pane.cancel_prompt(&key)?;
        Ok(Done {})
    }
}

impl Serve for QueueRetry {
    async fn serve(self, call: &Call<'_>) -> Result<ThePrompt, Error> {
        let (pane, key) = find(call, &self.id)?;
        listed(&pane, &pane.retry_prompt(&key, self.force).await?.id)
    }
}

impl Serve for QueueResume {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        call.fleet.find(&self.pane)?.resume_queue().await.map(|()| Done {})
    }
}

/// A listed prompt's pane and key.
fn find(call: &Call<'_>, id: &str) -> Result<(Rc<Pane>, String), Error> {
    let found = call.fleet.panes().into_iter().find_map(|pane| {
        let state = pane.state();
        let prompt = state.prompts().all().iter().find(|it| it.state().is_some() && it.id() == id)?;
        Some((pane.clone(), prompt.key.clone()))
    });
    found.ok_or_else(|| Code::NotFound.error(format!("no prompt {id:?} is queued; it may have been sent")))
}

fn listed(pane: &Pane, id: &str) -> Result<ThePrompt, Error> {
    let prompt = pane.state().queue().into_iter().find(|prompt| prompt.id == id);
    prompt.map(|prompt| ThePrompt { prompt }).ok_or_else(|| Code::NotFound.error("the prompt has been sent"))
}
