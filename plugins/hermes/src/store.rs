//! Each profile has one database for all its sessions, which names no process. Times are in seconds.

use hive_sdk::{
    Agent, Binding, Bond, Fields, Files, History, Json, Place, Result, Row, Sink, Source, Stored,
    StoredPrompt, Summary, jsonl, one_line,
};

use crate::Hermes;

const ROOT: &str = "hermes";
const DATABASE: &str = "state.db";
pub const LOG: &str = "logs/agent.log";

fn databases(files: &dyn Files) -> Result<Vec<Place>> {
    let profiles = files.list(ROOT, "profiles/*/state.db")?.into_iter().map(|entry| entry.place);
    Ok([Place::new(ROOT, DATABASE)].into_iter().chain(profiles).collect())
}

/// A message with pictures is stored as JSON behind a mark.
pub fn words(content: String) -> String {
    content
        .strip_prefix("\0json:")
        .and_then(|json| jsonl::parse::<Json>(json).ok())
        .map_or(content, |it| it.words())
}

pub fn sources(files: &dyn Files, session: &str) -> Result<Vec<Source>> {
    let sql = "SELECT id FROM sessions WHERE id = ?1 OR (parent_session_id = ?1 AND source = 'subagent') ORDER BY id != ?1";
    for place in databases(files)? {
        files.watch(ROOT, &place.pattern())?;
        let family = files.rows(&place, sql, &[session.into()]).unwrap_or_default();
        if !family.is_empty() {
            // Only the log tells that a turn has failed.
            files.watch(ROOT, &place.beside(LOG).pattern())?;
            let source = |id: String| Source {
                subagent: (id != session).then_some(id),
                ..Source::database(session, place.clone())
            };
            return Ok(family.into_iter().map(|mut row| source(row.text())).collect());
        }
    }
    Ok(Vec::new())
}

impl History for Hermes {
    /// A key is `ID in DATABASE`, or a file that cannot be read.
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let sql = "SELECT id, 1000 * coalesce((SELECT max(timestamp) FROM messages WHERE session_id = sessions.id), started_at)
            FROM sessions WHERE message_count > 0 OR output_tokens > 0";
        let mut stored = Vec::new();
        for place in databases(files)? {
            let session = |mut row: Row| Stored {
                key: format!("{} in {}", row.text(), place.path),
                updated: row.count(),
            };
            match files.rows(&place, sql, &[]) {
                Ok(rows) => stored.extend(rows.into_iter().map(session)),
                Err(_) => stored.push(Stored { key: place.path, updated: 0 }),
            }
        }
        for transcript in files.list(ROOT, "sessions/{session_*.json,*.jsonl}")? {
            let id = transcript.place.stem().trim_start_matches("session_");
            if stored.iter().all(|known| !known.key.starts_with(id)) {
                stored.push(transcript.into());
            }
        }
        Ok(stored)
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        if key.starts_with("sessions/") {
            return Err("it is a transcript of a session that the database does not have".into());
        }
        // Only the first session of a process has its folder. The next starts the moment that one ends.
        let sql = "WITH RECURSIVE line(cwd, started) AS (
                SELECT cwd, started_at FROM sessions WHERE id = ?1
                UNION SELECT sessions.cwd, started_at FROM sessions, line WHERE line.cwd IS NULL AND started_at < started
                    AND abs(ended_at - started) < 1 AND end_reason IN ('new_session', 'branched', 'compression'))
            SELECT (SELECT max(cwd) FROM line),
                coalesce(title, (SELECT content FROM messages WHERE session_id = ?1 AND role = 'user' ORDER BY id)),
                CASE source WHEN 'subagent' THEN parent_session_id END
            FROM sessions WHERE id = ?1";
        let (id, database) = key.split_once(" in ").unwrap_or(("", key));
        Ok(files.row(&Place::new(ROOT, database), sql, &[id.into()])?.map(|mut row| Summary {
            id: id.into(),
            cwd: row.filled(),
            title: row.filled().map(|title| one_line(&words(title))),
            parent: row.filled(),
        }))
    }
}

impl Binding for Hermes {
    fn bind(agent: &dyn Agent, files: &dyn Files, _: &mut dyn Sink) -> Result<Bond> {
        let sql = "SELECT session_id, content FROM messages JOIN sessions ON sessions.id = session_id
            WHERE messages.id > (SELECT max(id) - 2000 FROM messages) AND role = 'user' AND timestamp * 1000 >= ?
                AND source IN ('cli', 'tui') AND coalesce(cwd, ?2) = ?2";
        // `--resume` also takes a title, so only what hive has passed counts.
        Bond::by_prompt(agent, &[], |process, since| {
            let (cwd, mut prompts) = (process.cwd.as_deref().unwrap_or_default(), Vec::new());
            for place in databases(files)? {
                files.watch(ROOT, &place.pattern())?;
                let rows = files.rows(&place, sql, &[since.into(), cwd.into()]).unwrap_or_default();
                prompts.extend(
                    rows.into_iter()
                        .map(|mut row| StoredPrompt { session: row.text(), text: words(row.text()) }),
                );
            }
            Ok(prompts)
        })
    }
}
