//! Pictures for prompts. An agent reads them from disk, so they are stored as files.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{self, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde_json::{Value, json};

use crate::Site;
use crate::door::Visitor;
use crate::door::secret::random_word;

/// Limit on the interfaces: bytes of a picture from the page. A larger one is refused.
const MAX_BYTES: usize = 10 << 20;
/// Limit on the interfaces: bytes of the stored pictures. The oldest go.
const MAX_KEPT_BYTES: u64 = 256 << 20;
/// Limit on the interfaces: stored pictures. The oldest go.
const MAX_KEPT: usize = 1000;
/// Limit on the interfaces: the age of a stored picture. Then it goes.
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub async fn upload(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Visitor>,
    body: Body,
) -> Result<Json<Value>, (StatusCode, String)> {
    visitor.check_may_act().map_err(|error| (StatusCode::FORBIDDEN, error.message))?;
    let bytes = axum::body::to_bytes(body, MAX_BYTES).await.map_err(|_| {
        (StatusCode::PAYLOAD_TOO_LARGE, format!("A picture may have {} MiB at most.", MAX_BYTES >> 20))
    })?;
    let format = format_of(&bytes).ok_or_else(|| {
        (StatusCode::UNSUPPORTED_MEDIA_TYPE, "This is not a PNG, JPEG, GIF or WebP picture.".to_owned())
    })?;
    let stored = tokio::task::spawn_blocking(move || store(&site.setup.pictures(), format, &bytes)).await;
    match stored.unwrap_or_else(|error| Err(io::Error::other(error))) {
        Ok(path) => Ok(Json(json!({"path": path.to_string_lossy()}))),
        Err(error) => {
            Err((StatusCode::INTERNAL_SERVER_ERROR, format!("The picture was not stored: {error}")))
        }
    }
}

pub async fn show(State(site): State<Arc<Site>>, extract::Path(name): extract::Path<String>) -> Response {
    if is_ours(&name)
        && let Ok(bytes) = tokio::fs::read(site.setup.pictures().join(name)).await
        && let Some(format) = format_of(&bytes)
    {
        return ([(CONTENT_TYPE, format!("image/{format}"))], bytes).into_response();
    }
    (StatusCode::NOT_FOUND, "There is no such picture.").into_response()
}

/// By content, whatever the browser claims. SVG is left out because it can hold scripts.
fn format_of(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => Some("png"),
        [0xff, 0xd8, 0xff, ..] => Some("jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("webp"),
        _ => None,
    }
}

fn is_ours(name: &str) -> bool {
    name.split_once('.').is_some_and(|(stem, format)| {
        stem.len() == 32
            && stem.bytes().all(|byte| byte.is_ascii_hexdigit())
            && ["png", "jpeg", "gif", "webp"].contains(&format)
    })
}

fn store(folder: &Path, format: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let path = folder.join(format!("{}.{format}", random_word()?));
    let mut file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&path)?;
    file.write_all(bytes).inspect_err(|_| drop(fs::remove_file(&path)))?;
    prune(folder);
    Ok(path)
}

/// Keeps the newest pictures that fit the limits.
pub fn prune(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut pictures: Vec<_> = entries
        .filter(|entry| entry.file_name().to_str().is_some_and(is_ours))
        .filter_map(|entry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        })
        .collect();
    pictures.sort();
    let mut total = 0;
    for (newer, (modified, bytes, path)) in pictures.into_iter().rev().enumerate() {
        total += bytes;
        if newer >= MAX_KEPT || total > MAX_KEPT_BYTES || modified.elapsed().is_ok_and(|age| age > MAX_AGE) {
            let _ = fs::remove_file(path);
        }
    }
}
