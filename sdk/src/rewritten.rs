//! Following a list that the agent writes anew at each change.

use serde::{Deserialize, Serialize};

use crate::{Files, Millis, Result, Sink, Source, now};

/// Well within what one call may tell.
const PAGE: usize = 500;
const TIME_TO_WRITE: Millis = 2000;

/// The text of a [document](Source::document), at one moment.
pub struct Snapshot {
    text: String,
    path: String,
    /// When it was last written.
    pub written: Millis,
}

impl Snapshot {
    /// `None` if the file is missing.
    pub fn of(source: &Source, files: &dyn Files) -> Result<Option<Self>> {
        let both = files.text(&source.place)?.zip(files.entry(&source.place)?);
        Ok(both.map(|(text, entry)| Self { text, path: entry.place.path, written: entry.modified }))
    }

    /// Whether it was written so long ago that no write is under way.
    pub fn is_settled(&self) -> bool {
        now() > self.written + TIME_TO_WRITE
    }

    /// One that does not parse is reported as unreadable, unless it only breaks off because it is being written.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self, sink: &mut dyn Sink) -> Option<T> {
        let parsed = serde_json::from_str(&self.text).inspect_err(|error| {
            if !error.is_eof() || self.is_settled() {
                sink.unreadable(&format!("{} cannot be read: {error}", self.path));
            }
        });
        parsed.ok()
    }
}

/// How far such a list has been read, for a [`Journal`](crate::Journal) to remember. An item's mark is any short
/// text that tells it from another in its place, such as its id.
///
/// ```
/// let mut bookmark = hive_sdk::Bookmark::default();
/// bookmark.pass("a");
/// assert_eq!(bookmark.unread(&["a", "b"], |it| it.to_string()), Some((&["b"][..], false)));
/// assert_eq!(bookmark.unread(&["c", "b"], |it| it.to_string()), None);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bookmark {
    read: usize,
    mark: String,
}

impl Bookmark {
    /// How many items have been passed.
    pub fn position(&self) -> usize {
        self.read
    }

    /// The next page, and whether another follows. `None` if the list no longer begins with what was read.
    pub fn unread<'a, T>(&self, items: &'a [T], mark: impl Fn(&T) -> String) -> Option<(&'a [T], bool)> {
        let (read, rest) = items.split_at_checked(self.read)?;
        let is_kept = read.last().is_none_or(|last| mark(last) == self.mark);
        is_kept.then(|| (&rest[..rest.len().min(PAGE)], rest.len() > PAGE))
    }

    /// Moves past the next item.
    pub fn pass(&mut self, mark: &str) {
        self.read += 1;
        mark.clone_into(&mut self.mark);
    }
}
