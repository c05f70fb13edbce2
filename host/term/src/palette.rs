use serde::{Deserialize, Serialize};

pub type Rgb = [u8; 3];

/// The colours that programs are told the terminal has. They choose a light or a dark theme by them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Palette {
    pub foreground: Rgb,
    pub background: Rgb,
    pub ansi: [Rgb; 16],
}

impl Default for Palette {
    fn default() -> Self {
        let ansi = [
            0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f,
            0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
        ]
        .map(|value: u32| [(value >> 16) as u8, (value >> 8) as u8, value as u8]);
        Self { foreground: ansi[7], background: ansi[0], ansi }
    }
}

impl Palette {
    pub fn indexed(&self, index: u8) -> Rgb {
        match index {
            ..16 => self.ansi[usize::from(index)],
            232.. => [8 + 10 * (index - 232); 3],
            _ => [36, 6, 1].map(|step| (index - 16) / step % 6).map(|level| level * 40 + level.min(1) * 55),
        }
    }

    pub fn is_light(&self) -> bool {
        let [red, green, blue] = self.background.map(u32::from);
        3 * red + 6 * green + blue > 1275
    }

    /// Takes in the body of a terminal's reply to a colour query. False if it is something else.
    pub fn learn(&mut self, reply: &[u8]) -> bool {
        let Some((name, colour)) = std::str::from_utf8(reply).ok().and_then(|text| text.rsplit_once(';'))
        else {
            return false;
        };
        let slot = match name {
            "10" => Some(&mut self.foreground),
            "11" => Some(&mut self.background),
            _ => name.strip_prefix("4;").and_then(|index| self.ansi.get_mut(index.parse::<usize>().ok()?)),
        };
        slot.zip(parse(colour)).map(|(slot, colour)| *slot = colour).is_some()
    }
}

fn parse(colour: &str) -> Option<Rgb> {
    let mut channels = colour.strip_prefix("rgb:")?.split('/').map(|digits| {
        let value = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() <= 4)?;
        Some((value * 255 / ((1 << (4 * digits.len())) - 1)) as u8)
    });
    Some([channels.next()??, channels.next()??, channels.next()??])
}

pub(crate) fn describe([red, green, blue]: Rgb) -> String {
    format!("rgb:{red:02x}{red:02x}/{green:02x}{green:02x}/{blue:02x}{blue:02x}")
}
