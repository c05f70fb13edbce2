//! A pane's output as plain text that only grows.
//!
//! Agents redraw their screens, so their bytes less the escape sequences would be unreadable. This text is made
//! of the lines that each capture adds to the last. Captures hold the scrollback, so none is taken until
//! somebody asks.

use std::collections::HashMap;
use std::time::Duration;

use hive_protocol::methods::{OutputText, PaneOutput};
use hive_protocol::{Error, PaneId};
use hive_term::{CaptureRange, CaptureRequest};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep_until};

use super::Together;
use crate::base::{invalid, record};
use crate::pane::{Pane, PaneState};

/// Limit on panes: bytes of a pane's output that are kept for `ctl stream`. The oldest go.
const KEPT_BYTES: usize = 2 << 20;
/// Fits in a frame however much of it JSON escapes.
const CHUNK_BYTES: usize = 256 * 1024;
const BETWEEN_CAPTURES: Duration = Duration::from_millis(50);
/// Under a flood, captures take no more than one part in this many of the holder's time.
const CAPTURE_SHARE: u32 = 5;
const WHOLE: CaptureRequest = CaptureRequest { range: CaptureRange::Recent, lines: u32::MAX, styled: false };

#[derive(Default)]
pub struct Log {
    text: String,
    /// The offset of the start of `text`.
    start: u64,
    last_capture: String,
    /// The terminal and the revision that it was of.
    captured: (String, u64),
    next_capture: Option<Instant>,
}

/// The next daemon counts on from here, so that an offset never names two places.
#[derive(Serialize, Deserialize)]
pub struct End {
    pane: PaneId,
    offset: u64,
}

record!(End, "output", |it| it.pane, observed);

pub async fn read(
    together: &Together,
    pane: &Pane,
    request: &PaneOutput,
    deadline: Instant,
) -> Result<OutputText, Error> {
    pane.until_greeted().await;
    let mut since = request.since;
    loop {
        let (revision, has_exited) = (pane.state().screen_revision(), pane.state().exit().is_some());
        catch_up(together, pane).await?;
        let (text, offset, more) = with_log(together, pane, |log| {
            let from = since.unwrap_or_else(|| log.lines_back(request.lines.unwrap_or(0)));
            log.after(from)
        })?;
        let has_changed =
            |state: &PaneState| (state.screen_revision() != revision || state.exit().is_some()).then_some(());
        let is_due = !text.is_empty() || has_exited || Instant::now() >= deadline;
        if is_due || pane.until_drawn(Some(deadline), has_changed).await?.is_none() {
            return Ok(OutputText { pane: pane.id, text, offset, more, ended: has_exited && !more });
        }
        since = Some(offset);
    }
}

async fn catch_up(together: &Together, pane: &Pane) -> Result<(), Error> {
    let terminal = pane.state().record().terminal_id.clone();
    let is_stale = |log: &Log, revision| log.captured.0 != terminal || log.captured.1 < revision;
    if !with_log(together, pane, |log| is_stale(log, pane.state().screen_revision())) {
        return Ok(());
    }
    sleep_until(with_log(together, pane, |log| log.next_capture).unwrap_or_else(Instant::now)).await;
    let began = Instant::now();
    let captured = pane.capture(WHOLE).await;
    // Fails if the pane was closed meanwhile, whose log must not come back.
    pane.until(None, |_| Some(())).await?;
    let (revision, capture) = captured?;
    with_log(together, pane, |log| {
        if is_stale(log, revision) {
            log.take_in(capture.text, pane.state().screen().rows.len());
            log.captured = (terminal.clone(), revision);
            log.next_capture = Some(began + BETWEEN_CAPTURES.max(CAPTURE_SHARE * began.elapsed()));
            together.fleet.store.note(&End { pane: pane.id, offset: log.end() });
        }
    });
    Ok(())
}

fn with_log<T>(together: &Together, pane: &Pane, work: impl FnOnce(&mut Log) -> T) -> T {
    let stored = || together.fleet.store.get::<End>(&pane.id.to_string()).map_or(0, |end| end.offset);
    let mut logs = together.logs.borrow_mut();
    work(logs.entry(pane.id).or_insert_with(|| Log { start: stored(), ..Log::default() }))
}

pub(super) fn forget(together: &Together, pane: PaneId) {
    together.logs.borrow_mut().remove(&pane);
    together.fleet.store.forget(&End { pane, offset: 0 });
}

impl Log {
    fn end(&self) -> u64 {
        self.start + self.text.len() as u64
    }

    fn lines_back(&self, lines: usize) -> u64 {
        let Some(earlier) = lines.checked_sub(1) else { return self.end() };
        self.start + self.text.rmatch_indices('\n').nth(earlier).map_or(0, |(at, _)| at as u64 + 1)
    }

    /// The next chunk, its end, and whether more follows. What is no longer kept is skipped.
    fn after(&self, offset: u64) -> Result<(String, u64, bool), Error> {
        if offset > self.end() {
            let why = format!("the offset {offset} is past the end of the output, {}", self.end());
            return Err(invalid(why));
        }
        let from = self.text.ceil_char_boundary(offset.saturating_sub(self.start) as usize);
        let to = self.text.floor_char_boundary(from + CHUNK_BYTES);
        Ok((self.text[from..to].to_owned(), self.start + to as u64, to < self.text.len()))
    }

    /// The last `rows` lines of a capture can still be redrawn.
    fn take_in(&mut self, capture: String, rows: usize) {
        let before = std::mem::take(&mut self.last_capture);
        let (old, new): (Vec<&str>, Vec<&str>) = (before.lines().collect(), capture.lines().collect());
        let settled = old.len().saturating_sub(rows);
        let dropped = (0..settled).find(|first| new.starts_with(&old[*first..settled])).unwrap_or(settled);
        let same = old[dropped..].iter().zip(&new).take_while(|(old, new)| old == new).count();
        let (mut old, mut new) = (&old[dropped + same..], &new[same..]);
        if let ([open], [line, later @ ..]) = (old, new)
            && self.text.rsplit('\n').next() == Some(open)
            && let Some(rest) = line.strip_prefix(open)
        {
            self.text.push_str(rest);
            (old, new) = (&[], later);
        }
        // A line that only moved, as an input box does, is no news.
        let mut moved: HashMap<&str, usize> = HashMap::new();
        old.iter().for_each(|line| *moved.entry(line).or_default() += 1);
        for line in new {
            match moved.get_mut(line).filter(|count| **count > 0) {
                Some(count) => *count -= 1,
                None if self.end() == 0 => self.text.push_str(line),
                None => self.text.extend(["\n", line]),
            }
        }
        let excess = self.text.ceil_char_boundary(self.text.len().saturating_sub(KEPT_BYTES));
        self.text.drain(..excess);
        self.start += excess as u64;
        self.last_capture = capture;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_of(rows: usize, captures: &[&str]) -> String {
        let mut log = Log::default();
        captures.iter().for_each(|capture| log.take_in((*capture).to_owned(), rows));
        log.text
    }

    #[test]
    fn a_shell_reads_as_it_was_printed() {
        let captures = ["$", "$ ec", "$ echo a\na\n$", "$ echo a\na\n$ echo a\na\n$"];
        assert_eq!(text_of(40, &captures), captures[3]);
    }

    #[test]
    fn lines_that_leave_the_scrollback_are_not_repeated() {
        assert_eq!(text_of(2, &["1\n2\n3\n4\n5", "3\n4\n5\n6\n7", "7\n8\n9"]), "1\n2\n3\n4\n5\n6\n7\n8\n9");
    }

    #[test]
    fn a_redrawn_screen_adds_only_its_new_lines() {
        let captures = ["hi\n--\n>\nready", "hi\nreply\n--\n>\nbusy", "hi\nreply\n--\n>\nbusy"];
        assert_eq!(text_of(40, &captures), "hi\n--\n>\nready\nreply\nbusy");
    }
}
