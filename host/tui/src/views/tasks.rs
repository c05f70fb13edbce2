//! The board of tasks, and why each stands where it does.

use hive_protocol::methods::{Task, TaskDelete, TaskDone, TaskList, TaskMerge, TaskRelease, TaskStatus};
use hive_protocol::{Event, PaneId};
use ratatui::style::Style;

use super::ledger::{Ledger, Subject, facts};
use super::{go_to, open_work, word};
use crate::key::Key;
use crate::model::Model;
use crate::screen::{Canvas, Context};
use crate::widgets::Confirm;

pub struct Tasks;

impl Subject for Tasks {
    type Row = Task;
    const HEADINGS: &[&str] = &["Task", "Status", "Agent", "Lines", "After", "Title"];
    const KEYS: &[(&str, &str)] = &[
        ("Enter", "go to"),
        ("c", "changes"),
        ("d", "done"),
        ("L", "land"),
        ("R", "requeue"),
        ("x", "delete"),
    ];
    const WHEN_EMPTY: &str = "No tasks. `hive task add` adds one, and `hive task run` works through them";

    fn title(&self, _: &Canvas) -> String {
        "Tasks".to_owned()
    }

    fn ask(&self, context: &mut Context) {
        Ledger::<Tasks>::fill(context, TaskList::default(), |list| {
            list.tasks.into_iter().map(std::sync::Arc::unwrap_or_clone).collect()
        });
    }

    fn is_news(event: &Event) -> bool {
        event.name().starts_with("task.")
    }

    fn id(task: &Task) -> String {
        task.id.clone()
    }

    fn cells(task: &Task, canvas: &Canvas) -> (Vec<String>, Style) {
        let theme = canvas.theme;
        let style = match task.status {
            TaskStatus::Failed | TaskStatus::Blocked => theme.error,
            _ if task.waits_for.is_some() => theme.error,
            TaskStatus::Queued => theme.muted,
            TaskStatus::Done | TaskStatus::Merged => theme.good,
            _ => theme.working,
        };
        let pane = pane_of(task, canvas.model).and_then(|pane| canvas.model.summary(pane));
        let (agent, lines) = (
            pane.map(|it| it.agent.as_ref().unwrap_or(&it.label).clone()),
            pane.and_then(|it| it.changes.as_ref()?.lines()),
        );
        let cells = [
            task.id.clone(),
            word(task.status),
            agent.unwrap_or_default(),
            lines.unwrap_or_default(),
            task.deps.join(","),
            task.title.clone(),
        ];
        (cells.into(), style)
    }

    fn details(task: &Task) -> String {
        facts([
            ("Waits", task.waits_for.as_deref()),
            ("Race", task.race.as_deref()),
            ("Branch", task.branch.as_deref()),
            ("Gate", task.gate.as_deref()),
            ("Note", task.notes.last().map(String::as_str)),
            ("Output", task.outputs.last().map(String::as_str)),
            ("Prompt", task.prompt.as_deref()),
        ])
    }

    fn key(&self, key: Key, task: Option<&Task>, context: &mut Context) {
        let Some(task) = task else { return };
        let (id, env) = (task.id.clone(), context.model.client.env.clone());
        match (key, pane_of(task, context.model)) {
            (Key::Enter, Some(pane)) => go_to(context, pane),
            (Key::Char('c'), Some(pane)) => open_work(context, pane, None),
            (Key::Enter | Key::Char('c'), None) => context.toast("It has no pane"),
            (Key::Char('d'), _) => context.send(TaskDone { id, wait: false, only_wait: false, env }),
            (Key::Char('L'), _) => {
                context.call(TaskMerge { id, env }, |_: &mut Ledger<Tasks>, reply, context| match reply {
                    Ok(merged) => context.toast(format!("Landed {}", merged.task.id)),
                    Err(error) => context.fail(error),
                })
            }
            (Key::Char('R'), _) => context.send(TaskRelease { id }),
            (Key::Char('x') | Key::Delete, _) => {
                context.open(Confirm::new("Delete this task?", &task.title, move |it| {
                    it.send(TaskDelete { id: id.clone() })
                }));
            }
            _ => {}
        }
    }
}

/// A worker that has ended is no longer the assignee, but its pane stays.
fn pane_of(task: &Task, model: &Model) -> Option<PaneId> {
    let in_worktree = || model.panes().filter(|pane| Some(&pane.cwd) == task.worktree.as_ref()).last();
    task.assignee.and_then(|id| model.summary(PaneId(id))).or_else(in_worktree).map(|summary| summary.pane)
}
