//! The line that is being typed at a bridge's terminal.

const MAX_DRAFT_BYTES: usize = 1024 * 1024;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";

#[derive(Debug, PartialEq)]
pub enum Key {
    Enter(String),
    Interrupt,
    Leave,
}

#[derive(Default)]
pub struct Editor {
    draft: Vec<u8>,
    /// An escape sequence that has yet to end.
    sequence: Vec<u8>,
    is_pasting: bool,
}

impl Editor {
    pub fn draft(&self) -> String {
        String::from_utf8_lossy(&self.draft).into_owned()
    }

    /// `bytes` are one read, so an Escape at their end is the key.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Key> {
        let mut keys: Vec<Key> = bytes.iter().filter_map(|&byte| self.take(byte)).collect();
        if !self.is_pasting && self.sequence == b"\x1b" {
            self.sequence.clear();
            keys.push(Key::Interrupt);
        }
        keys
    }

    fn take(&mut self, byte: u8) -> Option<Key> {
        match (self.sequence.as_slice(), byte) {
            (_, 0x1b) => self.sequence = vec![byte],
            ([_], b'[' | b'O') => self.sequence.push(byte),
            ([_, _, rest @ ..], b' '..=b'?') if rest.len() < 32 => self.sequence.push(byte),
            ([_, ..], _) => {
                let sequence = [&std::mem::take(&mut self.sequence), &[byte][..]].concat();
                self.is_pasting = sequence == PASTE_START || (self.is_pasting && sequence != PASTE_END);
            }
            (_, b'\r') if !self.is_pasting => {
                let line = self.draft();
                self.draft.clear();
                return Some(Key::Enter(line));
            }
            (_, b'\r' | b'\n' | b'\t' | b' '..=b'~' | 0x80..) if self.draft.len() < MAX_DRAFT_BYTES => {
                self.draft.push(if byte == b'\r' { b'\n' } else { byte })
            }
            _ if self.is_pasting => {}
            // Back over the continuation bytes of one character.
            (_, 0x7f | 0x08) => while self.draft.pop().is_some_and(|byte| byte & 0xc0 == 0x80) {},
            (_, 0x15) => self.draft.clear(),
            (_, 0x03) => {
                self.draft.clear();
                return Some(Key::Interrupt);
            }
            (_, 0x04) if self.draft.is_empty() => return Some(Key::Leave),
            _ => {}
        }
        None
    }
}
