//! Identifiers that cannot be guessed.

use uuid::Uuid;

/// 32 lowercase hex digits, of which the first 12 are all random.
pub fn hex() -> String {
    Uuid::new_v4().simple().to_string()
}

/// A version 4 UUID.
pub fn uuid() -> String {
    Uuid::new_v4().to_string()
}

pub fn number() -> u32 {
    Uuid::new_v4().as_fields().0
}
