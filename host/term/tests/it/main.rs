mod attach;
mod keys;
mod properties;
mod screen;

use hive_term::{CaptureRange, CaptureRequest, Size, Terminal};

fn fed(columns: u16, rows: u16, output: &str) -> Terminal {
    let mut terminal = Terminal::new(Size::new(columns, rows));
    terminal.set_pass_through(true);
    terminal.feed(output.as_bytes(), 0);
    terminal
}

fn capture(terminal: &Terminal, range: CaptureRange, styled: bool) -> String {
    terminal.capture(CaptureRequest { range, lines: u32::MAX, styled }).text
}
