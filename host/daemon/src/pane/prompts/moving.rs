//! Moving a pane's queue to another pane, and leaving its agent's work to that one.

use std::rc::Rc;

use hive_protocol::methods::QueueState;
use hive_protocol::{Code, Error, PaneId};

use super::{Prompt, Prompts};
use crate::pane::{Pane, PaneState, approvals};

pub fn handed_over(heir: PaneId) -> String {
    format!("handed over to pane {heir}")
}

impl Prompts {
    /// One is on its way into the agent.
    pub fn is_sending(&self) -> bool {
        self.pending().any(|prompt| prompt.typed.is_some())
    }
}

impl Pane {
    /// While it is frozen, no prompt goes. That is not stored: whoever moves the queue freezes it again after a crash.
    pub fn freeze_queue(self: &Rc<Self>, is_frozen: bool) {
        self.update(|state| state.prompts.is_frozen = is_frozen);
    }

    /// The prompts that wait join the end of the other's queue. After a crash in between, their keys keep a second
    /// call from adding them again.
    pub fn move_queue_to(self: &Rc<Self>, heir: &Rc<Pane>) -> Result<(), Error> {
        let store = &self.context.store;
        // A question for a supervisor is about that one's own workers.
        let moves = |it: &&Prompt| it.state() == Some(QueueState::Waiting) && !approvals::is_outdated(it);
        let leaving: Vec<Prompt> = self.state().prompts.pending().filter(moves).cloned().collect();
        let copy = |prompt: &Prompt| Prompt {
            text: prompt.text.clone(),
            patience: prompt.patience,
            force: prompt.force,
            ..Prompt::blank(heir.id, format!("hive-moved-{}", prompt.id()))
        };
        heir.update(|PaneState { prompts, .. }| {
            let copies: Vec<_> =
                leaving.iter().map(copy).filter(|it| prompts.get(&it.key).is_none()).collect();
            store.put_all(&copies)?;
            prompts.all.extend(copies);
            prompts.has_changed = true;
            Ok::<_, Error>(())
        })?;
        let receipt = |prompt: &Prompt, id: String| {
            let pane = heir.id;
            let why = format!(
                "the prompt was handed over to pane {pane}; `hive read {pane} --prompt {id}` gives its reply"
            );
            let moved = Code::Conflict.error(why).with("moved_to", pane.to_string()).with("prompt_id", id);
            Prompt {
                text: String::new(),
                typed: None,
                reply: None,
                result: Some(Err(moved)),
                ..prompt.clone()
            }
        };
        let mut receipts: Vec<_> = leaving.iter().map(|it| receipt(it, copy(it).id())).collect();
        // The heir's first prompt finishes the work of the one that was cut off.
        let cut_off = self.state().prompts.cut_off().cloned();
        receipts.extend(cut_off.zip(heir.receipt().prompt_id).map(|(prompt, id)| receipt(&prompt, id)));
        store.put_all(&receipts)?;
        self.update(|PaneState { prompts, .. }| {
            for prompt in &mut prompts.all {
                receipts.iter().find(|it| it.key == prompt.key).inspect(|it| prompt.clone_from(it));
            }
            prompts.has_changed = true;
            prompts.leave_halt_to(store, heir.id);
        });
        self.note_until_next_turn(handed_over(heir.id));
        Ok(())
    }

    /// Shows a note until its agent starts another turn.
    pub fn note_until_next_turn(self: &Rc<Self>, note: String) {
        self.set_note(note.clone());
        let turns = |state: &PaneState| state.running().map(|it| it.verdict().turns_started);
        let (pane, before) = (self.clone(), turns(&self.state()));
        self.spawn(async move {
            if pane.until(None, |state| (turns(state) > before).then_some(())).await.is_ok() {
                pane.update(|state| state.record.note.take_if(|shown| *shown == note));
            }
        });
    }
}
