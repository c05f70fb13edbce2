//! Reads a growing journal in batches of whole lines.

use std::fs::File;
use std::io::{BufRead, Read};
use std::os::unix::fs::MetadataExt;

use memchr::{memchr, memrchr};
use serde::{Deserialize, Serialize};

use crate::files::read_range;
use crate::packed::{self, Unpacked};
use crate::{Denial, Files, Place};

pub const BATCH: usize = 256 << 10;
/// Limit on providers: bytes of a journal's record. A longer one is skipped.
const MAX_RECORD: usize = 8 << 20;
const SAMPLE: u64 = 4096;

/// How far a journal has been read. It holds none of the journal's text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    offset: u64,
    inode: u64,
    /// Of both ends of what has been read, to notice a file that was rewritten in place.
    fingerprint: u64,
    /// `offset` is inside a record that is too long.
    skipping: bool,
    /// A compressed file was read to its end.
    is_unpacked: bool,
}

/// Where the last batch of a compressed file ended, so that the next need not unpack all before it again.
#[derive(Default)]
pub struct Unpacking(Option<(Cursor, Unpacked)>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    /// Whole lines, each with its line feed. It can be empty while `more` is set.
    pub lines: Vec<u8>,
    /// The file was truncated or replaced: forget the earlier batches.
    pub restarted: bool,
    /// Call again without waiting for a change.
    pub more: bool,
    /// A record was left out for its length.
    pub skipped: bool,
    /// The file's last line, if it has no line feed yet.
    pub unfinished: Vec<u8>,
}

/// The next lines: up to 256 KiB of them, or one longer record. Records over 8 MiB are skipped, and a
/// line waits for its line feed. An error leaves the cursor as it was.
pub fn next_batch(files: &Files, place: &Place, cursor: &mut Cursor) -> Result<Batch, Denial> {
    Unpacking::default().next_batch(files, place, cursor, BATCH)
}

impl Unpacking {
    /// As [`next_batch`], with up to `most` bytes of a plain file.
    pub fn next_batch(
        &mut self,
        files: &Files,
        place: &Place,
        cursor: &mut Cursor,
        most: usize,
    ) -> Result<Batch, Denial> {
        let file = files.open(place)?;
        if packed::is_packed(place) {
            self.packed_batch(file, cursor)
        } else {
            plain_batch(file, cursor, most)
        }
    }

    /// A compressed file does not grow: any change replaces it.
    fn packed_batch(&mut self, file: File, cursor: &mut Cursor) -> Result<Batch, Denial> {
        let metadata = file.metadata()?;
        let (inode, fingerprint) = (metadata.ino(), fingerprint(&file, metadata.len())?);
        let is_same = (inode, fingerprint) == (cursor.inode, cursor.fingerprint);
        let mut batch = Batch { restarted: cursor.offset > 0 && !is_same, ..Batch::default() };
        if is_same && cursor.is_unpacked {
            return Ok(batch);
        }
        let mut offset = if is_same { cursor.offset } else { 0 };
        let mut bytes = match self.0.take() {
            Some((ended, bytes)) if is_same && ended == *cursor => bytes,
            _ => packed::unpack(file, offset)?,
        };
        while batch.lines.len() < BATCH && !batch.skipped && !bytes.fill_buf()?.is_empty() {
            let mut line = Vec::new();
            offset += bytes.by_ref().take(MAX_RECORD as u64).read_until(b'\n', &mut line)? as u64;
            if line.len() == MAX_RECORD && !line.ends_with(b"\n") {
                offset += bytes.skip_until(b'\n')? as u64;
                batch.skipped = true;
            } else {
                batch.lines.extend(line.strip_suffix(b"\n").unwrap_or(&line).iter().chain(b"\n"));
            }
        }
        batch.more = !bytes.fill_buf()?.is_empty();
        *cursor = Cursor { offset, inode, fingerprint, skipping: false, is_unpacked: !batch.more };
        self.0 = batch.more.then(|| (cursor.clone(), bytes));
        Ok(batch)
    }
}

fn plain_batch(file: File, cursor: &mut Cursor, most: usize) -> Result<Batch, Denial> {
    let metadata = file.metadata()?;
    let (size, inode) = (metadata.len(), metadata.ino());
    let restarted = cursor.offset > 0
        && (inode != cursor.inode
            || size < cursor.offset
            || fingerprint(&file, cursor.offset)? != cursor.fingerprint);
    let (start, was_skipping) = if restarted { (0, false) } else { (cursor.offset, cursor.skipping) };

    let mut lines = Vec::new();
    let first_end = loop {
        let seen = lines.len();
        let from = start + seen as u64;
        let chunk = read_range(&file, from, (size - from).min(most as u64) as usize)?;
        let end = memchr(b'\n', &chunk).map(|index| seen + index);
        if seen == 0 {
            lines = chunk
        } else {
            lines.extend(chunk)
        }
        if end.is_some() || lines.len() == seen || lines.len() > MAX_RECORD {
            break end;
        }
    };
    let read_to = start + lines.len() as u64;
    let skip = was_skipping || first_end.unwrap_or(lines.len()) > MAX_RECORD;
    let consumed = match first_end {
        Some(end) if skip || end >= most => end + 1,
        Some(end) => memrchr(b'\n', &lines).unwrap_or(end) + 1,
        None if skip => lines.len(),
        None => 0,
    };
    let more = consumed > 0 && (read_to < size || memchr(b'\n', &lines[consumed..]).is_some());
    let unfinished = if more || skip { Vec::new() } else { lines[consumed..].to_vec() };
    lines.truncate(if skip { 0 } else { consumed });

    if consumed > 0 || restarted {
        let offset = start + consumed as u64;
        let skipping = skip && first_end.is_none();
        *cursor =
            Cursor { offset, inode, fingerprint: fingerprint(&file, offset)?, skipping, is_unpacked: false };
    }
    Ok(Batch { lines, restarted, more, skipped: skip && !was_skipping, unfinished })
}

/// FNV-1a, because cursors are stored and the standard hasher may change between releases.
fn fingerprint(file: &File, end: u64) -> Result<u64, Denial> {
    let length = end.min(SAMPLE);
    let (head, tail) =
        (read_range(file, 0, length as usize)?, read_range(file, end - length, length as usize)?);
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    Ok(head.iter().chain(&tail).fold(0xcbf2_9ce4_8422_2325, mix))
}
