//! The methods of review.

pub mod diff;
pub mod files;
pub mod git;
pub mod note;
pub mod open;
