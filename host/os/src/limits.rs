//! What the kernel has room for.

/// In bytes.
pub const LONGEST_SOCKET_PATH: usize = if cfg!(target_os = "linux") { 107 } else { 103 };
/// The bytes of a line that a terminal edits. It is a little below the limit, with room for a last wide character.
pub const LONGEST_TERMINAL_LINE: usize = if cfg!(target_os = "linux") { 4000 } else { 1000 };
/// The soft limit on open files that is worth asking for. macOS may refuse more than its `OPEN_MAX`.
pub const MOST_OPEN_FILES: u64 = if cfg!(target_os = "linux") { 65_536 } else { 10_240 };
