use std::path::Path;

use crate::Problems;

pub const MAX_FILE_BYTES: usize = 256 << 10;

/// The text of a file as editors save it: UTF-8 or UTF-16, with or without a BOM, with any line ending.
pub fn decode(bytes: &[u8], file: &Path) -> Result<String, Problems> {
    let refuse = |message: &str| Problems::single(file, "", None, message);
    if bytes.len() > MAX_FILE_BYTES {
        return Err(refuse(&format!("the file is larger than the limit of {} KiB", MAX_FILE_BYTES >> 10)));
    }
    let wide = |units: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = units.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_err(|_| refuse("the file is not valid UTF-16; save it as UTF-8"))
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let at = error.utf8_error().valid_up_to();
            Problems::single(
                file,
                &String::from_utf8_lossy(bytes),
                Some(at..at),
                "this is not UTF-8; save the file as UTF-8",
            )
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}
