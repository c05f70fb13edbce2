//! Where journals are. A file's name holds only the start of its session's id; its header has the rest.

use std::{thread, time::Duration};

use hive_sdk::{
    Denial, Entry, Files, History, Millis, Place, Result, Source, Stored, Summary, jsonl, one_line, plain_id,
    rfc3339,
};
use serde::Deserialize;

use crate::{Gemini, ROOT, record::Record};

const TAIL: u32 = 32 << 10;
const HEAD_STEPS: [u32; 3] = [64 << 10, 512 << 10, 4 << 20];
const DOCUMENT_STEP: u32 = 1 << 20;
const MAX_DOCUMENT: usize = 16 << 20;
const QUIET: Duration = Duration::from_millis(50);

/// What a source's records do not say themselves.
#[derive(Default, Deserialize)]
pub struct Note {
    pub cwd: Option<String>,
    /// The session that it was copied from.
    pub origin: Option<String>,
}

impl Note {
    pub fn of(source: &Source) -> Self {
        jsonl::parse(&source.note).unwrap_or_default()
    }

    fn to_json(&self) -> String {
        let [cwd, origin] =
            [&self.cwd, &self.origin].map(|it| it.as_deref().map_or("null".into(), jsonl::quote));
        format!(r#"{{"cwd":{cwd},"origin":{origin}}}"#)
    }
}

/// How a journal starts.
#[derive(Default)]
pub struct Opening {
    pub id: Option<String>,
    pub started: Option<Millis>,
    pub prompt: Option<String>,
    summary: Option<String>,
    imported_from: Option<String>,
}

impl Opening {
    /// Reads until `is_enough` holds.
    pub fn read(files: &dyn Files, entry: &Entry, is_enough: fn(&Self) -> bool) -> Result<Self> {
        let mut opening = Self::default();
        if is_document(&entry.place) {
            let bytes = document(files, &entry.place).unwrap_or_default();
            if let Ok(document) = jsonl::parse::<Record>(&jsonl::repair(&bytes)) {
                opening.note(&document);
                document.messages.iter().flatten().for_each(|message| opening.note(message));
            }
            return Ok(opening);
        }
        for length in HEAD_STEPS {
            for line in jsonl::lines(&read(files, &entry.place, 0, length)?) {
                if let Ok(record) = jsonl::parse(&line) {
                    opening.note(&record);
                }
            }
            if is_enough(&opening) || entry.size <= length.into() {
                break;
            }
        }
        Ok(opening)
    }

    fn note(&mut self, record: &Record) {
        self.id = self.id.take().or_else(|| record.session_id.filled().map(str::to_owned));
        self.started = self.started.or_else(|| rfc3339(&record.start_time));
        self.prompt = self.prompt.take().or_else(|| record.prompt());
        self.imported_from = self.imported_from.take().or_else(|| record.imported_from());
        let summary = record.set.as_ref().map_or(&record.summary, |set| &set.summary);
        self.summary = summary.filled().map(one_line).or(self.summary.take());
    }

    fn has_id(&self) -> bool {
        self.id.is_some()
    }

    pub fn has_prompt(&self) -> bool {
        self.prompt.is_some()
    }
}

pub fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
    let Some((journal, opening)) = journal(files, plain_id(session)?, hint)? else { return Ok(Vec::new()) };
    if hint.is_none() {
        await_quiet(files, &journal)?;
    }
    let project = project_of(&journal.place);
    let origin = opening.imported_from.and_then(|path| origin(files, &path));
    let note = Note { cwd: cwd(files, project)?, origin };
    let (own, other) = (note.to_json(), Note { origin: None, ..note }.to_json());
    let source = |entry: Entry, note: &str| {
        let source = if is_document(&entry.place) { Source::database } else { Source::lines };
        Source { note: note.to_owned(), ..source(session, entry.place) }
    };
    let mut sources: Vec<_> =
        other_parts(files, session, &journal)?.into_iter().map(|it| source(it, &other)).collect();
    let children = files.follow(ROOT, &format!("tmp/{project}/chats/{session}/*.json*"))?;
    sources.push(source(journal.clone(), &own));
    sources.sort_by(|one, other| one.place.cmp(&other.place));
    for child in children {
        sources.push(Source { subagent: Some(child.place.stem().to_owned()), ..source(child, &other) });
    }
    Ok(sources)
}

/// Older releases go on in a new file of the same session after a compression or a restart.
fn other_parts(files: &dyn Files, session: &str, journal: &Entry) -> Result<Vec<Entry>> {
    let mut parts = files.list(ROOT, &pattern(project_of(&journal.place), session))?;
    // A resume turns a document into lines, which come right after it.
    parts.reverse();
    parts.dedup_by(|one, other| one.place.stem() == other.place.stem());
    parts.retain(|part| {
        let is_its_own = |it: Opening| it.id.as_deref() == Some(session) && it.has_prompt();
        part.place.stem() != journal.place.stem()
            && Opening::read(files, part, Opening::has_prompt).is_ok_and(is_its_own)
    });
    Ok(parts)
}

fn pattern(project: &str, session: &str) -> String {
    format!("tmp/{project}/chats/session-*-{}.json*", session.get(..8).unwrap_or(session))
}

/// A reply that calls tools is first written without them, and looks final for a few milliseconds. The host
/// asks for the sources before it reads, so waiting here puts both copies into one batch.
fn await_quiet(files: &dyn Files, journal: &Entry) -> Result<()> {
    files.watch(ROOT, &journal.place.path)?;
    let mut size = Some(journal.size);
    for _ in 0..4 {
        thread::sleep(QUIET);
        let now = files.entry(&journal.place)?.map(|entry| entry.size);
        if std::mem::replace(&mut size, now) == now {
            break;
        }
    }
    Ok(())
}

pub fn journal(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Option<(Entry, Opening)>> {
    if let Some(path) = hint
        && let Some(found) = choose(files, session, Vec::from_iter(files.entry(&Place::new(ROOT, path))?))?
    {
        return Ok(Some(found));
    }
    let mut candidates = files.follow(ROOT, &pattern("*", session))?;
    if candidates.is_empty() {
        candidates = files.list(ROOT, &format!("tmp/*/chats/*/{session}.json*"))?;
    }
    choose(files, session, candidates)
}

/// A restart can leave a second file of one session with nothing in it, and a resume turns a document into lines.
fn choose(files: &dyn Files, session: &str, candidates: Vec<Entry>) -> Result<Option<(Entry, Opening)>> {
    let mut found = Vec::new();
    for entry in candidates {
        let opening = Opening::read(files, &entry, Opening::has_id)?;
        if opening.id.as_ref().is_none_or(|id| id == session) {
            found.push((entry, opening));
        }
    }
    Ok(found
        .into_iter()
        .max_by_key(|(entry, it)| (it.has_prompt(), !is_document(&entry.place), entry.modified)))
}

fn origin(files: &dyn Files, path: &str) -> Option<String> {
    let (stem, extension) = path.rsplit('/').next()?.rsplit_once('.')?;
    let pattern = format!("tmp/*/chats/{}.{}", plain_id(stem).ok()?, plain_id(extension).ok()?);
    Opening::read(files, files.list(ROOT, &pattern).ok()?.first()?, Opening::has_id).ok()?.id
}

fn cwd(files: &dyn Files, project: &str) -> Result<Option<String>> {
    let bytes = read(files, &Place::new(ROOT, format!("tmp/{project}/.project_root")), 0, 8192)?;
    Ok(Some(String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).to_owned())
        .filter(|it| !it.is_empty()))
}

/// A missing file reads as empty: the CLI deletes a session that had no good turn.
pub fn read(files: &dyn Files, place: &Place, offset: u64, length: u32) -> Result<Vec<u8>> {
    match files.read(place, offset, length) {
        Err(Denial::Missing) => Ok(Vec::new()),
        read => Ok(read?),
    }
}

pub fn document(files: &dyn Files, place: &Place) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.len() <= MAX_DOCUMENT {
        let more = read(files, place, bytes.len() as u64, DOCUMENT_STEP)?;
        if more.is_empty() {
            return Ok(bytes);
        }
        bytes.extend(more);
    }
    Err("it is one document of more than 16 MiB".into())
}

fn is_document(place: &Place) -> bool {
    place.path.ends_with(".json")
}

fn project_of(place: &Place) -> &str {
    place.path.split('/').nth(1).unwrap_or_default()
}

pub fn parent_of(place: &Place) -> Option<&str> {
    Some(place.path.splitn(4, '/').nth(3)?.split_once('/')?.0)
}

impl History for Gemini {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let mut journals = files.list(ROOT, "tmp/*/chats/session-*.json*")?;
        journals.extend(files.list(ROOT, "tmp/*/chats/*/*.json*")?);
        Ok(journals.into_iter().map(Stored::from).collect())
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        let place = Place::new(ROOT, key);
        let Some(entry) = files.entry(&place)?.filter(|entry| entry.size > 0) else { return Ok(None) };
        if is_document(&place) && files.entry(&Place::new(ROOT, format!("{key}l")))?.is_some() {
            return Ok(None);
        }
        let mut opening = Opening::read(files, &entry, Opening::has_prompt)?;
        if opening.started.is_some() && !opening.has_prompt() {
            return Ok(None);
        }
        let tail = read(files, &place, entry.size.saturating_sub(TAIL.into()), TAIL)?;
        for line in jsonl::lines(&tail).filter(|line| line.starts_with(r#"{"$set""#)) {
            opening.note(&jsonl::parse(&line).unwrap_or_default());
        }
        let parent = parent_of(&place).map(str::to_owned);
        Ok(Some(Summary {
            // A file in an unknown format is listed by its name, so that showing it can say what is wrong.
            id: opening.id.unwrap_or_else(|| place.stem().rsplit('-').next().unwrap_or_default().to_owned()),
            cwd: cwd(files, project_of(&place))?,
            title: opening.summary.filter(|_| parent.is_none()).or(opening.prompt.as_deref().map(one_line)),
            parent,
        }))
    }
}
