//! Status events, each with the time at which a subscriber had it.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use hive_protocol::PaneId;
use hive_protocol::client::Stream;
use hive_protocol::frame::Event;
use serde_json::{Value, json};

use super::wait;

pub struct Events(Receiver<(SystemTime, Value)>);

impl Events {
    /// Reads on a thread, so that an arrival is timed even while the benchmark waits for a reply.
    pub fn follow(mut stream: Stream) -> Events {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(Some(Event { event, data, .. })) = stream.receive() {
                if event == "pane.agent_status_changed" && sender.send((SystemTime::now(), data)).is_err() {
                    break;
                }
            }
        });
        Events(receiver)
    }

    /// When the pane's next change to `status` arrived. `done` counts as `idle`.
    pub fn status(&self, pane: PaneId, status: &str, since: SystemTime) -> Result<SystemTime> {
        self.next(status, pane, since, |data| {
            data["status"] == status || status == "idle" && data["status"] == "done"
        })
    }

    /// When the pane's next event that names `agent` arrived.
    pub fn agent(&self, pane: PaneId, agent: &str, since: SystemTime) -> Result<SystemTime> {
        self.next(agent, pane, since, |data| data["agent"] == agent)
    }

    fn next(
        &self,
        what: &str,
        pane: PaneId,
        since: SystemTime,
        test: impl Fn(&Value) -> bool,
    ) -> Result<SystemTime> {
        wait::until(&format!("an event that says {what}"), || {
            loop {
                match self.0.recv_timeout(Duration::from_millis(500)) {
                    Ok((at, data)) if at >= since && data["pane"] == json!(pane) && test(&data) => {
                        return Ok(Some(at));
                    }
                    Ok(_) => {}
                    Err(RecvTimeoutError::Timeout) => return Ok(None),
                    Err(RecvTimeoutError::Disconnected) => bail!("the event stream ended"),
                }
            }
        })
    }
}
