//! What devices have been told of one daemon's panes, and so what to tell or take back next. No I/O, no clock.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use hive_hosts::{Listing, News};
use hive_protocol::methods::{AgentStatus, NotificationKind, PaneSummary};
use hive_protocol::{Event, PaneId, plain};

use crate::pane_address;
use crate::wire::PushMessage;

/// Timing of other devices and machines: how long an agent stays blocked in a pane that a screen shows before
/// a push message goes.
///
/// The daemon tells nothing of a pane that a screen shows, but nobody may sit at that screen. Nor is it heard
/// while the connection is down. So whatever waits this long is told anyway.
const UNATTENDED: Duration = Duration::from_secs(30);
/// An agent may ask its next question without ever ceasing to be blocked.
const NEXT_REQUEST: Duration = Duration::from_secs(3);
/// In characters. With JSON's escapes, both still fit the 4 KiB of a push message.
const LONGEST_TITLE: usize = 100;
const LONGEST_BODY: usize = 240;

pub struct Ledger {
    host: Option<String>,
    /// None until the daemon has been reached.
    listing: Option<Listing>,
    told: HashMap<PaneId, NotificationKind>,
    due: HashMap<PaneId, Instant>,
}

fn kind_of(status: AgentStatus) -> Option<NotificationKind> {
    match status {
        AgentStatus::Blocked => Some(NotificationKind::Blocked),
        AgentStatus::Done => Some(NotificationKind::Done),
        _ => None,
    }
}

fn waiting(listing: &Listing) -> HashMap<PaneId, NotificationKind> {
    listing.panes.iter().filter_map(|pane| Some((pane.pane, kind_of(pane.status?)?))).collect()
}

impl Ledger {
    pub fn new(host: Option<String>) -> Ledger {
        Ledger { host, listing: None, told: HashMap::new(), due: HashMap::new() }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.due.values().min().copied()
    }

    pub fn hear(&mut self, news: News, now: Instant) -> Vec<PushMessage> {
        match news {
            News::Began(listing) => {
                let waiting = waiting(&listing);
                // What waited before the server started was an earlier one's to tell.
                if self.listing.is_none() {
                    self.told.clone_from(&waiting);
                }
                let panes = Vec::from_iter(self.told.keys().copied());
                let withdrawn =
                    panes.into_iter().filter_map(|it| self.settle(it, waiting.get(&it).copied())).collect();
                self.adopt(listing, now);
                withdrawn
            }
            News::Changed(listing) => {
                self.adopt(listing, now + UNATTENDED);
                Vec::new()
            }
            News::Event(event) => {
                Vec::from_iter(Event::from_frame(&event).and_then(|it| self.follow(it, now)))
            }
        }
    }

    pub fn overdue(&mut self, now: Instant) -> Vec<PushMessage> {
        let panes = Vec::from_iter(self.due.extract_if(|_, due| *due <= now).map(|(pane, _)| pane));
        let listed = self.listing.iter().flat_map(|listing| &listing.panes);
        let late: Vec<PaneSummary> = listed.filter(|it| panes.contains(&it.pane)).cloned().collect();
        let tell = |pane: PaneSummary| {
            let (kind, condition) = (kind_of(pane.status?)?, pane.condition()?.as_str());
            let body = pane.question.or(pane.trouble.detail).unwrap_or(pane.cwd);
            Some(self.tell(pane.pane, kind, &format!("{}: {condition}", pane.label), &body))
        };
        late.into_iter().filter_map(tell).collect()
    }

    fn adopt(&mut self, listing: Listing, due: Instant) {
        let waiting = waiting(&listing);
        self.due.retain(|pane, _| waiting.contains_key(pane));
        for pane in waiting.into_keys().filter(|pane| !self.told.contains_key(pane)) {
            self.due.entry(pane).or_insert(due);
        }
        self.listing = Some(listing);
    }

    /// Events decide what is withdrawn: a listing may be older than a notification that came before it.
    fn follow(&mut self, event: Event, now: Instant) -> Option<PushMessage> {
        match event {
            Event::Notification(it) => Some(self.tell(it.pane, it.kind, &it.title, &it.body)),
            Event::PaneAgentStatusChanged(change) => self.settle(change.pane, kind_of(change.status)),
            Event::PaneClosed { pane } => self.settle(pane, None),
            Event::ApprovalClosed { pane, .. }
                if self.told.get(&pane) == Some(&NotificationKind::Blocked) =>
            {
                self.due.insert(pane, now + NEXT_REQUEST);
                self.settle(pane, None)
            }
            _ => None,
        }
    }

    fn tell(&mut self, id: PaneId, kind: NotificationKind, title: &str, body: &str) -> PushMessage {
        self.due.remove(&id);
        self.told.insert(id, kind);
        let title = plain::line(title, LONGEST_TITLE);
        let title = self.host.iter().fold(title, |title, host| format!("{title} on {host:.64}"));
        let (pane, body) = (pane_address::of(id, self.host.as_deref()), plain::line(body, LONGEST_BODY));
        match kind {
            NotificationKind::Blocked => PushMessage::Blocked { pane, title, body },
            NotificationKind::Done => PushMessage::Ended { pane, title, body },
        }
    }

    /// Forgets what was told of a pane unless it `still` holds. Only a request is taken back.
    fn settle(&mut self, pane: PaneId, still: Option<NotificationKind>) -> Option<PushMessage> {
        let told = *self.told.get(&pane).filter(|told| Some(**told) != still)?;
        self.told.remove(&pane);
        let pane = pane_address::of(pane, self.host.as_deref());
        (told == NotificationKind::Blocked).then_some(PushMessage::Withdrawn { pane })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    fn listing(status: &str) -> Listing {
        let pane = json!({"pane": "1", "label": "rev", "cwd": "/", "status": status, "question": "May I?"});
        Listing { panes: vec![from_value(pane).unwrap()], requests: Vec::new() }
    }

    fn blocks() -> News {
        let data =
            json!({"pane": "1", "kind": "blocked", "title": "rev needs you", "body": "", "via": "off"});
        News::Event(Event::Notification(from_value(data).unwrap()).to_frame(0))
    }

    fn is_answered() -> News {
        News::Event(Event::ApprovalClosed { id: "r".into(), pane: PaneId(1) }.to_frame(0))
    }

    /// Gives what is sent in two minutes, as `type@second`.
    fn sent(steps: Vec<(u64, News)>) -> String {
        let (mut ledger, start, mut sent) = (Ledger::new(Some("far".into())), Instant::now(), Vec::new());
        for second in 0..120 {
            let now = start + Duration::from_secs(second);
            let heard = steps.iter().filter(|(at, _)| *at == second);
            let mut messages = Vec::from_iter(heard.flat_map(|(_, news)| ledger.hear(news.clone(), now)));
            messages.extend(ledger.overdue(now));
            assert!(messages.iter().all(|message| message.pane() == "1@far"));
            sent.extend(
                messages.iter().map(|it| format!("{}@{second}", json!(it)["type"].as_str().unwrap())),
            );
        }
        sent.join(" ")
    }

    #[test]
    fn a_request_is_told_once_and_withdrawn_once() {
        let changed = |status| News::Changed(listing(status));
        let asked = vec![
            (0, News::Began(listing("idle"))),
            (1, blocks()),
            (1, changed("working")),
            (2, changed("blocked")),
        ];
        assert_eq!(sent(asked.clone()), "blocked@1");
        let answered = [asked, vec![(50, is_answered())]].concat();
        assert_eq!(
            sent([answered.clone(), vec![(51, changed("working"))]].concat()),
            "blocked@1 withdrawn@50"
        );
        assert_eq!(sent(answered), "blocked@1 withdrawn@50 blocked@53", "it asks the next thing at once");
    }

    #[test]
    fn a_block_on_a_screen_that_nobody_attends_is_told_late() {
        let unattended = vec![(0, News::Began(listing("idle"))), (1, News::Changed(listing("blocked")))];
        assert_eq!(sent(unattended.clone()), "blocked@31");
        assert_eq!(sent([unattended, vec![(9, News::Changed(listing("working")))]].concat()), "");
    }

    #[test]
    fn what_happened_while_the_connection_was_down_is_made_up_for() {
        let began = |status| News::Began(listing(status));
        assert_eq!(sent(vec![(0, began("blocked")), (9, began("blocked"))]), "");
        assert_eq!(sent(vec![(0, began("working")), (9, began("blocked"))]), "blocked@9");
        assert_eq!(sent(vec![(0, began("blocked")), (9, began("done"))]), "withdrawn@9 ended@9");
    }
}
