//! The methods of tasks and leases.

mod lease;
mod run;
mod start;
mod task;
