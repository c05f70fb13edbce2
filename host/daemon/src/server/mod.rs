//! The sockets, tokens and dispatch, and the daemon's start and recovery. It builds all that is below, and holds no
//! rule of a feature.

mod answerer;
mod asker;
mod connection;
mod daemon;
mod dispatch;
mod doors;
mod healing;
mod listener;
mod methods;
mod pages;
mod recovery;
mod seats;
mod serve;
pub mod survey;
mod token_socket;
mod tokens;
mod traffic;
mod uhp;

pub use self::serve::{Manner, serve};
