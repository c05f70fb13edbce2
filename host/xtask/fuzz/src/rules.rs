//! What the two manifest targets do with their results.

use hive_core::screen::{Row, Screen};
use hive_manifest::{Problems, Rules};

/// A message quotes the file, and must not let it drive the terminal.
pub fn show(problems: &Problems) {
    assert!(!problems.render(false).contains('\x1b'));
}

/// A file holds the words that its rules look for, so its end makes a screen on which some match.
pub fn apply(rules: &Rules, file: &[u8]) {
    let text = String::from_utf8_lossy(file);
    let row = |text: &str| Row { text: text.trim_end().into(), ..Row::default() };
    let rows = text.lines().rev().take(24).map(row).collect();
    for screen in [Screen::default(), Screen { rows, columns: 80, ..Screen::default() }] {
        rules.input(&screen, &rules.read(&screen));
    }
}
