//! What is built on the fleet. Each feature has its own state, records and handlers, and knows no other.

pub mod automations;
mod catalog;
pub mod conversation;
pub mod handoff;
pub mod history;
pub mod landing;
pub mod modules;
pub mod notifications;
pub mod quota;
pub mod review;
mod search;
pub mod sleep;
pub mod tasks;
pub mod together;
pub mod turns;

use std::rc::Rc;

use hive_protocol::{Error, Method};

use crate::fleet::Caller;

/// A method that a feature serves. `Part` is that feature's state, or the fleet if it has none.
pub trait Handle<Part>: Method {
    async fn handle(self, _: &Rc<Part>, _: &impl Caller) -> Result<Self::Reply, Error>;

    fn result_type(_: &Self::Reply) -> &'static str {
        Self::CONTRACT.result
    }
}
