//! Listing terminals, reading them and waiting on them.

use std::time::Duration;

use hive_protocol::methods::*;
use hive_protocol::{Code, Error, frame};
use hive_term::{CaptureRange, CaptureRequest};
use tokio::time::Instant;

use super::{bad_params, check_range, gone, locate};
use crate::fleet::Caller;
use crate::pane::Pane;
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

/// Limit on terminals over UHP: terminals in a list. The rest are left out, and it is marked `truncated`.
pub const MAX_TERMINALS: usize = 1024;
/// Limit on terminals over UHP: lines of a capture. More are refused.
pub const MAX_LINES: u64 = 300;
/// Limit on terminals over UHP: bytes of a capture. The rest is cut.
pub const MAX_CAPTURE_BYTES: usize = 512 * 1024;
/// Limit on terminals over UHP: bytes of the text that a wait looks for. A longer one is refused.
pub const MAX_MATCH_BYTES: u64 = 4096;
/// Limit on terminals over UHP: milliseconds of a wait. More are refused.
pub const MAX_WAIT_MS: u64 = 300_000;
/// What a frame holds besides its list or its text.
const ROOM_IN_FRAME: usize = frame::MAX_BYTES - 4096;

impl Serve for BackendInventory {
    async fn serve(self, call: &Call<'_>) -> Result<TerminalInventory, Error> {
        let layout = call.fleet.layout();
        let mut terminals = Vec::new();
        for (spot, tab) in layout.tabs() {
            let workspace = &layout.workspaces[spot.workspace];
            let mut ids = tab.tree.panes();
            ids.sort_unstable();
            for pane in ids.into_iter().filter_map(|id| call.fleet.pane(id)) {
                let state = pane.state();
                let is_live = state.is_greeted() && state.exit().is_none() && !state.is_closed();
                let Some(root_process) = state.root().cloned().filter(|_| is_live) else { continue };
                terminals.push(TerminalRow {
                    terminal_id: state.record().terminal_id.clone(),
                    pane_id: pane.id,
                    workspace: TerminalWorkspace {
                        index: spot.workspace + 1,
                        name: workspace.name.clone(),
                        root: workspace.cwd.clone(),
                    },
                    tab: TerminalTab { index: spot.tab + 1, name: tab.name.clone() },
                    cwd: state.cwd().to_owned(),
                    root_process,
                    content_revision: state.screen_revision(),
                    terminal_title: Some(state.screen().title.clone()).filter(|title| !title.is_empty()),
                    label: state.record().title.clone(),
                    restore: !state.record().is_transient,
                });
            }
        }
        let truncated = terminals.len() > MAX_TERMINALS;
        terminals.truncate(MAX_TERMINALS);
        Ok(TerminalInventory { server_generation: call.fleet.generation.clone(), terminals, truncated })
    }
}

impl Serve for BackendSnapshot {
    async fn serve(self, call: &Call<'_>) -> Result<TerminalSnapshot, Error> {
        let inventory = BackendInventory {}.serve(call).await?;
        Ok(TerminalSnapshot { inventory, event_sequence: call.fleet.events.sequence() })
    }
}

impl Serve for BackendValidate {
    async fn serve(self, call: &Call<'_>) -> Result<TerminalValidation, Error> {
        let state = match locate(call.fleet, &self.locator()) {
            Ok(_) => "alive",
            Err(Error { code: Code::StaleTerminal | Code::TerminalGone, .. }) => "gone",
            Err(Error { code: Code::TerminalNotReady, .. }) => "unknown",
            Err(error) => return Err(error),
        };
        Ok(TerminalValidation { state: state.to_owned() })
    }
}

impl Serve for BackendProcesses {
    async fn serve(self, call: &Call<'_>) -> Result<TerminalProcesses, Error> {
        let pane = locate(call.fleet, &self.locator())?;
        Ok(TerminalProcesses { identity: pane.terminal_identity(), scan: pane.state().scan_processes() })
    }
}

impl Serve for BackendCapture {
    async fn serve(self, call: &Call<'_>) -> Result<TerminalCapture, Error> {
        check_range("`lines`", self.lines.into(), 1..=MAX_LINES)?;
        if self.ansi && self.mode == CaptureMode::Detection {
            return Err(bad_params("a `detection` capture has no `ansi`"));
        }
        let view = View { mode: self.mode, lines: self.lines, ansi: self.ansi, bytes: MAX_CAPTURE_BYTES };
        let pane = locate(call.fleet, &self.locator())?;
        view.capture(&pane).await
    }
}

impl Serve for BackendWaitChange {
    async fn serve(self, call: &Call<'_>) -> Result<ContentRevision, Error> {
        wait(call, &self.locator(), self.after_revision, self.timeout_ms, None).await
    }
}

impl Serve for BackendWaitOutput {
    async fn serve(self, call: &Call<'_>) -> Result<ContentRevision, Error> {
        check_range("the length of `match`", self.r#match.len() as u64, 1..=MAX_MATCH_BYTES)?;
        wait(call, &self.locator(), self.after_revision, self.timeout_ms, Some(&self.r#match)).await
    }
}

async fn wait(
    call: &Call<'_>,
    locator: &Locator,
    after: u64,
    timeout_ms: u64,
    text: Option<&str>,
) -> Result<ContentRevision, Error> {
    check_range("`timeout_ms`", timeout_ms, 1..=MAX_WAIT_MS)?;
    let pane = locate(call.fleet, locator)?;
    let found =
        pane.until_drawn(Some(Instant::now() + Duration::from_millis(timeout_ms)), |state| {
            match state.screen_revision() > after && text.is_none_or(|text| state.shows(text)) {
                true => Some(Ok(ContentRevision { content_revision: state.screen_revision() })),
                false => state.exit().map(|_| Err(gone())),
            }
        });
    let found = call.while_connected(async { found.await.map_err(|_| gone()) }).await?;
    found.ok_or_else(|| Code::Timeout.error(format!("it did not come within {timeout_ms} ms")))?
}

/// How much of a terminal to capture.
#[derive(Clone, Copy)]
pub struct View {
    pub mode: CaptureMode,
    pub lines: u32,
    pub ansi: bool,
    pub bytes: usize,
}

impl View {
    pub async fn capture(self, pane: &Pane) -> Result<TerminalCapture, Error> {
        let range = match self.mode {
            CaptureMode::RecentUnwrapped => CaptureRange::Recent,
            CaptureMode::Visible | CaptureMode::Detection => CaptureRange::Visible,
        };
        let captured = pane.capture(CaptureRequest { range, lines: self.lines, styled: self.ansi }).await;
        let has_ended = pane.state().is_closed() || pane.state().exit().is_some();
        let (content_revision, capture) = captured.map_err(|error| if has_ended { gone() } else { error })?;
        let text = end_of(&capture.text, self.bytes);
        Ok(TerminalCapture {
            mode: self.mode,
            ansi: self.ansi,
            lines: text.split('\n').count(),
            bytes: text.len(),
            truncated: capture.truncated || text.len() < capture.text.len(),
            text: text.to_owned(),
            content_revision,
        })
    }
}

/// As much as fits in `limit` bytes, and as JSON in a frame: whole lines if any fits, and no half of a style.
fn end_of(text: &str, limit: usize) -> &str {
    let mut escaped = 0;
    let overflow = text.char_indices().rev().find(|(index, character)| {
        escaped += match character {
            '"' | '\\' | '\n' => 2,
            '\0'..' ' => 6,
            other => other.len_utf8(),
        };
        text.len() - index > limit || escaped > ROOM_IN_FRAME
    });
    let Some((index, character)) = overflow else { return text };
    if let Some((_, lines)) = text[index..].split_once('\n') {
        return lines;
    }
    let (cut, kept) = text.split_at(index + character.len_utf8());
    match cut.rsplit_once('\x1b') {
        Some((_, style)) if !style.contains('m') => kept.split_once('m').map_or("", |(_, rest)| rest),
        _ => kept,
    }
}

#[cfg(test)]
mod tests {
    use super::end_of;

    #[test]
    fn a_long_capture_keeps_its_end_and_cuts_no_character_or_style() {
        assert_eq!(end_of("one\ntwo\nthree", 13), "one\ntwo\nthree");
        assert_eq!(end_of("one\ntwo\nthree", 9), "two\nthree");
        assert_eq!(end_of("one\ntwo\nthree", 8), "three");
        assert_eq!(end_of("ééé", 5), "éé");
        assert_eq!(end_of("a\x1b[31mred", 6), "red");
    }
}
