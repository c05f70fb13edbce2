//! Settings ▸ Agents: every agent by its state, with all about the selected one beside the list.

mod catalog;
mod details;
mod options;
mod terms;

use std::collections::HashMap;

use hive_protocol::Event;
use hive_protocol::methods::{
    KnownAgent, KnownAgents, Presence, ProbedAgent, RegistryConfigure, RegistryRemove,
};
use ratatui::text::{Line, Span};

use self::catalog::Catalog;
pub use self::details::without_choice;
use self::options::Options;
use self::terms::Terms;
use super::parts::{Frame, Notice, Page, Reader, Row, Rows, Touched, padded, side_by_side, spread};
use super::{listing, probing};
use crate::key::{Key, Mouse};
use crate::screen::{Canvas, Context, Screen};
use crate::theme::Theme;
use crate::widgets::Confirm;

#[derive(Default)]
pub struct Settings {
    known: Option<KnownAgents>,
    failure: Option<String>,
    /// Replies can overtake each other, and only the latest question's counts.
    asked: u64,
    probes: HashMap<String, Option<ProbedAgent>>,
    is_probing: bool,
    rows: Rows<Entry>,
    reader: Reader,
    frame: Frame,
}

#[derive(Clone, PartialEq)]
enum Entry {
    AutoAdd,
    Catalog,
    Pending { id: String, catalog: String },
    Agent(String),
    Failure(usize),
}

/// What needs a person comes before the long list of what is not here.
fn groups(known: &KnownAgents) -> Vec<(&'static str, Vec<Entry>)> {
    let agents = |state| {
        known.agents.iter().filter(|it| it.state == state).map(|it| Entry::Agent(it.id.clone())).collect()
    };
    let pending =
        known.pending.iter().map(|it| Entry::Pending { id: it.id.clone(), catalog: it.catalog.clone() });
    let mut groups = vec![
        ("", vec![Entry::Catalog, Entry::AutoAdd]),
        ("Waiting for consent", pending.collect()),
        ("On this machine", agents(Presence::Found)),
        ("Failed to load", (0..known.failures.len()).map(Entry::Failure).collect()),
        ("Switched off", agents(Presence::Off)),
        ("Not found", agents(Presence::NotFound)),
    ];
    groups.retain(|(_, entries)| !entries.is_empty());
    groups
}

fn agent_in<'a>(known: &'a KnownAgents, id: &str) -> Option<&'a KnownAgent> {
    known.agents.iter().find(|agent| agent.id == id)
}

fn is_chosen_default(known: &KnownAgents, id: &str) -> bool {
    known.default_is_chosen && known.default.as_deref() == Some(id)
}

/// A screen shows the change when `registry.changed` comes.
fn configure<S: Screen>(mut change: RegistryConfigure, context: &mut Context) {
    change.cwd = Some(context.model.origin().cwd);
    context.call(change, |_: &mut S, reply, context| {
        if let Err(error) = reply {
            context.open(Notice::new("That did not work", error));
        }
    });
}

impl Settings {
    fn agent(&self) -> Option<&KnownAgent> {
        let Entry::Agent(id) = self.rows.selected()? else { return None };
        agent_in(self.known.as_ref()?, id)
    }

    fn show(&mut self, known: KnownAgents) {
        let entries: Vec<Entry> = groups(&known).into_iter().flat_map(|(_, entries)| entries).collect();
        let first = entries.get(2).cloned().filter(|_| self.known.is_none());
        self.rows.set_items(entries);
        first.iter().for_each(|first| self.rows.select(first));
        (self.known, self.failure) = (Some(known), None);
    }

    /// One at a time, so that running down the list does not start every program at once.
    fn probe(&mut self, context: &mut Context) {
        let agent =
            self.agent().filter(|it| it.state == Presence::Found && !self.probes.contains_key(&it.id));
        let Some(id) = agent.map(|it| it.id.clone()).filter(|_| !self.is_probing) else { return };
        self.is_probing = true;
        context.call(probing(context.model, &id), move |screen: &mut Settings, reply, context| {
            screen.probes.insert(id, reply.ok());
            screen.is_probing = false;
            screen.probe(context);
        });
    }

    fn moved(&mut self, context: &mut Context) {
        self.reader.go_to_start();
        self.probe(context);
    }

    fn enter(&mut self, context: &mut Context) {
        let Some((known, entry)) = self.known.as_ref().zip(self.rows.selected()) else { return };
        match entry {
            Entry::AutoAdd => self.key(Key::Char('a'), context),
            Entry::Catalog => context.open(Catalog::default()),
            Entry::Pending { id, catalog } => context.open(Terms::pending(id, catalog)),
            Entry::Agent(id) => context.open(Options::new(id, known.clone())),
            Entry::Failure(index) => {
                let failure = &known.failures[*index];
                context.open(Notice::new(&format!("{} failed to load", failure.id), &failure.reason));
            }
        }
    }

    fn agent_key(&self, key: Key, context: &mut Context) {
        let Some((known, agent)) = self.known.as_ref().zip(self.agent()) else { return };
        let change = RegistryConfigure { agent: Some(agent.id.clone()), ..RegistryConfigure::default() };
        match key {
            Key::Char(' ') => {
                let enabled = Some(agent.state == Presence::Off);
                configure::<Settings>(RegistryConfigure { enabled, ..change }, context);
            }
            Key::Char('d') => {
                let default = Some(!is_chosen_default(known, &agent.id));
                configure::<Settings>(RegistryConfigure { default, ..change }, context);
            }
            Key::Char('x') if agent.can.remove => {
                let id = agent.id.clone();
                let text = format!("Delete hive's files for {id}? Its program and its sessions stay.");
                let remove = move |context: &mut Context| {
                    context.send_then(RegistryRemove { agent: id.clone() }, |removed, context| {
                        if !removed.kept.is_empty() {
                            context.open(Notice::new(
                                "These files are yours, and were kept",
                                removed.kept.join("\n"),
                            ));
                        }
                    });
                };
                context.open(Confirm::new(&format!("Remove {}", agent.label), &text, remove));
            }
            _ => {}
        }
    }

    fn keys(&self) -> Vec<(Key, &'static str)> {
        let mut keys = match (self.rows.selected(), self.agent()) {
            (_, Some(agent)) => {
                let switch = if agent.state == Presence::Off { "switch on" } else { "switch off" };
                let mut keys =
                    vec![(Key::Enter, "options"), (Key::Char(' '), switch), (Key::Char('d'), "default")];
                keys.extend(agent.can.remove.then_some((Key::Char('x'), "remove")));
                keys
            }
            (Some(Entry::AutoAdd), _) => vec![(Key::Enter, "switch")],
            (Some(Entry::Catalog), _) => vec![(Key::Enter, "open")],
            (Some(Entry::Pending { .. }), _) => vec![(Key::Enter, "review")],
            (Some(Entry::Failure(_)), _) => vec![(Key::Enter, "read at full width")],
            _ => Vec::new(),
        };
        keys.push((Key::Esc, "close"));
        keys.extend(self.reader.has_more.then_some((Key::PageDown, "")));
        keys
    }
}

fn rows(known: &KnownAgents, theme: &Theme, width: usize) -> Vec<Row<Entry>> {
    let mut rows = Vec::new();
    for (title, entries) in groups(known) {
        if !title.is_empty() {
            let count = Span::styled(format!(" {}", entries.len()), theme.muted);
            rows.push((Line::default(), None));
            rows.push((Line::from(vec![Span::styled(title, theme.heading), count]), None));
        }
        rows.extend(entries.into_iter().map(|entry| (line(&entry, known, theme, width), Some(entry))));
    }
    rows
}

fn line(entry: &Entry, known: &KnownAgents, theme: &Theme, width: usize) -> Line<'static> {
    let (mark, name, detail) = match entry {
        Entry::Catalog => (("+", theme.accent), "Install from a catalog", ("", theme.muted)),
        Entry::AutoAdd if known.auto_add => (("↻", theme.accent), "Add agents found", ("on", theme.good)),
        Entry::AutoAdd => (("↻", theme.muted), "Add agents found", ("off", theme.muted)),
        Entry::Pending { id, catalog } => {
            (("?", theme.warning), id.as_str(), (catalog.as_str(), theme.muted))
        }
        Entry::Failure(index) => (("✗", theme.error), known.failures[*index].id.as_str(), ("", theme.muted)),
        Entry::Agent(id) => {
            let Some(agent) = agent_in(known, id) else { return Line::default() };
            let is_ailing = agent.provider.as_ref().is_some_and(|provider| !provider.healthy);
            let mark = match agent.state {
                Presence::Found if is_ailing => ("!", theme.warning),
                Presence::Found => ("●", theme.good),
                Presence::NotFound => ("·", theme.muted),
                Presence::Off => ("○", theme.muted),
            };
            let detail = match agent.state {
                _ if known.default.as_ref() == Some(id) => ("default", theme.accent),
                Presence::NotFound if agent.can.spawn => (agent.command.as_str(), theme.muted),
                _ => ("", theme.muted),
            };
            (mark, agent.label.as_str(), detail)
        }
    };
    let mut line = spread((name, theme.text), detail, width.saturating_sub(2));
    line.spans.insert(0, Span::styled(padded(mark.0, 2), mark.1));
    line
}

impl Screen for Settings {
    fn load(&mut self, context: &mut Context) {
        self.asked += 1;
        let asked = self.asked;
        context.call(listing(context.model), move |screen: &mut Settings, reply, context| {
            match reply {
                _ if asked != screen.asked => {}
                Ok(known) => screen.show(known),
                Err(error) => screen.failure = Some(error.to_string()),
            }
            screen.probe(context);
        });
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let keys = self.keys();
        let (theme, area) = (canvas.theme, self.frame.draw(canvas, "Settings ▸ Agents", (124, 40), &keys));
        let (list, side) = side_by_side(canvas, area, (area.width * 2 / 5).min(36));
        let mut page = Page::new(theme, side.width);
        self.failure.iter().for_each(|failure| page.text(failure, theme.error));
        if let Some((known, entry)) = self.known.as_ref().zip(self.rows.selected()) {
            details::write(&mut page, entry, known, &self.probes);
            self.rows.draw(canvas, list, rows(known, theme, usize::from(list.width.saturating_sub(2))));
        } else if self.failure.is_none() {
            page.text("Looking for agents…", theme.muted);
        }
        self.reader.draw(canvas, side, page);
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        match key {
            Key::Esc | Key::Char('q') | Key::Ctrl('c') => context.close(),
            Key::Enter | Key::Right => self.enter(context),
            Key::Char(' ') if self.rows.selected() == Some(&Entry::AutoAdd) => self.enter(context),
            Key::PageUp | Key::PageDown => self.reader.key(key),
            Key::Char('c') => context.open(Catalog::default()),
            Key::Char('r') => {
                self.probes.clear();
                self.load(context);
            }
            Key::Char('a') => {
                let auto_add = self.known.as_ref().map(|known| !known.auto_add);
                configure::<Settings>(
                    RegistryConfigure { auto_add, ..RegistryConfigure::default() },
                    context,
                );
            }
            _ if self.rows.key(key) => self.moved(context),
            _ => self.agent_key(key, context),
        }
    }

    fn is_early(&self, key: Key) -> bool {
        self.known.is_none() && self.failure.is_none() && key != Key::Esc
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        self.reader.mouse(mouse);
        match (self.frame.clicked(mouse), self.rows.mouse(mouse)) {
            (Some(key), _) => self.key(key, context),
            (_, Some(Touched::Again)) => self.enter(context),
            (_, Some(Touched::Moved)) => self.moved(context),
            _ => {}
        }
    }

    fn event(&mut self, event: &Event, context: &mut Context) {
        if matches!(event, Event::RegistryChanged {} | Event::ServerAgentManifestsReloaded(_)) {
            self.load(context);
        }
    }
}
