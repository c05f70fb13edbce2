//! Results for scripts, as JSON, or for people, as text that cannot steer their terminal.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

pub use hive_protocol::plain::lines as printable;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::failure::Failure;

pub type Outcome = Result<ExitCode, Failure>;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints the bare result, or the text that stands for it.
    pub fn result(self, json: Value, text: impl FnOnce() -> String) -> Outcome {
        if self.json {
            print_json(&json)
        } else {
            print(&printable(&text()))
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Prints the result of a command that needs no daemon.
    pub fn data(self, data: Value, text: impl FnOnce() -> String) -> Outcome {
        self.result(json!({"ok": true, "data": data}), text)
    }

    /// Prints a script or a page of hive's own making, byte for byte.
    pub fn document(self, bytes: &[u8]) -> Outcome {
        if self.json {
            return self.data(json!({"text": String::from_utf8_lossy(bytes)}), String::new);
        }
        match io::stdout().write_all(bytes) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(ExitCode::SUCCESS),
        }
    }

    /// A remark for a person, beside the result.
    pub fn remark(self, text: &str) {
        if !self.json {
            let _ = writeln!(io::stderr(), "{}", printable(text));
        }
    }

    pub fn finish(self, outcome: Outcome) -> ExitCode {
        outcome.unwrap_or_else(|failure| self.fail(&failure, json!({})))
    }

    /// A script also gets the fields of the object `facts`.
    pub fn fail(self, failure: &Failure, mut facts: Value) -> ExitCode {
        if self.json {
            facts["ok"] = json!(false);
            facts["code"] = json!(failure.code);
            facts["message"] = json!(failure.message);
            print_json(&facts);
        }
        // People know no tiles.
        self.remark(&format!("error [{}] {}", failure.code.trim_start_matches("TILE_"), failure.message));
        ExitCode::from(failure.exit_code())
    }

    /// The counterpart of [`Output::data`].
    pub fn finish_coded(self, outcome: Outcome) -> ExitCode {
        outcome.unwrap_or_else(|failure| {
            if self.json {
                let code = failure.code.to_lowercase();
                print_json(&json!({"ok": false, "error": failure.message, "code": code}));
            }
            self.remark(&format!("error: {}", failure.message));
            ExitCode::from(failure.exit_code())
        })
    }

    /// The same, for the commands that were released with exit code 1 for every failure.
    pub fn finish_enveloped(self, outcome: Outcome) -> ExitCode {
        outcome.unwrap_or_else(|failure| {
            self.finish_coded(Err(failure));
            ExitCode::FAILURE
        })
    }
}

/// Whether standard output may have colours.
pub fn is_styled() -> bool {
    io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

fn print_json(json: &Value) {
    print(&json_line(json));
}

/// The exact value, in a form that cannot steer a terminal either.
pub fn json_line(json: &Value) -> String {
    hive_protocol::plain::json(&json.to_string())
}

/// A reader that has left, as `head` does, is no fault of the command.
pub fn print(text: &str) {
    if !text.is_empty() {
        let _ = writeln!(io::stdout(), "{text}");
    }
}

/// Aligns columns. Each cell is put on one line.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let one_line =
        |cell: String| printable(&if cell.contains(['\n', '\t']) { join_words(&cell) } else { cell });
    let rows: Vec<[String; N]> = rows.into_iter().map(|row| row.map(one_line)).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let mut line = String::with_capacity(widths.iter().sum::<usize>() + 2 * N);
        for (cell, width) in row.iter().zip(widths) {
            line.push_str(cell);
            line.extend(std::iter::repeat_n(' ', width - cell.width() + 2));
        }
        line.truncate(line.trim_end().len());
        line
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn join_words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn shorten(text: &str, characters: usize) -> String {
    let line = join_words(text);
    line.char_indices().nth(characters).map_or_else(|| line.clone(), |(end, _)| format!("{}…", &line[..end]))
}
