pub mod links;
pub mod runs;
pub mod theme;
pub mod ui;
