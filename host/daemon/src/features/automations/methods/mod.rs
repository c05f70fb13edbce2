pub mod plans;
pub mod runs;
