//! What shows while there is no pane: how to begin, and what to install if no agent is here.

use hive_protocol::Event;
use hive_protocol::methods::{KnownAgent, Presence, RegistryList};
use ratatui::layout::{Constraint, Rect};
use ratatui::text::{Line, Span};

use crate::key::{Key, Mouse, MouseKind};
use crate::screen::{Canvas, Context, Screen};
use crate::text::{fit, wrap};
use crate::widgets::row;

const WIDTH: u16 = 74;
const CHOICES: [(char, &str, &str); 7] = [
    ('a', "new-agent", "Start an agent"),
    ('h', "history", "Resume an earlier session"),
    ('d', "demo", "Watch the demo, which needs no agent and no key"),
    ('c', "new-tab", "Open a shell in this folder"),
    ('s', "settings", "Settings, with every agent that hive knows"),
    ('?', "help", "Show the keys"),
    ('q', "quit", "Leave"),
];

#[derive(Default)]
pub struct Welcome {
    agents: Option<Vec<KnownAgent>>,
    /// Where each choice was last drawn, and its action.
    targets: Vec<(Rect, &'static str)>,
}

impl Welcome {
    fn found(&self) -> Vec<&str> {
        let found = self.agents.iter().flatten().filter(|agent| agent.state == Presence::Found);
        found.map(|agent| agent.label.as_str()).collect()
    }

    fn choices(&self) -> &'static [(char, &'static str, &'static str)] {
        &CHOICES[if self.agents.is_some() && self.found().is_empty() { 2 } else { 0 }..]
    }

    fn about_agents(&self, canvas: &Canvas, width: usize, room: usize) -> Vec<Line<'static>> {
        let (theme, Some(agents)) = (canvas.theme, &self.agents) else { return Vec::new() };
        if !self.found().is_empty() {
            let text = format!("On this machine: {}", self.found().join(", "));
            return wrap(&text, width)
                .into_iter()
                .take(room)
                .map(|line| Line::styled(line, theme.text))
                .collect();
        }
        let mut lines =
            vec![Line::styled("No coding agent is on your PATH. Install one, such as:", theme.heading)];
        let mut missing = Vec::from_iter(agents.iter().filter(|agent| agent.state == Presence::NotFound));
        missing.sort_by_key(|agent| agent.provider.is_none());
        for agent in missing.into_iter().take(room.saturating_sub(1).min(8)) {
            let advice = agent.install.as_ref().and_then(|it| it.command.clone().or(it.url.clone().into()));
            let advice = advice.unwrap_or_else(|| format!("needs the command `{}`", agent.command));
            let name = Span::styled(format!("  {:<19}", fit(&agent.label, 18)), theme.text);
            lines.push(Line::from(vec![
                name,
                Span::styled(fit(&advice, width.saturating_sub(21)), theme.text),
            ]));
        }
        lines
    }
}

impl Screen for Welcome {
    fn load(&mut self, context: &mut Context) {
        let client = &context.model.client;
        let path = client.env.as_ref().and_then(|env| env.get("PATH")).cloned();
        context.call(
            RegistryList { cwd: Some(client.cwd.clone()), path },
            |welcome: &mut Welcome, reply, context| match reply {
                Ok(known) => welcome.agents = Some(known.agents),
                Err(error) => context.fail(error),
            },
        );
    }

    fn event(&mut self, event: &Event, context: &mut Context) {
        if matches!(event, Event::RegistryChanged {} | Event::WorkspaceClosed { .. }) {
            self.load(context);
        }
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let (theme, whole) = (canvas.theme, canvas.places.panes);
        let motto = Span::styled("  runs your coding agents, and shows which one needs you", theme.muted);
        let mut lines = vec![Line::from(vec![Span::styled("hive", theme.accent), motto]), Line::default()];
        let room = usize::from(whole.height).saturating_sub(self.choices().len() + 5);
        lines.extend(self.about_agents(canvas, whole.width.min(WIDTH).into(), room));
        lines.push(Line::default());
        let first_choice = lines.len();
        for (key, _, title) in self.choices() {
            lines.push(Line::from(vec![
                Span::styled(format!("  {key}  "), theme.accent),
                Span::styled(*title, theme.text),
            ]));
        }
        let note =
            format!("In a pane, every key is the agent's but {}, which begins hive's.", canvas.keymap.prefix);
        lines.extend([Line::default(), Line::styled(note, theme.muted)]);
        let area = whole.centered(Constraint::Length(WIDTH), Constraint::Length(lines.len() as u16));
        let choices = self.choices().iter().enumerate();
        self.targets = choices.map(|(index, choice)| (row(area, first_choice + index), choice.1)).collect();
        for (index, line) in lines.into_iter().enumerate() {
            canvas.render(line, row(area, index));
        }
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        let beneath = self.targets.iter().find(|(area, _)| area.contains(mouse.position));
        if let Some(&(_, action)) = beneath.filter(|_| mouse.kind == MouseKind::Press) {
            context.run(action);
        }
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        match (key, CHOICES.iter().find(|choice| Key::Char(choice.0) == key)) {
            (_, Some((_, action, _))) => context.run(action),
            (Key::Enter, _) => context.run(self.choices()[0].1),
            (Key::Ctrl('c'), _) => context.run("quit"),
            _ => {}
        }
    }
}
