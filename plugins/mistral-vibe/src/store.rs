//! A session is a folder beneath `unified`. Releases before 3 have a folder each, or one file, beside that.

use hive_sdk::{
    Fields, Files, History, Json, Place, Result, Source, Stored, Summary, jsonl, one_line, plain_id,
};

use crate::{Vibe, legacy, projection::Generation};

pub const ROOT: &str = "vibe";
const POINTER: &str = "CURRENT";

pub fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
    let (id, mut sources) = (plain_id(session)?, Vec::new());
    let mut older = files.list(ROOT, &format!("*_{}/{}", id.get(..8).unwrap_or(id), legacy::MESSAGES))?;
    if older.is_empty() {
        older.extend(files.hinted(ROOT, hint, |place| place.path.ends_with(legacy::MESSAGES))?);
    }
    for entry in older {
        if legacy::describe(files, &entry.place)?.id == id {
            sources.push(Source::document(id, entry.place));
        }
    }
    // Within a turn, only the journal grows.
    files.watch(ROOT, &format!("unified/{id}/journal/*.jsonl"))?;
    let pointer = files.list_or_watch(ROOT, &format!("unified/{id}/{POINTER}"))?;
    sources.extend(pointer.into_iter().map(|entry| Source::document(id, entry.place)));
    Ok(sources)
}

impl History for Vibe {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let patterns = ["unified/*/CURRENT", "*/messages.jsonl", "*/agents/*/messages.jsonl", "*_*.json"];
        let mut stored = Vec::new();
        for pattern in patterns {
            stored.extend(files.list(ROOT, pattern)?.into_iter().map(Stored::from));
        }
        Ok(stored)
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        let place = Place::new(ROOT, key);
        if !key.contains('/') {
            return Err("it is in the format of Vibe 1".into());
        }
        if key.ends_with(legacy::MESSAGES) {
            return legacy::describe(files, &place).map(Some);
        }
        let generation = Generation::current(files, &place)?;
        let runtime: Json = jsonl::parse(&generation.text(files, "runtime_state")?)?;
        let state = generation.project(files)?;
        let (session, identity) = (&state.envelope["session"], &runtime["identity"]);
        Ok((!state.entries.is_empty()).then(|| Summary {
            id: place.folder().to_owned(),
            cwd: runtime["session_metadata"]["cwd"].filled().map(Into::into),
            title: session["title"].filled().or(session["preview"].filled()).map(one_line),
            parent: identity["parent_session_id"]
                .filled()
                .filter(|_| identity["kind"] != "fork")
                .map(Into::into),
        }))
    }
}
