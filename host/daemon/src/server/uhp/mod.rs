//! The methods that adapt UHP's names and shapes to hive's operations.

pub mod backend;
mod capabilities;
mod control;
mod inspect;
mod layout;
mod manifest;
mod report;
mod session;
mod tab;
mod workspace;
