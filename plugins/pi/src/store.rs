//! Journals are `sessions/--<folder>--/<time>_<id>.jsonl`, or lie directly in a folder that the user chose.

use hive_sdk::{Entry, Files, History, Place, Result, Source, Stored, Summary, jsonl, one_line, plain_id};
use serde::Deserialize;

use crate::{Pi, ROOT, record::Record};

/// The root of the chosen folder. The key of a journal there starts with its name.
pub const CHOSEN: &str = "chosen";
/// The system prompt comes before the first prompt.
const HEAD: u32 = 256 << 10;
const TAIL: u32 = 32 << 10;

#[derive(Deserialize)]
pub struct Header {
    pub cwd: String,
    id: Option<String>,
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
    let name = format!("*_{}.jsonl", plain_id(session)?);
    let mut journal = hint.map(|key| files.entry(&place_of(key))).transpose()?.flatten();
    if journal.is_none() {
        let found = [files.follow(ROOT, &format!("sessions/*/{name}"))?, files.follow(CHOSEN, &name)?];
        let own = found.into_iter().flatten().filter(|entry| id(&entry.place.path) == Some(session));
        journal = own.max_by_key(|entry| entry.modified);
    }
    Ok(journal.map(|entry| Source::lines(session, entry.place)).into_iter().collect())
}

fn place_of(key: &str) -> Place {
    match key.split_once('/') {
        Some((CHOSEN, path)) => Place::new(CHOSEN, path),
        _ => Place::new(ROOT, key),
    }
}

impl History for Pi {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let chosen = |it: Entry| Stored { key: format!("{CHOSEN}/{}", it.place.path), updated: it.modified };
        let usual = files.list(ROOT, "sessions/**/*.jsonl")?.into_iter().map(Stored::from);
        Ok(usual.chain(files.list(CHOSEN, "*.jsonl")?.into_iter().map(chosen)).collect())
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        let place = place_of(key);
        let Some(entry) = files.entry(&place)? else { return Ok(None) };
        // Extensions and `--session FILE` name a journal as they like.
        let named = place.stem().starts_with(|first: char| first.is_ascii_digit()).then(|| id(key)).flatten();
        let id = match named {
            Some(id) => id.to_owned(),
            None => header(files, &place)?
                .and_then(|it| it.id)
                .or(id(key).map(Into::into))
                .ok_or("it names no session")?,
        };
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
        Ok(Some(Summary { id, cwd, title: name.or(prompt), parent: None }))
    }
}
