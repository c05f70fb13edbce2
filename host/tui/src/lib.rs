//! The terminal interface. It is a UHP client, and knows no agent, rule or provider.

pub mod actions;
mod arrange;
mod help;
pub mod key;
pub mod keymap;
pub mod layers;
pub mod model;
mod palette;
pub mod screen;
mod sidebar;
#[cfg(test)]
pub mod testing;
pub mod text;
pub mod theme;
pub mod widgets;
