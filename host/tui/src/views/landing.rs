//! Landing an agent's work, and what follows from how that went.

use hive_protocol::PaneId;
use hive_protocol::client::ClientError;
use hive_protocol::methods::{AgentDeliver, Landed, PaneLand, WhichRepository, WorktreeRemove};
use ratatui::text::Span;

use crate::key::Key;
use crate::screen::{Canvas, Context, Screen};
use crate::text::wrap;
use crate::widgets::{Field, dialog, row};

const WIDTH: u16 = 76;
const MOST_LINES: usize = 14;
const WAYS: [&str; 3] = ["Land its work", "Land it as one commit", "Open a pull request"];

pub struct Landing {
    pane: PaneId,
    way: usize,
    gate: Field,
    stage: Stage,
}

enum Stage {
    Asking,
    UnderWay,
    Landed(Landed),
    Stopped { why: String, follow_up: Option<String> },
}

impl Landing {
    pub fn of(pane: PaneId) -> Landing {
        Landing { pane, way: 0, gate: Field::default(), stage: Stage::Asking }
    }

    fn begin(&mut self, context: &mut Context) {
        let request = PaneLand {
            pane: self.pane.into(),
            message: None,
            gate: Some(self.gate.text().trim().to_owned()).filter(|gate| !gate.is_empty()),
            into: None,
            squash: self.way == 1,
            pr: self.way == 2,
            env: context.model.client.env.clone(),
            idempotency_key: None,
        };
        self.stage = Stage::UnderWay;
        context.call(request, |this: &mut Landing, reply, _| {
            this.stage = match reply {
                Ok(landed) => Stage::Landed(landed),
                Err(ClientError::Refused(error)) => {
                    Stage::Stopped { follow_up: error.follow_up().map(str::to_owned), why: error.message }
                }
                Err(error) => Stage::Stopped { why: error.to_string(), follow_up: None },
            }
        });
    }
}

impl Screen for Landing {
    fn draw(&mut self, canvas: &mut Canvas) {
        let state = canvas.model.summary(self.pane).and_then(|pane| pane.landing.as_ref());
        let (text, keys): (String, &[_]) = match &self.stage {
            Stage::Asking => (
                format!("{}\n \n ", WAYS[self.way]),
                &[("Enter", "go"), ("Tab", "another way"), ("Esc", "cancel")],
            ),
            Stage::UnderWay => {
                (state.map_or("landing", |it| &it.words).to_owned(), &[("Esc", "leave it running")])
            }
            Stage::Landed(Landed { url, branch, into, worktree, .. }) => (
                url.clone().unwrap_or_else(|| format!("{branch} is on {into}")),
                &[("x", "close the pane and remove its worktree"), ("Esc", "keep them")]
                    [usize::from(worktree.is_none())..],
            ),
            Stage::Stopped { why, follow_up } => (
                why.clone(),
                &[("s", "send it to the agent"), ("Esc", "close")][usize::from(follow_up.is_none())..],
            ),
        };
        let mut lines = wrap(&text, usize::from(canvas.area.width.clamp(5, WIDTH)) - 4);
        // The first says what happened, and a program's last words say why.
        lines.drain(lines.len().min(1)..lines.len().saturating_sub(MOST_LINES).max(lines.len().min(1)));
        let title = format!("Land {}", canvas.model.label(self.pane));
        let area = dialog(canvas, &title, (WIDTH, lines.len() as u16 + 2), keys);
        for (index, line) in lines.into_iter().enumerate() {
            canvas.render(Span::styled(line, canvas.theme.text), row(area, index));
        }
        if matches!(self.stage, Stage::Asking) {
            self.gate.draw(
                canvas,
                row(area, 2),
                "A command that must pass first, in place of hive.gate",
                true,
            );
        }
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        match (&self.stage, key) {
            (_, Key::Esc | Key::Ctrl('c')) => context.close(),
            (Stage::Asking, Key::Enter) => self.begin(context),
            (Stage::Asking, Key::Tab) => self.way = (self.way + 1) % WAYS.len(),
            (Stage::Asking, _) => _ = self.gate.key(key),
            (Stage::Landed(Landed { worktree: Some(path), .. }), Key::Char('x')) => {
                let which =
                    WhichRepository { env: context.model.client.env.clone(), ..WhichRepository::default() };
                let removal = WorktreeRemove {
                    path: path.clone(),
                    force: false,
                    closing: Some(self.pane.into()),
                    which,
                };
                context.send_then(removal, |_, context| context.close_all());
            }
            (Stage::Stopped { follow_up: Some(text), .. }, Key::Char('s')) => {
                let (pane, text) = (self.pane.into(), text.clone());
                let prompt = AgentDeliver {
                    pane,
                    text,
                    timeout_ms: None,
                    idempotency_key: None,
                    force: false,
                    agent_only: true,
                };
                context.send_then(prompt, |_, context| context.close_all());
            }
            _ => {}
        }
    }

    fn paste(&mut self, text: &str, _: &mut Context) {
        self.gate.paste(text);
    }
}
