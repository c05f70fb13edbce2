//! Before 1.2, each session, message and part was a JSON file beneath `storage/`.

use std::collections::BTreeSet;

use hive_sdk::{Denial, Entry, Files, Millis, Place, jsonl, plain_id};
use serde::Deserialize;

use super::{MessageRow, Position, ROOT, Session};

const LARGEST: u32 = 16 << 20;

/// What sessions and messages say of themselves.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Facts {
    directory: String,
    title: String,
    version: String,
    #[serde(rename = "parentID")]
    parent: Option<String>,
    role: String,
    time: Times,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Times {
    created: Millis,
    updated: Millis,
}

/// A message whose parts have not been read.
pub struct Filed {
    pub position: Position,
    pub is_request: bool,
    place: Place,
}

pub fn of_session(id: &str) -> String {
    format!("storage/session/*/{id}.json")
}

pub fn of_messages(session: &str) -> String {
    format!("storage/message/{session}/*.json")
}

fn text(files: &dyn Files, place: &Place) -> Result<String, Denial> {
    Ok(jsonl::repair(&files.read(place, 0, LARGEST)?).into_owned())
}

pub fn session(files: &dyn Files, place: &Place) -> Result<Session, Denial> {
    let Facts { directory, title, version, parent, time, .. } = jsonl::parse(&text(files, place)?)
        .map_err(|error| Denial::Failed(format!("{}: {error}", place.path)))?;
    Ok(Session { directory, title, version, parent, created: time.created, updated: time.updated })
}

/// A session's messages in order, less those that were `moved` to a database. A damaged one comes first.
pub fn messages(files: &dyn Files, found: Vec<Entry>, moved: &BTreeSet<String>) -> Vec<Filed> {
    let filed = |Entry { place, .. }| {
        let facts: Facts =
            text(files, &place).ok().and_then(|json| jsonl::parse(&json).ok()).unwrap_or_default();
        let position = Position { created: facts.time.created, id: place.stem().to_owned() };
        Filed { position, is_request: facts.role == "assistant", place }
    };
    let mut all: Vec<_> =
        found.into_iter().filter(|it| !moved.contains(it.place.stem())).map(filed).collect();
    all.sort_by(|one, other| one.position.cmp(&other.position));
    all
}

impl Filed {
    pub fn read(&self, files: &dyn Files) -> Result<MessageRow, Denial> {
        let mut parts = Vec::new();
        if let Ok(id) = plain_id(&self.position.id) {
            for Entry { place, .. } in files.list(ROOT, &format!("storage/part/{id}/*.json"))? {
                parts.push((place.stem().to_owned(), text(files, &place)?));
            }
        }
        Ok(MessageRow { position: self.position.clone(), data: text(files, &self.place)?, parts })
    }
}
