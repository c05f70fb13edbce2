//! Who is let in. Every request passes through here.

use std::io;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use crate::{Site, random_word};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

const ON_EVERY_RESPONSE: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("cache-control", "no-store"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

const NO_SECRET: (StatusCode, &str) =
    (StatusCode::UNAUTHORIZED, "Open the address that `hive web` printed. It changes at each start.");

pub struct Secrets {
    /// In the printed address. It buys the other two.
    pub address: String,
    cookie: String,
    /// A browser sends a cookie to every port of a host, so any local server that the user visits learns it.
    /// Everything under `/api/` also needs this key, which the page keeps in storage that only its origin reads.
    key: String,
}

impl Secrets {
    pub fn new() -> io::Result<Secrets> {
        Ok(Secrets { address: random_word()?, cookie: random_word()?, key: random_word()? })
    }
}

pub async fn check(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let mut response = match intercept(&site.secrets, &request) {
        Some(response) => response,
        None => next.run(request).await,
    };
    for (name, value) in ON_EVERY_RESPONSE {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// A refusal, or the exchange of the secret. None lets the request through.
fn intercept(secrets: &Secrets, request: &Request) -> Option<Response> {
    let forbid = |reason: &'static str| Some((StatusCode::FORBIDDEN, reason).into_response());
    let text = |name: HeaderName| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text(header::HOST).unwrap_or_default();
    let Some(port) = loopback_port(host) else {
        return forbid("This page answers only to 127.0.0.1 and localhost.");
    };
    let is_api = request.uri().path().starts_with("/api/");
    match text(header::ORIGIN) {
        Some(origin) if origin.strip_prefix("http://") == Some(host) => {}
        None if !is_api && request.method() == Method::GET => {}
        _ => return forbid("Only hive's own page may ask this."),
    }
    // Named after the port that the browser sees, so that two forwarded servers keep a cookie each.
    let name = format!("hive-web-{port}");
    if let Some(given) = parameter(request, "secret").filter(|_| request.uri().path() == "/") {
        if !same(given, &secrets.address) {
            return Some(NO_SECRET.into_response());
        }
        let cookie = format!("{name}={}; Path=/; HttpOnly; SameSite=Strict", secrets.cookie);
        let headers = [(header::SET_COOKIE, cookie), (header::LOCATION, format!("/#key={}", secrets.key))];
        return Some((StatusCode::SEE_OTHER, headers).into_response());
    }
    let lines = request.headers().get_all(header::COOKIE).into_iter();
    let has_cookie = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b';')).any(|pair| {
        let pair = String::from_utf8_lossy(pair);
        pair.trim().split_once('=').is_some_and(|(its, value)| its == name && same(value, &secrets.cookie))
    });
    let has_key = || parameter(request, "key").is_some_and(|given| same(given, &secrets.key));
    (!has_cookie || is_api && !has_key()).then(|| NO_SECRET.into_response())
}

/// Any port will do, since ssh may forward another. Any other name could be one that was rebound to loopback.
fn loopback_port(host: &str) -> Option<u16> {
    let rest = ["127.0.0.1", "localhost", "[::1]"].iter().find_map(|name| host.strip_prefix(name))?;
    if rest.is_empty() { Some(80) } else { rest.strip_prefix(':')?.parse().ok() }
}

fn parameter<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.uri().query()?.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
}

fn same(given: &str, secret: &str) -> bool {
    given.as_bytes().ct_eq(secret.as_bytes()).into()
}
