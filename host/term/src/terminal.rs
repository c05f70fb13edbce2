use std::ops::Range;

use crate::grid::Grid;
use crate::lexer::{self, ESC};
use crate::modes::Modes;
use crate::view::ALL_ROWS;
use crate::{InputModes, Palette, Size, StatusReport};

/// Limit on terminals: milliseconds that a synchronized frame stays open. Then it is shown as it is.
pub const FRAME_TIMEOUT_MS: u64 = 500;

/// Replies and reports pile up until they are taken, so take them after every `feed`.
pub struct Terminal {
    pub(crate) grid: Grid,
    pub(crate) modes: Modes,
    pub(crate) palette: Palette,
    pub(crate) title: String,
    pub(crate) saved_titles: Vec<String>,
    pub(crate) frame_deadline: Option<u64>,
    pub(crate) replies: Vec<u8>,
    pub(crate) reports: Vec<StatusReport>,
    pub(crate) damage: Range<u16>,
    pub(crate) clipboard: Option<String>,
    pass_through: Option<Vec<u8>>,
    /// The start of a sequence or character whose end has yet to arrive.
    unfinished: Vec<u8>,
}

impl Terminal {
    pub fn new(size: Size) -> Self {
        Self {
            grid: Grid::new(size.clamped_or(Size::default())),
            modes: Modes::default(),
            palette: Palette::default(),
            title: String::new(),
            saved_titles: Vec::new(),
            frame_deadline: None,
            replies: Vec::new(),
            reports: Vec::new(),
            damage: ALL_ROWS,
            clipboard: None,
            pass_through: None,
            unfinished: Vec::new(),
        }
    }

    /// Takes a program's output, which may be cut anywhere.
    pub fn feed(&mut self, bytes: &[u8], now_ms: u64) {
        let mut unfinished = std::mem::take(&mut self.unfinished);
        if unfinished.is_empty() {
            let used = self.feed_finished(bytes, now_ms);
            unfinished.extend_from_slice(&bytes[used..]);
        } else {
            unfinished.extend_from_slice(bytes);
            let used = self.feed_finished(&unfinished, now_ms);
            unfinished = unfinished.split_off(used);
        }
        lexer::bound_unfinished(&mut unfinished);
        self.unfinished = unfinished;
    }

    fn feed_finished(&mut self, bytes: &[u8], now_ms: u64) -> usize {
        let mut rest = bytes;
        while let Some(first) = rest.first() {
            let used = if *first == ESC {
                lexer::sequence(rest).map_or(0, |(sequence, length)| {
                    self.dispatch(sequence, &rest[..length], now_ms);
                    length
                })
            } else {
                self.feed_text(rest)
            };
            if used == 0 {
                break;
            }
            rest = &rest[used..];
        }
        bytes.len() - rest.len()
    }

    /// Takes text up to the next sequence or line feed, and any simple lines that follow.
    fn feed_text(&mut self, bytes: &[u8]) -> usize {
        let stop = memchr::memchr2(ESC, b'\n', bytes);
        let end = stop.unwrap_or_else(|| bytes.len() - lexer::unfinished_character(bytes));
        self.damage_by_text(&bytes[..end], bytes.get(end) == Some(&b'\n'));
        self.grid.print(&bytes[..end], &self.modes);
        self.pass(&bytes[..end]);
        if bytes.get(end) != Some(&b'\n') {
            return end;
        }
        let floods = self.grid.cursor() == (self.size().rows - 1, 0)
            && !self.modes.alternate_screen
            && self.modes.main.scroll_region.is_none()
            && self.modes.prints_plainly();
        self.grid.write(b"\n");
        self.pass(b"\n");
        end + 1 + if floods { self.feed_simple_lines(&bytes[end + 1..]) } else { 0 }
    }

    pub fn size(&self) -> Size {
        self.grid.size()
    }

    /// Returns the size that is now in force: see [`Size::clamped_or`].
    pub fn resize(&mut self, size: Size) -> Size {
        let size = size.clamped_or(self.size());
        if size != self.size() {
            self.grid.resize(size);
            self.damage = ALL_ROWS;
            self.modes.main.scroll_region = None;
            self.modes.alternate.scroll_region = None;
        }
        size
    }

    pub fn set_palette(&mut self, palette: Palette) {
        self.palette = palette;
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    pub fn input_modes(&self) -> InputModes {
        self.modes.input()
    }

    /// Answers to queries, to be written to the program.
    pub fn take_replies(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.replies)
    }

    pub fn take_reports(&mut self) -> Vec<StatusReport> {
        std::mem::take(&mut self.reports)
    }

    /// Whether the program is still drawing a synchronized frame, so that the screen is not to be judged.
    pub fn is_mid_frame(&self, now_ms: u64) -> bool {
        self.frame_deadline.is_some_and(|deadline| now_ms < deadline)
    }

    /// When the open frame, if there is one, times out.
    pub fn frame_deadline(&self) -> Option<u64> {
        self.frame_deadline
    }

    /// Starts or stops collecting the output that watchers get.
    pub fn set_pass_through(&mut self, on: bool) {
        self.pass_through = on.then(|| self.pass_through.take().unwrap_or_default());
    }

    /// The output since the last call, in whole sequences. It holds nothing that a terminal would answer,
    /// no status report, and no change that [`crate::attach::leave`] would not undo.
    pub fn take_pass_through(&mut self) -> Vec<u8> {
        self.pass_through.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(crate) fn pass(&mut self, bytes: &[u8]) {
        if let Some(collected) = &mut self.pass_through {
            collected.extend_from_slice(bytes);
        }
    }
}

/// Splits output where its last synchronized frame ends; the first part is empty if none does.
/// Looking at the screen between the parts keeps up with a program that is nearly always mid-frame.
pub fn split_after_last_frame(bytes: &[u8]) -> (&[u8], &[u8]) {
    const FRAME_END: &[u8] = b"\x1b[?2026l";
    // Setting up a search for the whole sequence would take longer than a spinner's frame does.
    let mut starts = memchr::memrchr_iter(b'?', bytes).filter_map(|at| at.checked_sub(2));
    let start = starts.find(|start| bytes[*start..].starts_with(FRAME_END));
    bytes.split_at(start.map_or(0, |start| start + FRAME_END.len()))
}
