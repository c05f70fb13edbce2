//! A long history, made of the recorded sessions of Claude Code and Codex.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{children, workspace};

pub const AGENTS: [&str; 2] = ["claude", "codex"];
pub const SESSION_BYTES: usize = 400_000;
/// Each stands in a recorded session for what every copy has anew.
const MARKS: [&str; 4] = ["@session@", "@round@", "@time@", "@words@"];
/// At both ends of a string that is written without its quotes.
const BARE: &str = "@bare@";
const YEAR_BEGAN: i64 = 1_767_225_600;

/// Makes the same history at each run.
pub struct Writer {
    recorded: [Vec<Recorded>; 2],
    /// The manual's, fit for a JSON string.
    prose: String,
    rounds: usize,
    records: usize,
}

/// One that has no parent and no sub-agent, with marks in it.
struct Recorded {
    id: String,
    path: String,
    /// It comes once in a journal.
    header: String,
    turns: String,
}

impl Writer {
    pub fn new() -> Result<Writer> {
        let pages = children(&workspace().join("docs"))?
            .into_iter()
            .filter(|it| it.extension() == Some("md".as_ref()));
        let mut prose = pages.map(fs::read_to_string).collect::<Result<String, _>>()?;
        prose.retain(|it| (it.is_ascii_graphic() || it == ' ') && !"\"\\@".contains(it));
        Ok(Writer {
            recorded: [Recorded::of(AGENTS[0])?, Recorded::of(AGENTS[1])?],
            prose,
            rounds: 0,
            records: 0,
        })
    }

    /// Writes sessions of about this size, half of each agent, and gives the bytes of all.
    pub fn fill(&mut self, home: &Path, sessions: usize, bytes: usize) -> Result<usize> {
        (0..sessions).map(|number| self.write(home, number, bytes).map(|(_, bytes)| bytes)).sum()
    }

    /// Adds one round of turns to a session, and gives its journal.
    pub fn grow(&mut self, home: &Path, number: usize) -> Result<PathBuf> {
        self.write(home, number, 0).map(|(file, _)| file)
    }

    fn write(&mut self, home: &Path, number: usize, bytes: usize) -> Result<(PathBuf, usize)> {
        let recorded = &self.recorded[number % 2];
        let Recorded { id, path, header, turns } = &recorded[number / 2 % recorded.len()];
        let id = format!("{}{number:08x}", &id[..id.len() - 8]);
        let (project, day) =
            (format!("project-{}", number % 41), format!("{:02}/{:02}", 1 + number % 11, 1 + number % 27));
        let file = home.join(
            path.replace(MARKS[0], &id).replace("project/", &format!("{project}/")).replace("12/25", &day),
        );
        let (mut text, mut pending) = (String::new(), Some(header).filter(|_| !file.exists()));
        while text.is_empty() || text.len() + turns.len() / 2 < bytes {
            self.rounds += 1;
            for (index, part) in
                pending.take().into_iter().chain([turns]).flat_map(|it| it.split('\0').enumerate())
            {
                self.records += 1;
                match part {
                    _ if index % 2 == 0 => text.push_str(part),
                    "session" => text.push_str(&id),
                    "round" => text.push_str(&self.rounds.to_string()),
                    "time" => {
                        let time = jiff::Timestamp::from_millisecond(
                            YEAR_BEGAN * 1000 + self.records as i64 * 2001,
                        )?;
                        text.push_str(&format!("{time:.3}"));
                    }
                    _ => {
                        let start = self.records * 7919 % (self.prose.len() - 1000);
                        text.push_str(&self.prose[start..start + 50 + self.records * 31 % 700]);
                    }
                }
            }
        }
        fs::create_dir_all(file.parent().context("a journal's folder")?)?;
        let mut journal = File::options().append(true).create(true).open(&file)?;
        journal.write_all(text.as_bytes())?;
        journal.set_modified(SystemTime::now() - Duration::from_secs(60))?;
        Ok((file, text.len()))
    }
}

impl Recorded {
    fn of(agent: &str) -> Result<Vec<Recorded>> {
        let folder = workspace().join("fixtures/homes").join(agent);
        let expected: Value = serde_json::from_slice(&fs::read(folder.join("expected.json"))?)?;
        let is_plain =
            |it: &&Value| it["parent"].is_null() && it["subagents"].as_array().is_none_or(Vec::is_empty);
        let recorded = |session: &Value| {
            let (id, path) =
                session["id"].as_str().zip(session["journals"][0].as_str()).context("a recorded session")?;
            let (mut header, mut turns) = (String::new(), String::new());
            for line in fs::read_to_string(folder.join("home").join(path))?.replace(id, MARKS[0]).lines() {
                let mut record: Value = serde_json::from_str(line)?;
                mark(&mut record, session);
                let line =
                    format!("{record}\n").replace(&format!("\"{BARE}"), "").replace(&format!("{BARE}\""), "");
                // A null character, which JSON never holds, then stands on each side of a mark's name.
                let line = MARKS.iter().fold(line, |line, it| line.replace(it, &it.replace('@', "\0")));
                match record["type"].as_str() {
                    Some("session_meta") if header.is_empty() => header = line,
                    Some("session_meta") => {}
                    _ => turns.push_str(&line),
                }
            }
            Ok(Recorded { id: id.to_owned(), path: path.replace(id, MARKS[0]), header, turns })
        };
        expected["sessions"].as_array().into_iter().flatten().filter(is_plain).map(recorded).collect()
    }
}

/// Ids and times become new in each round, and what was said gets words to search in.
fn mark(value: &mut Value, session: &Value) {
    let was_said = |text: &str| {
        ["prompts", "replies"]
            .iter()
            .filter_map(|it| session[it].as_array())
            .flatten()
            .any(|said| said == text)
    };
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mark(item, session)),
        Value::Object(fields) => {
            for (key, field) in fields {
                match field {
                    Value::String(time) if key == "timestamp" => MARKS[2].clone_into(time),
                    // The peer leaves out a request that does not add to the session's total.
                    Value::Object(total) if key == "total_token_usage" => {
                        for count in total.values_mut().filter(|it| it.as_u64() > Some(0)) {
                            *count =
                                format!("{BARE}{}{:06}{BARE}", MARKS[1], count.as_u64().unwrap_or_default())
                                    .into();
                        }
                    }
                    Value::String(id) if id != MARKS[0] && is_id(key) => id.push_str(MARKS[1]),
                    other => mark(other, session),
                }
            }
        }
        Value::String(text) if was_said(text) => *text = format!("{text} {}", MARKS[3]),
        _ => {}
    }
}

fn is_id(key: &str) -> bool {
    ["id", "uuid", "parentUuid", "requestId", "response_id"].contains(&key)
}
