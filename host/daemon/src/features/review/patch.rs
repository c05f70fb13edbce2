//! The hunks of one file.

use std::fs;
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use hive_protocol::methods::{DiffSide, Hunk, HunkLine, HunkLineKind};
use rustix::fs::OFlags;

use crate::git::Printed;

/// Limit on Git: bytes of a file's diff. The rest is cut.
pub const MOST_BYTES: usize = 4 << 20;
/// Limit on Git: rows of a file's diff. The rest are cut.
const MOST_ROWS: usize = 20_000;
/// Limit on Git: bytes of a diff's line. The rest is cut.
const LONGEST_LINE: usize = 16 * 1024;
/// How far Git looks for a NUL.
const SNIFFED_BYTES: usize = 8000;

#[derive(Default)]
pub struct Patch {
    pub hunks: Vec<Hunk>,
    pub is_cut: bool,
    rows: usize,
    /// The numbers of the next old and new lines.
    next: (u32, u32),
}

impl Patch {
    pub(super) fn parse(printed: &Printed) -> Patch {
        let mut patch = Patch { is_cut: printed.is_cut, ..Patch::default() };
        let mut is_in_hunk = false;
        for line in lines(&printed.bytes) {
            let has_room = match line {
                [b'@', ..] => {
                    is_in_hunk = true;
                    patch.open_hunk(String::from_utf8_lossy(&line[..line.len().min(LONGEST_LINE)]).into());
                    true
                }
                [b' ', rest @ ..] if is_in_hunk => patch.push(HunkLineKind::Context, rest),
                [b'+', rest @ ..] if is_in_hunk => patch.push(HunkLineKind::Addition, rest),
                [b'-', rest @ ..] if is_in_hunk => patch.push(HunkLineKind::Deletion, rest),
                _ => {
                    is_in_hunk &= line.starts_with(b"\\");
                    true
                }
            };
            if !has_room {
                break;
            }
        }
        patch
    }

    pub(super) fn of_new(content: &[u8]) -> Patch {
        let mut patch = Patch::default();
        if !content.is_empty() && !is_binary(content) {
            patch.is_cut = content.len() > MOST_BYTES;
            patch.open_hunk(format!("@@ -0,0 +1,{} @@", lines(content).count()));
            lines(content).all(|line| patch.push(HunkLineKind::Addition, line));
        }
        patch
    }

    /// The lines that it shows of one side, with their numbers.
    pub fn side(&self, side: DiffSide) -> impl Iterator<Item = (u32, &str)> {
        self.hunks.iter().flat_map(|hunk| hunk.lines.iter().flatten()).filter_map(move |line| {
            Some((if side == DiffSide::Old { line.old_line? } else { line.new_line? }, line.text.as_str()))
        })
    }

    fn open_hunk(&mut self, header: String) {
        let start = |word: usize| header.split(' ').nth(word)?.get(1..)?.split(',').next()?.parse().ok();
        self.next = (start(1).unwrap_or(0), start(2).unwrap_or(0));
        self.hunks.push(Hunk {
            header,
            old_start: self.next.0,
            new_start: self.next.1,
            lines: Some(Vec::new()),
        });
    }

    /// False once it is full.
    fn push(&mut self, kind: HunkLineKind, line: &[u8]) -> bool {
        self.is_cut |= self.rows == MOST_ROWS || line.len() > LONGEST_LINE;
        if self.rows == MOST_ROWS {
            return false;
        }
        let old_line = (kind != HunkLineKind::Addition).then_some(self.next.0);
        let new_line = (kind != HunkLineKind::Deletion).then_some(self.next.1);
        self.next = (old_line.map_or(self.next.0, |it| it + 1), new_line.map_or(self.next.1, |it| it + 1));
        self.rows += 1;
        let text = String::from_utf8_lossy(&line[..line.len().min(LONGEST_LINE)]).into_owned();
        if let Some(Hunk { lines: Some(lines), .. }) = self.hunks.last_mut() {
            lines.push(HunkLine { kind, old_line, new_line, text });
        }
        true
    }
}

/// What Git would store of an untracked path, to just past the limit: for a link, where it points.
pub fn content(path: &Path) -> io::Result<Vec<u8>> {
    let (kind, mut content) = (path.symlink_metadata()?.file_type(), Vec::new());
    if kind.is_symlink() {
        content = fs::read_link(path)?.into_os_string().into_vec();
    } else if kind.is_file() {
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        let file = fs::File::options().read(true).custom_flags(flags).open(path)?;
        file.take(MOST_BYTES as u64 + 1).read_to_end(&mut content)?;
    }
    Ok(content)
}

pub fn is_binary(content: &[u8]) -> bool {
    content[..content.len().min(SNIFFED_BYTES)].contains(&0)
}

pub fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n').map(|line| line.strip_suffix(b"\n").unwrap_or(line))
}
