//! Starting an agent: first which one, then how.

mod folder;
mod form;

use hive_protocol::Event;
use hive_protocol::methods::{KnownAgent, KnownAgents, LaunchProfile, Presence};

use self::form::Form;
use super::parts::{Frame, Notice};
use super::{Settings, listing};
use crate::key::{Key, Mouse};
use crate::screen::{Canvas, Context, Screen};
use crate::widgets::{Item, Picked, Picker};

const SETTINGS: Key = Key::Ctrl('o');

pub struct NewAgent {
    picker: Picker<(KnownAgent, Option<LaunchProfile>)>,
    /// How many there are to choose from, once that is known.
    count: Option<usize>,
    frame: Frame,
}

impl Default for NewAgent {
    fn default() -> NewAgent {
        NewAgent { picker: Picker::new(Vec::new()), count: None, frame: Frame::default() }
    }
}

impl NewAgent {
    fn show(&mut self, mut known: KnownAgents) {
        let is_default = |agent: &KnownAgent| known.default.as_ref() == Some(&agent.id);
        known.agents.sort_by_key(|agent| !is_default(agent));
        let mut items = Vec::new();
        for agent in known.agents.iter().filter(|agent| agent.state != Presence::Off && agent.can.spawn) {
            if agent.state == Presence::Found {
                let detail = format!("{}{}", if is_default(agent) { "default · " } else { "" }, agent.id);
                items.push(Item { label: agent.label.clone(), detail, value: (agent.clone(), None) });
            }
            // A profile can bring its own command, so the agent's need not be found.
            items.extend(known.profiles.iter().filter(|it| it.agent == agent.id).map(|profile| Item {
                label: format!("{} as {}", agent.label, profile.name),
                detail: "profile".to_owned(),
                value: (agent.clone(), Some(profile.clone())),
            }));
        }
        self.count = Some(items.len());
        self.picker.set_items(items);
    }

    fn take(&mut self, picked: Picked, context: &mut Context) {
        match (picked, self.picker.selected()) {
            (Picked::Chosen, Some((agent, profile))) => {
                context.close();
                context.open(Form::new(agent.clone(), profile.clone(), context.model));
            }
            (Picked::Cancelled, _) => context.close(),
            _ => {}
        }
    }
}

impl Screen for NewAgent {
    fn load(&mut self, context: &mut Context) {
        context.call(listing(context.model), |screen: &mut NewAgent, reply, context| match reply {
            Ok(known) => screen.show(known),
            Err(error) => {
                context.close();
                context.open(Notice::new("The agents cannot be listed", error));
            }
        });
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let keys = [(Key::Enter, "choose"), (SETTINGS, "settings"), (Key::Esc, "close")];
        let height = self.count.unwrap_or(0).clamp(3, 16) as u16 + 4;
        let area = self.frame.draw(canvas, "New agent", (64, height), &keys);
        let empty = self
            .count
            .map_or("Looking for agents…", |_| "No agent is on PATH. The settings say what to install.");
        self.picker.draw(canvas, area, empty);
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        match key {
            SETTINGS => context.open(Settings::default()),
            _ => {
                let picked = self.picker.key(key);
                self.take(picked, context);
            }
        }
    }

    fn is_early(&self, key: Key) -> bool {
        self.count.is_none() && matches!(key, Key::Enter | Key::Up | Key::Down)
    }

    fn paste(&mut self, text: &str, _: &mut Context) {
        self.picker.paste(text);
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        if let Some(key) = self.frame.clicked(mouse) {
            return self.key(key, context);
        }
        let picked = self.picker.mouse(mouse);
        self.take(picked, context);
    }

    fn event(&mut self, event: &Event, context: &mut Context) {
        if matches!(event, Event::RegistryChanged {}) {
            self.load(context);
        }
    }
}
