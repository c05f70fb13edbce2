//! Colours and styles, read from and written as SGR sequences.

use std::fmt::Write;

use vt100::Color;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pen {
    pub foreground: Color,
    pub background: Color,
    pub bold: bool,
    pub dim: bool,
    pub italic: bool,
    pub underline: bool,
    pub inverse: bool,
}

/// The most parameters that the grid's parser keeps.
const MAX_PARAMETERS: usize = 32;

impl Pen {
    pub(crate) fn of(screen: &vt100::Screen) -> Self {
        Self {
            foreground: screen.fgcolor(),
            background: screen.bgcolor(),
            bold: screen.bold(),
            dim: screen.dim(),
            italic: screen.italic(),
            underline: screen.underline(),
            inverse: screen.inverse(),
        }
    }

    pub(crate) fn of_cell(cell: &vt100::Cell) -> Self {
        Self {
            foreground: cell.fgcolor(),
            background: cell.bgcolor(),
            bold: cell.bold(),
            dim: cell.dim(),
            italic: cell.italic(),
            underline: cell.underline(),
            inverse: cell.inverse(),
        }
    }

    /// Applies the SGR sequence that `bytes` starts with, as the grid would, and returns its length.
    /// Anything else, sub-parameters included, gives `None` and changes nothing.
    pub fn read(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut values = [0_u8; MAX_PARAMETERS];
        let (mut last, mut digits) = (0, 0);
        for (index, byte) in bytes.strip_prefix(b"\x1b[")?.iter().enumerate() {
            match byte {
                b'0'..=b'9' if digits < 3 => {
                    values[last] = values[last].checked_mul(10)?.checked_add(byte - b'0')?;
                    digits += 1;
                }
                b';' if last + 1 < MAX_PARAMETERS => (last, digits) = (last + 1, 0),
                b'm' => {
                    self.apply(&values[..=last]);
                    return Some(index + 3);
                }
                _ => break,
            }
        }
        None
    }

    fn apply(&mut self, mut values: &[u8]) {
        while let [value, rest @ ..] = values {
            values = rest;
            match value {
                0 => *self = Self::default(),
                1 | 2 | 22 => (self.bold, self.dim) = (*value == 1, *value == 2),
                3 | 23 => self.italic = *value == 3,
                4 | 24 => self.underline = *value == 4,
                7 | 27 => self.inverse = *value == 7,
                30..=37 => self.foreground = Color::Idx(value - 30),
                40..=47 => self.background = Color::Idx(value - 40),
                90..=97 => self.foreground = Color::Idx(value - 82),
                100..=107 => self.background = Color::Idx(value - 92),
                39 => self.foreground = Color::Default,
                49 => self.background = Color::Default,
                38 | 48 => {
                    let target = if *value == 38 { &mut self.foreground } else { &mut self.background };
                    (*target, values) = match rest {
                        [5, index, rest @ ..] => (Color::Idx(*index), rest),
                        [2, red, green, blue, rest @ ..] => (Color::Rgb(*red, *green, *blue), rest),
                        _ => return,
                    };
                }
                _ => {}
            }
        }
    }

    /// Writes the sequence that selects this pen, whatever was selected before.
    pub fn write(&self, out: &mut String) {
        out.push_str("\x1b[0");
        let styles = [
            (self.bold, ";1"),
            (self.dim, ";2"),
            (self.italic, ";3"),
            (self.underline, ";4"),
            (self.inverse, ";7"),
        ];
        out.extend(styles.into_iter().filter_map(|(on, code)| on.then_some(code)));
        for (colour, base) in [(self.foreground, 30), (self.background, 40)] {
            let _ = match colour {
                Color::Default => Ok(()),
                Color::Idx(index @ ..8) => write!(out, ";{}", base + index),
                Color::Idx(index @ ..16) => write!(out, ";{}", base + 52 + index),
                Color::Idx(index) => write!(out, ";{};5;{index}", base + 8),
                Color::Rgb(red, green, blue) => write!(out, ";{};2;{red};{green};{blue}", base + 8),
            };
        }
        out.push('m');
    }
}
