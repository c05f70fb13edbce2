//! Writing asciicast v2, one whole line at a time, so that a recording that is cut off still reads.

use std::fs::File;
use std::io::{self, Write};
use std::time::Instant;

use hive_term::Size;
use hive_term::mask::Mask;
use serde_json::{Value, json};

pub struct Cast {
    file: File,
    start: Instant,
    /// The first bytes of a character whose rest has not come yet.
    unfinished: Vec<u8>,
    mask: Option<Mask>,
    markers: usize,
    /// Kept for the end: a full disk must not cost the user the running program.
    fault: Option<io::Error>,
}

impl Cast {
    pub fn new(file: File, size: Size, mask: Option<Mask>) -> Cast {
        let mut cast =
            Cast { file, start: Instant::now(), unfinished: Vec::new(), mask, markers: 0, fault: None };
        cast.write(&json!({"version": 2, "width": size.columns, "height": size.rows}));
        cast
    }

    pub fn output(&mut self, bytes: &[u8]) {
        let mut bytes = [&self.unfinished, bytes].concat();
        let last = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        let is_cut = str::from_utf8(last).is_err_and(|error| error.error_len().is_none());
        let whole = bytes.len() - if is_cut { last.len() } else { 0 };
        self.unfinished = bytes.split_off(whole);
        let text = String::from_utf8_lossy(&bytes);
        let text = self.mask.as_mut().map_or(text.to_string(), |mask| mask.apply(&text));
        if !text.is_empty() {
            self.event("o", &text);
        }
    }

    pub fn resize(&mut self, size: Size) {
        self.event("r", &format!("{}x{}", size.columns, size.rows));
    }

    pub fn mark(&mut self, state: &str) {
        self.markers += 1;
        self.event("m", &format!("{state}: marked while recording"));
    }

    /// The number of markers.
    pub fn finish(self) -> io::Result<usize> {
        self.fault.map_or(Ok(self.markers), Err)
    }

    fn event(&mut self, code: &str, data: &str) {
        self.write(&json!([self.start.elapsed().as_millis() as f64 / 1000.0, code, data]));
    }

    fn write(&mut self, line: &Value) {
        if self.fault.is_none() {
            self.fault = self.file.write_all(format!("{line}\n").as_bytes()).err();
        }
    }
}
