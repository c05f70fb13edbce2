//! The methods of modules, bars, docks and themes.

pub mod links;
pub mod runs;
pub mod theme;
pub mod ui;
