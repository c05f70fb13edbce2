pub mod occupants;
pub mod setup;
pub mod site;
