//! A stand-in for the host, so that a provider is tested with plain `cargo test`.
//!
//! A [`Home`] holds files and enforces the grants, a [`FakeAgent`] holds process facts, and a [`Transcript`]
//! folds events. Like any test helper, they panic when they are set up wrongly. They apply none of the
//! host's limits on time, memory or size.
//!
//! ```
//! use hive_sdk::{Denial, Files, Place, testing::Home};
//!
//! let mut home = Home::default().grant("wren", &["sessions/*.jsonl"]);
//! home.write("wren", "sessions/a.jsonl", "{}\n").write("wren", "token", "secret");
//! assert_eq!(home.find("wren", "**").unwrap().len(), 1);
//! assert!(matches!(home.read(&Place::new("wren", "token"), 0, 9), Err(Denial::NotGranted(_))));
//! ```

mod agent;
mod conversation;
mod home;
mod transcript;

pub use agent::FakeAgent;
pub use conversation::{Conversation, Item, Message, Tool, Turn, Wait};
pub use home::Home;
pub use transcript::Transcript;

use crate::{Binding, Bond, Counting, Files, Format, History, Journal, Need, Result, Summary, mapping};

impl Home {
    /// Binds `agent`, and returns what the provider told the sink as well.
    pub fn bind<P: Binding>(&self, agent: &FakeAgent) -> Result<(Bond, Transcript)> {
        self.forget_watches();
        let mut transcript = Transcript::default();
        Ok((P::bind(&agent.seen_from(self), self, &mut transcript)?, transcript))
    }

    /// Maps a whole session, each source in one batch.
    pub fn session<P: Journal>(&self, session: &str) -> Result<Transcript> {
        self.session_in_batches::<P>(session, usize::MAX)
    }

    /// Maps a whole session, `lines` at a time, with the state serialized between batches.
    pub fn session_in_batches<P: Journal>(&self, session: &str, lines: usize) -> Result<Transcript> {
        self.forget_watches();
        let mut transcript = Transcript::default();
        for source in P::sources(self, session, None)? {
            let mut state = Vec::new();
            if source.format == Format::Database {
                let mut more = true;
                while more {
                    transcript.start_batch(&source);
                    (state, more) = mapping::database::<P>(&source, &state, self, &mut transcript)?;
                    transcript.state_size = transcript.state_size.max(state.len());
                }
                continue;
            }
            let bytes = self.read(&source.place, 0, u32::MAX)?;
            let whole: Vec<_> =
                bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n")).collect();
            for batch in whole.chunks(lines) {
                transcript.start_batch(&source);
                state = mapping::lines(P::record, &source, &state, &batch.concat(), &mut transcript)?;
                transcript.state_size = transcript.state_size.max(state.len());
            }
        }
        Ok(transcript)
    }

    /// Counts a session's tokens, from those lines of its own journals that the provider needs.
    pub fn counted<P: Counting>(&self, session: &str) -> Result<Transcript> {
        let mut transcript = Transcript::default();
        for source in P::sources(self, session, None)?.iter().filter(|source| !source.inherited) {
            let bytes = self.read(&source.place, 0, u32::MAX)?;
            let is_needed = |line: &&[u8]| {
                let holds = |text: &str| memchr::memmem::find(line, text.as_bytes()).is_some();
                P::NEEDS.iter().any(|need: &Need| holds(need.holds) && !need.lacks.is_some_and(holds))
            };
            let needed: Vec<_> = bytes.split_inclusive(|&byte| byte == b'\n').filter(is_needed).collect();
            transcript.start_batch(source);
            mapping::lines(P::count, source, &[], &needed.concat(), &mut transcript)?;
        }
        Ok(transcript)
    }

    /// Scans and describes every stored session.
    pub fn history<P: History>(&self) -> Result<Vec<Summary>> {
        P::scan(self)?.iter().filter_map(|stored| P::describe(self, &stored.key).transpose()).collect()
    }
}
