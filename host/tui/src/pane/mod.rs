//! A visible pane: a copy of its terminal, kept current by a stream from the daemon.

pub mod encode;
mod history;
mod scrollback;

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hive_protocol::PaneId;
use hive_protocol::client::Client;
use hive_protocol::methods::{AttachInput, AttachOutput, TerminalAttach, TerminalSize};
use hive_term::{Colour, Palette, Pen, Size, Terminal};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier, Style};
pub use scrollback::{Scrollback, Start};

use crate::link::{Ended, Stream};

/// In base64 this stays well within a frame.
const INPUT_BYTES_PER_FRAME: usize = 256 * 1024;

pub struct Mirror {
    pub id: PaneId,
    /// Tells a restarted pane from the one that it was.
    pub process: Option<u32>,
    pub area: Rect,
    pub terminal: Terminal,
    pub stream: Option<Stream>,
    /// Why there is nothing to show.
    pub refusal: Option<String>,
    pub is_watched: bool,
    /// Whether its program was last told that it has the focus.
    has_focus: bool,
    /// Output has yet to be drawn.
    pub is_stale: bool,
    /// The scrollback, once it has come whole.
    pub history: Option<String>,
    history_so_far: String,
    /// The first row that is drawn, when another client has made the pane taller than its place here.
    top: u16,
    needs_whole: bool,
    started: Instant,
}

pub fn size_of(area: Rect) -> TerminalSize {
    let Size { columns, rows } = Size::new(area.width.max(2), area.height.max(2)).clamped_or(Size::MIN);
    TerminalSize { columns, rows }
}

impl Mirror {
    pub fn new(id: PaneId, process: Option<u32>, area: Rect) -> Mirror {
        let TerminalSize { columns, rows } = size_of(area);
        Mirror {
            id,
            process,
            area,
            terminal: Terminal::new(Size::new(columns, rows)),
            stream: None,
            refusal: None,
            is_watched: false,
            has_focus: false,
            is_stale: false,
            history: None,
            history_so_far: String::new(),
            top: 0,
            needs_whole: false,
            started: Instant::now(),
        }
    }

    /// Without `resizes`, the pane keeps the size that another client gave it.
    pub fn attach(&mut self, client: &Client, resizes: bool) {
        let size = resizes.then(|| size_of(self.area));
        self.stream = Stream::open(client, &TerminalAttach { pane: self.id.into(), size, mirror: true }).ok();
        (self.is_watched, self.refusal) = (false, None);
    }

    /// False if it did not go out.
    pub fn send(&mut self, input: &AttachInput) -> bool {
        self.stream.as_mut().is_some_and(|stream| stream.send(input))
    }

    pub fn type_in(&mut self, bytes: &[u8]) -> bool {
        bytes
            .chunks(INPUT_BYTES_PER_FRAME)
            .all(|chunk| self.send(&AttachInput::Input(STANDARD.encode(chunk))))
    }

    pub fn set_palette(&mut self, Palette { foreground, background, ansi }: Palette) {
        self.send(&AttachInput::Palette { foreground, background, ansi });
    }

    /// Of several clients, the one that was used last decides the size.
    pub fn claim_size(&mut self) {
        let (wanted, actual) = (size_of(self.area), self.terminal.size());
        if (wanted.columns, wanted.rows) != (actual.columns, actual.rows) {
            self.resize();
        }
    }

    pub fn resize(&mut self) {
        self.send(&AttachInput::Resize(size_of(self.area)));
    }

    pub fn receive(&mut self) {
        let frames = match self.stream.as_mut().map_or(Ok(Vec::new()), Stream::receive) {
            Ok(frames) => frames,
            Err(ended) => {
                self.stream = None;
                if let Ended::Refused(error) = ended {
                    let advice =
                        "; `hive server stop` replaces an older daemon, and every pane keeps running";
                    let is_older = error.code == hive_protocol::Code::InvalidRequest;
                    self.refusal = Some(error.message + if is_older { advice } else { "" });
                }
                return;
            }
        };
        for frame in frames {
            match frame {
                AttachOutput::Output(text) => self.feed(&STANDARD.decode(text).unwrap_or_default()),
                AttachOutput::History { text, more } => {
                    self.history_so_far.push_str(&text);
                    self.history = (!more).then(|| std::mem::take(&mut self.history_so_far));
                }
                AttachOutput::Exited(_) | AttachOutput::Closed {} => {}
            }
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        if let Some(size) = hive_term::restored_size(bytes) {
            self.terminal.resize(size);
        }
        self.terminal.feed(bytes, self.now());
        // The holder has dealt with these.
        drop((self.terminal.take_replies(), self.terminal.take_reports()));
        self.is_stale = true;
    }

    fn now(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }

    /// While the program is in the middle of a frame: when that is shown regardless.
    pub fn frame_deadline(&self) -> Option<Instant> {
        let deadline = self.terminal.frame_deadline().filter(|deadline| self.now() < *deadline)?;
        Some(self.started + std::time::Duration::from_millis(deadline))
    }

    pub fn tell_focus(&mut self, has_focus: bool) {
        if self.terminal.input_modes().focus_reports
            && std::mem::replace(&mut self.has_focus, has_focus) != has_focus
        {
            self.type_in(if has_focus { b"\x1b[I" } else { b"\x1b[O" });
        }
    }

    /// Half a frame is never shown: until its end, the pane looks as it last did.
    pub fn draw_whole(&mut self, buffer: &mut Buffer, shown: &Buffer) {
        if self.frame_deadline().is_none() {
            self.draw(buffer, true);
            return;
        }
        self.area.positions().for_each(|position| buffer[position] = shown[position].clone());
        self.needs_whole = true;
    }

    /// Draws the rows that changed, or all, and says which rows of `buffer` those are.
    pub fn draw(&mut self, buffer: &mut Buffer, is_whole: bool) -> Range<u16> {
        let (area, changed) = (self.area.intersection(buffer.area), self.terminal.take_damage());
        let top = (self.terminal.look().cursor.0 + 1).saturating_sub(area.height);
        let is_whole = std::mem::take(&mut self.needs_whole) || is_whole;
        let rows = match std::mem::replace(&mut self.top, top) != top || is_whole {
            true => 0..area.height,
            false => changed.start.saturating_sub(top)..changed.end.saturating_sub(top).min(area.height),
        };
        for y in rows.clone() {
            let mut cells = self.terminal.cells(top + y);
            for x in area.left()..area.right() {
                let (text, pen, is_wide) = cells.next().unwrap_or_default();
                let is_blank = text.is_empty() || is_wide && x + 1 == area.right();
                let cell = &mut buffer[(x, area.y + y)];
                cell.reset();
                cell.set_symbol(if is_blank { " " } else { text }).set_style(style_of(pen));
            }
        }
        self.is_stale = false;
        area.y + rows.start..area.y + rows.end
    }

    /// Where the cells of its links are on the user's screen.
    pub fn links(&self) -> impl Iterator<Item = (Position, Arc<str>)> {
        self.terminal.links().filter_map(|((row, column), address)| {
            let position = Position::new(self.area.x + column, self.area.y + row.checked_sub(self.top)?);
            self.area.contains(position).then(|| (position, address.clone()))
        })
    }

    pub fn cursor(&self) -> Option<Position> {
        let look = self.terminal.look();
        let position =
            Position::new(self.area.x + look.cursor.1, self.area.y + look.cursor.0.checked_sub(self.top)?);
        (look.shows_cursor && self.stream.is_some() && self.area.contains(position)).then_some(position)
    }

    /// The cell of the pane's own screen that is nearest to a place on the user's.
    pub fn cell_at(&self, position: Position) -> Position {
        let x = position.x.saturating_sub(self.area.x).min(self.area.width.saturating_sub(1));
        let y = position.y.saturating_sub(self.area.y).min(self.area.height.saturating_sub(1));
        Position::new(x, y + self.top)
    }
}

fn style_of(pen: Pen) -> Style {
    let colour = |colour| match colour {
        Colour::Default => Color::Reset,
        Colour::Idx(index) => Color::Indexed(index),
        Colour::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
    };
    let mut modifier = Modifier::empty();
    modifier.set(Modifier::BOLD, pen.bold);
    modifier.set(Modifier::DIM, pen.dim);
    modifier.set(Modifier::ITALIC, pen.italic);
    modifier.set(Modifier::UNDERLINED, pen.underline);
    modifier.set(Modifier::REVERSED, pen.inverse);
    Style::new().fg(colour(pen.foreground)).bg(colour(pen.background)).add_modifier(modifier)
}
