//! Files that an agent has compressed with Zstandard. They are read as what they hold.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};

use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use crate::Place;

pub(crate) fn is_packed(place: &Place) -> bool {
    place.path.ends_with(".zst")
}

/// What a file holds, from `offset` on.
pub(crate) fn unpack(mut file: File, offset: u64) -> io::Result<Unpacked> {
    file.rewind()?;
    let mut bytes = BufReader::new(Frames(Some(frame(BufReader::new(file))?)));
    io::copy(&mut bytes.by_ref().take(offset), &mut io::sink())?;
    Ok(bytes)
}

pub(crate) type Unpacked = BufReader<Frames>;

type Frame = StreamingDecoder<BufReader<File>, FrameDecoder>;

/// The library decodes one frame, and a file that was appended to has several.
pub(crate) struct Frames(Option<Frame>);

fn frame(source: BufReader<File>) -> io::Result<Frame> {
    StreamingDecoder::new(source).map_err(|error| io::Error::other(format!("it is not Zstandard: {error}")))
}

impl Read for Frames {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(current) = &mut self.0 {
            let length = current.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            if let Some(mut rest) = self.0.take().map(Frame::into_inner)
                && !rest.fill_buf()?.is_empty()
            {
                self.0 = Some(frame(rest)?);
            }
        }
        Ok(0)
    }
}
