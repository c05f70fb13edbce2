//! The numbered stream of everything that changes.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use hive_protocol::frame::{self, Event};
use hive_protocol::{Code, Error};
use serde_json::Value;
use tokio::sync::mpsc;

pub const QUEUE_CAPACITY: usize = 256;
pub const MAX_SUBSCRIBERS: usize = 64;
pub const REPLAY_EVENTS: usize = 256;
pub const REPLAY_BYTES: usize = 1 << 20;

/// An event, encoded once for all subscribers.
pub struct Published {
    pub event: Event,
    pub frame: Vec<u8>,
}

#[derive(Default)]
pub struct Events {
    sequence: Cell<u64>,
    retained: RefCell<VecDeque<Rc<Published>>>,
    retained_bytes: Cell<usize>,
    subscribers: RefCell<Vec<mpsc::Sender<Rc<Published>>>>,
}

pub struct Subscriber {
    replay: VecDeque<Rc<Published>>,
    live: mpsc::Receiver<Rc<Published>>,
}

impl Events {
    pub fn sequence(&self) -> u64 {
        self.sequence.get()
    }

    pub fn publish(&self, name: &str, data: Value) {
        self.sequence.set(self.sequence() + 1);
        let event = Event { event: name.to_owned(), sequence: self.sequence(), data };
        let published = Rc::new(Published { frame: frame::encode(&event), event });
        // A subscriber whose queue is full is dropped, so it sees an end and never a silent gap.
        self.subscribers.borrow_mut().retain(|queue| queue.try_send(published.clone()).is_ok());

        let mut retained = self.retained.borrow_mut();
        let mut bytes = self.retained_bytes.get() + published.frame.len();
        retained.push_back(published);
        while retained.len() > REPLAY_EVENTS || bytes > REPLAY_BYTES {
            bytes -= retained.pop_front().map_or(bytes, |oldest| oldest.frame.len());
        }
        self.retained_bytes.set(bytes);
    }

    pub fn subscribe(&self, after: Option<u64>) -> Result<Subscriber, Error> {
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
        subscribers.retain(|queue| !queue.is_closed());
        if subscribers.len() >= MAX_SUBSCRIBERS {
            return Err(Code::Unavailable.error(format!("there are {MAX_SUBSCRIBERS} subscribers already")));
        }
        let (queue, live) = mpsc::channel(QUEUE_CAPACITY);
        subscribers.push(queue);
        let replay = retained.iter().filter(|published| published.event.sequence > after).cloned().collect();
        Ok(Subscriber { replay, live })
    }
}

impl Subscriber {
    pub fn replayed(&self) -> usize {
        self.replay.len()
    }

    /// None once events were lost.
    pub async fn next(&mut self) -> Option<Rc<Published>> {
        match self.replay.pop_front() {
            Some(published) => Some(published),
            None => self.live.recv().await,
        }
    }
}
