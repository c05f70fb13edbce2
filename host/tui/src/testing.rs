//! Runs screens with no terminal and no daemon.

use hive_protocol::Event;
use hive_protocol::client::ClientError;
use hive_protocol::{Code, methods::Origin};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use serde_json::{Value, from_value, json};
use unicode_width::UnicodeWidthStr;

use crate::key::{Key, Mouse};
use crate::keymap::Keymap;
use crate::model::Model;
use crate::screen::{Canvas, Context, Continuation, Effect, Screen};
use crate::theme::Theme;

pub const NOW_MS: u64 = 1_800_000_000_000;

/// A stack of screens, and all that they asked for.
pub struct Harness {
    pub model: Model,
    pub theme: Theme,
    pub toasts: Vec<String>,
    pub written: Vec<u8>,
    screens: Vec<Option<Box<dyn Screen>>>,
    calls: Vec<(usize, &'static str, Value, Continuation)>,
}

impl Harness {
    /// With [`sample_model`].
    pub fn new(screen: impl Screen) -> Harness {
        let (toasts, written, screens, calls) = Default::default();
        let mut harness =
            Harness { model: sample_model(), theme: Theme::default(), toasts, written, screens, calls };
        harness.apply(0, vec![Effect::Open(Box::new(screen))]);
        harness
    }

    fn with(&mut self, index: usize, handle: impl FnOnce(&mut dyn Screen, &mut Context)) {
        let keymap = Keymap::default();
        let mut context = Context::new(&self.model, &keymap);
        handle(self.screens[index].as_deref_mut().unwrap_or(&mut crate::screen::Nobody), &mut context);
        self.apply(index, context.effects);
    }

    fn apply(&mut self, index: usize, effects: Vec<Effect>) {
        for effect in effects {
            match effect {
                Effect::Call { method, params, then, .. } => self.calls.push((index, method, params, then)),
                Effect::Open(screen) => {
                    self.screens.push(Some(screen));
                    self.with(self.screens.len() - 1, |screen, context| screen.load(context));
                }
                Effect::Close => self.screens[index] = None,
                Effect::CloseAll => self.screens.fill_with(|| None),
                Effect::Toast { text, .. } => self.toasts.push(text),
                Effect::Run(name) => self.with(index, |_, it| (crate::actions::named(name).unwrap().run)(it)),
                Effect::Write(bytes) => self.written.extend(bytes),
                Effect::Theme(theme) => self.theme = *theme,
                Effect::Command(_) => {}
            }
        }
    }

    /// Runs a handler of the screen on top.
    pub fn on_top(&mut self, handle: impl FnOnce(&mut dyn Screen, &mut Context)) -> &mut Harness {
        self.with(self.screens.iter().rposition(Option::is_some).expect("a screen is open"), handle);
        self
    }

    pub fn is_closed(&self) -> bool {
        self.screens.iter().all(Option::is_none)
    }

    /// Presses keys by their names, as in `"down ctrl+u enter"`.
    pub fn keys(&mut self, names: &str) -> &mut Harness {
        let keys = names.split_whitespace().map(|name| name.parse().unwrap());
        keys.fold(self, |harness, key| harness.on_top(|screen, context| screen.key(key, context)))
    }

    pub fn type_text(&mut self, text: &str) -> &mut Harness {
        text.chars().fold(self, |harness, key| harness.on_top(|screen, it| screen.key(Key::Char(key), it)))
    }

    pub fn mouse(&mut self, mouse: Mouse) -> &mut Harness {
        self.on_top(|screen, context| screen.mouse(mouse, context))
    }

    pub fn event(&mut self, name: &str, data: Value) -> &mut Harness {
        let event = from_value::<Event>(json!({"event": name, "data": data})).unwrap();
        (0..self.screens.len()).for_each(|index| self.with(index, |screen, it| screen.event(&event, it)));
        self
    }

    /// Answers the oldest open call of `method`, and returns its parameters.
    pub fn answer(&mut self, method: &str, result: Value) -> Value {
        self.reply(method, Ok(result))
    }

    pub fn refuse(&mut self, method: &str, code: Code, message: &str) -> Value {
        self.reply(method, Err(code.error(message).into()))
    }

    fn reply(&mut self, method: &str, reply: Result<Value, ClientError>) -> Value {
        let found = self.calls.iter().position(|call| call.1 == method);
        let (index, _, params, then) =
            self.calls.remove(found.unwrap_or_else(|| panic!("no call of {method}")));
        self.with(index, |screen, context| then(screen, reply, context));
        params
    }

    /// The open screens at 80x24, as text.
    pub fn text(&mut self) -> String {
        self.text_at(80, 24)
    }

    pub fn text_at(&mut self, width: u16, height: u16) -> String {
        render(&self.model, &self.theme, (width, height), |canvas| {
            self.screens.iter_mut().flatten().for_each(|screen| screen.draw(canvas));
        })
    }
}

pub fn render(model: &Model, theme: &Theme, size: (u16, u16), draw: impl FnOnce(&mut Canvas)) -> String {
    let area = Rect::new(0, 0, size.0, size.1);
    let (mut buffer, keymap) = (Buffer::empty(area), &Keymap::default());
    let places = crate::screen::Places { panes: area, ..Default::default() };
    draw(&mut Canvas {
        buffer: &mut buffer,
        area,
        places,
        theme,
        model,
        keymap,
        now_ms: NOW_MS,
        cursor: None,
    });
    let line = |y| {
        let mut text = String::new();
        while text.width() < usize::from(area.width) {
            text.push_str(buffer[(text.width() as u16, y)].symbol());
        }
        text.trim_end().to_owned()
    };
    Vec::from_iter((0..area.height).map(line)).join("\n")
}

/// Two workspaces. The active tab of `shop` is split between pane 1, which has the focus, and pane 2.
pub fn sample_model() -> Model {
    let pane = |id: u32, label: &str, status: &str, minutes: u64| {
        let is_agent = !status.is_empty();
        json!({
            "pane": id, "label": label, "cwd": "/code/shop", "agent": is_agent.then_some("acme"),
            "status": is_agent.then_some(status), "since_ms": is_agent.then(|| NOW_MS - minutes * 60_000),
            "question": (status == "blocked").then_some("Run rm -rf build?"), "branch": is_agent.then_some("main"),
            "tool": (status == "working").then_some("Bash cargo test"), "mode": "terminal", "queued": 0,
            "subagents": if status == "working" { json!([{"id": "a", "title": "Find callers", "running": true}]) } else { json!([]) },
        })
    };
    let tab = |index: usize, tree: Value, panes: &[u32]| {
        let panes = panes.iter().map(|id| {
            json!({
                "pane_id": id, "cwd": "/code/shop", "terminal_id": "t", "agent": "acme", "agent_status": "idle",
                "agent_authority": "screen", "kind": "terminal", "focused": *id == panes[0], "content_revision": 0,
            })
        });
        json!({
            "index": index, "tab_id": format!("t{index}"), "kind": "terminal", "active": index == 1, "tree": tree,
            "zoomed": false, "panes": Vec::from_iter(panes),
        })
    };
    let split = json!({"Split": {"axis": 1, "ratio": 0.5, "a": {"Leaf": 1}, "b": {"Leaf": 2}}});
    let shop = [pane(1, "checkout", "working", 3), pane(2, "sh", "", 0), pane(3, "refunds", "done", 75)];
    let docs = [pane(4, "tutorial", "idle", 0), pane(5, "clean up", "blocked", 12)];
    let workspaces = json!([
        {
            "index": 1, "workspace_id": "w1", "name": "shop", "cwd": "/code/shop", "branch": "main", "pinned": false,
            "active": true, "tabs": [tab(1, split, &[1, 2]), tab(2, json!({"Leaf": 3}), &[3])], "panes": shop,
        },
        {
            "index": 2, "workspace_id": "w2", "name": "docs", "cwd": "/code/docs", "pinned": false,
            "active": false, "tabs": [tab(1, json!({"Leaf": 4}), &[4]), tab(2, json!({"Leaf": 5}), &[5])], "panes": docs,
        },
    ]);
    Model {
        session: "default".to_owned(),
        workspaces: from_value(workspaces.clone()).unwrap(),
        overview: from_value(workspaces).unwrap(),
        client: Origin { cwd: "/code/shop".to_owned(), ..Origin::default() },
        ..Model::default()
    }
}
