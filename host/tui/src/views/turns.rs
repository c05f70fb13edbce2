//! An agent's turns, to look into and to take back.

use hive_protocol::condition::time_in_words;
use hive_protocol::methods::{Rewound, TurnList, TurnRedo, TurnRow, TurnUndo};
use hive_protocol::{Event, PaneId};
use ratatui::style::Style;

use super::ledger::{Ledger, Subject, facts};
use super::open_work;
use crate::key::Key;
use crate::screen::{Canvas, Context};
use crate::text::counted;

pub struct Turns {
    pub pane: PaneId,
}

impl Subject for Turns {
    type Row = TurnRow;
    const HEADINGS: &[&str] = &["Turn", "Outcome", "Began", "Files", "Prompt"];
    const KEYS: &[(&str, &str)] = &[("Enter", "changes"), ("u", "undo back to here"), ("R", "redo")];
    const WHEN_EMPTY: &str = "It has had no turn yet";

    fn title(&self, canvas: &Canvas) -> String {
        format!("Turns · {}", canvas.model.label(self.pane))
    }

    fn ask(&self, context: &mut Context) {
        let request = TurnList { pane: self.pane.into(), after: None };
        Ledger::<Turns>::fill(context, request, |list| list.turns.into_iter().rev().collect());
    }

    fn is_news(event: &Event) -> bool {
        matches!(event, Event::PaneAgentStatusChanged(_))
    }

    fn id(turn: &TurnRow) -> String {
        turn.turn.to_string()
    }

    fn cells(turn: &TurnRow, canvas: &Canvas) -> (Vec<String>, Style) {
        let (began, files) = (time_in_words(turn.started_ms, canvas.now_ms), turn.files.len().to_string());
        let cells = vec![
            turn.turn.to_string(),
            turn.standing().to_owned(),
            began,
            files,
            turn.prompt.clone().unwrap_or_default(),
        ];
        (cells, if turn.undone { canvas.theme.muted } else { canvas.theme.text })
    }

    fn details(turn: &TurnRow) -> String {
        let (files, skipped) = (turn.files.join(", "), turn.skipped.join(", "));
        facts([
            ("No checkpoint", turn.problem.as_deref()),
            ("Files", Some(&files)),
            ("Left out", Some(&skipped)),
            ("Prompt", turn.prompt.as_deref()),
        ])
    }

    fn key(&self, key: Key, turn: Option<&TurnRow>, context: &mut Context) {
        let (pane, turn) = (self.pane, turn.map(|it| it.turn));
        let report = move |verb: &'static str| {
            move |rewound: Rewound, context: &mut Context| {
                context.toast(format!("{verb} {}", counted(rewound.files.len(), "file")));
                Turns { pane }.ask(context);
            }
        };
        match key {
            Key::Enter if turn.is_some() => open_work(context, pane, turn),
            Key::Char('u') => {
                context.send_then(TurnUndo { pane: pane.into(), turn, partial: false }, report("Put back"))
            }
            Key::Char('R') => {
                context.send_then(TurnRedo { pane: pane.into(), partial: false }, report("Brought back"))
            }
            _ => {}
        }
    }
}
