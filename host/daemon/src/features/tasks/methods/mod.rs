//! The methods of tasks and leases.

mod lease;
mod start;
mod task;
