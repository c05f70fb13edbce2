//! One agent's switches and launch options.

use hive_protocol::Event;
use hive_protocol::methods::{KnownAgent, KnownAgents, OpenIn, Presence, ProbedAgent, RegistryConfigure};
use ratatui::text::{Line, Span};

use super::{agent_in, configure, is_chosen_default, without_choice};
use crate::agents::parts::{Chooser, Chose, Frame, Row, Rows, padded};
use crate::agents::{listing, probing};
use crate::key::{Key, Mouse, MouseKind};
use crate::screen::{Canvas, Context, Screen};
use crate::text::{fit, wrap};
use crate::theme::Theme;

const WIDTH: u16 = 60;
const LABEL_WIDTH: usize = 22;

pub struct Options {
    id: String,
    known: KnownAgents,
    asked: u64,
    probe: Option<ProbedAgent>,
    rows: Rows<Setting>,
    chooser: Option<Chooser>,
    frame: Frame,
}

#[derive(Clone, PartialEq)]
enum Setting {
    Option(String),
    Enabled,
    Default,
    OpenIn,
}

impl Options {
    pub fn new(id: &str, known: KnownAgents) -> Options {
        let (asked, probe, rows, chooser, frame) = Default::default();
        let mut options = Options { id: id.to_owned(), known, asked, probe, rows, chooser, frame };
        options.list();
        options
    }

    fn agent(&self) -> Option<&KnownAgent> {
        agent_in(&self.known, &self.id)
    }

    fn list(&mut self) {
        let rows = self.lines(&Theme::plain());
        self.rows.set_items(rows.into_iter().filter_map(|(_, setting)| setting).collect());
    }

    fn reload(&mut self, context: &mut Context) {
        self.asked += 1;
        let asked = self.asked;
        context.call(listing(context.model), move |screen: &mut Options, reply, context| {
            let Some(known) = reply.ok().filter(|_| asked == screen.asked) else { return };
            screen.known = known;
            screen.list();
            if screen.agent().is_none() {
                context.close();
            }
        });
    }

    fn lines(&self, theme: &Theme) -> Vec<Row<Setting>> {
        let Some(agent) = self.agent() else { return Vec::new() };
        let row = |label: &str, value: &str, is_set: bool, setting| {
            let value = fit(value, usize::from(WIDTH) - LABEL_WIDTH - 7);
            let value = Span::styled(value, if is_set { theme.accent } else { theme.muted });
            (
                Line::from(vec![Span::styled(padded(label, LABEL_WIDTH) + " ", theme.text), value]),
                Some(setting),
            )
        };
        let check =
            |label, is_set, setting| row(label, if is_set { "[x] yes" } else { "[ ] no" }, is_set, setting);
        let mut rows = Vec::new();
        for option in &agent.options {
            let value = option.value.clone().unwrap_or_else(|| without_choice(option));
            rows.push(row(&option.label, &value, option.value.is_some(), Setting::Option(option.id.clone())));
        }
        if !rows.is_empty() {
            let note = match &self.probe {
                Some(probe) => probe.note.as_ref().map(|note| format!("Values may be missing: {note}")),
                None => Some(format!("Asking {} for its values…", agent.command)),
            };
            let lines = wrap(note.as_deref().unwrap_or(" "), usize::from(WIDTH) - 6);
            rows.extend(lines.into_iter().map(|line| (Line::styled(line, theme.muted), None)));
        }
        rows.push(check("Switched on", agent.state != Presence::Off, Setting::Enabled));
        rows.push(check("The default agent", is_chosen_default(&self.known, &self.id), Setting::Default));
        if agent.can.chat {
            let is_chat = agent.open_in == OpenIn::Chat;
            rows.push(row(
                "In a browser, open in",
                if is_chat { "chat" } else { "terminal" },
                true,
                Setting::OpenIn,
            ));
        }
        rows
    }

    fn change(&self) -> RegistryConfigure {
        RegistryConfigure { agent: Some(self.id.clone()), ..RegistryConfigure::default() }
    }

    fn enter(&mut self, context: &mut Context) {
        let Some((agent, setting)) = self.agent().zip(self.rows.selected()) else { return };
        let mut change = self.change();
        match setting {
            Setting::Enabled => change.enabled = Some(agent.state == Presence::Off),
            Setting::Default => change.default = Some(!is_chosen_default(&self.known, &self.id)),
            Setting::OpenIn if agent.open_in == OpenIn::Chat => change.open_in = Some(OpenIn::Terminal),
            Setting::OpenIn => change.open_in = Some(OpenIn::Chat),
            Setting::Option(id) => {
                let Some(stored) = agent.options.iter().find(|option| option.id == *id) else { return };
                let probed = self.probe.iter().flat_map(|it| &it.options).find(|option| option.id == *id);
                let chooser =
                    Chooser::new(probed.unwrap_or(stored), stored.value.as_deref(), without_choice(stored));
                self.chooser = Some(chooser);
                return;
            }
        }
        configure::<Options>(change, context);
    }

    fn take(&mut self, chose: Option<Chose>, context: &mut Context) {
        let Some(chose) = chose else { return };
        self.chooser = None;
        if let Chose::Value(option, value) = chose {
            configure::<Options>(
                RegistryConfigure { options: [(option, value)].into(), ..self.change() },
                context,
            );
        }
    }
}

impl Screen for Options {
    fn load(&mut self, context: &mut Context) {
        context.call(probing(context.model, &self.id), |screen: &mut Options, reply, _| {
            let probe = reply.unwrap_or_else(|error| {
                let (version, options, provider) = Default::default();
                ProbedAgent {
                    agent: screen.id.clone(),
                    version,
                    options,
                    provider,
                    note: Some(error.to_string()),
                }
            });
            screen.chooser.iter_mut().for_each(|chooser| chooser.learn(&probe.options));
            screen.probe = Some(probe);
        });
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let (rows, title) =
            (self.lines(canvas.theme), self.agent().map(|it| it.label.clone()).unwrap_or_default());
        let size = (WIDTH, rows.len().min(100) as u16 + 2);
        let area = self.frame.draw(canvas, &title, size, &[(Key::Enter, "change"), (Key::Esc, "back")]);
        self.rows.draw(canvas, area, rows);
        self.chooser.iter_mut().for_each(|chooser| chooser.draw(canvas));
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        if let Some(chose) = self.chooser.as_mut().map(|chooser| chooser.key(key)) {
            return self.take(chose, context);
        }
        match key {
            Key::Esc | Key::Left | Key::Char('q') | Key::Ctrl('c') => context.close(),
            Key::Enter | Key::Right | Key::Char(' ') => self.enter(context),
            _ => _ = self.rows.key(key),
        }
    }

    fn paste(&mut self, text: &str, _: &mut Context) {
        self.chooser.iter_mut().for_each(|chooser| chooser.paste(text));
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        if let Some(chose) = self.chooser.as_mut().map(|chooser| chooser.mouse(mouse)) {
            self.take(chose, context);
        } else if let Some(key) = self.frame.clicked(mouse) {
            self.key(key, context);
        } else if self.rows.mouse(mouse).is_some() && mouse.kind == MouseKind::Press {
            self.enter(context);
        }
    }

    fn event(&mut self, event: &Event, context: &mut Context) {
        if matches!(event, Event::RegistryChanged {}) {
            self.reload(context);
        }
    }
}
