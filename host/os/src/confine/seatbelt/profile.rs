//! A policy in Seatbelt's language. A rule for one operation outranks any for a whole class such as `file-write*`.

use std::io;
use std::path::{Path, PathBuf};

use crate::confine::holds::{self, Hold};
use crate::confine::{Area, Policy};

const BASE: &str = include_str!("base.sb");
const LAST: &str = include_str!("last.sb");
/// Moving a folder away and back, or another into its place, would get around the rules for what is in it.
const NO_MOVING: &str = "deny file-write-create file-write-unlink";

/// `terminals` are the devices of the standard streams.
pub fn of(policy: &Policy, terminals: &[PathBuf]) -> io::Result<String> {
    let mut profile = Profile(BASE.to_owned());
    for terminal in terminals {
        profile.rule("allow file-read-data file-write-data file-ioctl", &literal(terminal)?);
    }
    // The program could make a missing one as a link, which the next run would follow.
    let is_there = |(path, area): &&(PathBuf, Area)| *area != Area::Writable || path.exists();
    let mut areas: Vec<_> = policy.areas.iter().filter(is_there).collect();
    areas.sort_by_key(|(path, _)| path.components().count());
    for (path, area) in areas {
        profile.area(policy, path, *area)?;
    }
    let holds = holds::of(policy);
    let is_guarded =
        |path: &Path| path.ancestors().any(|it| matches!(holds.get(it), Some(Hold::ReadOnly(_))));
    for login in policy.mirrors.iter().filter(|path| !is_guarded(path) && !is_hidden(policy, path)) {
        profile.rule("allow file-write-data", &literal(login)?);
    }
    for (path, hold) in &holds {
        match hold {
            Hold::Pinned => profile.rule(NO_MOVING, &in_any_case(path, literal, "$")?),
            Hold::ReadOnly(_) => profile.rule("deny file-write*", &in_any_case(path, subpath, "(/.*)?$")?),
        }
    }
    for folder in &policy.sockets {
        let folder = subpath(folder)?;
        profile.rule("allow network-outbound", &format!("(remote unix-socket {folder})"));
        profile.rule("allow network-bind network-inbound", &format!("(local unix-socket {folder})"));
    }
    Ok(profile.0 + LAST)
}

struct Profile(String);

impl Profile {
    fn rule(&mut self, verdict: &str, filter: &str) {
        self.0 += &format!("({verdict} {filter})\n");
    }

    fn area(&mut self, policy: &Policy, path: &Path, area: Area) -> io::Result<()> {
        let all = subpath(path)?;
        if area == Area::Writable {
            self.rule("allow file-write*", &all);
            self.rule(NO_MOVING, &literal(path)?);
        } else {
            // Seatbelt can only allow or deny, so what would be thrown away afterwards is denied.
            self.rule("deny file-write*", &all);
        }
        if area == Area::Hidden {
            self.rule("deny file-read-data", &all);
        } else if path.ancestors().any(|above| is_hidden(policy, above)) {
            self.rule("allow file-read-data", &all);
            // Some runtimes list each folder above their own, and stop if they cannot.
            for above in path.ancestors().skip(1).filter(|above| is_hidden(policy, above)) {
                self.rule("allow file-read-data", &literal(above)?);
            }
        }
        Ok(())
    }
}

fn is_hidden(policy: &Policy, path: &Path) -> bool {
    policy.area_of(path).is_some_and(|(_, area)| area == Area::Hidden)
}

fn literal(path: &Path) -> io::Result<String> {
    Ok(format!("(literal {})", quoted(text_of(path)?)))
}

fn subpath(path: &Path) -> io::Result<String> {
    Ok(format!("(subpath {})", quoted(text_of(path)?)))
}

/// A file is judged by its own spelling. A missing one could be made in another, which the usual file system
/// takes for the same name.
fn in_any_case(path: &Path, exactly: fn(&Path) -> io::Result<String>, end: &str) -> io::Result<String> {
    let there = path.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(Path::new("/"));
    if there == path {
        return exactly(path);
    }
    let (there, missing) = text_of(path)?.split_at(there.as_os_str().len());
    let pattern: String = there.chars().map(escaped).chain(missing.chars().map(spellings)).collect();
    Ok(format!("{} (regex {})", exactly(path)?, quoted(&format!("^{pattern}{end}"))))
}

fn spellings(letter: char) -> String {
    match letter.to_ascii_lowercase() {
        // Unicode folds the Kelvin sign and the long s to these.
        'k' => "(k|K|\u{212a})".to_owned(),
        's' => "(s|S|\u{17f})".to_owned(),
        small @ 'a'..='z' => format!("[{small}{}]", small.to_ascii_uppercase()),
        _ => escaped(letter),
    }
}

fn escaped(letter: char) -> String {
    if r"\.+*?()|[]{}^$".contains(letter) { format!("\\{letter}") } else { letter.to_string() }
}

/// A rule that is not sure to match must not be taken for one that holds.
fn text_of(path: &Path) -> io::Result<&str> {
    let text = path.to_str().filter(|text| path.is_absolute() && !text.contains(char::is_control));
    let text =
        text.ok_or_else(|| io::Error::other(format!("{path:?} cannot be named in a Seatbelt profile")))?;
    Ok(text.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(text))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
}
