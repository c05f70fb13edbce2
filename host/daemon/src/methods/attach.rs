//! A raw terminal stream. Each has a connection of its own to the holder, so a slow client is the holder's
//! to skip ahead, and costs the daemon no memory.

use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hive_holder::wire::{Event, Request};
use hive_protocol::methods::{AttachInput, AttachOutput, Attached, Exit, TerminalAttach, TerminalSize};
use hive_protocol::{Code, Error, frame};
use hive_term::{Palette, Size};
use tokio::io::AsyncWriteExt;
use tokio::net::unix::OwnedWriteHalf;

use super::Serve;
use crate::connection::{Call, Connection, FrameReader, Incoming};
use crate::pane::Pane;
use crate::pane::link::{self, HolderEvents, HolderRequests};

/// In base64 this stays well within a frame.
const BYTES_PER_FRAME: usize = 256 * 1024;

impl Serve for TerminalAttach {
    async fn serve(self, call: &Call<'_>) -> Result<Attached, Error> {
        let pane = call.daemon.find(&self.pane)?;
        let connect = async {
            let (events, mut requests) = link::connect(&call.daemon.places.holder_socket(pane.id)).await?;
            for request in [Some(Request::Screens(false)), self.size.map(resize), Some(Request::Watch(true))]
                .iter()
                .flatten()
            {
                requests.send(request).await?;
            }
            std::io::Result::Ok((events, requests))
        };
        let (events, requests) = connect.await.map_err(|error| match pane.state().exit {
            Some(_) => pane.state().not_running(),
            None => Code::Unavailable.error(format!("the pane's holder takes no more clients: {error}")),
        })?;
        let attached = Attached { pane: pane.id };
        call.after_reply(|Connection { reader, writer }| async move {
            pane.update(|state| state.watchers += 1);
            tokio::select! {
                _ = show(&pane, events, writer) => {}
                _ = take_input(&pane, reader, requests) => {}
            }
            pane.update(|state| state.watchers -= 1);
        });
        Ok(attached)
    }
}

async fn show(pane: &Pane, mut events: HolderEvents, mut client: OwnedWriteHalf) -> std::io::Result<()> {
    let (mut has_shown, mut ending) = (false, None);
    // The holder of a program that has already ended says so before it sends the last screen.
    while !(has_shown && ending.is_some()) {
        match events.next().await {
            Some(Event::Output(bytes)) => {
                for chunk in bytes.chunks(BYTES_PER_FRAME) {
                    client.write_all(&frame::encode(&AttachOutput::Output(STANDARD.encode(chunk)))).await?;
                }
                has_shown = true;
            }
            Some(Event::Exited(exit)) => {
                ending = Some(AttachOutput::Exited(Exit { code: exit.code, signal: exit.signal }))
            }
            Some(_) => {}
            None => break,
        }
    }
    let ending = ending.filter(|_| !pane.state().closed);
    client.write_all(&frame::encode(&ending.unwrap_or(AttachOutput::Closed {}))).await
}

async fn take_input(pane: &Rc<Pane>, mut client: FrameReader, mut holder: HolderRequests) -> Option<()> {
    while let Incoming::Frame(line) = client.next().await {
        let request = match serde_json::from_slice(&line).ok()? {
            AttachInput::Input(text) => {
                let bytes = STANDARD.decode(text).ok()?;
                pane.admit_keys(&bytes).await;
                Request::Input { token: None, bytes }
            }
            AttachInput::Resize(size) => resize(size),
            AttachInput::Palette { foreground, background, ansi } => {
                Request::Palette(Palette { foreground, background, ansi })
            }
        };
        // A holder that is gone ends the stream from the other side, with the reason.
        let _ = holder.send(&request).await;
    }
    None
}

fn resize(size: TerminalSize) -> Request {
    Request::Resize(Size::new(size.columns, size.rows))
}
