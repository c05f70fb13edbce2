//! Keys from the terminal, and the draft that they edit.

pub enum Key {
    Character(char),
    Paste(String),
    Enter,
    Escape,
    Interrupt,
    EndOfInput,
    Backspace,
    Delete,
    ClearLine,
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
}

#[derive(Default)]
pub struct Decoder {
    unfinished: Vec<u8>,
}

impl Decoder {
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Key> {
        self.unfinished.extend_from_slice(bytes);
        let (mut keys, mut used) = (Vec::new(), 0);
        while let Some((key, length)) = first_key(&self.unfinished[used..]) {
            keys.extend(key);
            used += length;
        }
        self.unfinished.drain(..used);
        keys
    }
}

/// The key, if it is a known one, and its length; `None` if more must come.
fn first_key(bytes: &[u8]) -> Option<(Option<Key>, usize)> {
    if let Some(pasted) = bytes.strip_prefix(b"\x1b[200~") {
        let end = pasted.windows(6).position(|window| window == b"\x1b[201~")?;
        let text = String::from_utf8_lossy(&pasted[..end]).replace("\r\n", "\n").replace('\r', "\n");
        return Some((Some(Key::Paste(text)), end + 12));
    }
    let key = match bytes {
        [] => return None,
        [0x1b, b'[' | b'O', rest @ ..] => {
            let end = rest.iter().position(|byte| *byte >= b'@')?;
            let key = match &rest[..=end] {
                b"A" => Some(Key::Up),
                b"B" => Some(Key::Down),
                b"C" => Some(Key::Right),
                b"D" => Some(Key::Left),
                b"H" => Some(Key::Home),
                b"F" => Some(Key::End),
                b"3~" => Some(Key::Delete),
                _ => None,
            };
            return Some((key, end + 3));
        }
        [0x1b, ..] => Key::Escape,
        [b'\r' | b'\n', ..] => Key::Enter,
        [0x01, ..] => Key::Home,
        [0x03, ..] => Key::Interrupt,
        [0x04, ..] => Key::EndOfInput,
        [0x05, ..] => Key::End,
        [0x08 | 0x7f, ..] => Key::Backspace,
        [0x15, ..] => Key::ClearLine,
        [first, ..] => {
            let length = first.leading_ones().clamp(1, 4) as usize;
            let character =
                std::str::from_utf8(bytes.get(..length)?).ok().and_then(|text| text.chars().next());
            let key = character.filter(|character| !character.is_control()).map(Key::Character);
            return Some((key, character.map_or(1, char::len_utf8)));
        }
    };
    Some((Some(key), 1))
}

/// The text on either side of the insertion point.
#[derive(Default)]
pub struct Draft {
    pub before: String,
    pub after: String,
}

impl Draft {
    pub fn is_empty(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }

    pub fn take(&mut self) -> String {
        let Self { before, after } = std::mem::take(self);
        before + &after
    }

    pub fn edit(&mut self, key: Key) {
        match key {
            Key::Character(character) => self.before.push(character),
            Key::Paste(text) => self.before.push_str(&text),
            Key::Backspace => drop(self.before.pop()),
            Key::Delete if !self.after.is_empty() => drop(self.after.remove(0)),
            Key::ClearLine | Key::Interrupt => *self = Self::default(),
            Key::Left => self.after.insert_str(0, &String::from_iter(self.before.pop())),
            Key::Right if !self.after.is_empty() => self.before.push(self.after.remove(0)),
            Key::Home => self.after = self.take(),
            Key::End => self.before = self.take(),
            _ => {}
        }
    }
}
