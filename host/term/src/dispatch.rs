//! What each escape sequence does: to the grid, to the modes, in reply, and for watchers.

use crate::lexer::{Csi, Sequence, printable};
use crate::modes::{self, APPLICATION_CURSOR, AUTOWRAP, Modes, ORIGIN, SHOW_CURSOR, SYNCHRONIZED};
use crate::palette::describe;
use crate::scrollback::Scrollback;
use crate::view::ALL_ROWS;
use crate::{FRAME_TIMEOUT_MS, Size, StatusReport, Terminal};

/// Limit on terminals: the length of a title. The rest is cut.
const MAX_TITLE: usize = 1024;
/// Limit on terminals: saved titles. No more are saved.
const MAX_SAVED_TITLES: usize = 10;
/// There are no pixels, but programs that ask divide by the answer.
const CELL_PIXELS: (u32, u32) = (8, 16);

impl Terminal {
    pub(crate) fn dispatch(&mut self, sequence: Sequence<'_>, raw: &[u8], now_ms: u64) {
        match sequence {
            Sequence::Csi(csi) => self.csi(csi, raw, now_ms),
            Sequence::Escape(body) => self.escape(body, raw),
            Sequence::String(b']', body) => self.osc(&String::from_utf8_lossy(body), raw),
            Sequence::String(b'P', [b'+', b'q', ..]) => self.reply("\x1bP0+r\x1b\\"),
            Sequence::String(b'P', [b'$', b'q', ..]) => self.reply("\x1bP0$r\x1b\\"),
            Sequence::String(..) | Sequence::Broken => {}
        }
    }

    fn reply(&mut self, text: &str) {
        self.replies.extend_from_slice(text.as_bytes());
    }

    fn draw(&mut self, bytes: &[u8]) {
        match bytes {
            [_, b'7' | b'8'] | [_, b'[', .., b'm' | b'A'..=b'H' | b'`' | b'd' | b'f'] => {}
            [_, b'[', b'?', b'2', b'5', _] | [_, b'[', b'?', b'2', b'0', _, _, _] => {}
            [_, b'[', .., b'@' | b'K' | b'P' | b'X'] => self.damage_cursor_row(),
            _ => self.damage = ALL_ROWS,
        }
        self.grid.write(bytes);
        self.pass(bytes);
    }

    fn escape(&mut self, body: &[u8], raw: &[u8]) {
        match body {
            b"D" => self.draw(b"\n"),
            b"E" => self.draw(b"\r\n"),
            b"7" | b"8" | b"M" | b"=" | b">" => self.draw(raw),
            b"c" => {
                self.modes = Modes::default();
                self.frame_deadline = None;
                self.draw(raw);
            }
            [b'(', set] => {
                self.modes.line_drawing = *set == b'0';
                self.pass(raw);
            }
            _ => {}
        }
    }

    fn csi(&mut self, csi: Csi<'_>, raw: &[u8], now_ms: u64) {
        match (csi.prefix, csi.intermediate, csi.action) {
            (None, None, b'J') if csi.number(0) == 3 => {
                *self.grid.scrollback_mut() = Scrollback::default();
                self.pass(raw);
            }
            (
                None,
                None,
                b'm' | b'@'..=b'H' | b'J'..=b'M' | b'P' | b'S' | b'T' | b'X' | b'`' | b'b' | b'd' | b'f',
            )
            | (Some(b'?'), None, b'J' | b'K') => self.draw(raw),
            (None, None, b's') if csi.parameters.is_empty() => self.draw(b"\x1b7"),
            (None, None, b'u') if csi.parameters.is_empty() => self.draw(b"\x1b8"),
            (None, None, b'I' | b'Z') => self.tab(csi.number(0).clamp(1, 1000) as u16, csi.action == b'I'),
            (None, None, b'r') => self.set_scroll_region(csi.number(0), csi.number(1)),
            (None, None, b't') if matches!(csi.number(0), 22 | 23) => self.stack_title(csi.number(0) == 22),
            (None, None, b'h' | b'l') if csi.numbers().any(|mode| mode == 4) => {
                self.modes.insert = csi.action == b'h';
                self.pass(&[0x1b, b'[', b'4', csi.action]);
            }
            (Some(b'?'), None, b'h' | b'l') => {
                csi.numbers().for_each(|mode| self.set_mode(mode, csi.action == b'h', now_ms));
            }
            (None, Some(b'!'), b'p') => self.soft_reset(now_ms),
            (None, Some(b' '), b'q') => {
                self.modes.cursor_style = csi.number(0);
                self.pass(raw);
            }
            (Some(b'>'), None, b'm') if matches!(csi.number(0), 0 | 4) => {
                self.modes.modify_other_keys = csi.number(1).min(3) as u8;
                self.pass(raw);
            }
            (Some(prefix @ b'<'..=b'>'), None, b'u') => {
                let flags = (csi.number(0) & 0x1f) as u8;
                let screen = self.modes.screen_mut();
                match (prefix, csi.number(1)) {
                    (b'>', _) => screen.push_kitty(flags),
                    (b'<', _) => screen.pop_kitty(csi.number(0).max(1)),
                    (_, 2) => screen.kitty_flags |= flags,
                    (_, 3) => screen.kitty_flags &= !flags,
                    _ => screen.kitty_flags = flags,
                }
                self.pass(raw);
            }
            _ => {
                if let Some(answer) = self.answer(csi) {
                    self.reply(&answer);
                }
            }
        }
    }

    fn answer(&self, csi: Csi<'_>) -> Option<String> {
        let Size { columns, rows } = self.size();
        let (row, column) = self.grid.cursor();
        let (row, column) = (row.saturating_sub(self.modes.origin_row()) + 1, column + 1);
        let (width, height) = CELL_PIXELS;
        let setting = |on: Option<bool>| on.map_or(0, |on| if on { 1 } else { 2 });
        Some(match (csi.prefix, csi.number(0), csi.intermediate, csi.action) {
            (None, 0, None, b'c') => "\x1b[?62;22c".into(),
            (Some(b'>'), 0, None, b'c') => "\x1b[>1;10;0c".into(),
            (Some(b'>'), 0, None, b'q') => {
                concat!("\x1bP>|hive ", env!("CARGO_PKG_VERSION"), "\x1b\\").into()
            }
            (None, 5, None, b'n') => "\x1b[0n".into(),
            (None, 6, None, b'n') => format!("\x1b[{row};{column}R"),
            (Some(b'?'), 6, None, b'n') => format!("\x1b[?{row};{column}R"),
            (Some(b'?'), 996, None, b'n') => format!("\x1b[?997;{}n", 1 + u8::from(self.palette.is_light())),
            (Some(b'?'), _, None, b'u') => format!("\x1b[?{}u", self.modes.screen().kitty_flags),
            (Some(b'?'), 4, None, b'm') => format!("\x1b[>4;{}m", self.modes.modify_other_keys),
            (Some(b'?'), mode, Some(b'$'), b'p') => format!("\x1b[?{mode};{}$y", setting(self.mode(mode))),
            (None, mode, Some(b'$'), b'p') => {
                format!("\x1b[{mode};{}$y", setting((mode == 4).then_some(self.modes.insert)))
            }
            (None, 14, None, b't') => {
                format!("\x1b[4;{};{}t", u32::from(rows) * height, u32::from(columns) * width)
            }
            (None, 16, None, b't') => format!("\x1b[6;{height};{width}t"),
            (None, 18, None, b't') => format!("\x1b[8;{rows};{columns}t"),
            _ => return None,
        })
    }

    fn mode(&self, mode: u32) -> Option<bool> {
        match mode {
            SYNCHRONIZED => Some(self.frame_deadline.is_some()),
            47 | 1047 | 1049 => Some(self.modes.alternate_screen),
            _ => self.modes.get(mode),
        }
    }

    fn set_mode(&mut self, mode: u32, on: bool, now_ms: u64) {
        match mode {
            SYNCHRONIZED if on && self.is_mid_frame(now_ms) => {}
            SYNCHRONIZED => self.frame_deadline = on.then_some(now_ms.saturating_add(FRAME_TIMEOUT_MS)),
            1048 => return self.draw(if on { b"\x1b7" } else { b"\x1b8" }),
            47 | 1047 | 1049 => {
                self.modes.alternate_screen = on;
                if on && mode == 1049 {
                    self.modes.alternate.scroll_region = None;
                }
            }
            _ if self.modes.get(mode).is_none() => return,
            _ => self.modes.set(mode, on),
        }
        match mode {
            // These come with every frame.
            SYNCHRONIZED => self.pass(if on { b"\x1b[?2026h" } else { b"\x1b[?2026l" }),
            SHOW_CURSOR => self.draw(if on { b"\x1b[?25h" } else { b"\x1b[?25l" }),
            _ => {
                let mut sequence = String::new();
                modes::write_switch(&mut sequence, if mode == 1047 { 47 } else { mode }, on);
                self.draw(sequence.as_bytes());
            }
        }
    }

    fn set_scroll_region(&mut self, top: u32, bottom: u32) {
        let rows = u32::from(self.size().rows);
        let (top, bottom) = (top.max(1), if bottom == 0 { rows } else { bottom.min(rows) });
        if top < bottom {
            let region = ((top, bottom) != (1, rows)).then_some((top as u16, bottom as u16));
            self.modes.screen_mut().scroll_region = region;
            let sequence = region.map_or("\x1b[r".into(), |_| format!("\x1b[{top};{bottom}r"));
            // `vt100` goes to the top of the region, where terminals go home.
            self.grid.write(format!("{sequence}\x1b[H").as_bytes());
            self.pass(sequence.as_bytes());
        }
    }

    fn tab(&mut self, count: u16, forward: bool) {
        let column = self.grid.cursor().1;
        let stop = if forward { column / 8 + count } else { column.div_ceil(8).saturating_sub(count) };
        self.draw(format!("\x1b[{}G", stop * 8 + 1).as_bytes());
    }

    fn soft_reset(&mut self, now_ms: u64) {
        let (row, column) = self.grid.cursor();
        for (mode, on) in
            [(APPLICATION_CURSOR, false), (ORIGIN, false), (AUTOWRAP, true), (SHOW_CURSOR, true)]
        {
            self.set_mode(mode, on, now_ms);
        }
        self.set_scroll_region(0, 0);
        (self.modes.insert, self.modes.line_drawing) = (false, false);
        self.draw(format!("\x1b[4l\x1b(B\x1b>\x1b[m\x1b[{};{}H", row + 1, column + 1).as_bytes());
    }

    fn stack_title(&mut self, push: bool) {
        if push && self.saved_titles.len() < MAX_SAVED_TITLES {
            self.saved_titles.push(self.title.clone());
        } else if let Some(title) = self.saved_titles.pop_if(|_| !push) {
            self.set_title(&title);
        }
    }

    fn set_title(&mut self, title: &str) {
        self.title = printable(title.as_bytes(), MAX_TITLE);
        self.pass(format!("\x1b]0;{}\x07", self.title).as_bytes());
    }

    fn osc(&mut self, body: &str, raw: &[u8]) {
        let (code, argument) = body.split_once(';').unwrap_or((body, ""));
        let end = if raw.ends_with(b"\x07") { "\x07" } else { "\x1b\\" };
        match code {
            "0" | "2" => self.set_title(argument),
            "7501" if argument == "?" => self.reply(&format!("\x1b]7501;?{end}")),
            "7501" => self.reports.extend(StatusReport::parse(argument)),
            "4" => {
                let mut fields = argument.split(';');
                while let Some((index, value)) = fields.next().zip(fields.next()) {
                    if let (Ok(index), "?") = (index.parse(), value) {
                        self.reply(&format!("\x1b]4;{index};{}{end}", describe(self.palette.indexed(index))));
                    }
                }
            }
            "10" | "11" | "12" => {
                // Further arguments stand for the following codes.
                let codes = ["10", "11", "12"].into_iter().skip_while(|other| *other != code);
                for (code, _) in codes.zip(argument.split(';')).filter(|(_, value)| *value == "?") {
                    let colour = if code == "11" { self.palette.background } else { self.palette.foreground };
                    self.reply(&format!("\x1b]{code};{}{end}", describe(colour)));
                }
            }
            "8" => {
                self.grid.switch_link(argument.split_once(';').unwrap_or_default().1);
                self.pass(raw);
            }
            // Folder, notifications and prompt marks; writing the clipboard, but never reading it.
            "7" | "9" | "133" | "777" => self.pass(raw),
            "52" if !argument.contains('?') => {
                self.clipboard = argument.split_once(';').map(|(_, text)| text.to_owned());
                self.pass(raw);
            }
            _ => {}
        }
    }
}
