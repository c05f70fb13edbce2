//! The real binary, each test in a home of its own.

mod agents;
mod attach;
mod authoring;
mod catalog;
mod daemon;
mod demo;
mod git;
mod history;
mod hooks;
mod identity;
mod lab;
mod layout;
mod mission;
mod panes;
mod plugin;
mod prompts;
mod ps;
mod remote;
mod restore;
mod sandbox;
mod search;
mod sessions;
mod status;
mod support;
mod uhp_terminal;
mod usage;
