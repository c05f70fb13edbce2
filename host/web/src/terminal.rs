//! The WebSocket of a terminal that the page shows.

use std::sync::Arc;

use axum::Extension;
use axum::extract::ws::Message;
use axum::extract::{Query, State, WebSocketUpgrade};
use axum::response::Response;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hive_hosts::Stream;
use hive_protocol::methods::{AttachInput, AttachOutput, TerminalAttach};
use hive_protocol::{Method, frame};
use serde::Deserialize;
use serde_json::json;
use tokio::io::AsyncWriteExt;

use crate::door::Visitor;
use crate::socket::{self, PageSocket};
use crate::{Site, methods, pane_address};

/// In base64 this stays well within a frame.
const INPUT_BYTES_PER_FRAME: usize = 64 * 1024;

#[derive(Deserialize)]
pub struct Attachment {
    pane: String,
    columns: u16,
    rows: u16,
}

pub async fn open(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Visitor>,
    Query(Attachment { pane, columns, rows }): Query<Attachment>,
    upgrade: WebSocketUpgrade,
) -> Response {
    socket::serve(site.clone(), visitor.clone(), upgrade, async move |mut page| {
        let attached = async {
            let ((pane, host), contract) = (pane_address::split(&pane), TerminalAttach::CONTRACT);
            let daemon = methods::daemon_for(&site.setup, &visitor, host, &contract)?;
            daemon
                .open(contract.method, json!({"pane": pane, "size": {"columns": columns, "rows": rows}}))
                .await
        };
        match attached.await {
            Ok((_, stream)) => relay(page, stream).await,
            Err(error) => page.send_json(json!({"error": error})).await,
        }
    })
}

/// Binary messages are the terminal's bytes. Text messages are the stream's other frames.
async fn relay(mut page: PageSocket, mut stream: Stream) -> Option<()> {
    loop {
        tokio::select! {
            message = page.receive() => {
                let inputs = match message? {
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
                page.send(message).await?;
            }
        }
    }
}
