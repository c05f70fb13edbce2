//! A session is a folder, beneath one for its working folder. A sub-agent's is one more, which its parent's names.

use hive_sdk::{
    Fields, Files, History, Json, Millis, Place, Result, Source, Stored, Summary, jsonl, one_line, plain_id,
    rfc3339,
};
use serde::{Deserialize, Serialize};

use crate::Grok;

pub const ROOT: &str = "grok";
const UPDATES: &str = "updates.jsonl";
const DEEPEST_FAMILY: usize = 8;

/// What a journal does not say of itself. It is the note of its source.
#[derive(Default, Serialize, Deserialize)]
pub struct Origin {
    /// The session that it is a fork of, and when.
    pub fork: Option<(String, Millis)>,
    /// A sub-agent that ends within its parent's turn is counted in that turn.
    pub is_counted_above: bool,
}

pub fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
    let mut summary = files.hinted(ROOT, hint, |place| place.folder() == session)?;
    if summary.is_none() {
        summary =
            files.list_or_watch(ROOT, &format!("sessions/*/{}/summary.json", plain_id(session)?))?.pop();
    }
    let Some(summary) = summary.map(|entry| entry.place) else { return Ok(Vec::new()) };
    let facts: Json = files.json(&summary)?.unwrap_or_default();
    let fork = facts["parent_session_id"].filled().map(Into::into).zip(rfc3339(facts["forked_at"].text()));
    let note = jsonl::write(&Origin { fork, is_counted_above: false });
    let mut sources = vec![Source { note, ..Source::lines(session, summary.beside(UPDATES)) }];
    add_subagents(files, &summary, DEEPEST_FAMILY, &mut sources)?;
    Ok(sources)
}

fn add_subagents(files: &dyn Files, parent: &Place, depth: usize, sources: &mut Vec<Source>) -> Result<()> {
    let pattern = format!("{}subagents/*/meta.json", parent.beside("").pattern());
    let children =
        if depth == DEEPEST_FAMILY { files.follow(ROOT, &pattern) } else { files.list(ROOT, &pattern) }?;
    if children.is_empty() || depth == 0 {
        return Ok(());
    }
    let usage: Json =
        jsonl::parse(&files.text(&parent.beside("usage.json"))?.unwrap_or_default()).unwrap_or_default();
    for child in children {
        let Ok(Some(meta)) = files.json::<Json>(&child.place) else { continue };
        let id = plain_id(child.place.folder())?;
        let Some(updates) = files.list(ROOT, &format!("sessions/*/{id}/{UPDATES}"))?.pop() else { continue };
        let [started, ended] = ["started_at", "completed_at"].map(|key| rfc3339(meta[key].text()));
        let mut turn_ends = usage["turns"].items().iter().map(|turn| rfc3339(turn["endedAt"].text()));
        let is_counted_above = !turn_ends.any(|end| started <= end && (ended.is_none() || end < ended));
        let note = jsonl::write(&Origin { fork: None, is_counted_above });
        let source = Source::lines(&sources[0].session, updates.place.clone());
        sources.push(Source { subagent: Some(id.into()), note, ..source });
        add_subagents(files, &updates.place, depth - 1, sources)?;
    }
    Ok(())
}

impl History for Grok {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let subagents = files.list(ROOT, "sessions/*/*/subagents/*/meta.json")?;
        let mut stored = Vec::new();
        for entry in files.list(ROOT, "sessions/*/*/{summary.json,updates.jsonl}")? {
            let key = entry.place.beside("summary.json").path;
            if subagents.iter().all(|meta| meta.place.folder() != entry.place.folder()) {
                let earlier = stored.pop_if(|last: &mut Stored| last.key == key).map_or(0, |it| it.updated);
                stored.push(Stored { key, updated: entry.modified.max(earlier) });
            }
        }
        Ok(stored)
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        let place = Place::new(ROOT, key);
        let summary: Json = files.json(&place)?.ok_or("it has no summary.json")?;
        match (summary["num_messages"].as_u64(), files.entry(&place.beside(UPDATES))?) {
            (Some(0), _) => Ok(None),
            (_, None) => Err(format!("it has no {UPDATES}").into()),
            _ => Ok(Some(Summary {
                id: place.folder().to_owned(),
                cwd: summary["info"]["cwd"].filled().map(Into::into),
                title: summary["session_summary"].filled().map(one_line),
                parent: None,
            })),
        }
    }
}
