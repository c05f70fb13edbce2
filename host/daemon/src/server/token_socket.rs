//! The second socket, which demands a token. Its folder holds nothing else, so a container can mount it.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, ensure};
use hive_config::{Places, Settings, TokenSocket};

use super::daemon::Daemon;
use super::listener::{Door, Listener};

/// Listens if asked to, and leaves in `places` where.
pub fn open(places: &mut Places) -> anyhow::Result<Option<Listener>> {
    if let Some(path) = &places.token_socket {
        return bind(path, places).map(Some);
    }
    let Some(path) = configured(places) else { return Ok(None) };
    // A bad setting must not keep the owner from the panes.
    let listener =
        bind(&path, places).inspect_err(|error| eprintln!("warning: no token socket: {error:#}")).ok();
    places.token_socket = listener.is_some().then_some(path);
    Ok(listener)
}

pub async fn accept_forever(listener: Option<&Listener>, daemon: &Rc<Daemon>) {
    match listener {
        Some(listener) => listener.accept_forever(daemon).await,
        None => std::future::pending().await,
    }
}

fn configured(places: &Places) -> Option<PathBuf> {
    match Settings::load(&places.paths).ok()?.token_socket? {
        TokenSocket::Enabled(enabled) => enabled.then(|| places.paths.runtime.join("tokens/hive.sock")),
        TokenSocket::At(path) => Some(path),
    }
}

pub fn bind(path: &Path, places: &Places) -> anyhow::Result<Listener> {
    let folder = path.parent().filter(|_| path.is_absolute());
    let folder =
        folder.with_context(|| format!("{} is not the absolute path of a socket", path.display()))?;
    if !folder.exists() {
        fs::create_dir_all(folder)
            .and_then(|()| fs::set_permissions(folder, Permissions::from_mode(0o755)))
            .with_context(|| format!("creating {}", folder.display()))?;
    }
    ensure!(
        places.socket.canonicalize()?.parent() != Some(&folder.canonicalize()?),
        "the token socket needs a folder of its own, and {} holds the owner's socket",
        folder.display()
    );
    Listener::bind(path, Door::Token, places)
}
