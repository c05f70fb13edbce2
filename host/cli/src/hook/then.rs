//! `hive hook EVENT --then POINTER FILE...`: running the user's own command, whose place the hook has taken.

use std::io::Write;
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use serde_json::Value;

/// The text at the JSON pointer in the first of the files that has one.
pub fn command() -> Option<String> {
    let mut words = env::args_os().skip_while(|word| word != "--then").skip(1);
    let pointer = words.next()?.into_string().ok()?;
    words.find_map(|file| {
        let text = fs::read_to_string(file).ok()?;
        let settings: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        Some(settings.pointer(&pointer)?.as_str()?.to_owned())
    })
}

/// Its output and its exit code are the hook's.
pub fn run(command: &str, input: &[u8]) -> ExitCode {
    let status =
        Command::new("/bin/sh").args(["-c", command]).stdin(Stdio::piped()).spawn().and_then(|mut child| {
            // It need not read its input.
            let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input));
            child.wait()
        });
    status.ok().and_then(|it| it.code()).map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8))
}
