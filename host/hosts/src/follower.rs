//! A daemon's events, and its panes and requests, which are read again after each event that may change them.

use hive_protocol::methods::{ApprovalList, ApprovalRequest, PaneOverview, PaneSummary};
use hive_protocol::{Code, Error, Event, frame};
use serde_json::json;
use tokio::task::JoinSet;

use crate::{Daemon, Stream};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    pub panes: Vec<PaneSummary>,
    pub requests: Vec<ApprovalRequest>,
}

#[derive(Clone, Debug)]
pub enum News {
    /// Comes first on each connection. Whatever happened since the last one was missed.
    Began(Listing),
    Changed(Listing),
    Event(frame::Event),
}

pub struct Follower {
    daemon: Daemon,
    events: Stream,
    listing: Listing,
    has_begun: bool,
    /// These two are read apart, since the daemon holds the requests back while a dialog settles.
    panes: Reading<Vec<PaneSummary>>,
    requests: Reading<Vec<ApprovalRequest>>,
}

/// One read at a time. Any number of reasons during a read lead to one more.
struct Reading<T> {
    running: JoinSet<Result<T, Error>>,
    is_due: bool,
}

impl<T: Send + 'static> Reading<T> {
    fn new(is_due: bool) -> Reading<T> {
        Reading { running: JoinSet::new(), is_due }
    }

    async fn next(
        &mut self,
        read: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Result<T, Error> {
        if self.running.is_empty() && std::mem::take(&mut self.is_due) {
            self.running.spawn(read);
        }
        match self.running.join_next().await {
            Some(joined) => joined.map_err(|error| Code::Internal.error(error.to_string()))?,
            None => std::future::pending().await,
        }
    }
}

async fn read_panes(daemon: Daemon) -> Result<Vec<PaneSummary>, Error> {
    Ok(daemon.call(&PaneOverview {}).await?.workspaces.into_iter().flat_map(|it| it.panes).collect())
}

async fn read_requests(daemon: Daemon) -> Result<Vec<ApprovalRequest>, Error> {
    Ok(daemon.call(&ApprovalList::default()).await?.requests)
}

impl Follower {
    pub async fn begin(daemon: &Daemon) -> Result<Follower, Error> {
        let (_, events) = daemon.open("events.subscribe", json!({})).await?;
        Ok(Follower {
            daemon: daemon.clone(),
            events,
            listing: Listing { panes: read_panes(daemon.clone()).await?, requests: Vec::new() },
            has_begun: false,
            panes: Reading::new(false),
            requests: Reading::new(true),
        })
    }

    /// Fails when the connection has ended. Cancelling it loses nothing.
    pub async fn next(&mut self) -> Result<News, Error> {
        if !std::mem::replace(&mut self.has_begun, true) {
            return Ok(News::Began(self.listing.clone()));
        }
        loop {
            let has_changed = tokio::select! {
                line = self.events.frames.next_line() => {
                    let event = line.ok().flatten().and_then(|line| serde_json::from_str(&line).ok());
                    let event = event.ok_or_else(|| Code::Unavailable.error("its daemon has ended"))?;
                    self.note(&event);
                    return Ok(News::Event(event));
                }
                panes = self.panes.next(read_panes(self.daemon.clone())) => {
                    std::mem::replace(&mut self.listing.panes, panes?) != self.listing.panes
                }
                requests = self.requests.next(read_requests(self.daemon.clone())) => {
                    std::mem::replace(&mut self.listing.requests, requests?) != self.listing.requests
                }
            };
            if has_changed {
                return Ok(News::Changed(self.listing.clone()));
            }
        }
    }

    fn note(&mut self, event: &frame::Event) {
        match Event::from_frame(event) {
            Some(
                Event::TerminalOutputReady(_)
                | Event::ConversationChanged { .. }
                | Event::ConversationDraftChanged { .. },
            ) => {}
            Some(Event::PaneClosed { .. }) => (self.panes.is_due, self.requests.is_due) = (true, true),
            _ if event.event.starts_with("approval.") => self.requests.is_due = true,
            _ => self.panes.is_due = true,
        }
    }
}
