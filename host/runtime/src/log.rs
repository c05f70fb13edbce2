//! What a provider says for people: its log lines and its standard error. Both keep only their end.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use hive_core::plain::one_line;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};

use crate::limits::cut;

const LINES: usize = 200;
const LINE_BYTES: usize = 1024;
const STDERR_BYTES: usize = 4096;

/// Clones share their contents, which outlive any one instance.
#[derive(Clone, Default)]
pub(crate) struct Log(Arc<Mutex<Contents>>);

#[derive(Default)]
struct Contents {
    lines: VecDeque<String>,
    stderr: Vec<u8>,
}

impl Log {
    pub fn add(&self, line: String) {
        let lines = &mut self.contents().lines;
        if lines.len() == LINES {
            lines.pop_front();
        }
        lines.push_back(one_line(&cut(line, LINE_BYTES)));
    }

    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.contents().lines).into()
    }

    /// Moves what was written to standard error into the log, and returns it as one line. The last words of a
    /// crash stay out of the log, because a panic can quote a record: they belong to the fault.
    pub fn flush_stderr(&self, has_crashed: bool) -> String {
        let bytes = std::mem::take(&mut self.contents().stderr);
        let text = String::from_utf8_lossy(&bytes);
        // A provider has no environment, so Rust's advice to set a variable would mislead.
        let worth_keeping = |line: &&str| !line.trim().is_empty() && !line.contains("RUST_BACKTRACE");
        let lines: Vec<_> = text.lines().filter(worth_keeping).collect();
        lines.iter().filter(|_| !has_crashed).for_each(|&line| self.add(line.to_owned()));
        let line = one_line(&lines.join(" "));
        // Without its start, it may begin within a quotation.
        if bytes.len() == STDERR_BYTES { format!("\"…{line}\"") } else { line }
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl IsTerminal for Log {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Log {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    /// Only WASI 0.3 asks for this, and it is not linked.
    fn async_stream(&self) -> Box<dyn tokio::io::AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }
}

impl OutputStream for Log {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let stderr = &mut self.contents().stderr;
        stderr.extend_from_slice(&bytes[bytes.len().saturating_sub(STDERR_BYTES)..]);
        stderr.drain(..stderr.len().saturating_sub(STDERR_BYTES));
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(STDERR_BYTES)
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Log {
    async fn ready(&mut self) {}
}
