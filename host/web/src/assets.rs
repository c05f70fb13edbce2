//! The page, as `cargo xtask web` built it.

use axum::http::header::CONTENT_TYPE;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};

macro_rules! asset {
    ($name:literal) => {
        include_bytes!(concat!("../assets/", $name)).as_slice()
    };
}

/// For a browser that is not let in. `{reason}` stands for why.
pub const REFUSAL: &str = include_str!("../assets/refusal.html");

/// A system that installs the page fetches its icons without cookies, and a refusal needs its styles.
pub fn is_public(path: &str) -> bool {
    ["/app.webmanifest", "/icon.svg", "/icon.png", "/page.css"].contains(&path)
}

pub async fn show(uri: Uri) -> Response {
    let (kind, bytes) = match uri.path() {
        "/" => ("text/html; charset=utf-8", asset!("index.html")),
        "/page.js" => ("text/javascript; charset=utf-8", asset!("page.js")),
        "/worker.js" => ("text/javascript; charset=utf-8", asset!("worker.js")),
        "/page.css" => ("text/css; charset=utf-8", asset!("page.css")),
        "/app.webmanifest" => ("application/manifest+json", asset!("app.webmanifest")),
        "/icon.svg" => ("image/svg+xml", asset!("icon.svg")),
        "/icon.png" => ("image/png", asset!("icon.png")),
        "/licences.txt" => ("text/plain; charset=utf-8", asset!("licences.txt")),
        _ => return (StatusCode::NOT_FOUND, "There is no such page.").into_response(),
    };
    ([(CONTENT_TYPE, kind)], bytes).into_response()
}
