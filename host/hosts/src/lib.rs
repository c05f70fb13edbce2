//! Daemons as a client follows them: this machine's, and those of the saved hosts.
//!
//! It knows no agent, and not how a host is reached: it is given a command whose pipes lead there.

mod daemon;
mod follower;
mod line;
mod link;
pub mod relay;
mod saved;

pub use daemon::{Daemon, Stream};
pub use follower::{Follower, Listing, News};
pub use link::{Dial, Dialled};
pub use saved::{HostNews, Hosts, SavedHost, Stale};
