//! Where journals are. A project folder's name is a lossy form of its path, so sessions are found by id
//! and their folder is read from the records.

use hive_sdk::{Entry, Files, History, Place, Result, Source, Stored, Summary, jsonl, one_line, plain_id};

use crate::{Claude, ROOT, journal::REQUEST_LOG, record::Record};

/// How the type of a record that names the session ends.
const NAME: &str = "-title\"";
const TAIL: u32 = 32 << 10;
const HEAD_STEPS: [u32; 3] = [64 << 10, 512 << 10, 4 << 20];

pub fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
    let Some(journal) = journal(files, plain_id(session)?, hint)? else { return Ok(Vec::new()) };
    let mut sources = vec![Source::lines(session, journal.place.clone())];
    let is_live_parent = hint.is_none() && parent_of(&journal.place).is_none();
    if let Some(folder) = journal.place.path.strip_suffix(".jsonl").filter(|_| is_live_parent) {
        for child in files.follow(ROOT, &format!("{folder}/subagents/**/agent-*.jsonl"))? {
            let subagent = Some(id_of(&child.place).to_owned());
            sources.push(Source { subagent, ..Source::lines(session, child.place) });
        }
    }
    Ok(sources)
}

fn journal(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Option<Entry>> {
    if let Some(entry) = files.hinted(ROOT, hint, |place| id_of(place) == session)? {
        return Ok(Some(entry));
    }
    let mut found = files.list_or_watch(ROOT, &format!("projects/*/{session}.jsonl"))?;
    // Sessions have UUIDs. Sub-agents do not.
    if found.is_empty() && session.matches('-').count() != 4 {
        found = files.list(ROOT, &format!("projects/*/*/subagents/**/agent-{session}.jsonl"))?;
    }
    Ok(found.into_iter().max_by_key(|entry| entry.modified))
}

fn id_of(place: &Place) -> &str {
    place.stem().strip_prefix("agent-").unwrap_or(place.stem())
}

fn parent_of(place: &Place) -> Option<&str> {
    place.path.rsplit_once("/subagents/")?.0.rsplit('/').next()
}

impl History for Claude {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let mut journals = files.list(ROOT, "projects/*/*.jsonl")?;
        journals.extend(files.list(ROOT, "projects/*/*/subagents/**/agent-*.jsonl")?);
        Ok(journals.into_iter().map(Stored::from).collect())
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        let place = Place::new(ROOT, key);
        let Some(entry) = files.entry(&place)? else { return Ok(None) };
        let mut summary = Summary { id: id_of(&place).to_owned(), ..Summary::default() };
        summary.parent = parent_of(&place).map(str::to_owned);
        let (mut names, mut bookkeeping) = (Names::default(), false);
        for length in HEAD_STEPS {
            for line in jsonl::lines(&files.read(&place, 0, length)?) {
                let is_described = summary.title.is_some() && summary.cwd.is_some();
                if (bookkeeping && line.starts_with(REQUEST_LOG))
                    || (is_described && !jsonl::may_be(&line, NAME))
                {
                    continue;
                }
                let Ok(record) = jsonl::parse::<Record>(&line) else { continue };
                bookkeeping |= !record.session_id.is_empty() || &*record.kind == "summary";
                names.note(&record);
                summary.cwd = summary.cwd.or_else(|| record.cwd.filled().map(str::to_owned));
                if record.is_sidechain && summary.parent.is_none() && place.stem().starts_with("agent-") {
                    summary.parent = record.session_id.filled().map(str::to_owned);
                }
                summary.title = summary.title.or_else(|| record.prompt().as_deref().map(one_line));
            }
            if summary.title.is_some() || entry.size <= length.into() {
                break;
            }
        }
        // A later name is written again at the end.
        let tail = files.tail(&entry, TAIL)?;
        for line in jsonl::lines(&tail).filter(|line| jsonl::may_be(line, NAME)) {
            names.note(&jsonl::parse(&line).unwrap_or_default());
        }
        summary.title = names.chosen.or(names.generated).or(summary.title);
        // A file in an unknown format is listed, so that showing it can say what is wrong.
        let empty = summary.cwd.is_none() && summary.title.is_none() && (bookkeeping || entry.size == 0);
        Ok((!empty).then_some(summary))
    }
}

#[derive(Default)]
struct Names {
    chosen: Option<String>,
    generated: Option<String>,
}

impl Names {
    fn note(&mut self, record: &Record) {
        self.chosen = record.custom_title.filled().map(one_line).or(self.chosen.take());
        self.generated = record.ai_title.filled().map(one_line).or(self.generated.take());
    }
}
