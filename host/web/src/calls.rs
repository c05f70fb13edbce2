//! The page's WebSocket for calls, events and the list of panes.
//!
//! It closes when the daemon goes. The page then connects again and reads everything anew.

use std::sync::Arc;

use axum::Extension;
use axum::extract::ws::Message;
use axum::extract::{Query, State, WebSocketUpgrade};
use axum::response::Response;
use hive_hosts::{Follower, News};
use hive_protocol::{Error, Event, frame};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::task::JoinSet;

use crate::door::Visitor;
use crate::socket::{self, PageSocket};
use crate::wire::{Hello, ListedHost, PaneListing, Update};
use crate::{Site, methods, pane_address};

/// Limit on the interfaces: calls of one page at once. The others wait.
const MAX_CALLS: usize = 32;

#[derive(Deserialize)]
pub struct Arrival {
    /// A person asked for the page, so even a daemon that was stopped on purpose is started.
    #[serde(default)]
    start: bool,
}

#[derive(Deserialize)]
struct Call {
    id: u64,
    method: String,
    params: Map<String, Value>,
    /// For a call that names no pane, and is meant for a saved host.
    host: Option<String>,
}

pub async fn open(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Visitor>,
    Query(arrival): Query<Arrival>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let insist = arrival.start && !visitor.only_watches();
    socket::serve(site.clone(), visitor, upgrade, async move |mut page| {
        let follower = async {
            site.setup.ensure_daemon(insist).await?;
            Follower::begin(&site.setup.daemon).await
        };
        match follower.await {
            Ok(follower) => relay(&site, page, follower).await,
            Err(error) => page.send_json(json!({"error": error})).await,
        }
    })
}

async fn relay(site: &Arc<Site>, mut page: PageSocket, mut here: Follower) -> Option<()> {
    let hello = Hello {
        cwd: site.setup.cwd.to_string_lossy().into_owned(),
        home: site.setup.env.get("HOME").cloned(),
        watch_only: page.visitor.only_watches(),
        push_key: site.push.public_key(),
    };
    page.send_json(Update::Hello(hello)).await?;
    let (mut hosts, mut news_of_hosts) = (site.setup.hosts.watch(), site.setup.hosts.news());
    hosts.mark_changed();
    let mut calls = JoinSet::new();
    loop {
        tokio::select! {
            message = page.receive(), if calls.len() < MAX_CALLS => {
                if let Message::Text(text) = message? {
                    calls.spawn(answer(site.clone(), page.visitor.clone(), serde_json::from_str(&text).ok()?));
                }
            }
            Some(reply) = calls.join_next() => page.send_json(reply.ok()?).await?,
            news = here.next() => match news.ok()? {
                News::Began(listing) | News::Changed(listing) => {
                    page.send_json(Update::Here(PaneListing::new(&listing, None))).await?;
                }
                News::Event(event) => pass_on(&mut page, event, None).await?,
            },
            Ok(()) = hosts.changed() => {
                let listed = hosts.borrow_and_update().iter().map(ListedHost::new).collect();
                page.send_json(Update::Hosts(listed)).await?;
            }
            news = news_of_hosts.recv() => {
                // A host's other events, as of its tasks or settings, would be taken for this machine's.
                if let (host, News::Event(event)) = news.ok()? && pane_address::is_named_in(&event.data) {
                    pass_on(&mut page, event, Some(&host)).await?;
                }
            }
        }
    }
}

async fn pass_on(page: &mut PageSocket, mut event: frame::Event, host: Option<&str>) -> Option<()> {
    // These come many times a second. Only a page that may not attach to a terminal has a use for them.
    if !page.visitor.only_watches()
        && matches!(Event::from_frame(&event), Some(Event::TerminalOutputReady(_)))
    {
        return Some(());
    }
    pane_address::qualify(&mut event.data, host);
    page.send_json(event).await
}

async fn answer(site: Arc<Site>, visitor: Visitor, Call { id, method, mut params, host }: Call) -> Value {
    let result = async {
        let host = pane_address::take_host(&mut params).or(host);
        let (daemon, params) = methods::admit(&site.setup, &visitor, host.as_deref(), &method, params)?;
        let (mut result, _) = daemon.open(&method, params).await?;
        pane_address::qualify(&mut result, host.as_deref());
        Ok::<_, Error>(result)
    };
    match result.await {
        Ok(result) => json!({"id": id, "result": result}),
        Err(error) => json!({"id": id, "error": error}),
    }
}
