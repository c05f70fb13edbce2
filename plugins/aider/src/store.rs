//! A session is what one process wrote, and those that restored it. Its id is its time, and a mark of the project.

use hive_sdk::{
    Agent, Binding, Bond, Entry, Files, History, Millis, Place, Result, Sink, Source, Stored, Summary,
    one_line, rfc3339,
};

use crate::Aider;
use crate::markdown::{self, Block, Kind};

const ROOT: &str = "project";
const HISTORY: &str = ".aider.chat.history.md";
const INPUTS: &str = ".aider.input.history";
const STEP: u32 = 8 << 20;
const QUARTER_HOUR: i64 = 15 * 60_000;
/// The furthest that any time zone is ahead.
const EARLIEST_ZONE: i64 = 56 * QUARTER_HOUR;

pub struct Session {
    id: String,
    start: u64,
    local_time: String,
}

fn history() -> Place {
    Place::new(ROOT, HISTORY)
}

/// The whole lines among the next bytes from `offset`, and where they end.
pub fn read(files: &dyn Files, offset: u64, length: u32) -> Result<(Vec<Block>, u64)> {
    let mut bytes = files.read(&history(), offset, length)?;
    bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1));
    Ok((markdown::blocks(&bytes, offset), offset + bytes.len() as u64))
}

/// The sessions that have a prompt, and the blocks at the end of the file.
fn sessions(files: &dyn Files, file: &Entry) -> Result<(Vec<Session>, Vec<Block>)> {
    let (mut sessions, mut opened, mut offset, mut last) = (Vec::new(), None, 0, Vec::new());
    while offset < file.size {
        let (blocks, end) = read(files, offset, STEP)?;
        for block in &blocks {
            match block.kind {
                Kind::Header => opened = Some(session_at(files, block)),
                _ if block.restores() && !sessions.is_empty() => opened = None,
                _ if block.starts_turn() => sessions.extend(opened.take()),
                _ => {}
            }
        }
        if std::mem::replace(&mut offset, end) == end {
            break;
        }
        last = blocks;
    }
    Ok((sessions, last))
}

fn session_at(files: &dyn Files, header: &Block) -> Session {
    let project = files.location(ROOT).unwrap_or_default();
    // FNV-1a
    let mark = project
        .bytes()
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let digits: String = header.text.chars().filter(char::is_ascii_digit).collect();
    Session { id: format!("{digits}-{mark:08x}"), start: header.start, local_time: header.text.clone() }
}

/// What turns the file's local times into real ones. The last input has a local time too, and its file a real one.
pub fn clock(files: &dyn Files) -> impl Fn(&str) -> Millis {
    let as_utc = |local: &str| Some(rfc3339(&format!("{local}Z"))?.cast_signed());
    let measured = || {
        let inputs = files.entry(&Place::new(ROOT, INPUTS)).ok()??;
        let tail = files.tail(&inputs, 1 << 20).ok()?;
        let stamp =
            String::from_utf8_lossy(&tail).lines().rev().find_map(|line| as_utc(line.strip_prefix("# ")?))?;
        let ahead = (stamp - inputs.modified.cast_signed() + QUARTER_HOUR / 2).div_euclid(QUARTER_HOUR)
            * QUARTER_HOUR;
        (ahead.abs() <= EARLIEST_ZONE).then_some(ahead)
    };
    let ahead = measured().unwrap_or(EARLIEST_ZONE);
    move |local| as_utc(local).map_or(1, |time| (time - ahead).max(1).cast_unsigned())
}

/// The note is where the session starts in the file.
pub fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
    let Some(file) = files.list_or_watch(ROOT, HISTORY)?.pop() else { return Ok(Vec::new()) };
    let start = match hint.and_then(|key| key.split_once(" at ")) {
        Some((id, start)) if id == session => Some(start.to_owned()),
        _ => sessions(files, &file)?.0.iter().find(|it| it.id == session).map(|it| it.start.to_string()),
    };
    Ok(start.map(|note| Source { note, ..Source::document(session, file.place) }).into_iter().collect())
}

impl History for Aider {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let Some(file) = files.entry(&history())? else { return Ok(Vec::new()) };
        let ((sessions, _), clock) = (sessions(files, &file)?, clock(files));
        let last = sessions.last().map(|session| session.start);
        let stored = |session: Session| Stored {
            key: format!("{} at {}", session.id, session.start),
            updated: if Some(session.start) == last { file.modified } else { clock(&session.local_time) },
        };
        Ok(sessions.into_iter().map(stored).collect())
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        let (id, start) = key.split_once(" at ").ok_or("it is no key of a session")?;
        let (blocks, _) = read(files, start.parse()?, 64 << 10)?;
        let title = blocks.iter().find(|block| block.starts_turn()).map(|block| one_line(&block.text));
        Ok(Some(Summary { id: id.into(), cwd: files.location(ROOT), title, parent: None }))
    }
}

impl Binding for Aider {
    /// Every Aider in the project writes at the end of the same file. So a pane has the last session only while the last
    /// prompt there is its own, and no other's turn was under way.
    fn bind(agent: &dyn Agent, files: &dyn Files, _: &mut dyn Sink) -> Result<Bond> {
        let started = agent.processes().first().ok_or("the agent has exited")?.started;
        let file = files.follow(ROOT, HISTORY)?.pop();
        let (mut sessions, blocks) =
            file.as_ref().map(|file| sessions(files, file)).transpose()?.unwrap_or_default();
        let (Some(file), Some(Session { id: session, .. })) = (file, sessions.pop()) else {
            return Ok(Bond::NotBound(format!("there is no prompt in {HISTORY}")));
        };
        let last_turn = blocks.iter().rposition(Block::starts_turn).unwrap_or_default();
        let is_crossed = blocks[..last_turn].last().is_some_and(Block::starts_turn);
        let is_own = match agent.last_prompt().filter(|sent| sent.at <= file.modified + 10) {
            Some(sent) => {
                let mut prompts = blocks[last_turn..].iter().filter(|block| block.kind == Kind::Prompt);
                !is_crossed && prompts.any(|prompt| sent.is_stored_as(&prompt.text))
            }
            None => agent.bound_session().or(agent.launch_session()).as_ref() == Some(&session),
        };
        let has_been_used =
            blocks[last_turn..].iter().all(|block| block.kind != Kind::Header) && file.modified >= started;
        Ok(match (is_own, has_been_used) {
            (true, _) => {
                Bond::checked(session, "its pane's latest prompt, which is the last in the project's history")
            }
            (_, true) => Bond::Guess {
                session,
                evidence: "the project's history, in which another Aider may write too".into(),
            },
            _ => Bond::NotBound("its session is found by the next prompt that it is sent in a pane".into()),
        })
    }
}
