//! Turning down what a client sent.

use hive_protocol::{Code, Error};

pub fn invalid(message: impl Into<String>) -> Error {
    Code::InvalidRequest.error(message)
}

pub fn check_text(what: &str, text: &str, most_bytes: usize) -> Result<(), Error> {
    if text.trim().is_empty() || text.len() > most_bytes || text.contains('\0') {
        return Err(invalid(format!("{what} has 1 to {most_bytes} bytes, and no NUL")));
    }
    Ok(())
}
