//! How an agent is to start. All that was typed stays when the start fails.

use std::collections::BTreeMap;

use hive_protocol::methods::{AgentOption, AgentSpawn, KnownAgent, LaunchProfile, Origin, OwnWorktree};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::folder;
use crate::agents::parts::{Chooser, Chose, Frame, Notice, Row, Rows, padded};
use crate::agents::settings::without_choice;
use crate::agents::{go_to, probing};
use crate::key::{Key, Mouse, MouseKind};
use crate::model::Model;
use crate::screen::{Canvas, Context, Screen};
use crate::text::fit;
use crate::theme::Theme;
use crate::widgets::Field;

const WIDTH: u16 = 72;
const LABEL_WIDTH: u16 = 17;

/// Each with its label, and what it means when left empty.
const TEXTS: [(&str, &str); 4] = [
    ("Prompt", "none; the agent waits for you"),
    ("Folder", "the workspace's"),
    ("Worktree", "none; name a branch to get one"),
    ("Name", "none"),
];
const PROMPT: usize = 0;
const FOLDER: usize = 1;
const WORKTREE: usize = 2;
const NAME: usize = 3;

pub struct Form {
    agent: KnownAgent,
    profile: Option<LaunchProfile>,
    texts: [Field; 4],
    /// For this launch alone.
    choices: BTreeMap<String, String>,
    is_starting: bool,
    rows: Rows<Slot>,
    chooser: Option<Chooser>,
    frame: Frame,
}

#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Text(usize),
    Option(usize),
}

impl Form {
    pub fn new(agent: KnownAgent, profile: Option<LaunchProfile>, model: &Model) -> Form {
        let (texts, choices, is_starting, rows, chooser, frame) = Default::default();
        let mut form = Form { agent, profile, texts, choices, is_starting, rows, chooser, frame };
        form.texts[FOLDER] = Field::verbatim(&model.origin().cwd);
        form.texts[PROMPT] = Field::of_lines("");
        let options = (0..form.agent.options.len()).map(Slot::Option);
        form.rows.set_items((0..TEXTS.len()).map(Slot::Text).chain(options).collect());
        form
    }

    /// What an option comes to without a choice here.
    fn otherwise(&self, option: &AgentOption) -> String {
        match (self.profile.as_ref().and_then(|profile| profile.options.get(&option.id)), &option.value) {
            (Some(value), _) => format!("{value} (profile)"),
            (None, Some(value)) => format!("{value} (settings)"),
            (None, None) => without_choice(option),
        }
    }

    fn choose(&mut self, index: usize) {
        let option = &self.agent.options[index];
        let current = self.choices.get(&option.id).map(String::as_str);
        self.chooser = Some(Chooser::new(option, current, self.otherwise(option)));
    }

    fn take(&mut self, chose: Option<Chose>) {
        match chose {
            None => return,
            Some(Chose::Nothing) => {}
            Some(Chose::Value(option, value)) if value.is_empty() => _ = self.choices.remove(&option),
            Some(Chose::Value(option, value)) => _ = self.choices.insert(option, value),
        }
        self.chooser = None;
    }

    fn start(&mut self, context: &mut Context) {
        let text =
            |index: usize| Some(self.texts[index].text().trim().to_owned()).filter(|it| !it.is_empty());
        // A folder's name may itself begin or end with white space.
        let exact = Some(folder::resolve(self.texts[FOLDER].text(), context.model)).filter(|it| it.is_dir());
        let cwd = exact.unwrap_or_else(|| folder::resolve(&text(FOLDER).unwrap_or_default(), context.model));
        let request = AgentSpawn {
            agent: Some(self.agent.id.clone()),
            profile: self.profile.as_ref().map(|profile| profile.name.clone()),
            name: text(NAME),
            prompt: text(PROMPT),
            options: self.choices.clone(),
            worktree: text(WORKTREE).map(|branch| OwnWorktree { branch, ..OwnWorktree::default() }),
            origin: Origin { cwd: cwd.display().to_string(), ..context.model.origin() },
            ..AgentSpawn::default()
        };
        self.is_starting = true;
        context.call(request, |form: &mut Form, reply, context| {
            form.is_starting = false;
            match reply {
                Ok(launched) => go_to(launched.pane, context),
                Err(error) => {
                    context.open(Notice::new(&format!("{} did not start", form.agent.label), error))
                }
            }
        });
    }

    fn lines(&self, theme: &Theme) -> Vec<Row<Slot>> {
        let label = |text: &str| Span::styled(padded(text, usize::from(LABEL_WIDTH) - 1) + " ", theme.text);
        let mut rows: Vec<Row<Slot>> =
            (0..TEXTS.len()).map(|index| (label(TEXTS[index].0).into(), Some(Slot::Text(index)))).collect();
        rows.extend(self.agent.options.first().map(|_| (Line::default(), None)));
        for (index, option) in self.agent.options.iter().enumerate() {
            let (value, style) = match self.choices.get(&option.id) {
                Some(value) => (value.clone(), theme.accent),
                None => (self.otherwise(option), theme.muted),
            };
            let value = Span::styled(fit(&value, usize::from(WIDTH - LABEL_WIDTH) - 8) + " ▾", style);
            rows.push((Line::from(vec![label(&option.label), value]), Some(Slot::Option(index))));
        }
        rows
    }
}

impl Screen for Form {
    fn load(&mut self, context: &mut Context) {
        if self.agent.options.is_empty() {
            return;
        }
        context.call(probing(context.model, &self.agent.id), |form: &mut Form, reply, _| {
            // Without the program's values, the manifest's and typed ones remain.
            let Ok(probe) = reply else { return };
            form.chooser.iter_mut().for_each(|chooser| chooser.learn(&probe.options));
            for option in &mut form.agent.options {
                let probed = probe.options.iter().find(|it| it.id == option.id);
                probed.into_iter().for_each(|probed| option.choices.clone_from(&probed.choices));
            }
        });
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let profile =
            self.profile.as_ref().map(|profile| format!(" as {}", profile.name)).unwrap_or_default();
        let (rows, selected) = (self.lines(canvas.theme), self.rows.selected().copied());
        let mut keys = vec![(Key::Enter, if self.is_starting { "starting…" } else { "start" })];
        match selected {
            Some(Slot::Option(_)) => keys.extend([(Key::Tab, "next"), (Key::Char(' '), "choose")]),
            Some(Slot::Text(FOLDER)) => keys.push((Key::Tab, "complete, or next")),
            _ => keys.push((Key::Tab, "next")),
        }
        keys.push((Key::Esc, "close"));
        let size = (WIDTH, rows.len().min(100) as u16 + 2);
        let area = self.frame.draw(canvas, &format!("New {}{profile}", self.agent.label), size, &keys);
        self.rows.draw(canvas, area, rows);
        for (index, field) in self.texts.iter().enumerate() {
            let Some(place) = self.rows.place_of(&Slot::Text(index)) else { continue };
            let place = Rect {
                x: place.x + LABEL_WIDTH,
                width: place.width.saturating_sub(LABEL_WIDTH + 1),
                ..place
            };
            field.draw(canvas, place, TEXTS[index].1, selected == Some(Slot::Text(index)));
        }
        self.chooser.iter_mut().for_each(|chooser| chooser.draw(canvas));
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        if let Some(chose) = self.chooser.as_mut().map(|chooser| chooser.key(key)) {
            return self.take(chose);
        }
        match (key, self.rows.selected().copied()) {
            (Key::Esc | Key::Ctrl('c'), _) => context.close(),
            _ if self.is_starting => {}
            (Key::Enter, _) => self.start(context),
            (Key::Tab, Some(Slot::Text(FOLDER))) => {
                match folder::complete(self.texts[FOLDER].text(), context.model) {
                    Some(longer) => self.texts[FOLDER] = Field::verbatim(&longer),
                    None => _ = self.rows.key(key),
                }
            }
            (_, Some(Slot::Text(index))) if self.texts[index].key(key) => {}
            (Key::Char(' ') | Key::Right, Some(Slot::Option(index))) => self.choose(index),
            (Key::Char(_), Some(Slot::Option(index))) => {
                self.choose(index);
                self.key(key, context);
            }
            _ => _ = self.rows.key(key),
        }
    }

    fn paste(&mut self, text: &str, _: &mut Context) {
        match (&mut self.chooser, self.rows.selected()) {
            (Some(chooser), _) => chooser.paste(text),
            (None, Some(Slot::Text(index))) => self.texts[*index].paste(text),
            _ => {}
        }
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        if let Some(chose) = self.chooser.as_mut().map(|chooser| chooser.mouse(mouse)) {
            self.take(chose);
        } else if let Some(key) = self.frame.clicked(mouse) {
            self.key(key, context);
        } else if let (Some(_), MouseKind::Press, Some(&Slot::Option(index))) =
            (self.rows.mouse(mouse), mouse.kind, self.rows.selected())
        {
            self.choose(index);
        }
    }
}
