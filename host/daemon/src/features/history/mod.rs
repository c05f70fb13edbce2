//! What agents have stored: their sessions, and what those have cost.

mod mission;
mod sessions;
mod spending;

pub use self::spending::Accounts;
