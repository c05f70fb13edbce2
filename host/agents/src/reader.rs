//! Reading one session's sources through its provider, each from where it was left.

use std::sync::Arc;

use hive_broker::follow::{BATCH, Cursor, Unpacking};
use hive_broker::{Denial, Files, Place};
use hive_runtime::event::Event;
use hive_runtime::{Fault, Format, Sandbox, Source};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::sieve::Sieve;

/// Limit on providers: records of one session that trap. With more the provider is broken, not unlucky, and
/// is switched off for that agent's process.
const MOST_TRAPS: u32 = 5;

pub struct SessionReader {
    pub session: String,
    tracks: Vec<Track>,
    traps: u32,
    unpacking: Unpacking,
    /// Nobody waits for more, so a last record counts without its line feed.
    is_stored: bool,
    /// Its sources changed so that what was told of them is void.
    is_outdated: bool,
    /// With it, only tokens are asked for.
    sieve: Option<Arc<Sieve>>,
    /// A stored journal that ends within a record.
    pub cut_short: Option<Place>,
}

/// How far each source has been read, for a later run to go on from.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Bookmark(Vec<Track>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Track {
    source: Source,
    cursor: Cursor,
    state: Vec<u8>,
    /// There may be more to read.
    #[serde(skip)]
    is_due: bool,
}

pub enum Step {
    Events(Vec<Event>),
    /// A journal was cut or replaced, so everything is read again.
    StartedOver,
    /// A record was too long or made the provider trap, and is left out.
    Skipped(Fault),
    CaughtUp,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Provider(#[from] Fault),
    #[error("the journal cannot be read: {0}")]
    Journal(#[from] Denial),
    #[error("{} ends in the middle of a record", .0.path)]
    CutShort(Place),
}

impl Bookmark {
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.0.iter().map(|track| &track.source)
    }
}

impl Track {
    fn new(source: Source) -> Track {
        Track { source, cursor: Cursor::default(), state: Vec::new(), is_due: true }
    }
}

impl SessionReader {
    pub fn new(session: String) -> SessionReader {
        let (tracks, traps, unpacking, is_stored, is_outdated, sieve, cut_short) = Default::default();
        SessionReader { session, tracks, traps, unpacking, is_stored, is_outdated, sieve, cut_short }
    }

    pub fn over(session: String, sources: impl IntoIterator<Item = Source>) -> SessionReader {
        let tracks = sources.into_iter().map(Track::new).collect();
        SessionReader { tracks, is_stored: true, ..SessionReader::new(session) }
    }

    pub(crate) fn counting_through(self, sieve: Option<Arc<Sieve>>) -> SessionReader {
        SessionReader { sieve, ..self }
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark(self.tracks.clone())
    }

    /// Goes on from a bookmark. False, with nothing changed, if one of its sources is no longer a source.
    pub fn skip_to(&mut self, bookmark: &Bookmark) -> bool {
        let index = |old: &Track| self.tracks.iter().position(|track| track.source == old.source);
        let Some(indices) = bookmark.0.iter().map(index).collect::<Option<Vec<_>>>() else { return false };
        for (index, old) in indices.into_iter().zip(&bookmark.0) {
            self.tracks[index] = Track { is_due: true, ..old.clone() };
        }
        true
    }

    /// Takes in sources that have appeared, and gives the patterns under which more may appear.
    pub fn find_sources(
        &mut self,
        sandbox: &mut Sandbox,
        hint: Option<&str>,
    ) -> Result<Vec<(String, String)>, Fault> {
        let answer = sandbox.sources(&self.session, hint)?;
        if self.has_moved(&answer.value) {
            (self.tracks, self.is_outdated) = (Vec::new(), true);
        }
        for source in answer.value {
            let is_same = |track: &&mut Track| {
                track.source.place == source.place && track.source.subagent == source.subagent
            };
            match self.tracks.iter_mut().find(is_same) {
                Some(track) => track.source = source,
                None => self.tracks.push(Track::new(source)),
            }
        }
        Ok(answer.watches)
    }

    /// Whether the session has a new journal that replaces an earlier one, or changes how that is read.
    fn has_moved(&self, sources: &[Source]) -> bool {
        let known = || self.tracks.iter().map(|track| &track.source).filter(|it| it.subagent.is_none());
        let is_new =
            |source: &Source| source.subagent.is_none() && known().all(|it| it.place != source.place);
        sources.iter().any(is_new) && known().any(|source| !sources.contains(source))
    }

    /// Another try would trap on the same record again.
    pub fn is_spent(&self) -> bool {
        self.traps > MOST_TRAPS
    }

    pub fn places(&self) -> Vec<Place> {
        self.tracks.iter().map(|track| track.source.place.clone()).collect()
    }

    /// Makes the next steps look at every source again.
    pub fn expect_more(&mut self) {
        self.tracks.iter_mut().for_each(|track| track.is_due = true);
    }

    /// Reads one bounded batch.
    pub fn step(&mut self, sandbox: &mut Sandbox, files: &Files) -> Result<Vec<Step>, ReadError> {
        if std::mem::take(&mut self.is_outdated) {
            return Ok(vec![Step::StartedOver]);
        }
        let Some(track) = self.tracks.iter_mut().find(|track| track.is_due) else {
            return Ok(vec![Step::CaughtUp]);
        };
        if track.source.format == Format::Database {
            let answer = sandbox.map_database(&track.source, &track.state)?;
            (track.state, track.is_due) = (answer.value.state, answer.value.more);
            return Ok(vec![Step::Events(answer.events)]);
        }
        let mut cursor = track.cursor.clone();
        // About a quarter of the bytes pass a sieve.
        let most = if self.sieve.is_some() { BATCH * 4 } else { BATCH };
        let batch = match self.unpacking.next_batch(files, &track.source.place, &mut cursor, most) {
            Err(Denial::Missing) => {
                track.is_due = false;
                return Ok(Vec::new());
            }
            batch => batch?,
        };
        if batch.restarted {
            self.tracks = self.tracks.drain(..).map(|track| Track::new(track.source)).collect();
            return Ok(vec![Step::StartedOver]);
        }
        let mut mapping = Mapping {
            sandbox,
            source: &track.source,
            state: track.state.clone(),
            steps: Vec::new(),
            traps: &mut self.traps,
            is_counting: self.sieve.is_some(),
        };
        mapping.map(
            self.sieve.as_ref().map(|sieve| sieve.sift(&batch.lines)).as_ref().unwrap_or(&batch.lines),
        )?;
        // Only a batch that was mapped counts as read. An unfinished line is read again, with what it gains.
        let state = mapping.state.clone();
        let last = batch.unfinished.trim_ascii();
        if self.is_stored && last.starts_with(b"{") {
            match serde_json::from_slice::<IgnoredAny>(last) {
                Ok(_) => mapping.map(&[last, b"\n"].concat())?,
                Err(_) => self.cut_short = Some(track.source.place.clone()),
            }
        }
        let mut steps = mapping.steps;
        steps.extend(batch.skipped.then(|| Step::Skipped(Fault::OverLimit("a record is too long".into()))));
        (track.cursor, track.state, track.is_due) = (cursor, state, batch.more);
        Ok(steps)
    }
}

struct Mapping<'a> {
    sandbox: &'a mut Sandbox,
    source: &'a Source,
    state: Vec<u8>,
    steps: Vec<Step>,
    traps: &'a mut u32,
    is_counting: bool,
}

impl Mapping<'_> {
    /// A batch that fails is halved until the record at fault stands alone.
    fn map(&mut self, lines: &[u8]) -> Result<(), Fault> {
        if lines.is_empty() {
            return Ok(());
        }
        let call = if self.is_counting { Sandbox::count_lines } else { Sandbox::map_lines };
        match call(self.sandbox, self.source, &self.state, lines) {
            Ok(answer) => {
                self.state = answer.value;
                self.steps.push(Step::Events(answer.events));
                Ok(())
            }
            // Each try would take the whole time again.
            Err(fault @ (Fault::OutOfTime | Fault::Unsupported(_))) => Err(fault),
            Err(fault) => match halves(lines) {
                Some((first, second)) => self.map(first).and_then(|()| self.map(second)),
                None if *self.traps < MOST_TRAPS => {
                    *self.traps += 1;
                    self.steps.push(Step::Skipped(fault));
                    Ok(())
                }
                None => {
                    *self.traps += 1;
                    Err(fault)
                }
            },
        }
    }
}

/// Splits between lines near the middle. None for a single line.
fn halves(lines: &[u8]) -> Option<(&[u8], &[u8])> {
    let ends = lines[..lines.len() - 1].iter().enumerate().filter(|(_, byte)| **byte == b'\n');
    ends.map(|(end, _)| end + 1)
        .min_by_key(|split| split.abs_diff(lines.len() / 2))
        .map(|split| lines.split_at(split))
}
