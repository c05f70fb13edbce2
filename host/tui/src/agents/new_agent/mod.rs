//! Starting an agent: first which one, then how. One that takes over a pane's work needs only the first step.

mod folder;
mod form;

use hive_protocol::Event;
use hive_protocol::methods::{AgentHandoff, KnownAgent, KnownAgents, LaunchProfile, PaneSummary, Presence};

use self::form::Form;
use super::parts::{Frame, Notice};
use super::{Settings, go_to, listing};
use crate::key::{Key, Mouse};
use crate::screen::{Canvas, Context, Screen};
use crate::text::fit;
use crate::widgets::{Item, Picked, Picker};

const SETTINGS: Key = Key::Ctrl('o');

pub struct NewAgent {
    picker: Picker<(KnownAgent, Option<LaunchProfile>)>,
    /// How many there are to choose from, once that is known.
    count: Option<usize>,
    /// The pane whose work the new agent takes over.
    from: Option<PaneSummary>,
    frame: Frame,
}

impl Default for NewAgent {
    fn default() -> NewAgent {
        NewAgent { picker: Picker::new(Vec::new()), count: None, from: None, frame: Frame::default() }
    }
}

/// Opens the choice for the pane that has the focus.
pub fn hand_over(context: &mut Context) {
    match crate::arrange::current(context) {
        Some(pane) if pane.agent.is_some() => {
            context.open(NewAgent { from: Some(pane.clone()), ..NewAgent::default() })
        }
        Some(_) => context.toast("No agent has worked in this pane"),
        None => {}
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
        // The pane's own agent would meet the same limit, and helps only with a full context.
        let own = self.from.as_ref().and_then(|pane| pane.agent.as_ref());
        if let Some(at) = items.iter().position(|it| it.value.1.is_none() && own == Some(&it.value.0.id)) {
            let same = items.remove(at);
            items.push(Item { detail: "the same, in a new session".to_owned(), ..same });
        }
        self.count = Some(items.len());
        self.picker.set_items(items);
    }

    fn take(&mut self, picked: Picked, context: &mut Context) {
        match (picked, self.picker.selected()) {
            (Picked::Chosen, Some((agent, profile))) => {
                context.close();
                let Some(from) = &self.from else {
                    return context.open(Form::new(agent.clone(), profile.clone(), context.model));
                };
                let (agent, profile) = (Some(agent.id.clone()), profile.as_ref().map(|it| it.name.clone()));
                let env = context.model.client.env.clone();
                let request = AgentHandoff { pane: from.pane.into(), agent, profile, name: None, env };
                context.send_then(request, |launched, context| {
                    go_to(launched.pane, context);
                    launched.note.into_iter().for_each(|note| context.toast(note));
                });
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
        let title = self.from.as_ref().map(|pane| format!("Hand the work of {} to", fit(&pane.label, 32)));
        let area = self.frame.draw(canvas, title.as_deref().unwrap_or("New agent"), (64, height), &keys);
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
