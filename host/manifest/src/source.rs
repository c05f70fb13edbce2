use std::path::Path;

use crate::Problems;

/// Limit on manifests: bytes of a manifest, a detection file or a table of prices. A longer one is refused.
pub const MAX_FILE_BYTES: usize = 256 << 10;

/// The text of a file as editors save it: UTF-8 or UTF-16, with or without a BOM, with any line ending.
pub fn decode(bytes: &[u8], file: &Path) -> Result<String, Problems> {
    if bytes.len() > MAX_FILE_BYTES {
        let message = format!("the file is larger than the limit of {} KiB", MAX_FILE_BYTES >> 10);
        return Err(Problems::single(file, "", None, &message));
    }
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
        (text, encoding, true) => {
            let at = text.find(char::REPLACEMENT_CHARACTER).map(|at| at..at);
            let message = format!("this is not {}; save the file as UTF-8", encoding.name());
            Err(Problems::single(file, &text, at, &message))
        }
    }
}
