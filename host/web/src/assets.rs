//! The page, as `cargo xtask web` built it.

use axum::http::header::CONTENT_TYPE;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};

pub async fn show(uri: Uri) -> Response {
    let (kind, text) = match uri.path() {
        "/" => ("text/html; charset=utf-8", include_str!("../assets/index.html")),
        "/page.js" => ("text/javascript; charset=utf-8", include_str!("../assets/page.js")),
        "/page.css" => ("text/css; charset=utf-8", include_str!("../assets/page.css")),
        "/icon.svg" => ("image/svg+xml", include_str!("../assets/icon.svg")),
        "/licences.txt" => ("text/plain; charset=utf-8", include_str!("../assets/licences.txt")),
        _ => return (StatusCode::NOT_FOUND, "There is no such page.").into_response(),
    };
    ([(CONTENT_TYPE, kind)], text).into_response()
}
