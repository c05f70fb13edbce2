pub mod detector;
pub mod replay;
