//! What every floor stands on: the store, the events, the clock, child processes and the log. It knows no pane.

pub mod clock;
mod contain;
pub mod events;
mod fit;
mod letters;
mod locks;
pub mod log;
mod pool;
mod program;
pub mod random;
mod refusal;
pub mod store;
pub mod subprocess;
mod surroundings;
mod table;
mod watch;

pub use self::clock::{after_millis, now, patience_of, seconds_now};
pub use self::contain::{Chore, contained};
pub use self::events::Events;
pub use self::fit::Room;
pub use self::letters::Letters;
pub use self::locks::{Lock, Locks};
pub use self::pool::{Pool, Seat};
pub use self::program::{HOLDER_ARGUMENT, Program};
pub use self::refusal::{check_text, invalid};
pub(crate) use self::store::record;
pub use self::store::{Record, Store, StoreError};
pub use self::subprocess::job::{Ending, JOB_ARGUMENT, Job, keep_job, stop_keeper};
pub use self::subprocess::{Environment, Invocation, home, off_the_loop};
pub use self::surroundings::{Missing, Surroundings, Vault, is_withheld, own_environment};
pub use self::table::Table;
pub use self::watch::{Watch, real_paths};
