//! A connection to a holder.

use std::io;
use std::path::Path;

use hive_holder::wire::{self, Decoder, Event, Request};
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};

pub struct HolderEvents {
    socket: OwnedReadHalf,
    decoder: Decoder,
}

pub struct HolderRequests(OwnedWriteHalf);

pub async fn connect(socket: &Path) -> io::Result<(HolderEvents, HolderRequests)> {
    let (reader, writer) = UnixStream::connect(socket).await?.into_split();
    Ok((HolderEvents { socket: reader, decoder: Decoder::default() }, HolderRequests(writer)))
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
            // A pane that never falls silent must still let the others have their turn.
            tokio::task::coop::consume_budget().await;
            self.socket.readable().await.ok()?;
            self.read_available()?;
        }
    }

    /// Kept out of the future, so that a quiet pane holds no buffer.
    fn read_available(&mut self) -> Option<()> {
        let mut buffer = [0; 16 * 1024];
        match self.socket.try_read(&mut buffer) {
            Ok(0) => return None,
            Ok(length) => self.decoder.push(&buffer[..length]),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            Err(_) => return None,
        }
        Some(())
    }
}

impl HolderRequests {
    pub async fn send(&mut self, request: &Request) -> io::Result<()> {
        self.0.write_all(&wire::encode(request).map_err(io::Error::other)?).await
    }
}
