//! A rollout is named `rollout-<time>-<session>.jsonl`, with a time of fixed length.
//!
//! After a rewind the session goes on in `…<session>_<id>.jsonl`. One that has rested may have `.zst` after its name.

use hive_sdk::{Entry, Millis, Place};

const UUID_LENGTH: usize = 36;

/// Without its folders and its extensions.
fn stem(place: &Place) -> &str {
    let name = place.path.rsplit('/').next().unwrap_or_default();
    name.split('.').next().unwrap_or_default()
}

fn ids(place: &Place) -> (&str, &str) {
    let ids = stem(place).get("rollout-0000-00-00T00-00-00-".len()..).unwrap_or_default();
    ids.split_once('_').unwrap_or((ids, ids))
}

pub fn session_of(place: &Place) -> &str {
    ids(place).0
}

/// The id by which another rollout goes on from this one.
pub fn rollout_id(place: &Place) -> &str {
    ids(place).1
}

pub fn is_after_rewind(place: &Place) -> bool {
    session_of(place) != rollout_id(place)
}

/// The time in a version 7 UUID.
pub fn created(id: &str) -> Option<Millis> {
    let timed = id.len() == UUID_LENGTH && id.as_bytes()[14] == b'7';
    Millis::from_str_radix(&id.get(..13).filter(|_| timed)?.replace('-', ""), 16).ok()
}

/// Each session's rollouts together and oldest first. One that is there in both forms is kept as plain text.
pub fn in_order(mut rollouts: Vec<Entry>) -> Vec<Entry> {
    rollouts.sort_by_cached_key(|Entry { place, .. }| {
        // The time in a name is local, so it can go back.
        let age = (is_after_rewind(place), created(rollout_id(place)), stem(place).to_owned());
        (session_of(place).to_owned(), age, place.path.ends_with(".zst"))
    });
    rollouts.dedup_by(|later, earlier| ids(&later.place) == ids(&earlier.place));
    rollouts
}
