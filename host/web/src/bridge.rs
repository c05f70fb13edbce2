//! The page's two WebSockets: one for calls and events, and one for each terminal that it shows.
//!
//! Either closes when the daemon goes. The page then connects again and reads everything anew.

use std::sync::Arc;

use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Query, State, WebSocketUpgrade};
use axum::response::Response;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hive_protocol::methods::{AttachInput, AttachOutput};
use hive_protocol::{Code, Error, Event, frame};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::io::AsyncWriteExt;
use tokio::task::JoinSet;

use crate::daemon::Stream;
use crate::{Site, methods};

/// For one page. Further calls wait their turn.
const MAX_CALLS: usize = 32;
/// In base64 this stays well within a frame.
const INPUT_BYTES_PER_FRAME: usize = 64 * 1024;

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
}

#[derive(Deserialize)]
pub struct Attachment {
    pane: String,
    columns: u16,
    rows: u16,
}

fn limited(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    upgrade.max_message_size(2 * frame::MAX_BYTES).max_frame_size(2 * frame::MAX_BYTES)
}

pub async fn calls(
    State(site): State<Arc<Site>>,
    Query(arrival): Query<Arrival>,
    upgrade: WebSocketUpgrade,
) -> Response {
    limited(upgrade).on_upgrade(async move |mut page| {
        let daemon = &site.setup.daemon;
        let events = async {
            if !arrival.start && daemon.was_stopped() {
                return Err(Code::Unavailable.error("The daemon was stopped.").with("stopped", true));
            }
            daemon.ensure_running().await?;
            daemon.open("events.subscribe", json!({})).await
        };
        match events.await {
            Ok((_, events)) => relay_calls(&site, &mut page, events).await,
            Err(error) => send(&mut page, json!({"error": error})).await,
        };
    })
}

async fn relay_calls(site: &Arc<Site>, page: &mut WebSocket, mut events: Stream) -> Option<()> {
    let hello = json!({"cwd": site.setup.cwd.to_string_lossy(), "home": site.setup.env.get("HOME")});
    send(page, json!({"hello": hello})).await?;
    let mut calls = JoinSet::new();
    loop {
        tokio::select! {
            message = page.recv(), if calls.len() < MAX_CALLS => {
                if let Message::Text(text) = message?.ok()? {
                    calls.spawn(answer(site.clone(), serde_json::from_str(&text).ok()?));
                }
            }
            Some(reply) = calls.join_next() => send(page, reply.ok()?).await?,
            line = events.frames.next_line() => {
                let frame: frame::Event = serde_json::from_str(&line.ok()??).ok()?;
                // These come many times a second, and a terminal has a stream of its own.
                if !matches!(Event::from_frame(&frame), Some(Event::TerminalOutputReady(_))) {
                    send(page, json!(frame)).await?;
                }
            }
        }
    }
}

async fn answer(site: Arc<Site>, call: Call) -> Value {
    let result = async {
        let params = methods::admit(&site.setup, &call.method, call.params)?;
        Ok::<_, Error>(site.setup.daemon.open(&call.method, params).await?.0)
    };
    match result.await {
        Ok(result) => json!({"id": call.id, "result": result}),
        Err(error) => json!({"id": call.id, "error": error}),
    }
}

pub async fn terminal(
    State(site): State<Arc<Site>>,
    Query(Attachment { pane, columns, rows }): Query<Attachment>,
    upgrade: WebSocketUpgrade,
) -> Response {
    limited(upgrade).on_upgrade(async move |mut page| {
        let params = json!({"pane": pane, "size": {"columns": columns, "rows": rows}});
        match site.setup.daemon.open("terminal.attach", params).await {
            Ok((_, stream)) => relay_terminal(&mut page, stream).await,
            Err(error) => send(&mut page, json!({"error": error})).await,
        };
    })
}

/// Binary messages are the terminal's bytes. Text messages are the stream's other frames.
async fn relay_terminal(page: &mut WebSocket, mut stream: Stream) -> Option<()> {
    loop {
        tokio::select! {
            message = page.recv() => {
                let inputs = match message?.ok()? {
                    Message::Binary(bytes) => bytes
                        .chunks(INPUT_BYTES_PER_FRAME)
                        .map(|chunk| AttachInput::Input(STANDARD.encode(chunk)))
                        .collect(),
                    Message::Text(text) => serde_json::from_str(&text).into_iter().collect(),
                    _ => Vec::new(),
                };
                for input in inputs {
                    // If the pane has ended, its last frames say so.
                    let _ = stream.writer.write_all(&frame::encode(&input)).await;
                }
            }
            line = stream.frames.next_line() => {
                let line = line.ok()??;
                let message = match serde_json::from_str(&line) {
                    Ok(AttachOutput::Output(text)) => Message::binary(STANDARD.decode(text).ok()?),
                    _ => Message::text(line),
                };
                page.send(message).await.ok()?;
            }
        }
    }
}

async fn send(page: &mut WebSocket, value: Value) -> Option<()> {
    page.send(Message::text(value.to_string())).await.ok()
}
