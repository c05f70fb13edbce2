//! The user's file of variables. No error quotes it, since errors go to the system's log.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use hive_config::files::{self, FileError};

use crate::failure::Failure;

pub fn read(file: &Path) -> Result<Vec<(String, String)>, Failure> {
    let refuse = |why: String| Failure::new("USAGE", FileError::refused(file, why));
    let text = files::read_text(file).map_err(|error| Failure::new("USAGE", error))?;
    let found = std::fs::metadata(file)?;
    if found.uid() != rustix::process::geteuid().as_raw() {
        return Err(refuse("belongs to another user".to_owned()));
    }
    if found.mode() & 0o077 != 0 {
        return Err(refuse("others can read or change it; run `chmod 600` on it".to_owned()));
    }
    parse(&text).map_err(refuse)
}

fn parse(text: &str) -> Result<Vec<(String, String)>, String> {
    let text = text.replace("\r\n", "\n");
    let lines = text.split(['\n', '\r']).map(str::trim).zip(1..);
    let entries = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    entries.map(|(line, number)| variable(line).map_err(|why| format!("line {number} {why}"))).collect()
}

/// Quotes and comments are a shell's. What a shell would expand may as well be part of a password, so it is refused.
fn variable(line: &str) -> Result<(String, String), &'static str> {
    const SHAPE: &str = "is not NAME=VALUE on one line; put a value with spaces in single quotes";
    let (name, assignment) = line.split_at(line.find('=').ok_or(SHAPE)?);
    let name = match Vec::from_iter(name.split_whitespace())[..] {
        [name] | ["export", name] if name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') => name,
        _ => return Err(SHAPE),
    };
    // With the `=` before it, a value that starts with `#` is no comment.
    let value = match shlex::split(assignment).filter(|_| !line.contains('\0')).as_deref() {
        Some([joined]) => joined[1..].to_owned(),
        Some([sign, value]) if sign == "=" => value.clone(),
        _ => return Err(SHAPE),
    };
    let is_literal = assignment[1..].trim_start().starts_with('\'');
    if !is_literal && (value.contains(['$', '`']) || value.starts_with("~/")) {
        return Err("has a $, ` or ~, which hive does not expand; write the value out, in single quotes");
    }
    Ok((name.to_owned(), value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_people_type_them() {
        for (line, value) in [
            ("A=b==", "b=="),
            ("  export\tA = b ", "b"),
            ("A=\"b c\"", "b c"),
            ("A='$b \\ \"c\"'", "$b \\ \"c\""),
            ("A=b  # it's $5", "b"),
            ("A=#b#c", "#b#c"),
            ("A= # none yet", ""),
        ] {
            for ending in ["\n", "\r\n", "\r"] {
                let read = parse(&["# keys", "", line, "Z=last  # that's all "].join(ending));
                let wanted = [("A", value), ("Z", "last")].map(|(name, value)| (name.into(), value.into()));
                assert_eq!(read, Ok(Vec::from(wanted)), "{line}");
            }
        }
    }

    #[test]
    fn what_could_be_misread_is_refused_with_its_line() {
        for (lines, why) in [
            (["A=pa$word", "A=\"$XDG_RUNTIME_DIR/agent\"", "A=`b`", "A=~/b"], "line 2 has a $"),
            (["A=b c", "A='b", "set A=b", "=b"], "line 2 is not NAME=VALUE"),
        ] {
            for line in lines {
                assert!(parse(&format!("Z=1\r\n{line}\r\n")).unwrap_err().starts_with(why), "{line}");
            }
        }
    }
}
