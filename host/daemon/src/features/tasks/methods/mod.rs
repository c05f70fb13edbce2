pub mod lease;
pub mod start;
pub mod task;
