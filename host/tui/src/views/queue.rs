//! The prompts that have not reached their agents.

use hive_protocol::Event;
use hive_protocol::methods::{
    QueueCancel, QueueEdit, QueueList, QueueResume, QueueRetry, QueueState, QueuedPrompt,
};
use ratatui::style::Style;

use super::go_to;
use super::ledger::{Ledger, Subject, facts};
use crate::key::Key;
use crate::screen::{Canvas, Context};
use crate::text::age;
use crate::widgets::{Confirm, Prompt};

/// A field holds no more.
const LONGEST_EDITED: usize = 60 * 1024;

pub struct Queue;

impl Subject for Queue {
    type Row = QueuedPrompt;
    const HEADINGS: &[&str] = &["Agent", "State", "Age", "Prompt"];
    const KEYS: &[(&str, &str)] =
        &[("Enter", "go to"), ("e", "edit"), ("x", "cancel"), ("R", "retry"), ("C", "go on")];
    const WHEN_EMPTY: &str = "No prompt waits";

    fn title(&self, _: &Canvas) -> String {
        "Queued prompts".to_owned()
    }

    fn ask(&self, context: &mut Context) {
        Ledger::<Queue>::fill(context, QueueList::default(), |queue| queue.prompts);
    }

    fn is_news(event: &Event) -> bool {
        matches!(
            event,
            Event::QueueChanged { .. } | Event::PaneAgentStatusChanged(_) | Event::PaneClosed { .. }
        )
    }

    fn id(prompt: &QueuedPrompt) -> String {
        prompt.id.clone()
    }

    fn cells(prompt: &QueuedPrompt, canvas: &Canvas) -> (Vec<String>, Style) {
        let waited = age(canvas.now_ms.saturating_sub(prompt.created_ms));
        let is_stuck = matches!(prompt.state, QueueState::Failed | QueueState::InDoubt);
        let cells = vec![
            canvas.model.label(prompt.pane),
            prompt.state.as_str().to_owned(),
            waited,
            prompt.text.clone(),
        ];
        (cells, if is_stuck { canvas.theme.error } else { canvas.theme.text })
    }

    fn details(prompt: &QueuedPrompt) -> String {
        facts([("Why", prompt.note.as_deref())]) + &prompt.text
    }

    fn key(&self, key: Key, prompt: Option<&QueuedPrompt>, context: &mut Context) {
        let Some(QueuedPrompt { id, pane, text, cut, .. }) = prompt.cloned() else { return };
        match key {
            Key::Enter => go_to(context, pane),
            Key::Char('e') if cut || text.len() > LONGEST_EDITED => {
                context.toast("It is too long to edit here")
            }
            Key::Char('e') => {
                context.open(Prompt::of_lines("Edit the prompt", &text, move |text, context| {
                    context.send(QueueEdit { id: id.clone(), text: text.to_owned() });
                }))
            }
            Key::Char('x') | Key::Delete => {
                let start = crate::text::fit(&text, 200);
                context.open(Confirm::new("Cancel this prompt?", &start, move |it| {
                    it.send(QueueCancel { id: id.clone() })
                }));
            }
            Key::Char('R') => context.send(QueueRetry { id, force: false }),
            Key::Char('C') => context.send(QueueResume { pane: pane.into() }),
            _ => {}
        }
    }
}
