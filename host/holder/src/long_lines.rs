//! Getting a long line to a program that lets the terminal edit its lines.
//!
//! The kernel drops what does not fit in its line buffer. An end-of-file character after some text hands that
//! text to the reader without ending the line, and frees the buffer.

use hive_os::limits::LONGEST_TERMINAL_LINE;

#[derive(Default)]
pub struct LongLines {
    /// At least as many bytes as the kernel holds of the unfinished line.
    length: usize,
}

impl LongLines {
    /// `end_of_file` is that character while the terminal edits lines, and None while the program does.
    pub fn in_pieces(&mut self, input: &[u8], end_of_file: Option<u8>) -> Vec<u8> {
        let Some(end_of_file) = end_of_file else {
            self.length = 0;
            return input.to_vec();
        };
        let mut pieces = Vec::with_capacity(input.len());
        for &byte in input {
            // On a line that was erased, it would end the program's input.
            let follows_text =
                pieces.last().is_some_and(|last: &u8| !last.is_ascii_control() || *last == b'\t');
            if matches!(byte, b'\r' | b'\n') {
                self.length = 0;
            } else if self.length >= LONGEST_TERMINAL_LINE && follows_text && byte & 0xc0 != 0x80 {
                pieces.push(end_of_file);
                self.length = 1;
            } else {
                self.length += 1;
            }
            pieces.push(byte);
        }
        pieces
    }
}
