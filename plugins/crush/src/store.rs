//! Each project has a database of its own, and `projects.json` lists them. Times are in seconds.

use hive_sdk::{
    Agent, Binding, Bond, Fields, Files, History, Json, Place, Result, Sink, Source, Stored, StoredPrompt,
    Summary, jsonl, one_line,
};

use crate::{Crush, journal::text_of};

const INDEX_ROOT: &str = "crush";
const PROJECT_ROOT: &str = "project";

struct Project {
    folder: String,
    database: String,
}

/// The latest first. Releases before the list are found only from their own folder.
fn projects(files: &dyn Files) -> Result<Vec<Project>> {
    let list: Json = files.json(&Place::new(INDEX_ROOT, "projects.json"))?.unwrap_or_default();
    let listed = list["projects"]
        .items()
        .iter()
        .map(|it| (it["path"].text().to_owned(), it["data_dir"].text().to_owned()));
    let here = files.location(PROJECT_ROOT).map(|folder| (folder.clone(), format!("{folder}/.crush")));
    let mut projects = Vec::<Project>::new();
    for (folder, data) in listed.chain(here) {
        let data = if data.starts_with('/') { data } else { format!("{folder}/{data}") };
        let database = format!("{data}/crush.db");
        if projects.iter().all(|known| known.database != database) {
            projects.push(Project { folder, database });
        }
    }
    Ok(projects)
}

pub fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
    let sql = "WITH RECURSIVE family(id) AS (
            SELECT id FROM sessions WHERE id = ?
            UNION SELECT sessions.id FROM sessions, family WHERE parent_session_id = family.id AND message_count > 0)
        SELECT id FROM family";
    let hinted = hint.and_then(|key| Some(key.split_once(" in ")?.1));
    for project in projects(files)?.iter().filter(|it| hinted.is_none_or(|database| database == it.database))
    {
        let Some(place) = files.locate(&project.database) else { continue };
        let family = files.rows(&place, sql, &[session.into()]).unwrap_or_default();
        if !family.is_empty() {
            files.watch(&place.root, &place.pattern())?;
            let source = |id: String| Source {
                subagent: (id != session).then_some(id),
                ..Source::database(session, place.clone())
            };
            return Ok(family.into_iter().map(|mut row| source(row.text())).collect());
        }
    }
    Ok(Vec::new())
}

impl History for Crush {
    /// A key is `ID in DATABASE`, or a database that cannot be read.
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let sql = "SELECT id, max(updated_at, coalesce((SELECT max(updated_at) FROM messages
            WHERE session_id = sessions.id), 0)) * 1000 + 999 FROM sessions WHERE parent_session_id IS NULL";
        let mut stored = Vec::new();
        for Project { database, .. } in projects(files)? {
            match files.locate(&database).map(|place| files.rows(&place, sql, &[])) {
                Some(Ok(rows)) => stored.extend(rows.into_iter().map(|mut row| Stored {
                    key: format!("{} in {database}", row.text()),
                    updated: row.count(),
                })),
                _ => stored.push(Stored { key: database, updated: 0 }),
            }
        }
        Ok(stored)
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        let (id, database) = key.split_once(" in ").filter(|_| !key.starts_with('/')).unwrap_or(("", key));
        let place =
            files.locate(database).ok_or("a project outside your home is read only from its own folder")?;
        let row = files.row(&place, "SELECT title FROM sessions WHERE id = ?", &[id.into()])?;
        let cwd = projects(files)?.into_iter().find(|it| it.database == database).map(|it| it.folder);
        Ok(row.map(|mut row| Summary {
            id: id.into(),
            cwd,
            title: row.filled().map(|it| one_line(&it)),
            parent: None,
        }))
    }
}

impl Binding for Crush {
    fn bind(agent: &dyn Agent, files: &dyn Files, _: &mut dyn Sink) -> Result<Bond> {
        let sql = "SELECT session_id, parts FROM messages JOIN sessions ON sessions.id = session_id
            WHERE messages.created_at >= ? / 1000 AND role = 'user' AND parent_session_id IS NULL";
        Bond::by_prompt(agent, &["--session", "-s"], |_, since| {
            let mut open =
                agent.processes().into_iter().flat_map(|it| agent.open_files(it.pid).unwrap_or_default());
            let Some(database) = open.find(|entry| entry.place.root != INDEX_ROOT) else {
                return Ok(Vec::new());
            };
            files.watch(&database.place.root, &database.place.pattern())?;
            let rows = match files.rows(&database.place, sql, &[since.into()]) {
                Err(denial) if denial.is_other_schema() => Vec::new(),
                rows => rows?,
            };
            let prompt = |mut row: hive_sdk::Row| StoredPrompt {
                session: row.text(),
                text: text_of(&jsonl::parse(&row.text()).unwrap_or_default()),
            };
            Ok(rows.into_iter().map(prompt).collect())
        })
    }
}
