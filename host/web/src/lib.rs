//! The web page and its server. It is a UHP client, and knows no agent, rule or provider.

mod assets;
mod calls;
mod door;
mod methods;
mod pane_address;
mod pictures;
mod push;
mod socket;
mod terminal;
pub mod wire;

use std::collections::BTreeMap;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};
pub use door::devices::{Device, Devices, Terms};
pub use door::origin::Origin;
pub use door::presence::{invite, served_origin};
use hive_config::Places;
use hive_hosts::{Daemon, Hosts};
use hive_protocol::{Code, Error};
use tokio::signal::unix::{SignalKind, signal};
use ureq::tls::TlsConfig;

use crate::door::Door;
use crate::push::Push;

/// A steady address keeps the browser's leave to show notifications, and is what a proxy is pointed at.
pub const USUAL_PORT: u16 = 7483;

/// What the server needs to know of the command that started it.
pub struct Setup {
    pub places: Places,
    pub daemon: Daemon,
    /// Blocks until a daemon answers, and starts one if none does.
    pub start_daemon: Arc<dyn Fn() -> Result<(), String> + Send + Sync>,
    pub hosts: Hosts,
    /// Where the user's proxies show the page.
    pub origins: Vec<Origin>,
    /// The folder that the page offers first.
    pub cwd: PathBuf,
    /// The environment of the agents that the page starts.
    pub env: BTreeMap<String, String>,
    /// Whom to trust among push services.
    pub tls: TlsConfig,
}

struct Site {
    setup: Setup,
    door: Door,
    push: Arc<Push>,
}

pub struct Server {
    listener: TcpListener,
    site: Arc<Site>,
}

impl Setup {
    fn pictures(&self) -> PathBuf {
        self.places.paths.state.join("pictures")
    }

    /// Starts a daemon that has crashed. One that was told to stop, and took its socket with it, only if `insist`.
    async fn ensure_daemon(&self, insist: bool) -> Result<(), Error> {
        if !insist && !self.daemon.socket.exists() {
            return Err(Code::Unavailable.error("The daemon was stopped.").with("stopped", true));
        }
        let start = self.start_daemon.clone();
        let started = tokio::task::spawn_blocking(move || start()).await;
        started.unwrap_or_else(|error| Err(error.to_string())).map_err(|why| Code::Unavailable.error(why))
    }
}

impl Server {
    /// Listens on loopback. Without a port it takes the usual one, or else, if no proxy expects that, a free one.
    pub fn listen(port: Option<u16>, is_behind_proxy: bool) -> io::Result<TcpListener> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        match bind(port.unwrap_or(USUAL_PORT)) {
            Err(_) if port.is_none() && !is_behind_proxy => bind(0),
            bound => bound,
        }
    }

    pub fn new(listener: TcpListener, setup: Setup) -> io::Result<Server> {
        listener.set_nonblocking(true)?;
        let door = Door::open(&setup, listener.local_addr()?.port())?;
        let push = Arc::new(Push::new(&setup)?);
        Ok(Server { listener, site: Arc::new(Site { setup, door, push }) })
    }

    /// Whoever has this address, and is on this machine, can do all that the user can.
    pub fn url(&self) -> String {
        self.site.door.owners_url()
    }

    /// Serves until the process is interrupted or told to end.
    pub fn run(self) -> io::Result<()> {
        pictures::prune(&self.site.setup.pictures());
        let routes = Router::new()
            .route("/api/socket", get(calls::open))
            .route("/api/terminal", get(terminal::open))
            .route("/api/pictures", post(pictures::upload))
            .route("/api/push", post(push::subscribe).delete(push::unsubscribe))
            .route("/pictures/{name}", get(pictures::show))
            .fallback(get(assets::show))
            .layer(axum::middleware::from_fn_with_state(self.site.clone(), door::guard::check))
            .with_state(self.site.clone());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let served = runtime.block_on(async {
            let (mut interrupt, mut end) =
                (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            // A keystroke must not wait for the acknowledgement of the one before it.
            let listener =
                axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
            tokio::select! {
                served = axum::serve(listener, routes).into_future() => served,
                () = push::announce(&self.site) => Ok(()),
                _ = interrupt.recv() => Ok(()),
                _ = end.recv() => Ok(()),
            }
        });
        // A push service that is slow to answer is not waited for.
        runtime.shutdown_background();
        served
    }
}
