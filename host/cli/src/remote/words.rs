//! Arguments in a form that no login shell changes.
//!
//! ssh hands the remote shell one string, and sh, csh and fish disagree on quoting. So the arguments travel as
//! base64, and the remote hive unpacks them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::failure::Failure;

/// The first argument of a packed command line.
pub const ARGUMENT: &str = "relayed";
/// Limit on other devices and machines: bytes of the arguments of a command for another machine. More are
/// refused.
///
/// Encoded, this fits in the 128 KiB that Linux allows the shell's one argument.
const MAX_BYTES: usize = 90 * 1024;
/// Some shells limit a word's length. A multiple of 3, so that the pieces join into one encoding.
const BYTES_IN_A_PIECE: usize = 750;

pub fn encode(words: &[OsString]) -> Result<String, Failure> {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.as_bytes().iter().copied().chain([0])).collect();
    if bytes.len() > MAX_BYTES {
        let limit = MAX_BYTES / 1024;
        return Err(Failure::new(
            "USAGE",
            format!("arguments for another machine are limited to {limit} KiB"),
        ));
    }
    let pieces = bytes.chunks(BYTES_IN_A_PIECE).map(|piece| URL_SAFE_NO_PAD.encode(piece));
    Ok(pieces.fold(ARGUMENT.to_owned(), |line, piece| line + " " + &piece))
}

pub fn decode(pieces: &[OsString]) -> Result<Vec<OsString>, Failure> {
    let bytes = URL_SAFE_NO_PAD
        .decode(pieces.join(OsStr::new("")).as_bytes())
        .map_err(|error| Failure::new("USAGE", format!("the relayed arguments are damaged: {error}")))?;
    let mut words: Vec<OsString> =
        bytes.split(|byte| *byte == 0).map(|word| OsStr::from_bytes(word).into()).collect();
    words.pop();
    Ok(words)
}
