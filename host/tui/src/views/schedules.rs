//! The automations: when each runs next, and how its last run went.

use hive_protocol::Event;
use hive_protocol::condition::time_in_words;
use hive_protocol::methods::{
    AutomationDelete, AutomationDisable, AutomationEnable, AutomationHealth, AutomationRun, AutomationState,
    RunStatus,
};
use ratatui::style::Style;

use super::ledger::{Ledger, Subject, facts};
use super::word;
use crate::key::Key;
use crate::screen::{Canvas, Context};
use crate::widgets::Confirm;

pub struct Schedules;

impl Subject for Schedules {
    type Row = AutomationState;
    const HEADINGS: &[&str] = &["Id", "Last run", "Next", "Name"];
    const KEYS: &[(&str, &str)] = &[("Space", "on or off"), ("R", "run now"), ("x", "delete")];
    const WHEN_EMPTY: &str = "Nothing is scheduled. `hive automation create` adds a schedule";

    fn title(&self, _: &Canvas) -> String {
        "Schedules".to_owned()
    }

    fn ask(&self, context: &mut Context) {
        Ledger::<Schedules>::fill(context, AutomationHealth {}, |health| health.automations);
    }

    fn is_news(event: &Event) -> bool {
        event.name().starts_with("automation.")
    }

    fn id(it: &AutomationState) -> String {
        it.id.clone()
    }

    fn cells(it: &AutomationState, canvas: &Canvas) -> (Vec<String>, Style) {
        let time = |seconds: i64| time_in_words(seconds.cast_unsigned() * 1000, canvas.now_ms);
        let last = it.resumes_at.map(|at| format!("goes on at {}", time(at))).or(it.last_status.map(word));
        let next =
            if it.enabled { it.next_run_at.map_or("never".to_owned(), time) } else { "off".to_owned() };
        let is_failing = it.problem.is_some() || it.last_status == Some(RunStatus::Failed);
        let cells = vec![it.id.clone(), last.unwrap_or_default(), next, it.name.clone()];
        (cells, if is_failing { canvas.theme.error } else { canvas.theme.text })
    }

    fn details(it: &AutomationState) -> String {
        facts([
            ("Cannot run", it.problem.as_deref()),
            ("Last run", it.last_result.as_deref()),
            ("Prompt", Some(&it.prompt)),
        ])
    }

    fn key(&self, key: Key, it: Option<&AutomationState>, context: &mut Context) {
        let Some(AutomationState { id, name, enabled, .. }) = it.cloned() else { return };
        match key {
            Key::Char(' ') if enabled => context.send(AutomationDisable { id }),
            Key::Char(' ') => context.send(AutomationEnable { id }),
            Key::Char('R') => context.send(AutomationRun { id, idempotency_key: None }),
            Key::Char('x') | Key::Delete => {
                context.open(Confirm::new("Delete this schedule?", &name, move |it| {
                    it.send(AutomationDelete { id: id.clone() })
                }));
            }
            _ => {}
        }
    }
}
