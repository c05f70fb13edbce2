//! Finding text in what was typed and replied. No session is ever held in memory.

use std::path::Path;

use hive_catalog::Entry;
use hive_runtime::event::{Event, EventKind, Role};

use super::{Archive, Folder, History, Listing, Progress, Reading, Session};
use crate::reader::{ReadError, SessionReader};

/// In bytes. A longer text finds nothing.
pub const LONGEST_QUERY: usize = 1000;
/// Characters on each side of a match.
const CONTEXT: usize = 40;
/// Matches after a session's first are kept only in case that one is replaced or removed.
const KEPT_MATCHES: usize = 64;

/// A session, with the first message that matches.
#[derive(Clone, Debug)]
pub struct Hit {
    pub session: Session,
    pub role: Role,
    /// One line.
    pub snippet: String,
}

struct Match {
    message: String,
    role: Role,
    snippet: String,
}

impl History {
    /// Letter case and the kind of white space play no part. It stops reading once the limit is passed.
    pub fn search(&self, agents: &[&Entry], text: &str, folder: Option<&Path>, limit: usize) -> Listing<Hit> {
        let query = if text.len() > LONGEST_QUERY { String::new() } else { lower(&one_line(text)) };
        let (mut archives, warnings) = self.archives(if query.is_empty() { &[] } else { agents });
        let mut folder = Folder::new(folder);
        let mut sessions = Vec::new();
        for (index, (archive, _)) in archives.iter().enumerate() {
            sessions
                .extend(archive.sessions.iter().filter(|it| folder.holds(it)).map(|it| (index, it.clone())));
        }
        sessions.sort_by(|(_, one), (_, other)| one.newest_first(other));

        let mut listing = Listing { items: Vec::new(), is_cut: false, warnings };
        let (total, mut gaps) = (sessions.len(), Vec::new());
        for (done, (index, session)) in sessions.into_iter().enumerate() {
            let progress = Progress { agent: &session.agent, done, total };
            let (mut matches, mut gap) = (Vec::new(), None);
            let read = look(&mut archives[index].0, &session, progress, |reading| match reading {
                Reading::Event(Event { kind: EventKind::Unreadable { reason }, .. })
                | Reading::Gap(reason) => gap = Some(reason),
                Reading::Event(event) => note(&mut matches, event, &query),
                Reading::StartedOver => (matches, gap) = (Vec::new(), None),
            });
            let gap = read.err().map(|error| error.to_string()).or(gap);
            gaps.extend(gap.map(|reason| format!("{} {}: {reason}", session.agent, session.id)));
            let Some(Match { role, snippet, .. }) = matches.into_iter().next() else { continue };
            listing.is_cut = listing.items.len() == limit;
            if listing.is_cut {
                break;
            }
            listing.items.push(Hit { session, role, snippet });
        }
        let count = gaps.len();
        listing
            .warnings
            .extend(gaps.first().map(|first| format!("sessions not fully searched: {count}; {first}")));
        listing
    }
}

fn look(
    archive: &mut Archive<'_>,
    session: &Session,
    progress: Progress<'_>,
    mut take: impl FnMut(Reading),
) -> Result<(), ReadError> {
    let own = archive.sources(session)?.into_iter().filter(|it| !it.inherited && it.subagent.is_none());
    archive.read(&mut SessionReader::over(session.id.clone(), own), progress, |_, reading| take(reading))
}

fn note(matches: &mut Vec<Match>, event: Event, query: &str) {
    match event.kind {
        _ if event.inherited || event.subagent.is_some() => {}
        EventKind::Message { id, role: role @ (Role::User | Role::Assistant), text } => {
            let known = matches.iter().position(|found| found.message == id);
            match (known, snippet(&text, query).map(|snippet| Match { message: id, role, snippet })) {
                (Some(index), Some(found)) => matches[index] = found,
                (Some(index), None) => drop(matches.remove(index)),
                (None, found) if matches.len() < KEPT_MATCHES => matches.extend(found),
                (None, _) => {}
            }
        }
        EventKind::Remove { id } => matches.retain(|found| found.message != id),
        _ => {}
    }
}

fn snippet(text: &str, query: &str) -> Option<String> {
    let line = one_line(text);
    let lowered = lower(&line);
    let at = lowered[..lowered.find(query)?].chars().count();
    let (start, end) = (at.saturating_sub(CONTEXT), at + query.chars().count() + CONTEXT);
    let shown: String = line.chars().take(end).skip(start).collect();
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    Some(format!("{}{shown}{}", mark(start > 0), mark(line.chars().nth(end).is_some())))
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One character for each character, so that a position holds in the original too.
fn lower(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().map(|c| if c == 'ς' { 'σ' } else { c.to_lowercase().next().unwrap_or(c) }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snippet_surrounds_its_match_where_lower_case_changes_lengths() {
        let text = format!("{}ÉCOLE\r\n  Ouverte{}", "İ".repeat(100), "ẞ".repeat(100));
        let expected = format!("…{}ÉCOLE Ouverte{}…", "İ".repeat(CONTEXT), "ẞ".repeat(CONTEXT));
        assert_eq!(snippet(&text, "école ouverte"), Some(expected));
        assert_eq!(snippet("a.c", "abc"), None);
    }
}
