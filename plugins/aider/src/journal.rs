//! One session of the history file. Its counts of tokens are rounded estimates, and are left out.

use hive_sdk::{Cause, Dialogue, Files, Journal, Millis, Outcome, Result, Role, Sink, Source};
use serde::{Deserialize, Serialize};

use crate::markdown::{Block, Kind};
use crate::store;

const PAGE_BYTES: u32 = 4 << 20;
/// The errors that it does not try again.
const FINAL_ERRORS: [&str; 5] =
    ["Authentication", "BadRequest", "ContextWindowExceeded", "NotFound", "PermissionDenied"];

#[derive(Default, Serialize, Deserialize)]
pub struct Aider {
    /// How far the file has been read.
    offset: Option<u64>,
    dialogue: Dialogue,
    /// When the process started whose lines these are.
    opened: Millis,
    place: Standing,
    /// The turn was interrupted, and what had come of its reply follows.
    is_cut: bool,
    is_last_try: bool,
    /// The reply has a block that it may go on to apply or to run.
    has_block: bool,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
enum Standing {
    #[default]
    Within,
    /// A later process has started, which may yet restore this session.
    Between,
    Past,
}

impl Journal for Aider {
    fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
        store::sources(files, session, hint)
    }

    fn database(&mut self, source: &Source, files: &dyn Files, sink: &mut dyn Sink) -> Result<bool> {
        let start = source.note.parse()?;
        let Some(file) = files.entry(&source.place)?.filter(|_| self.place != Standing::Past) else {
            return Ok(false);
        };
        let offset = self.offset.unwrap_or(start);
        let (blocks, end) = store::read(files, offset, PAGE_BYTES)?;
        let more = end > offset && offset + u64::from(PAGE_BYTES) < file.size;
        // The file's time holds only for its last turn. Earlier ones must not pass for answers to a later prompt.
        let last_turn =
            if more { blocks.len() } else { blocks.iter().rposition(Block::starts_turn).unwrap_or_default() };
        let restarts = blocks[last_turn..].iter().any(|block| block.kind == Kind::Header);
        for (index, block) in blocks.iter().enumerate() {
            sink.at(Some(if index < last_turn || restarts { self.opened } else { file.modified }));
            match (block.kind, &self.place) {
                (_, Standing::Past) => break,
                (Kind::Header, _) => {
                    self.opened = store::clock(files)(&block.text);
                    self.place = if block.start == start { Standing::Within } else { Standing::Between };
                }
                (_, Standing::Between) if block.restores() => self.place = Standing::Within,
                (_, Standing::Between) if block.starts_turn() => self.place = Standing::Past,
                (_, Standing::Between) => {}
                (_, Standing::Within) => self.tell(block, sink),
            }
        }
        self.offset = Some(end);
        Ok(more)
    }
}

impl Aider {
    fn tell(&mut self, block: &Block, sink: &mut dyn Sink) {
        let (id, text) = (block.start.to_string(), block.text.trim_end());
        match block.kind {
            Kind::Prompt if block.starts_turn() => {
                (self.is_cut, self.is_last_try) = (false, false);
                self.dialogue.prompt(&id, text, sink);
            }
            Kind::Reply if self.is_cut => {
                self.dialogue.reply(&id, text, sink);
                sink.message_cut(&id);
            }
            Kind::Reply => {
                // It asks the model again by itself, as when an edit does not apply.
                if !self.dialogue.is_open() {
                    self.dialogue.start(&id, sink);
                }
                self.has_block = text.contains("```");
                self.dialogue.reply(&id, text, sink);
            }
            Kind::Note => self.note(&id, text, sink),
            Kind::Prompt | Kind::Header => {}
        }
    }

    fn note(&mut self, id: &str, text: &str, sink: &mut dyn Sink) {
        let model = text.strip_prefix("Model: ").or(text.strip_prefix("Main model: "));
        if let Some((model, _)) = model.and_then(|rest| rest.split_once(" with ")) {
            sink.model(model);
        } else if let Some(version) = text.strip_prefix("Aider v") {
            sink.release(version);
        } else if text.starts_with("Tokens: ") && self.dialogue.is_open() {
            self.dialogue.end(Outcome::Finished, sink);
            // Nothing marks the end of what follows a reply, such as a commit, so that is left to the screen.
            if self.has_block {
                sink.working();
            }
        } else if text == "^C again to exit" {
            self.is_cut = self.dialogue.is_open();
            self.dialogue.end(Outcome::Interrupted, sink);
        } else if let Some(error) = text.strip_prefix("litellm.") {
            if self.is_last_try || FINAL_ERRORS.iter().any(|name| error.starts_with(name)) {
                let status = error.starts_with("RateLimit").then_some(429);
                self.dialogue.fail(Cause::of(status, error), error, sink);
            }
        } else if text.ends_with("has hit a token limit!") {
            self.dialogue.fail(Cause::ContextFull, text, sink);
        } else if ["Applied edit to ", "Commit ", "Running "].iter().any(|start| text.starts_with(start)) {
            self.dialogue.say(id, Role::Notice, text, sink);
        } else {
            self.is_last_try |= text.starts_with("Retrying in 32");
        }
    }
}
