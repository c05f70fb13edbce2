//! A program's output. The byte 0xFF, which no text holds, and the two after it are a resize.
#![cfg_attr(feature = "libfuzzer", no_main)]

use std::panic;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hive_term::{CaptureRange, CaptureRequest, Size, Terminal};

const RESIZE: u8 = 0xff;

static EMULATOR_PANICKED: AtomicBool = AtomicBool::new(false);

/// libFuzzer's hook aborts even on a panic that is about to be caught. One that escapes still aborts.
fn excuse_the_emulator() {
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |panic| match panic.location() {
        Some(place) if place.file().contains("/vt100-") => EMULATOR_PANICKED.store(true, Relaxed),
        _ => abort(panic),
    }));
}

fn terminal() -> Terminal {
    let mut terminal = Terminal::new(Size::new(12, 5));
    terminal.set_pass_through(true);
    terminal
}

fn history(terminal: &Terminal, styled: bool) -> String {
    terminal.capture(CaptureRequest { range: CaptureRange::Recent, lines: u32::MAX, styled }).text
}

hive_fuzz::fuzz_target!(init: excuse_the_emulator(), |data: &[u8]| {
    EMULATOR_PANICKED.store(false, Relaxed);
    let (mut fast, mut slow) = (terminal(), terminal());
    for (index, mut output) in data.split(|&byte| byte == RESIZE).enumerate() {
        if let ([columns, rows, rest @ ..], 1..) = (output, index) {
            let size = Size::new((columns % 64).into(), (rows % 16).into());
            assert_eq!(fast.resize(size), slow.resize(size));
            output = rest;
        }
        fast.feed(output, 0);
        // No line is ever whole, so none takes the fast path.
        output.iter().for_each(|&byte| slow.feed(&[byte], 0));
    }
    // A panic costs the rest of what was fed with it, which is more for one than for the other.
    if !EMULATOR_PANICKED.load(Relaxed) {
        assert_eq!(fast.snapshot(), slow.snapshot());
        assert_eq!(history(&fast, true), history(&slow, true));
        assert_eq!(fast.take_replies(), slow.take_replies());
        assert_eq!(fast.take_reports(), slow.take_reports());
    }
    assert!(!history(&fast, false).contains('\x1b'));

    let mut watcher = terminal();
    watcher.feed(&fast.take_pass_through(), 0);
    watcher.feed(&fast.restore_bytes(), 0);
    assert_eq!(watcher.take_replies(), b"", "a watcher's terminal was asked something");

    fast.feed(b"\x18\x1bcok", 0);
    assert_eq!(fast.snapshot().text(), "ok");
});
