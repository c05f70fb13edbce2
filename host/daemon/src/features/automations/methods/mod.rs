//! The methods of automations.

mod plans;
pub mod runs;
