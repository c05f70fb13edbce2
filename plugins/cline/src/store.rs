//! A session is a folder, with its state in `ID.json` and its messages in `ID.messages.json`.

use hive_sdk::{
    Fields, Files, History, Json, Place, Result, Source, Stored, Summary, jsonl, one_line, plain_id,
};

use crate::Cline;

pub const ROOT: &str = "sessions";
/// Where releases before 3 and the editor's extension keep their tasks.
const OLDER_ROOT: &str = "tasks";

pub fn state_of(session: &str) -> Place {
    Place::new(ROOT, format!("{session}/{session}.json"))
}

pub fn messages_of(session: &str) -> Place {
    Place::new(ROOT, format!("{session}/{session}.messages.json"))
}

/// Null if there is none.
pub fn state(files: &dyn Files, session: &str) -> Result<Json> {
    files.text(&state_of(session))?.map_or(Ok(Json::Null), |text| jsonl::parse(&text))
}

pub fn sources(files: &dyn Files, session: &str) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    // Only the state tells of an interruption, so it is watched too.
    for entry in files.follow(ROOT, &format!("{}/*.json", plain_id(session)?))? {
        let Some(owner) = entry.place.stem().strip_suffix(".messages") else { continue };
        let subagent = (owner != session).then(|| owner.to_owned());
        let at = if subagent.is_some() { sources.len() } else { 0 };
        sources.insert(at, Source { subagent, ..Source::document(session, entry.place) });
    }
    Ok(sources)
}

impl History for Cline {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let mut stored = Vec::new();
        for entry in files.list(ROOT, "*/*.messages.json")? {
            let key = entry.place.folder().to_owned();
            let earlier = stored.pop_if(|last: &mut Stored| last.key == key).map_or(0, |it| it.updated);
            stored.push(Stored { key, updated: entry.modified.max(earlier) });
        }
        let older = files.list(OLDER_ROOT, "*/api_conversation_history.json")?.into_iter();
        stored.extend(
            older.map(|it| Stored {
                key: format!("{OLDER_ROOT}/{}", it.place.folder()),
                updated: it.modified,
            }),
        );
        Ok(stored)
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        if key.contains('/') {
            return Err("it is a task in the format of an older Cline".into());
        }
        let state = state(files, key)?;
        Ok(Some(Summary {
            id: key.to_owned(),
            cwd: state["cwd"].filled().map(Into::into),
            title: state["metadata"]["title"].filled().map(one_line),
            parent: None,
        }))
    }
}
