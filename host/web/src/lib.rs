//! The web page and its server. It is a UHP client, and knows no agent, rule or provider.

mod assets;
mod bridge;
mod daemon;
mod guard;
mod methods;
mod pictures;

use std::collections::BTreeMap;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};
pub use daemon::Daemon;
use tokio::signal::unix::{SignalKind, signal};

/// A steady address keeps the browser's leave to show notifications.
const USUAL_PORT: u16 = 7483;

/// What the server needs to know of the command that started it.
pub struct Setup {
    pub daemon: Daemon,
    /// The folder that the page offers first.
    pub cwd: PathBuf,
    /// The environment of the agents that the page starts.
    pub env: BTreeMap<String, String>,
    /// Where uploaded pictures are kept.
    pub pictures: PathBuf,
}

struct Site {
    setup: Setup,
    secrets: guard::Secrets,
}

pub struct Server {
    listener: TcpListener,
    site: Arc<Site>,
}

impl Server {
    /// Listens on loopback. Without a port it takes the usual one, or else any that is free.
    pub fn bind(port: Option<u16>, setup: Setup) -> io::Result<Server> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = match port {
            Some(port) => bind(port)?,
            None => bind(USUAL_PORT).or_else(|_| bind(0))?,
        };
        listener.set_nonblocking(true)?;
        Ok(Server { listener, site: Arc::new(Site { setup, secrets: guard::Secrets::new()? }) })
    }

    pub fn port(&self) -> io::Result<u16> {
        Ok(self.listener.local_addr()?.port())
    }

    /// Whoever has this address can do all that the user can.
    pub fn url(&self) -> io::Result<String> {
        Ok(format!("http://127.0.0.1:{}/?secret={}", self.port()?, self.site.secrets.address))
    }

    /// Serves until the process is interrupted or told to end.
    pub fn run(self) -> io::Result<()> {
        pictures::prune(&self.site.setup.pictures);
        let routes = Router::new()
            .route("/api/socket", get(bridge::calls))
            .route("/api/terminal", get(bridge::terminal))
            .route("/api/pictures", post(pictures::upload))
            .route("/pictures/{name}", get(pictures::show))
            .fallback(get(assets::show))
            .layer(axum::middleware::from_fn_with_state(self.site.clone(), guard::check))
            .with_state(self.site);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            let (mut interrupt, mut end) =
                (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            // A keystroke must not wait for the acknowledgement of the one before it.
            let listener =
                axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
            tokio::select! {
                served = axum::serve(listener, routes).into_future() => served,
                _ = interrupt.recv() => Ok(()),
                _ = end.recv() => Ok(()),
            }
        })
    }
}

/// 128 random bits in hexadecimal.
fn random_word() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_be_bytes(bytes)))
}
