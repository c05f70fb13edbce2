//! The sessions that agents have stored, with a preview, to resume or fork.

use hive_protocol::methods::{
    AgentSpawn, Continuation, HistoryList, HistoryShow, Origin, PastConversation, PastSession, PastSessions,
};
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::go_to;
use super::parts::{Frame, Notice, Page, Reader, amount, padded, side_by_side, stacked};
use crate::key::{Key, Mouse};
use crate::screen::{Canvas, Context, Screen};
use crate::text::{age, counted, fit};
use crate::widgets::{Item, Picked, Picker, row};

const FORK: Key = Key::Ctrl('f');
const WARNINGS: Key = Key::Ctrl('o');
const READING: &str = "Reading the agents' sessions…";
/// Limit on history: sessions that the terminal interface lists. The oldest are left out.
const MOST_SESSIONS: usize = 2000;
const MOST_FOUND: usize = 100;
/// Of a title, beside the words that matched.
const TITLE_COLUMNS: usize = 16;
const MOST_MESSAGES: usize = 60;

/// The sessions in whose messages the query was found.
#[derive(Default)]
struct Search {
    /// The query, and whether it was for every folder.
    answered: (String, bool),
    found: Vec<PastSession>,
    unread: usize,
    is_under_way: bool,
}

pub struct History {
    is_everywhere: bool,
    /// Replies can overtake each other, and only the latest question's counts.
    asked: u64,
    /// As of the last draw.
    now_ms: u64,
    empty: &'static str,
    warnings: Vec<String>,
    sessions: Vec<PastSession>,
    search: Search,
    picker: Picker<PastSession>,
    preview: Option<(PastSession, Result<PastConversation, String>)>,
    is_reading: bool,
    is_starting: bool,
    reader: Reader,
    frame: Frame,
}

impl Default for History {
    fn default() -> History {
        let (is_everywhere, asked, now_ms, empty, warnings, preview) = Default::default();
        let (sessions, search, is_reading, is_starting, reader, frame) = Default::default();
        let picker = Picker::new(Vec::new());
        History {
            is_everywhere,
            asked,
            now_ms,
            empty,
            warnings,
            sessions,
            search,
            picker,
            preview,
            is_reading,
            is_starting,
            reader,
            frame,
        }
    }
}

impl History {
    fn list(&mut self) {
        let item = |session: PastSession| {
            let folder =
                session.cwd.as_deref().and_then(|cwd| cwd.rsplit('/').next()).filter(|_| self.is_everywhere);
            let when = session
                .pane
                .map_or_else(|| age(self.now_ms.saturating_sub(session.updated_ms)), |_| "open".into());
            let words: Vec<&str> = folder.into_iter().chain([session.agent.as_str()]).collect();
            let detail = format!("{} {when:>4}", words.join(" · "));
            let title = session.title.as_ref().unwrap_or(&session.id);
            let label = session
                .snippet
                .as_ref()
                .map_or(title.clone(), |it| format!("{}: {it}", fit(title, TITLE_COLUMNS)));
            Item { label, detail, value: session }
        };
        let is_same = |one: &PastSession, other: &PastSession| one.id == other.id && one.agent == other.agent;
        let found = &self.search.found;
        let others = self.sessions.iter().filter(|session| !found.iter().any(|it| is_same(it, session)));
        let mut sessions: Vec<_> = others.chain(found).cloned().collect();
        sessions.sort_by_key(|session| std::cmp::Reverse(session.updated_ms));
        let selected = self.picker.selected().cloned();
        self.picker.set_items(sessions.into_iter().map(item).collect());
        self.picker.select(|session| selected.as_ref().is_some_and(|it| is_same(it, session)));
    }

    /// One at a time, so that the daemon is asked only for what stands when it has answered.
    fn search(&mut self, context: &mut Context) {
        let asked = (self.picker.query().trim().to_owned(), self.is_everywhere);
        if self.search.is_under_way || (asked == self.search.answered && self.search.unread == 0) {
            return;
        } else if asked.0.is_empty() {
            self.search = Search { answered: asked, ..Search::default() };
            return self.list();
        }
        self.search.is_under_way = true;
        let query = Some(asked.0.clone());
        let request =
            HistoryList { query, in_messages: true, limit: Some(MOST_FOUND), ..self.request(context) };
        context.call(request, move |screen: &mut History, reply, context| {
            let (found, unread) = reply.map(|it| (it.sessions, it.unread)).unwrap_or_default();
            let found = if asked.1 == screen.is_everywhere { found } else { Vec::new() };
            screen.search = Search { answered: asked, found, unread, is_under_way: false };
            screen.list();
            screen.read(context);
        });
    }

    fn request(&self, context: &Context) -> HistoryList {
        let Origin { cwd, env, .. } = context.model.origin();
        HistoryList { cwd: (!self.is_everywhere).then_some(cwd), env, ..HistoryList::default() }
    }

    fn show(&mut self, PastSessions { sessions, more, warnings, .. }: PastSessions, context: &mut Context) {
        self.empty =
            if self.is_everywhere { "No stored sessions" } else { "None in this folder; Tab shows all" };
        self.warnings = warnings;
        self.warnings.extend(
            more.then(|| format!("These are the newest {}; `hive history` has all.", sessions.len())),
        );
        self.sessions = sessions;
        self.list();
        self.read(context);
    }

    /// One at a time, so that running down the list reads only where it stops.
    fn read(&mut self, context: &mut Context) {
        self.search(context);
        let is_shown =
            |session: &&PastSession| self.preview.as_ref().is_some_and(|(shown, _)| shown == *session);
        let Some(session) = self.picker.selected().filter(|it| !is_shown(it) && !self.is_reading).cloned()
        else {
            return;
        };
        self.is_reading = true;
        let (agent, id, env) = (session.agent.clone(), session.id.clone(), context.model.client.env.clone());
        let request =
            HistoryShow { agent, profile: session.profile.clone(), id, limit: Some(MOST_MESSAGES), env };
        context.call(request, move |screen: &mut History, reply, context| {
            (screen.preview, screen.is_reading) =
                (Some((session, reply.map_err(|it| it.to_string()))), false);
            screen.reader.go_to_end();
            screen.read(context);
        });
    }

    fn reopen(&mut self, fork: bool, context: &mut Context) {
        let Some(session) = self.picker.selected().filter(|_| !self.is_starting) else { return };
        if let Some(pane) = session.pane.filter(|pane| !fork && context.model.summary(*pane).is_some()) {
            return go_to(pane, context);
        }
        let origin = context.model.origin();
        let request = AgentSpawn {
            agent: Some(session.agent.clone()),
            profile: session.profile.clone(),
            continues: Some(Continuation { session: session.id.clone(), fork }),
            // Agents look for a session from the folder in which it began.
            origin: Origin { cwd: session.cwd.clone().unwrap_or_else(|| origin.cwd.clone()), ..origin },
            ..AgentSpawn::default()
        };
        self.is_starting = true;
        context.call(request, |screen: &mut History, reply, context| {
            screen.is_starting = false;
            match reply {
                Ok(launched) => go_to(launched.pane, context),
                Err(error) => context.open(Notice::new("The session did not open", error)),
            }
        });
    }

    fn keys(&self) -> Vec<(Key, &'static str)> {
        let mut keys = Vec::new();
        match self.picker.selected() {
            _ if self.is_starting => keys.push((Key::Enter, "starting…")),
            Some(session) if session.pane.is_some() => keys.push((Key::Enter, "go there")),
            Some(session) if session.can_resume => keys.push((Key::Enter, "resume")),
            _ => {}
        }
        keys.extend(self.picker.selected().filter(|it| it.can_fork).map(|_| (FORK, "fork")));
        keys.push((Key::Tab, if self.is_everywhere { "this folder" } else { "all folders" }));
        keys.extend(self.warnings.first().map(|_| (WARNINGS, "warnings")));
        keys.push((Key::Esc, "close"));
        keys
    }

    fn draw_preview(&mut self, canvas: &mut Canvas, area: Rect) {
        let (theme, Some(session)) = (canvas.theme, self.picker.selected()) else { return };
        let preview = self.preview.as_ref().filter(|(shown, _)| shown == session).map(|(_, preview)| preview);
        let read = preview.and_then(|preview| preview.as_ref().ok());
        let tokens =
            read.filter(|it| it.usage.requests > 0).map(|it| counted(amount(it.usage.tokens), "token"));
        let facts = [read.and_then(|it| it.model.clone()), tokens, session.cwd.clone()];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        canvas.render(Span::styled(padded(&facts, area.width.into()), theme.muted), row(area, 0));
        let area = Rect { y: area.y + 1, height: area.height.saturating_sub(1), ..area };
        let mut page = Page::new(theme, area.width);
        match preview {
            Some(Ok(conversation)) => write(&mut page, conversation),
            Some(Err(reason)) => page.text(reason, theme.error),
            None => page.text("Reading…", theme.muted),
        }
        self.reader.draw(canvas, area, page);
    }

    fn take(&mut self, picked: Picked, context: &mut Context) {
        match picked {
            Picked::Chosen => self.reopen(false, context),
            Picked::Cancelled => context.close(),
            Picked::Moved | Picked::Ignored => self.read(context),
        }
    }
}

fn write(page: &mut Page, conversation: &PastConversation) {
    let theme = page.theme;
    if conversation.more {
        page.text("… earlier messages are left out", theme.muted);
    }
    for message in conversation.messages.iter().filter(|message| message.role != "reasoning") {
        let (mark, style) = match message.role.as_str() {
            "user" => (Span::styled("› ", theme.accent), theme.heading),
            "assistant" | "interrupted" => (Span::styled("● ", theme.good), theme.text),
            _ => (Span::styled("· ", theme.muted), theme.muted),
        };
        if message.role == "user" {
            page.gap();
        }
        page.after(vec![mark], message.text.trim(), style);
    }
}

impl Screen for History {
    fn load(&mut self, context: &mut Context) {
        (self.asked, self.empty) = (self.asked + 1, READING);
        let (asked, request) =
            (self.asked, HistoryList { limit: Some(MOST_SESSIONS), ..self.request(context) });
        context.call(request, move |screen: &mut History, reply, context| match reply {
            _ if asked != screen.asked => {}
            Ok(sessions) => screen.show(sessions, context),
            Err(error) => {
                screen.empty = "They cannot be listed";
                context.open(Notice::new("The sessions cannot be listed", error));
            }
        });
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        self.now_ms = canvas.now_ms;
        let title = if self.is_everywhere { "History of all folders" } else { "History of this folder" };
        let title = match self.search.unread {
            0 => title.to_owned(),
            unread => format!("{title} · {} still to index", counted(unread, "session")),
        };
        let keys = self.keys();
        let area = self.frame.draw(canvas, &title, (150, 44), &keys);
        let (list, preview) = match area.width >= 110 {
            true => side_by_side(canvas, area, area.width * 2 / 5),
            false => stacked(canvas, area, area.height * 2 / 5 + 1),
        };
        self.picker.draw(canvas, list, self.empty);
        self.draw_preview(canvas, preview);
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        match key {
            FORK => self.reopen(true, context),
            WARNINGS if !self.warnings.is_empty() => {
                context.open(Notice::new("Warnings", self.warnings.join("\n\n")))
            }
            Key::PageUp | Key::PageDown => self.reader.key(key),
            Key::Tab => {
                self.is_everywhere ^= true;
                (self.sessions, self.search.found) = Default::default();
                self.list();
                self.load(context);
            }
            _ => {
                let picked = self.picker.key(key);
                self.take(picked, context);
            }
        }
    }

    fn is_early(&self, key: Key) -> bool {
        self.empty == READING && matches!(key, Key::Enter | Key::Up | Key::Down | FORK)
    }

    fn paste(&mut self, text: &str, context: &mut Context) {
        self.picker.paste(text);
        self.read(context);
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        if let Some(key) = self.frame.clicked(mouse) {
            self.key(key, context);
        } else if !self.reader.mouse(mouse) {
            let before = self.picker.selected().cloned();
            let picked = self.picker.mouse(mouse);
            // The first click on a session only shows it.
            self.take(
                if before.as_ref() == self.picker.selected() { picked } else { Picked::Moved },
                context,
            );
        }
    }
}
