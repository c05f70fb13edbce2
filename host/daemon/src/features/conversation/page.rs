//! Choosing the items that answer one read.

use hive_core::conversation::{Conversation, Thread};
use hive_protocol::methods::{ConversationItem, ConversationPage, ConversationRead, ConversationTurn};
use hive_protocol::{Code, Error};

use super::items::{Entry, LABEL_BYTES};
use super::{Cursor, View, clip};
use crate::base::{Room, invalid};
use crate::pane::PaneState;

const USUAL_ITEMS: usize = 100;
/// Limit on conversations: items of a page. More are refused.
const MOST_ITEMS: usize = 1000;

#[derive(Default)]
struct Selection {
    items: Vec<ConversationItem>,
    removed: Vec<String>,
    more: bool,
    reset: bool,
}

pub fn check(request: &ConversationRead) -> Result<(), Error> {
    if request.since.is_some() && request.before.is_some() {
        return Err(invalid("give at most one of `since` and `before`"));
    }
    if request.limit.is_some_and(|limit| !(1..=MOST_ITEMS).contains(&limit)) {
        return Err(invalid(format!("`limit` is 1 to {MOST_ITEMS}")));
    }
    Ok(())
}

pub fn read(
    state: &PaneState,
    generation: &str,
    request: &ConversationRead,
) -> Result<ConversationPage, Error> {
    let (view, nothing) = (View::of(state), Conversation::default());
    let (conversation, cursor) = (view.conversation.unwrap_or(&nothing), view.cursor());
    let (thread, entries) = match &request.subagent {
        None => (&conversation.main, Entry::all_in(conversation)),
        Some(id) => {
            let unknown = || Code::NotFound.error(format!("the conversation has no sub-agent {id:.256}"));
            let thread = &conversation.subagents.get(id).ok_or_else(unknown)?.thread;
            (thread, thread.items().map(Entry::Item).collect())
        }
    };
    let limit = request.limit.unwrap_or(USUAL_ITEMS);
    let Selection { items, removed, more, reset } = match (&request.since, &request.before) {
        (Some(since), _) => Cursor::decode(since, generation)
            .filter(|since| since.fold == cursor.fold && since.revision <= cursor.revision)
            .and_then(|since| changes(thread, &entries, since.revision))
            .unwrap_or_else(|| Selection { reset: true, ..last_of(&entries, limit) }),
        (None, Some(id)) => {
            let gone =
                || Code::NotFound.error(format!("the conversation has no item {id:.256}; read it again"));
            last_of(&entries[..entries.iter().position(|it| it.has_id(id)).ok_or_else(gone)?], limit)
        }
        (None, None) => last_of(&entries, limit),
    };
    let label = |text: &Option<String>| text.as_deref().map(|text| clip(text, LABEL_BYTES, &mut false));
    let turn = thread.turns().next_back().map(|turn| ConversationTurn {
        outcome: if request.subagent.is_some() { turn.outcome } else { view.outcome() }.map(Into::into),
        detail: label(&turn.detail),
    });
    Ok(ConversationPage {
        pane: state.record().id,
        agent: state.detected_agent().map(str::to_owned),
        session: state.session().map(|session| session.id),
        model: label(&conversation.model),
        title: label(&conversation.title),
        cursor: cursor.encode(generation),
        note: label(&view.note(thread.is_trimmed())),
        reset,
        more,
        items,
        removed,
        turn,
    })
}

fn last_of(entries: &[Entry<'_>], limit: usize) -> Selection {
    let mut items = Room::of_frame().keep(entries.iter().rev().take(limit).map(|entry| entry.to_wire()));
    items.reverse();
    Selection { more: items.len() < entries.len(), items, ..Selection::default() }
}

/// None if they are no longer known, or do not fit in one reply.
fn changes(thread: &Thread, entries: &[Entry<'_>], since: u64) -> Option<Selection> {
    let mut room = Room::of_frame();
    let removed = room.keep(thread.removed_since(since)?.map(str::to_owned));
    let items =
        room.keep(entries.iter().filter(|entry| entry.revision() > since).map(|entry| entry.to_wire()));
    (!room.is_exceeded).then(|| Selection { items, removed, ..Selection::default() })
}

#[cfg(test)]
mod tests {
    use hive_core::event::{Edit, Event, EventKind, Role};
    use hive_core::{Millis, Outcome};
    use hive_protocol::frame;

    use super::*;

    fn apply(conversation: &mut Conversation, at: u64, kind: EventKind) {
        conversation.apply(Event { at: None, subagent: None, inherited: false, kind }, Millis(at));
    }

    fn said(id: &str, text: &str) -> EventKind {
        EventKind::Message { id: id.into(), role: Role::Assistant, text: text.into() }
    }

    fn since(conversation: &Conversation, revision: u64) -> Option<(Vec<String>, Vec<String>)> {
        let changes = changes(&conversation.main, &Entry::all_in(conversation), revision)?;
        Some((changes.items.into_iter().map(|item| item.id).collect(), changes.removed))
    }

    #[test]
    fn changes_come_in_the_order_of_the_thread_with_what_was_taken_back() {
        let mut conversation = Conversation::default();
        (1..)
            .zip(["a", "b", "c", "d"])
            .for_each(|(at, id)| apply(&mut conversation, 10 * at, said(id, "old")));
        let seen = conversation.version.revision;
        apply(&mut conversation, 50, EventKind::Rewind { id: "c".into() });
        apply(&mut conversation, 60, said("c", "again"));
        apply(&mut conversation, 70, said("a", "longer"));
        apply(&mut conversation, 15, EventKind::SubagentStarted { id: "s".into(), title: "late".into() });
        let (items, removed) = since(&conversation, seen).unwrap();
        assert_eq!(items, ["a", "subagent:s", "c"]);
        assert_eq!(removed, ["d"]);
        assert_eq!(since(&conversation, conversation.version.revision), Some(Default::default()));
    }

    #[test]
    fn a_reader_that_missed_what_is_no_longer_kept_starts_again() {
        let mut conversation = Conversation::default();
        ["a", "b", "c"].into_iter().for_each(|id| apply(&mut conversation, 1, said(id, "text")));
        conversation.keep_recent(0);
        assert_eq!(since(&conversation, 1), None);
        assert_eq!(since(&conversation, 2), Some((vec!["c".into()], vec![])));
    }

    #[test]
    fn the_worst_items_fit_in_a_frame_one_by_one() {
        let (mut conversation, text) = (Conversation::default(), "\u{1}".repeat(1 << 20));
        let input = serde_json::json!(text).to_string();
        let edits = vec![Edit { path: "a".into(), old: text.clone(), new: text.clone() }];
        let (id, name, summary) = ("call".to_owned(), text.clone(), text.clone());
        apply(&mut conversation, 1, said("a", &text));
        apply(&mut conversation, 2, EventKind::ToolStarted { id: id.clone(), name, summary, input });
        apply(&mut conversation, 2, EventKind::ToolEdits { id: id.clone(), edits });
        apply(&mut conversation, 3, EventKind::ToolEnded { id, outcome: Outcome::Finished, output: text });
        let entries = Entry::all_in(&conversation);
        for end in [1, 2] {
            let page = last_of(&entries[..end], 100);
            assert_eq!((page.items.len(), page.more, page.items[0].truncated), (1, end == 2, true));
            assert!(frame::encode(&page.items).len() < frame::MAX_BYTES);
        }
        assert_eq!(since(&conversation, 0), None);
    }
}
