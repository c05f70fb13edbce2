//! Every query on a database.

use hive_sdk::{Denial, Files, Millis, Place, Row, Stored, Value};

use super::{MessageRow, PAGE, Position, Session};

pub struct Database<'a> {
    pub files: &'a dyn Files,
    pub place: Place,
}

fn position(row: &mut Row) -> Position {
    Position { created: row.count(), id: row.text() }
}

impl Database<'_> {
    fn query(&self, sql: &str, parameters: &[Value]) -> Result<impl Iterator<Item = Row> + use<>, Denial> {
        Ok(self.files.rows(&self.place, sql, parameters)?.into_iter())
    }

    pub fn sessions(&self) -> Result<Vec<Stored>, Denial> {
        // A request can end without touching its session's row.
        let sql = "SELECT id, max(time_updated, coalesce((SELECT time_updated FROM message
            WHERE session_id = session.id ORDER BY time_created DESC LIMIT 1), 0)) FROM session";
        Ok(self.query(sql, &[])?.map(|mut row| Stored { key: row.text(), updated: row.count() }).collect())
    }

    pub fn session(&self, id: &str) -> Result<Option<Session>, Denial> {
        let sql = "SELECT directory, title, version, parent_id, time_created, time_updated FROM session WHERE id = ?";
        Ok(self.query(sql, &[id.into()])?.next().map(|mut row| Session {
            directory: row.text(),
            title: row.text(),
            version: row.text(),
            parent: row.filled(),
            created: row.count(),
            updated: row.count(),
        }))
    }

    /// Older databases keep no sum, and so say no.
    pub fn has_usage(&self, id: &str) -> bool {
        let rows = self.query("SELECT id FROM session WHERE id = ? AND tokens_output > 0", &[id.into()]);
        rows.is_ok_and(|mut rows| rows.next().is_some())
    }

    /// The session, then its sub-agents and theirs.
    pub fn family(&self, id: &str) -> Result<Vec<String>, Denial> {
        let sql = "WITH RECURSIVE family(id, created) AS (
                SELECT id, 0 FROM session WHERE id = ?
                UNION SELECT session.id, time_created FROM session, family WHERE parent_id = family.id)
            SELECT id FROM family ORDER BY created";
        Ok(self.query(sql, &[id.into()])?.map(|mut row| row.text()).collect())
    }

    /// Up to two of the sessions that were used in a folder since a time.
    pub fn used_since(&self, directory: &str, since: Millis) -> Result<Vec<String>, Denial> {
        let sql =
            "SELECT id FROM session WHERE directory = ? AND time_updated >= ? AND parent_id IS NULL LIMIT 2";
        Ok(self.query(sql, &[directory.into(), since.into()])?.map(|mut row| row.text()).collect())
    }

    /// A fork names no parent, but its copies keep their times. This finds who wrote the last of them.
    pub fn origin(&self, fork: &str, forked: Millis) -> Result<Option<String>, Denial> {
        let sql = "WITH copy(created) AS (
                SELECT max(time_created) FROM message WHERE session_id = ?1 AND time_created < ?2)
            SELECT session.id FROM copy, session WHERE session.time_created <= created
                AND EXISTS (SELECT 1 FROM message WHERE session_id = session.id AND time_created = created)";
        Ok(self.query(sql, &[fork.into(), forked.into()])?.next().map(|mut row| row.text()))
    }

    pub fn last_request(&self, session: &str) -> Result<Option<Position>, Denial> {
        let sql = "SELECT time_created, id FROM message
            WHERE session_id = ? AND CASE WHEN json_valid(data) THEN json_extract(data, '$.role') = 'assistant' END
            ORDER BY time_created DESC, id DESC LIMIT 1";
        Ok(self.query(sql, &[session.into()])?.next().map(|mut row| position(&mut row)))
    }

    pub fn message_ids(&self, session: &str) -> Result<impl Iterator<Item = String>, Denial> {
        Ok(self
            .query("SELECT id FROM message WHERE session_id = ?", &[session.into()])?
            .map(|mut row| row.text()))
    }

    pub fn has_message(&self, id: &str) -> Result<bool, Denial> {
        Ok(self.query("SELECT id FROM message WHERE id = ?", &[id.into()])?.next().is_some())
    }

    /// The next page of messages, in one snapshot with their parts. Diffs and attached files are left behind.
    pub fn messages(&self, session: &str, after: &Position) -> Result<Vec<MessageRow>, Denial> {
        let sql = "SELECT page.time_created, page.id, page.data, part.id,
                CASE WHEN json_valid(part.data) THEN json_remove(part.data, '$.url', '$.state.attachments') END
            FROM (SELECT time_created, id,
                    CASE WHEN json_valid(data) THEN json_remove(data, '$.summary.diffs') END AS data
                FROM message WHERE session_id = ? AND (time_created, id) > (?, ?)
                ORDER BY time_created, id LIMIT ?) AS page
            LEFT JOIN part ON part.message_id = page.id ORDER BY page.time_created, page.id, part.id";
        let parameters =
            [session.into(), after.created.into(), after.id.as_str().into(), (PAGE as u64).into()];
        let mut messages = Vec::<MessageRow>::new();
        for mut row in self.query(sql, &parameters)? {
            let (position, data, part) = (position(&mut row), row.text(), (row.text(), row.text()));
            match messages.last_mut() {
                Some(last) if last.position == position => last.parts.push(part),
                _ => messages.push(MessageRow { position, data, parts: vec![part] }),
            }
        }
        Ok(messages)
    }
}
