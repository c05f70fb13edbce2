//! Output to fill terminals with. It is the same in every run, and no two lines are alike.

use std::fmt::Write;

const WORDS: [&str; 16] = [
    "compiling",
    "src/main.rs:41:7",
    "warning:",
    "the",
    "expected",
    "found",
    "ok",
    "test",
    "in",
    "0.42s",
    "error[E0308]",
    "let",
    "value",
    "=",
    "request.await?;",
    "finished",
];
/// With its number, a line has 62 to 79 columns.
const SHORTEST_LINE: usize = 62;

/// Without their line feeds.
pub fn lines(is_coloured: bool) -> impl Iterator<Item = String> {
    let mut state = 1_u64;
    (0_u64..).map(move |number| {
        let mut line = format!("{number:07}");
        let mut columns = line.len();
        while columns < SHORTEST_LINE {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let [word, red, green, blue, ..] = state.to_be_bytes();
            let word = WORDS[usize::from(word) % WORDS.len()];
            columns += 1 + word.len();
            let _ = match is_coloured {
                true => write!(line, " \x1b[38;2;{red};{green};{blue}m{word}\x1b[0m"),
                false => write!(line, " {word}"),
            };
        }
        line
    })
}

/// Whole lines, of at least this many bytes in all.
pub fn flood(is_coloured: bool, bytes: usize) -> String {
    let (mut text, mut lines) = (String::new(), lines(is_coloured));
    while text.len() < bytes {
        text.extend(lines.next().into_iter().chain(["\n".to_owned()]));
    }
    text
}
