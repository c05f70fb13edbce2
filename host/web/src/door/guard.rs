//! Every request passes through here. One that is let in carries its [`Visitor`].

use std::io;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderValue};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use hive_protocol::condition::now_ms;

use super::guesses::Miss;
use super::origin::Origin;
use super::secret::{Credential, Hashed, id_of};
use super::{Door, Visitor};
use crate::{Site, assets};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'self'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'";

const ON_EVERY_RESPONSE: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("cache-control", "no-store"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// The most that browsers allow. Each load of the page renews it.
const DEVICE_COOKIE_SECONDS: u64 = 400 * 24 * 60 * 60;

enum Refusal {
    Forbidden(&'static str),
    Stranger(&'static str),
    TooMany { seconds: u64 },
    Fault(io::Error),
}

pub async fn check(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let mut response = pass(&site, request, next).await.into_response();
    for (name, value) in ON_EVERY_RESPONSE {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn pass(site: &Site, request: Request, next: Next) -> Result<Response, Refusal> {
    let (mut head, body) = request.into_parts();
    let knock = Knock::new(site, &head)?;
    if assets::is_public(head.uri.path()) {
        return Ok(next.run(Request::from_parts(head, body)).await);
    }
    let is_entrance = head.uri.path() == "/";
    if is_entrance && let Some(entered) = knock.exchange_secret()? {
        return Ok(entered);
    }
    let (visitor, cookie) = knock.identify()?;
    let renewed = visitor.device().filter(|_| is_entrance).map(|_| knock.set_cookie(cookie, true));
    head.extensions.insert(visitor);
    Ok((renewed, next.run(Request::from_parts(head, body)).await).into_response())
}

/// A request whose `Host` and `Origin` are the page's own.
struct Knock<'a> {
    door: &'a Door,
    head: &'a Parts,
    origin: Origin,
}

impl<'a> Knock<'a> {
    fn new(site: &'a Site, head: &'a Parts) -> Result<Knock<'a>, Refusal> {
        let origin = Origin::of_host(text(head, "host").unwrap_or_default(), &site.setup.origins).ok_or(
            Refusal::Forbidden("This page answers only to 127.0.0.1, localhost and what `--origin` names."),
        )?;
        let knock = Knock { door: &site.door, head, origin };
        match text(head, "origin") {
            Some(sender) if sender == knock.origin.to_string() => Ok(knock),
            None if !knock.is_api() && head.method == Method::GET => Ok(knock),
            _ => Err(Refusal::Forbidden("Only hive's own page may ask this. A proxy must pass `Host` on.")),
        }
    }

    fn is_api(&self) -> bool {
        self.head.uri.path().starts_with("/api/")
    }

    /// The printed address cannot be revoked, so it is of no use through a proxy.
    fn may_be_owner(&self) -> bool {
        !self.origin.is_secure()
    }

    /// Gives a credential for the secret in the address, if there is one.
    fn exchange_secret(&self) -> Result<Option<Response>, Refusal> {
        let (credential, lasts) = match (self.parameter("pair"), self.parameter("secret")) {
            (Some(given), _) => (self.pair(&given)?, true),
            (None, Some(given)) => (self.enter_as_owner(&given)?, false),
            (None, None) => return Ok(None),
        };
        let location = [(header::LOCATION, format!("/#key={}", credential.key))];
        Ok(Some(
            (StatusCode::SEE_OTHER, self.set_cookie(&credential.cookie, lasts), location).into_response(),
        ))
    }

    fn enter_as_owner(&self, given: &str) -> Result<Credential, Refusal> {
        let secret = &self.door.address_secret;
        let is_aimed = self.may_be_owner() && id_of(given) == id_of(secret);
        let reason = "That address works only on its own machine, and until its hive web ends.";
        self.judge(given, is_aimed.then(|| Hashed::of(secret).matches(given)), reason)?;
        Ok(self.door.owner.clone())
    }

    fn pair(&self, given: &str) -> Result<Credential, Refusal> {
        if text(self.head, "sec-purpose").is_some() {
            return Err(Refusal::Forbidden("A page that is loaded ahead would use the code up."));
        }
        // The form takes a whole address too.
        let given = given.rsplit('=').next().unwrap_or_default().trim();
        let reason = "That pairing code is wrong, used or older than five minutes.";
        let invitation = self.door.devices.invitation(id_of(given), now_ms())?;
        self.judge(given, invitation.as_ref().map(|it| it.secret.matches(given)), reason)?;
        let browser = browser_name(text(self.head, "user-agent").unwrap_or_default());
        let redeemed = invitation.map(|it| self.door.devices.redeem(&it, browser)).transpose()?;
        redeemed.flatten().ok_or(Refusal::Stranger(reason))
    }

    /// Also gives the cookie.
    fn identify(&self) -> Result<(Visitor, &'a str), Refusal> {
        let reason = "This browser is not signed in.";
        let (cookie, key) = (self.cookie().ok_or(Refusal::Stranger(reason))?, self.parameter("key"));
        if self.is_api() && key.is_none() {
            return Err(Refusal::Stranger(reason));
        }
        let fits = |its_cookie: &Hashed, its_key: &Hashed| {
            its_cookie.matches(cookie) && key.as_ref().is_none_or(|key| its_key.matches(key))
        };
        let owner = &self.door.owner;
        if self.may_be_owner() && id_of(cookie) == id_of(&owner.cookie) {
            self.judge(cookie, Some(fits(&Hashed::of(&owner.cookie), &Hashed::of(&owner.key))), reason)?;
            return Ok((Visitor::Owner, cookie));
        }
        let device = self.door.devices.find(id_of(cookie))?;
        self.judge(cookie, device.as_ref().map(|device| fits(&device.cookie, &device.key)), reason)?;
        Ok((Visitor::Device(device.ok_or(Refusal::Stranger(reason))?.into()), cookie))
    }

    /// `is_right` is None if nothing has the id of `given`.
    fn judge(&self, given: &str, is_right: Option<bool>, reason: &'static str) -> Result<(), Refusal> {
        let id = is_right.map(|_| id_of(given));
        self.door.guesses.judge(id, is_right == Some(true), Instant::now()).map_err(|miss| match miss {
            Miss::Wrong => Refusal::Stranger(reason),
            Miss::TooMany { wait } => Refusal::TooMany { seconds: wait.as_secs() + 1 },
        })
    }

    /// `Strict` would hold the cookie back when a link or a notification opens the page.
    fn set_cookie(&self, value: &str, lasts: bool) -> [(header::HeaderName, String); 1] {
        let life = if lasts { format!("; Max-Age={DEVICE_COOKIE_SECONDS}") } else { String::new() };
        let secure = if self.origin.is_secure() { "; Secure" } else { "" };
        let name = self.origin.cookie_name();
        [(header::SET_COOKIE, format!("{name}={value}; Path=/{life}{secure}; HttpOnly; SameSite=Lax"))]
    }

    fn cookie(&self) -> Option<&'a str> {
        let (name, lines) = (self.origin.cookie_name(), self.head.headers.get_all(header::COOKIE));
        let mut pairs = lines.into_iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
        pairs.find_map(|pair| str::from_utf8(pair).ok()?.trim().strip_prefix(&name)?.strip_prefix('='))
    }

    fn parameter(&self, name: &str) -> Option<String> {
        let mut pairs = url::form_urlencoded::parse(self.head.uri.query()?.as_bytes());
        pairs.find(|(its, _)| its == name).map(|(_, value)| value.into_owned())
    }
}

fn text<'a>(head: &'a Parts, name: &str) -> Option<&'a str> {
    head.headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Such as "Safari on iPhone". Browsers also name those that they descend from, so the order matters.
fn browser_name(user_agent: &str) -> String {
    let first = |names: &[&'static str]| names.iter().copied().find(|name| user_agent.contains(name));
    let browser = first(&["Firefox", "Edg", "Chrome", "Safari"]).unwrap_or("Browser").replace("Edg", "Edge");
    let system = first(&["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"]);
    system.map_or(browser.clone(), |system| format!("{browser} on {system}"))
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Refusal {
        Refusal::Fault(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let page = |reason: &str| Html(assets::REFUSAL.replace("{reason}", reason));
        match self {
            Refusal::Forbidden(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
            Refusal::Stranger(reason) => (StatusCode::UNAUTHORIZED, page(reason)).into_response(),
            Refusal::TooMany { seconds } => {
                let page = page("There were too many wrong codes. Wait a minute.");
                (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, seconds)], page).into_response()
            }
            Refusal::Fault(error) => {
                eprintln!("warning: {error}");
                let reason = "hive cannot read or write its list of devices. `hive web devices` says why.";
                (StatusCode::INTERNAL_SERVER_ERROR, reason).into_response()
            }
        }
    }
}
