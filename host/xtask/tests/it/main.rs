mod components;
mod layout;
mod names;
