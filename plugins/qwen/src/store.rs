//! Where journals are. A project folder's name is a lossy form of its path, so sessions are found by id
//! and their folder is read from the records.

use hive_sdk::{Entry, Files, History, Place, Result, Source, Stored, Summary, jsonl, one_line, plain_id};
use serde::Deserialize;

use crate::{Qwen, ROOT, record::Record};

/// Early releases kept one document for each session.
const DOCUMENTS: &str = "tmp/*/chats/session-*.json";
const TAIL: u32 = 64 << 10;
const HEAD_STEPS: [u32; 3] = [16 << 10, 512 << 10, 4 << 20];

#[derive(Deserialize)]
struct SubagentFacts {
    model: String,
}

pub fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
    let Some(Entry { place, .. }) = journal(files, plain_id(session)?, hint)? else { return Ok(Vec::new()) };
    let project = place.path.split('/').nth(1).unwrap_or_default();
    let children = files.follow(ROOT, &format!("projects/{project}/subagents/{session}/agent-*.jsonl"))?;
    let mut sources = vec![source(files, session, place)];
    for Entry { place, .. } in children {
        sources.push(Source { subagent: Some(id_of(&place).to_owned()), ..source(files, session, place) });
    }
    Ok(sources)
}

/// The note is a sub-agent's model, which only the file beside its journal names.
fn source(files: &dyn Files, session: &str, place: Place) -> Source {
    let stem = parent_of(&place).and(place.path.strip_suffix(".jsonl"));
    let facts = stem.and_then(|stem| files.json(&Place::new(ROOT, format!("{stem}.meta.json"))).ok()?);
    let note = facts.map(|facts: SubagentFacts| facts.model).unwrap_or_default();
    Source { note, ..Source::lines(session, place) }
}

fn journal(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Option<Entry>> {
    if let Some(entry) = files.hinted(ROOT, hint, |place| id_of(place) == session)? {
        return Ok(Some(entry));
    }
    let mut found = files.list_or_watch(ROOT, &format!("projects/*/chats/{session}.jsonl"))?;
    if found.is_empty() {
        found = files.list(ROOT, &format!("projects/*/chats/archive/{session}.jsonl"))?;
    }
    if found.is_empty() {
        found = files.list(ROOT, &format!("projects/*/subagents/*/agent-{session}.jsonl"))?;
    }
    Ok(found.into_iter().max_by_key(|entry| entry.modified))
}

fn id_of(place: &Place) -> &str {
    place.stem().strip_prefix("agent-").unwrap_or(place.stem())
}

fn parent_of(place: &Place) -> Option<&str> {
    place.path.split_once("/subagents/")?.1.split('/').next()
}

impl History for Qwen {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let mut journals = files.list(ROOT, "projects/*/chats/**/*.jsonl")?;
        journals.retain(|entry| !entry.place.stem().ends_with(".ledger"));
        journals.extend(files.list(ROOT, DOCUMENTS)?);
        journals.extend(files.list(ROOT, "projects/*/subagents/*/agent-*.jsonl")?);
        Ok(journals.into_iter().map(Stored::from).collect())
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        if key.ends_with(".json") {
            return Err("it is from an early release, whose sessions Qwen Code itself cannot open".into());
        }
        let place = Place::new(ROOT, key);
        let Some(entry) = files.entry(&place)?.filter(|it| it.size > 0) else { return Ok(None) };
        let (mut cwd, mut prompt) = (None, None);
        for length in HEAD_STEPS {
            let head = files.read(&place, 0, length)?;
            prompt = jsonl::lines(&head).find_map(|line| {
                let record: Record = jsonl::parse(&line).ok()?;
                cwd = cwd.take().or_else(|| record.cwd.filled().map(str::to_owned));
                record.prompt()
            });
            if prompt.is_some() || entry.size <= length.into() {
                break;
            }
        }
        // Only commands were typed. A file in an unknown format is listed, so that showing it can say so.
        if cwd.is_some() && prompt.is_none() {
            return Ok(None);
        }
        let tail = files.tail(&entry, TAIL)?;
        let names = jsonl::lines(&tail).filter(|line| line.contains("\"custom_title\""));
        let name = names
            .filter_map(|line| {
                jsonl::parse::<Record>(&line).ok()?.payload().custom_title.filled().map(one_line)
            })
            .last();
        let (id, parent) = (id_of(&place).to_owned(), parent_of(&place).map(str::to_owned));
        Ok(Some(Summary { id, cwd, title: name.or(prompt.as_deref().map(one_line)), parent }))
    }
}
