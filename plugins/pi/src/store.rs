//! Journals are `sessions/--<folder>--/<time>_<id>.jsonl`.

use hive_sdk::{Files, History, Place, Result, Source, Stored, Summary, jsonl, one_line, plain_id};
use serde::Deserialize;

use crate::{Pi, ROOT, record::Record};

/// The system prompt comes before the first prompt.
const HEAD: u32 = 256 << 10;
const TAIL: u32 = 32 << 10;

#[derive(Deserialize)]
pub struct Header {
    pub cwd: String,
}

pub fn id(path: &str) -> Option<&str> {
    let name = path.rsplit(['/', '\\']).next()?.strip_suffix(".jsonl")?;
    plain_id(name.split_once('_')?.1).ok()
}

/// A pattern for the journals of a folder, with `*` for whatever could have a meaning in a pattern.
pub fn journals_of(cwd: &str) -> String {
    let mut name = String::new();
    for character in cwd.strip_prefix('/').unwrap_or(cwd).chars() {
        match character {
            '/' | '\\' | ':' => name.push('-'),
            _ if character.is_alphanumeric() || " ._-".contains(character) => name.push(character),
            _ if name.ends_with('*') => {}
            _ => name.push('*'),
        }
    }
    format!("sessions/--{name}--/*.jsonl")
}

pub fn header(files: &dyn Files, place: &Place) -> Result<Option<Header>> {
    Ok(files.first_line(place)?.and_then(|line| jsonl::parse(&line).ok()))
}

pub fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
    let pattern = format!("sessions/*/*_{}.jsonl", plain_id(session)?);
    if let Some(entry) = files.hinted(ROOT, hint, |place| id(&place.path) == Some(session))? {
        return Ok(vec![Source::lines(session, entry.place)]);
    }
    let journals =
        files.follow(ROOT, &pattern)?.into_iter().filter(|entry| id(&entry.place.path) == Some(session));
    Ok(journals
        .max_by_key(|entry| entry.modified)
        .map(|entry| Source::lines(session, entry.place))
        .into_iter()
        .collect())
}

impl History for Pi {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        Ok(files.list(ROOT, "sessions/*/*.jsonl")?.into_iter().map(Stored::from).collect())
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        let place = Place::new(ROOT, key);
        let (Some(id), Some(entry)) = (id(key), files.entry(&place)?) else { return Ok(None) };
        let head = files.read(&place, 0, HEAD)?;
        let tail = files.read(&place, entry.size.saturating_sub(TAIL.into()).max(HEAD.into()), TAIL)?;
        let (mut cwd, mut prompt, mut name) = (None, None, None);
        for line in jsonl::lines(&head).chain(jsonl::lines(&tail)) {
            if prompt.is_some() && !line.contains("\"session_info\"") {
                continue;
            }
            let Ok(record) = jsonl::parse::<Record>(&line) else { continue };
            match &*record.kind {
                "session" => cwd = record.cwd.filled().map(Into::into),
                "session_info" => name = record.name.filled().map(one_line),
                "message" if &*record.message.role == "user" => {
                    prompt = Some(one_line(&record.message.text()))
                }
                _ => {}
            }
        }
        Ok(Some(Summary { id: id.into(), cwd, title: name.or(prompt), parent: None }))
    }
}
