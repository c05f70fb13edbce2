//! What the kernel has room for, in bytes.

pub const LONGEST_SOCKET_PATH: usize = if cfg!(target_os = "linux") { 107 } else { 103 };
/// Of a line that a terminal edits. It is a little below the limit, with room for a last character of several bytes.
pub const LONGEST_TERMINAL_LINE: usize = if cfg!(target_os = "linux") { 4000 } else { 1000 };
