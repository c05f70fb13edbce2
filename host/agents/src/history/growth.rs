//! Reading only what a stored session has gained since an earlier run.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use hive_broker::{Place, Stamp};
use hive_runtime::{Format, Millis, Sandbox, Source};
use serde::{Deserialize, Serialize};

use super::{Archive, Progress, Reading, Session};
use crate::reader::{Bookmark, ReadError, SessionReader};
use crate::sieve::Sieve;

/// A file this young can change again without getting another time.
const SETTLING: Duration = Duration::from_secs(2);

/// How a session's files were when they had been read to their ends.
#[derive(Serialize, Deserialize)]
pub(crate) struct Seal {
    updated: Millis,
    places: Vec<Place>,
    digest: u64,
}

/// Where its reading stopped.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Position {
    bookmark: Bookmark,
    updated: Millis,
    /// Of the stamps that its journals had then. None if it has a database, which other sessions change too.
    digest: Option<u64>,
}

/// What is to be read of each session.
pub(crate) struct Pass {
    pub is_wanted: fn(&Source) -> bool,
    pub sieve: Option<Arc<Sieve>>,
}

pub(super) fn is_settled(changed: Millis) -> bool {
    Millis::from(SystemTime::now()).since(changed) >= SETTLING
}

impl Archive<'_> {
    pub fn is_unchanged(&self, session: &Session, seal: Option<&Seal>) -> bool {
        seal.is_some_and(|Seal { updated, places, digest }| {
            *updated == session.updated && self.stamp_of(places).is_some_and(|it| it.digest == *digest)
        })
    }

    /// Goes on from `position`, and moves it. There is no seal while the session is still changing. After a failure,
    /// the rest is left to the next run.
    pub fn catch_up(
        &self,
        sandbox: &mut Sandbox,
        (session, progress): (&Session, Progress<'_>),
        (pass, position): (&Pass, &mut Position),
        mut take: impl FnMut(Reading),
    ) -> Result<Option<Seal>, ReadError> {
        let mut sources = self.sources(sandbox, session)?;
        sources.retain(pass.is_wanted);
        let has_database = sources.iter().any(|it| it.format == Format::Database);
        // A database has no cursor that could tell when it is put back to an earlier state.
        let went_back = has_database && position.updated > session.updated;
        let is_first = position.bookmark.sources().next().is_none();
        let mut reader =
            SessionReader::over(session.id.clone(), sources).counting_through(pass.sieve.clone());
        let starts_over = is_first || went_back || !reader.skip_to(&position.bookmark);
        if starts_over {
            take(Reading::StartedOver);
        }
        // Taken first, so that what is written meanwhile counts as a change.
        let (places, updated) = (reader.places(), session.updated);
        let stamp = self.stamp_of(&places);
        let read = self.read(sandbox, &mut reader, progress, &mut take);
        let digest = stamp.map(|it| it.digest).filter(|_| !has_database);
        let before = std::mem::replace(position, Position { bookmark: reader.bookmark(), updated, digest });
        // A journal that changed without growing was edited in place, which a cursor sees only at its ends.
        if !starts_over && read.is_ok() && before.digest != digest && before.bookmark == position.bookmark {
            *position = Position::default();
            return self.catch_up(sandbox, (session, progress), (pass, position), take);
        }
        let stamp = stamp.filter(|it| is_settled(it.changed) && is_settled(updated));
        read.map(|()| stamp.map(|it| Seal { updated, places, digest: it.digest }))
    }

    fn stamp_of(&self, places: &[Place]) -> Option<Stamp> {
        let stamp = |place| self.stamps.get(place).copied().or_else(|| self.files.stamp(place).ok());
        places.iter().map(stamp).reduce(|all, next| Some(all?.and(next?)))?
    }
}
