use super::*;
use crate::event::{Edit, Role};

fn fold(kinds: impl IntoIterator<Item = EventKind>) -> Conversation {
    let mut conversation = Conversation::default();
    for kind in kinds {
        conversation.apply(Event { at: None, subagent: None, inherited: false, kind }, Millis(1));
    }
    conversation
}

fn said(id: &str, text: &str) -> EventKind {
    EventKind::Message { id: id.into(), role: Role::Assistant, text: text.into() }
}

fn started(id: &str) -> EventKind {
    EventKind::TurnStarted { id: id.into() }
}

fn ids(conversation: &Conversation) -> Vec<&str> {
    conversation.main.items().map(|item| item.id.as_str()).collect()
}

#[test]
fn messages_are_replaced_in_place_removed_and_rewound() {
    let edits =
        [said("a", "new"), EventKind::Remove { id: "b".into() }, EventKind::Rewind { id: "d".into() }];
    let conversation = fold(["a", "b", "c", "d", "e"].map(|id| said(id, "old")).into_iter().chain(edits));
    assert_eq!(ids(&conversation), ["a", "c"]);
    assert!(
        matches!(&conversation.main.items().next().unwrap().body, Body::Message { text, .. } if text == "new")
    );
}

#[test]
fn a_turn_has_its_own_last_reply_or_none() {
    let conversation = fold([
        started("1"),
        said("a", "first"),
        said("b", "last"),
        started("2"),
        started("3"),
        said("c", "third"),
    ]);
    let replies: Vec<_> = conversation.main.turns().map(|turn| conversation.main.reply_in(turn)).collect();
    assert_eq!(replies, [Some("last"), None, Some("third")]);
}

#[test]
fn a_repeated_request_counts_once() {
    let usage = |request: &str, output| EventKind::Usage {
        request: request.into(),
        model: None,
        tokens: Tokens { output, ..Tokens::default() },
        cost: None,
        cached_for_an_hour: None,
    };
    let conversation = fold([usage("r", 1), usage("r", 1), usage("r", 384)]);
    assert_eq!(conversation.requests.values().map(|request| request.tokens.output).sum::<u64>(), 384);
}

#[test]
fn trimming_drops_the_oldest_but_never_the_last_reply() {
    let mut conversation = fold((0..100).map(|n| said(&n.to_string(), &"x".repeat(744))));
    conversation.keep_recent(3000);
    assert_eq!(ids(&conversation), ["97", "98", "99"]);
    conversation.keep_recent(0);
    assert_eq!(ids(&conversation), ["99"]);
}

#[test]
fn a_calls_edits_are_replaced_and_go_when_it_starts_again() {
    let [id, name, summary, input] = ["t", "", "", ""].map(String::from);
    let call = EventKind::ToolStarted { id, name, summary, input };
    let told = |path: &str| EventKind::ToolEdits {
        id: "t".into(),
        edits: vec![Edit { path: path.into(), old: String::new(), new: "x".repeat(1000) }],
    };
    let edited = fold([told("early"), call.clone(), told("a"), told("b")]).main;
    assert!(
        matches!(&edited.get("t").unwrap().body, Body::Tool { edits, .. } if edits.len() == 1 && edits[0].path == "b")
    );
    let again = fold([call.clone(), told("a"), call]).main;
    assert!(matches!(&again.get("t").unwrap().body, Body::Tool { edits, .. } if edits.is_empty()));
    assert!(edited.bytes() > again.bytes() + 1000);
}

#[test]
fn long_or_countless_edits_are_kept_within_bounds() {
    let edit = |text: String| Edit { path: String::new(), old: text.clone(), new: text };
    for text in [String::new(), "€".repeat(1 << 20)] {
        let kept = Edit::kept(std::iter::repeat(edit(text)));
        assert!((128 << 10..512 << 10).contains(&Edit::bytes(&kept)));
    }
}
