//! The numbered stream of everything that changes.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use hive_protocol::{Code, Error, Event, frame};
use tokio::sync::{mpsc, oneshot};

use super::Seat;

/// Limit on UHP: events that a subscriber has not read. Then it gets `events.resync_required`, and its stream
/// ends.
pub const QUEUE_CAPACITY: usize = 256;
/// Limit on UHP: subscriptions, of which the token socket gets half. More are refused.
pub const MAX_SUBSCRIBERS: usize = 64;
/// Limit on UHP: events that are kept for replay. The oldest go.
pub const REPLAY_EVENTS: usize = 256;
/// Limit on UHP: bytes of the events that are kept for replay. The oldest go.
pub const REPLAY_BYTES: usize = 1 << 20;

/// An event, encoded once for all subscribers.
pub struct Published {
    pub event: frame::Event,
    pub frame: Vec<u8>,
}

#[derive(Default)]
pub struct Events {
    sequence: Cell<u64>,
    /// The latest event that told of more than terminal output.
    last_change: Cell<u64>,
    retained: RefCell<VecDeque<Rc<Published>>>,
    retained_bytes: Cell<usize>,
    subscribers: RefCell<Vec<Queue>>,
}

struct Queue {
    wanted: Box<dyn Fn(&Published) -> bool>,
    events: mpsc::Sender<Rc<Published>>,
    /// Takes the sequence of the first event that did not fit.
    overflow: oneshot::Sender<u64>,
}

pub struct Subscriber {
    replay: VecDeque<Rc<Published>>,
    live: mpsc::Receiver<Rc<Published>>,
    overflow: oneshot::Receiver<u64>,
    _seat: Option<Seat>,
}

impl Events {
    pub fn sequence(&self) -> u64 {
        self.sequence.get()
    }

    pub fn subscribers(&self) -> usize {
        self.subscribers.borrow().iter().filter(|queue| !queue.events.is_closed()).count()
    }

    /// Output alone is no conflict, or no guarded write would ever pass beside a busy pane.
    pub fn check_revision(&self, expected: u64) -> Result<(), Error> {
        let actual = self.sequence();
        if (self.last_change.get()..=actual).contains(&expected) {
            return Ok(());
        }
        let error = Code::RevisionConflict.error(format!("the revision is {actual}, not {expected}"));
        Err(error.with("expected", expected).with("actual", actual))
    }

    pub fn publish(&self, event: Event) {
        self.sequence.set(self.sequence() + 1);
        if !matches!(
            event,
            Event::TerminalOutputReady(_) | Event::PaneActivity { .. } | Event::ConversationChanged { .. }
        ) {
            self.last_change.set(self.sequence());
        }
        let event = event.to_frame(self.sequence());
        let published = Rc::new(Published { frame: frame::encode(&event), event });
        // A subscriber whose queue is full is dropped, so it sees an end and never a silent gap.
        let refuses = |queue: &mut Queue| {
            (queue.wanted)(&published) && queue.events.try_send(published.clone()).is_err()
        };
        for queue in self.subscribers.borrow_mut().extract_if(.., refuses) {
            let _ = queue.overflow.send(self.sequence());
        }

        let mut retained = self.retained.borrow_mut();
        let mut bytes = self.retained_bytes.get() + published.frame.len();
        retained.push_back(published);
        while retained.len() > REPLAY_EVENTS || bytes > REPLAY_BYTES {
            bytes -= retained.pop_front().map_or(bytes, |oldest| oldest.frame.len());
        }
        self.retained_bytes.set(bytes);
    }

    /// `seat` is held for as long as the subscription lasts.
    pub fn subscribe_to(
        &self,
        after: Option<u64>,
        seat: Option<Seat>,
        wanted: impl Fn(&Published) -> bool + 'static,
    ) -> Result<Subscriber, Error> {
        let sequence = self.sequence();
        let after = after.unwrap_or(sequence);
        let refuse = |code: Code, message: &str| Err(code.error(message).with("sequence", sequence));
        let retained = self.retained.borrow();
        if after > sequence {
            return refuse(Code::InvalidParams, "`after_sequence` is ahead of this daemon's events");
        }
        if sequence - after > retained.len() as u64 {
            return refuse(Code::ResyncRequired, "events after that sequence are no longer retained");
        }
        let mut subscribers = self.subscribers.borrow_mut();
        subscribers.retain(|queue| !queue.events.is_closed());
        if subscribers.len() >= MAX_SUBSCRIBERS {
            return Err(Code::Unavailable.error(format!("there are {MAX_SUBSCRIBERS} subscribers already")));
        }
        let replay = retained.iter().filter(|it| it.event.sequence > after && wanted(it)).cloned().collect();
        let ((events, live), (notice, overflow)) = (mpsc::channel(QUEUE_CAPACITY), oneshot::channel());
        subscribers.push(Queue { wanted: Box::new(wanted), events, overflow: notice });
        Ok(Subscriber { replay, live, overflow, _seat: seat })
    }
}

impl Subscriber {
    pub fn replayed(&self) -> usize {
        self.replay.len()
    }

    pub fn next_at_hand(&mut self) -> Option<Rc<Published>> {
        self.replay.pop_front().or_else(|| self.live.try_recv().ok())
    }

    /// Gives the sequence of the first event that did not fit, once there is one.
    pub fn overflow(&mut self) -> impl Future<Output = u64> + use<> {
        let overflow = std::mem::replace(&mut self.overflow, oneshot::channel().1);
        async { overflow.await.unwrap_or_default() }
    }

    /// None once events were lost.
    pub async fn next(&mut self) -> Option<Rc<Published>> {
        match self.replay.pop_front() {
            Some(published) => Some(published),
            None => self.live.recv().await,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_terminal_output_may_follow_a_guarded_revision() {
        let events = Events::default();
        let pane = hive_protocol::PaneId(1);
        let changes = [Event::UiChanged {}, Event::PaneClosed { pane }];
        changes
            .into_iter()
            .chain([pane; 2].map(|pane| Event::PaneActivity { pane }))
            .for_each(|it| events.publish(it));
        let passing: Vec<u64> = (0..9).filter(|&revision| events.check_revision(revision).is_ok()).collect();
        assert_eq!(passing, [2, 3, 4]);
    }
}
