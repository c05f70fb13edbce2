//! A first look at the end of a long journal, so that showing it does not wait for all of it to be read.
//!
//! A provider that starts in the middle lacks what earlier records told it. So this is only ever shown:
//! status and replies come from the reading of the whole.

use std::time::SystemTime;

use hive_broker::Files;
use hive_runtime::conversation::Conversation;
use hive_runtime::{Format, Sandbox, Source};

use crate::reader::SessionReader;

/// Each is tried if the one before holds no message, as when the last record is a picture.
const WINDOWS: [u32; 3] = [512 << 10, 2 << 20, 8 << 20];
const LONGEST_HEADER: u32 = 256 << 10;

/// None if the journal is short, or if its end makes no sense alone.
pub fn read(reader: &SessionReader, sandbox: &mut Sandbox, files: &Files) -> Option<Conversation> {
    let bookmark = reader.bookmark();
    let own = bookmark.sources().filter(|it| it.subagent.is_none() && it.format == Format::Lines);
    let source = own.filter(|source| !source.inherited).last()?;
    let size = files.stat(&source.place).ok()?.size;
    for window in WINDOWS.into_iter().take_while(|window| size > 2 * u64::from(*window)) {
        let tail = fold(source, sandbox, &header_and_end(source, files, size, window)?)?;
        if tail.main.items().next().is_some() {
            return Some(tail);
        }
    }
    None
}

/// Whole lines. The first record comes along, since it often says how to read the others.
fn header_and_end(source: &Source, files: &Files, size: u64, window: u32) -> Option<[Vec<u8>; 2]> {
    let is_line_feed = |byte: &u8| *byte == b'\n';
    let mut header = files.read(&source.place, 0, LONGEST_HEADER).ok()?;
    header.truncate(header.iter().position(is_line_feed).map_or(0, |end| end + 1));
    let mut end = files.read(&source.place, size - u64::from(window), window).ok()?;
    end.truncate(end.iter().rposition(is_line_feed).map_or(0, |last| last + 1));
    end.drain(..end.iter().position(is_line_feed).map_or(0, |first| first + 1));
    Some([header, end])
}

fn fold(source: &Source, sandbox: &mut Sandbox, [header, end]: &[Vec<u8>; 2]) -> Option<Conversation> {
    let (mut tail, now) = (Conversation::default(), SystemTime::now().into());
    let opening = sandbox.map_lines(source, &[], header).ok()?;
    opening.events.into_iter().for_each(|event| tail.apply(event, now));
    // A first message would seem to come right before the last ones.
    tail.main = Default::default();
    let ending = sandbox.map_lines(source, &opening.value, end).ok()?;
    ending.events.into_iter().for_each(|event| tail.apply(event, now));
    Some(tail)
}
