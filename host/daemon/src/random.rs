//! Identifiers that cannot be guessed.

fn bits() -> u128 {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system gives random bytes");
    u128::from_be_bytes(bytes)
}

/// 32 lowercase hex digits.
pub fn hex() -> String {
    format!("{:032x}", bits())
}

/// A version 4 UUID.
pub fn uuid() -> String {
    let hex = format!("{:032x}", bits() & !(0xf << 76 | 0b11 << 62) | (4 << 76 | 0b10 << 62));
    format!("{}-{}-{}-{}-{}", &hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..])
}
