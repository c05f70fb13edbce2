//! `hive ctl stream`: a pane's output as plain text.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;
use hive_protocol::PaneRef;
use hive_protocol::methods::PaneOutput;
use serde_json::json;

use super::Target;
use super::talk::countdown;
use crate::host::Host;
use crate::output::{Outcome, Output, json_line, printable};

#[derive(Args)]
pub struct Stream {
    #[command(flatten)]
    target: Target,
    /// First print what followed this offset of an earlier stream
    #[arg(long, value_name = "OFFSET")]
    since: Option<u64>,
    /// First print this many of the last lines
    #[arg(long, value_name = "N", conflicts_with = "since")]
    lines: Option<usize>,
    /// Stop after this long, such as 30s; a bare number is milliseconds [default: when the pane ends]
    #[arg(long, value_name = "DURATION", value_parser = crate::time::milliseconds)]
    timeout: Option<u64>,
    /// Print what is there already, and stop
    #[arg(long)]
    snapshot: bool,
}

impl Stream {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        let left = countdown(self.timeout.unwrap_or(u64::MAX));
        let since = self.since.or((self.snapshot && self.lines.is_none()).then_some(0));
        let first = PaneOutput { pane: self.target.pane(), since, lines: self.lines, timeout_ms: 0 };
        let mut read = host.call_across_crashes(|| first.clone())?;
        let (mut chunks, mut is_replay) = (0, true);
        loop {
            if !read.text.is_empty() {
                chunks += 1;
                let line =
                    json!({"seq": chunks, "chunk": read.text, "offset": read.offset, "replay": is_replay});
                let text = if output.json { json_line(&line) + "\n" } else { printable(&read.text) };
                let mut stdout = io::stdout();
                // The reader has left, as `head` does.
                if stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).is_err() {
                    return Ok(ExitCode::SUCCESS);
                }
            }
            is_replay &= read.more;
            if read.ended || (!is_replay && (self.snapshot || left() == 0)) {
                break;
            }
            let (pane, since) = (PaneRef::from(read.pane), Some(read.offset));
            let next = || PaneOutput { pane: pane.clone(), since, lines: None, timeout_ms: left() };
            read = match host.call_across_crashes(next) {
                Err(closed) if closed.code == "TILE_NOT_FOUND" => break,
                other => other?,
            };
        }
        if !output.json && chunks > 0 {
            let _ = writeln!(io::stdout());
        }
        output.result(json!({"end": true, "offset": read.offset}), String::new)
    }
}
