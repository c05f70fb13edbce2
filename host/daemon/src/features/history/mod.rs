pub mod mission;
pub mod sessions;
pub mod spending;
