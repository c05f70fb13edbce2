//! What a screen is, and what it can ask of the interface around it.

use std::any::Any;
use std::rc::Rc;
use std::time::Instant;

use hive_protocol::Event;
use hive_protocol::Method;
use hive_protocol::client::ClientError;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::widgets::Widget;
use serde_json::Value;

use crate::hosts::Afar;
use crate::key::{Key, Mouse};
use crate::keymap::Keymap;
use crate::model::Model;
use crate::theme::Theme;
use crate::widgets::Item;

/// An overlay, which takes all input while it is on top, or a layer, which is always there and takes no keys.
pub trait Screen: Any {
    /// Runs before the first draw, and again when a lost daemon is back.
    fn load(&mut self, _context: &mut Context) {}

    fn draw(&mut self, canvas: &mut Canvas);

    fn key(&mut self, _key: Key, _context: &mut Context) {}

    /// Whether this key needs data that is on its way. It then waits, and so does all that is typed after it.
    fn is_early(&self, _key: Key) -> bool {
        false
    }

    fn paste(&mut self, _text: &str, _context: &mut Context) {}

    fn mouse(&mut self, _mouse: Mouse, _context: &mut Context) {}

    /// Gets every event of the daemon but `terminal.output_ready`.
    fn event(&mut self, _event: &Event, _context: &mut Context) {}

    /// When [`Screen::wake`] is to run.
    fn deadline(&self) -> Option<Instant> {
        None
    }

    fn wake(&mut self, _context: &mut Context) {}

    /// Whether it is part of a pane, which then still counts as watched, and leaves the prefix key working.
    fn is_in_pane(&self) -> bool {
        false
    }

    /// For a layer: takes room from `area` before each draw, and leaves the rest to the sidebar and panes.
    fn reserve(&mut self, area: Rect) -> Rect {
        area
    }

    /// For a layer: the same within the sidebar, which is empty while it is hidden.
    fn reserve_in_sidebar(&mut self, area: Rect) -> Rect {
        area
    }

    /// For a layer: what it adds to the palette.
    fn commands(&self) -> Vec<Item<Run>> {
        Vec::new()
    }

    /// For a layer: whether it gets the mouse at this place.
    fn covers(&self, _position: Position) -> bool {
        false
    }
}

pub type Run = Rc<dyn Fn(&mut Context)>;

/// Where the parts of this frame are.
#[derive(Clone, Copy, Default)]
pub struct Places {
    pub sidebar: Rect,
    pub panes: Rect,
    /// What the tabs leave free of their line.
    pub tab_room: Rect,
    /// What is free of the bottom line.
    pub status_room: Rect,
}

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    /// The whole terminal.
    pub area: Rect,
    pub places: Places,
    pub theme: &'a Theme,
    pub model: &'a Model,
    pub keymap: &'a Keymap,
    /// In Unix milliseconds.
    pub now_ms: u64,
    /// Where the cursor shows, if anywhere.
    pub cursor: Option<Position>,
}

impl Canvas<'_> {
    pub fn render(&mut self, widget: impl Widget, area: Rect) {
        widget.render(area.intersection(self.buffer.area), self.buffer);
    }
}

pub type Reply<T> = Result<T, ClientError>;
pub type Continuation = Box<dyn FnOnce(&mut dyn Any, Reply<Value>, &mut Context)>;

pub enum Effect {
    /// With `holds_input`, keys wait until the model shows what the call did.
    Call {
        /// A saved host, in place of this machine.
        host: Option<String>,
        method: &'static str,
        params: Value,
        then: Continuation,
        holds_input: bool,
    },
    Open(Box<dyn Screen>),
    Close,
    CloseAll,
    Toast {
        text: String,
        is_error: bool,
    },
    Run(&'static str),
    Write(Vec<u8>),
    Theme(Box<Theme>),
    Command(Command),
}

/// What only the interface itself can do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Quit,
    Attach(Afar),
    Demo,
    Palette,
    ToggleSidebar,
    /// None leaves it as it is.
    Sidebar {
        visible: Option<bool>,
        width: Option<u16>,
    },
    LastPane,
    Scrollback,
    Search,
}

/// Stands in for a screen that has closed, and for none.
pub struct Nobody;

impl Screen for Nobody {
    fn draw(&mut self, _: &mut Canvas) {}
}

/// What is asked here happens, in order, once the handler has returned. A redraw always follows.
pub struct Context<'a> {
    pub model: &'a Model,
    pub keymap: &'a Keymap,
    pub effects: Vec<Effect>,
}

impl<'a> Context<'a> {
    pub fn new(model: &'a Model, keymap: &'a Keymap) -> Context<'a> {
        Context { model, keymap, effects: Vec::new() }
    }

    /// Calls the daemon off the loop. `then` runs on the screen that asked, if that is still open.
    pub fn call<M: Method, S: Screen>(
        &mut self,
        params: M,
        then: impl FnOnce(&mut S, Reply<M::Reply>, &mut Context) + 'static,
    ) {
        self.push_call(None, &params, false, move |screen, reply, context| {
            if let Some(screen) = screen.downcast_mut() {
                then(screen, reply, context);
            }
        });
    }

    /// Calls the daemon for a quick effect, and shows a failure. Keys typed meanwhile wait for it.
    pub fn send<M: Method>(&mut self, params: M) {
        self.send_then(params, |_, _| {});
    }

    /// As [`Context::send`]. `then` runs after a success, even if the screen has closed.
    pub fn send_then<M: Method>(&mut self, params: M, then: impl FnOnce(M::Reply, &mut Context) + 'static) {
        self.push_call(None, &params, true, move |_, reply, context| match reply {
            Ok(reply) => then(reply, context),
            Err(error) => context.fail(error),
        });
    }

    /// Calls a saved host, and shows a failure. No key waits for it, since the host may be slow.
    pub fn send_to<M: Method>(&mut self, host: &str, params: M) {
        self.push_call(Some(host.to_owned()), &params, false, |_, reply, context| {
            reply.err().into_iter().for_each(|error| context.fail(error));
        });
    }

    fn push_call<M: Method>(
        &mut self,
        host: Option<String>,
        params: &M,
        holds_input: bool,
        then: impl FnOnce(&mut dyn Any, Reply<M::Reply>, &mut Context) + 'static,
    ) {
        let params = serde_json::to_value(params).expect("wire types have string keys");
        let then: Continuation = Box::new(move |screen, reply, context| {
            then(screen, reply.and_then(|value| Ok(serde_json::from_value(value)?)), context);
        });
        self.effects.push(Effect::Call { host, method: M::CONTRACT.method, params, then, holds_input });
    }

    /// Puts another screen on top.
    pub fn open(&mut self, screen: impl Screen) {
        self.effects.push(Effect::Open(Box::new(screen)));
    }

    /// Closes the screen that asks.
    pub fn close(&mut self) {
        self.effects.push(Effect::Close);
    }

    /// Closes every overlay, so that the panes show.
    pub fn close_all(&mut self) {
        self.effects.push(Effect::CloseAll);
    }

    /// Shows a line for a few seconds.
    pub fn toast(&mut self, text: impl ToString) {
        self.effects.push(Effect::Toast { text: text.to_string(), is_error: false });
    }

    pub fn fail(&mut self, error: impl ToString) {
        self.effects.push(Effect::Toast { text: error.to_string(), is_error: true });
    }

    /// Runs an action of the table by its name.
    pub fn run(&mut self, action: &'static str) {
        self.effects.push(Effect::Run(action));
    }

    pub fn command(&mut self, command: Command) {
        self.effects.push(Effect::Command(command));
    }

    /// Writes to the user's terminal what draws nothing, such as a bell. Foreign text must be made safe first.
    pub fn write(&mut self, bytes: impl Into<Vec<u8>>) {
        self.effects.push(Effect::Write(bytes.into()));
    }

    /// Puts text on the clipboard of the user's terminal.
    pub fn copy(&mut self, text: &str) {
        use base64::Engine;
        self.write(format!("\x1b]52;c;{}\x07", base64::engine::general_purpose::STANDARD.encode(text)));
    }

    /// The default stands for the terminal's own colours. `NO_COLOR` still wins.
    pub fn set_theme(&mut self, theme: Theme) {
        self.effects.push(Effect::Theme(Box::new(theme)));
    }
}
