//! A WebSocket that ends when its device is revoked, or has gone without a word, as a phone does.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::WebSocketUpgrade;
use axum::extract::ws::{Message, WebSocket};
use axum::response::Response;
use hive_protocol::frame;
use serde::Serialize;
use tokio::time::{Instant, sleep_until, timeout};

use crate::Site;
use crate::door::Visitor;

/// Limit on the interfaces: a page's silence. Then it is pinged, and after as much again it is given up.
const PATIENCE: Duration = Duration::from_secs(20);
const BETWEEN_SIGHTINGS: Duration = Duration::from_secs(60);

pub struct PageSocket {
    site: Arc<Site>,
    pub visitor: Visitor,
    socket: WebSocket,
    heard: Instant,
    noted: Instant,
    is_pinged: bool,
}

pub fn serve<F>(
    site: Arc<Site>,
    visitor: Visitor,
    upgrade: WebSocketUpgrade,
    talk: impl FnOnce(PageSocket) -> F + Send + 'static,
) -> Response
where
    F: Future<Output = Option<()>> + Send + 'static,
{
    let upgrade = upgrade.max_message_size(2 * frame::MAX_BYTES).max_frame_size(2 * frame::MAX_BYTES);
    upgrade.on_upgrade(async move |socket| {
        site.door.note_seen(&visitor);
        let now = Instant::now();
        let page = PageSocket {
            site: site.clone(),
            visitor: visitor.clone(),
            socket,
            heard: now,
            noted: now,
            is_pinged: false,
        };
        tokio::select! {
            biased;
            () = site.door.until_revoked(&visitor) => {}
            _ = talk(page) => {}
        }
    })
}

impl PageSocket {
    /// None once the socket is at its end.
    pub async fn receive(&mut self) -> Option<Message> {
        loop {
            let deadline = self.heard + PATIENCE * if self.is_pinged { 2 } else { 1 };
            tokio::select! {
                biased;
                message = self.socket.recv() => {
                    self.note_life();
                    // The notice of a revocation may still be on its way.
                    return message?.ok().filter(|_| self.site.door.still_admits(&self.visitor));
                }
                () = sleep_until(deadline) => {
                    if std::mem::replace(&mut self.is_pinged, true) {
                        return None;
                    }
                    self.send(Message::Ping(Default::default())).await?;
                }
            }
        }
    }

    pub async fn send(&mut self, message: Message) -> Option<()> {
        timeout(2 * PATIENCE, self.socket.send(message)).await.ok()?.ok()
    }

    pub async fn send_json(&mut self, value: impl Serialize) -> Option<()> {
        let text = serde_json::to_string(&value).ok()?;
        self.send(Message::text(text)).await
    }

    fn note_life(&mut self) {
        (self.heard, self.is_pinged) = (Instant::now(), false);
        if self.noted.elapsed() > BETWEEN_SIGHTINGS {
            self.noted = self.heard;
            self.site.door.note_seen(&self.visitor);
        }
    }
}
