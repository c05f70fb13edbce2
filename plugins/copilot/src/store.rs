//! Each session has a folder, `session-state/<id>`.

use hive_sdk::{
    Entry, Files, History, Millis, Place, Result, Stored, Summary, jsonl, one_line, plain_id, rfc3339,
};

use crate::{Copilot, ROOT, record::Record};

const STEP: u32 = 256 << 10;
const MAX_TAIL: u32 = 16 << 20;

pub fn id(path: &str) -> Option<&str> {
    plain_id(path.split('/').nth(1)?).ok()
}

pub fn journal(session: &str) -> Place {
    Place::new(ROOT, format!("session-state/{session}/events.jsonl"))
}

/// When the main agent last wrote a record of this type, or 0 if that is far from the end.
pub fn last(files: &dyn Files, journal: &Entry, kind: &str) -> Result<Millis> {
    let mut length = STEP;
    loop {
        let tail = files.tail(journal, length)?;
        let times = jsonl::lines(&tail).filter(|line| line.contains(kind)).filter_map(|line| {
            let record: Record = jsonl::parse(&line).ok()?;
            rfc3339(&record.timestamp).filter(|_| &*record.kind == kind && record.agent_id.is_empty())
        });
        match times.last() {
            None if journal.size > length.into() && length < MAX_TAIL => length *= 4,
            time => return Ok(time.unwrap_or_default()),
        }
    }
}

/// The first line of a top-level string in `workspace.yaml`.
fn field(yaml: &str, name: &str) -> Option<String> {
    let mut lines = yaml.lines();
    let value = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))?.trim();
    match value.chars().next()? {
        '"' => jsonl::parse(value).ok(),
        '\'' => Some(value[1..].strip_suffix('\'').unwrap_or(&value[1..]).replace("''", "'")),
        '|' | '>' => lines.next().map(|line| line.trim().into()),
        _ => (value != "null").then(|| value.into()),
    }
}

impl History for Copilot {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        Ok(files.list(ROOT, &journal("*").path)?.into_iter().map(Stored::from).collect())
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        let Some(id) = id(key) else { return Ok(None) };
        let Some(first) = files.first_line(&journal(id))? else { return Ok(None) };
        let start = jsonl::parse::<Record>(&first).and_then(|record| record.data()).ok();
        let workspace = files.read(&Place::new(ROOT, format!("session-state/{id}/workspace.yaml")), 0, STEP);
        let workspace = workspace.unwrap_or_default();
        let workspace = jsonl::repair(&workspace);
        Ok(Some(Summary {
            id: id.into(),
            cwd: start.and_then(|start| start.context.cwd).or_else(|| field(&workspace, "cwd")),
            title: field(&workspace, "name").map(|name| one_line(&name)),
            parent: None,
        }))
    }
}
