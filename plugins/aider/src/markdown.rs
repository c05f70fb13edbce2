//! The blocks of the history file. Aider ends its own lines with two spaces, which tells them from a reply's.

const HEADER: &str = "# aider chat started at ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A process started. The text is the local time.
    Header,
    Prompt,
    /// One line of Aider's own.
    Note,
    Reply,
}

pub struct Block {
    pub kind: Kind,
    /// Its first byte in the file.
    pub start: u64,
    pub text: String,
}

impl Block {
    /// Whether it is a prompt that goes to the model.
    pub fn starts_turn(&self) -> bool {
        let asks = ["/ask ", "/code ", "/architect ", "/context "].iter().any(|it| self.text.starts_with(it));
        self.kind == Kind::Prompt && (asks || !self.text.starts_with(['/', '!'])) && self.text != "<blank>"
    }

    /// Whether it says that the process goes on with the earlier chat.
    pub fn restores(&self) -> bool {
        self.kind == Kind::Note && self.text == "Restored previous conversation history."
    }
}

/// `bytes` are whole lines, and lie at `offset` in the file.
pub fn blocks(bytes: &[u8], mut offset: u64) -> Vec<Block> {
    let (mut blocks, mut is_adjacent) = (Vec::<Block>::new(), false);
    for raw in bytes.split_inclusive(|byte| *byte == b'\n') {
        let line = String::from_utf8_lossy(raw);
        let line = line.trim_start_matches('\u{feff}').trim_end_matches(['\n', '\r']);
        let own = |mark: &str| {
            line.strip_suffix("  ")?.strip_prefix(mark).filter(|it| it.is_empty() || it.starts_with(' '))
        };
        let (kind, text) = match (line.strip_prefix(HEADER), own("####"), own(">")) {
            (Some(time), ..) => (Kind::Header, time),
            (_, Some(text), _) => (Kind::Prompt, text.get(1..).unwrap_or_default()),
            (_, _, Some(text)) => (Kind::Note, text.trim_start()),
            _ => (Kind::Reply, line),
        };
        match blocks.last_mut() {
            Some(last)
                if last.kind == kind && (kind == Kind::Reply || (kind == Kind::Prompt && is_adjacent)) =>
            {
                last.text.extend(["\n", text]);
            }
            _ if text.is_empty() && kind != Kind::Prompt => {}
            _ => blocks.push(Block { kind, start: offset, text: text.to_owned() }),
        }
        (offset, is_adjacent) = (offset + raw.len() as u64, !line.is_empty());
    }
    blocks
}
