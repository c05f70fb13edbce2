//! A connection to a holder.

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::task::{Poll, ready};

use hive_holder::wire::{self, Decoder, Event, Request};
use hive_protocol::PaneId;
use tokio::io::{AsyncRead, AsyncWriteExt, ReadBuf, ReadHalf, WriteHalf};

use super::context::Wire;
use super::{Context, PaneRecord};

pub struct HolderEvents {
    socket: ReadHalf<Box<dyn Wire>>,
    decoder: Decoder,
}

pub struct HolderRequests(WriteHalf<Box<dyn Wire>>);

impl Context {
    /// A connection of its own to the holder of a pane.
    pub async fn connect(&self, pane: PaneId) -> io::Result<(HolderEvents, HolderRequests)> {
        let (reader, writer) = tokio::io::split(self.outside.connect(self.places.holder_socket(pane)).await?);
        Ok((HolderEvents { socket: reader, decoder: Decoder::default() }, HolderRequests(writer)))
    }

    /// The copy of a pane's record that its holder keeps.
    pub async fn ask_holder(&self, pane: PaneId) -> Option<PaneRecord> {
        let (mut events, _requests) = self.connect(pane).await.ok()?;
        let Event::Hello(hello) = events.next().await? else { return None };
        serde_json::from_str(&hello.label).ok()
    }
}

/// Any other failure to connect, such as a want of descriptors, says nothing about the holder.
pub fn means_no_holder(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused)
}

impl HolderEvents {
    /// None when the holder is gone. Can be cancelled without losing bytes.
    pub async fn next(&mut self) -> Option<Event> {
        loop {
            match self.decoder.pop() {
                Ok(Some(event)) => return Some(event),
                Ok(None) => {}
                Err(error) => {
                    tracing::error!("{error}");
                    return None;
                }
            }
            // The buffer is kept out of the future, so that a quiet pane holds none.
            let read = poll_fn(|context| {
                let mut buffer = [0; 16 * 1024];
                let mut buffer = ReadBuf::new(&mut buffer);
                let read = ready!(Pin::new(&mut self.socket).poll_read(context, &mut buffer));
                self.decoder.push(buffer.filled());
                Poll::Ready(read.ok().filter(|()| !buffer.filled().is_empty()))
            });
            read.await?;
        }
    }
}

impl HolderRequests {
    pub async fn send(&mut self, request: &Request) -> io::Result<()> {
        self.0.write_all(&wire::encode(request).map_err(io::Error::other)?).await
    }
}
