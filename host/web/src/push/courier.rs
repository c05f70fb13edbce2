//! Getting messages to a push service, as RFC 8030 describes. Each subscription has its own courier, so a slow
//! service delays no other.

use std::collections::{HashMap, VecDeque};
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::DefaultConnector;

use super::endpoint::{Endpoint, PublicOnly};
use super::{Push, Subscription};
use crate::wire::PushMessage;

/// Limit on other devices and machines: how long a push message is tried, here and at the push service, after
/// a 429, a 5xx or no answer.
const LIFE: Duration = Duration::from_secs(24 * 60 * 60);
const PATIENCE: Duration = Duration::from_secs(20);
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(5 * 60);
const MOST_WAITING: usize = 100;

pub struct Couriers {
    push: Arc<Push>,
    inboxes: HashMap<Subscription, mpsc::UnboundedSender<PushMessage>>,
}

enum Failure {
    /// The subscription has expired.
    Gone,
    Later(Option<Duration>),
    Refused(String),
}

impl Couriers {
    pub fn new(push: Arc<Push>) -> Couriers {
        Couriers { push, inboxes: HashMap::new() }
    }

    pub fn post(&mut self, message: &PushMessage) {
        let audience = self.push.audience();
        self.inboxes.retain(|subscription, inbox| audience.contains(subscription) && !inbox.is_closed());
        for subscription in audience {
            let inbox = self.inboxes.entry(subscription.clone()).or_insert_with(|| {
                let (inbox, messages) = mpsc::unbounded_channel();
                tokio::spawn(deliver(self.push.clone(), subscription, messages));
                inbox
            });
            let _ = inbox.send(message.clone());
        }
    }
}

/// Until the subscription ends. Of a pane's messages that have to wait, only the latest is kept.
async fn deliver(
    push: Arc<Push>,
    subscription: Subscription,
    mut inbox: mpsc::UnboundedReceiver<PushMessage>,
) {
    let mut waiting = VecDeque::<(PushMessage, Instant)>::new();
    let (mut pause, mut not_before) = (Duration::ZERO, Instant::now());
    loop {
        tokio::select! {
            biased;
            message = inbox.recv() => {
                let Some(message) = message else { return };
                waiting.retain(|(earlier, _)| earlier.pane() != message.pane());
                waiting.drain(..waiting.len().saturating_sub(MOST_WAITING));
                waiting.push_back((message, Instant::now() + LIFE));
                continue;
            }
            () = sleep_until(not_before), if !waiting.is_empty() => {}
        }
        let Some((message, expiry)) = waiting.pop_front().filter(|(_, expiry)| Instant::now() < *expiry)
        else {
            continue;
        };
        if !push.audience().contains(&subscription) {
            return;
        }
        let (sender, to, copy) = (push.clone(), subscription.clone(), message.clone());
        let Ok(sent) = tokio::task::spawn_blocking(move || send(&sender, &to, &copy)).await else { return };
        match sent {
            Ok(()) => pause = Duration::ZERO,
            Err(Failure::Gone) => return drop(push.forget(&subscription.endpoint)),
            Err(Failure::Refused(why)) => eprintln!("warning: a push message was not sent: {why}"),
            Err(Failure::Later(asked)) => {
                pause = (2 * pause).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
                not_before = Instant::now() + asked.unwrap_or(pause).clamp(SHORTEST_PAUSE, LIFE);
                waiting.push_front((message, expiry));
            }
        }
    }
}

fn send(push: &Push, subscription: &Subscription, message: &PushMessage) -> Result<(), Failure> {
    let endpoint = push.endpoint(subscription).map_err(Failure::Refused)?;
    let (origin, content) = (endpoint.origin(), serde_json::json!(message).to_string());
    let body = subscription.encrypt(content.as_bytes()).map_err(Failure::Refused)?;
    // A message replaces one of its topic that the service still holds. The service learns no host's name.
    let topic = URL_SAFE_NO_PAD.encode(&Sha256::digest(message.pane())[..24]);
    let sent = client(push, &endpoint)
        .post(endpoint.url.as_str())
        .header("Authorization", push.vapid.authorization(&origin).map_err(Failure::Refused)?)
        .header("Content-Encoding", "aes128gcm")
        .header("Content-Type", "application/octet-stream")
        .header("TTL", LIFE.as_secs())
        .header("Topic", topic)
        .header("Urgency", if matches!(message, PushMessage::Withdrawn { .. }) { "normal" } else { "high" })
        .send(&body);
    let response = sent.map_err(|error| match error {
        ureq::Error::Io(error)
            if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::InvalidData) =>
        {
            Failure::Refused(format!("{origin}: {error}"))
        }
        _ => Failure::Later(None),
    })?;
    match response.status().as_u16() {
        200..300 => Ok(()),
        404 | 410 => Err(Failure::Gone),
        429 | 500.. => {
            let asked = response.headers().get("retry-after").and_then(|value| value.to_str().ok());
            Err(Failure::Later(asked.and_then(|value| retry_after(value, SystemTime::now()))))
        }
        status => Err(Failure::Refused(format!("{origin} answered {status}"))),
    }
}

/// It follows no redirect and uses no proxy, either of which could lead to an address that was never checked.
fn client(push: &Push, endpoint: &Endpoint) -> ureq::Agent {
    let config = ureq::Agent::config_builder()
        .tls_config(push.tls.clone())
        .proxy(None)
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent(concat!("hive/", env!("CARGO_PKG_VERSION")))
        .timeout_global(Some(PATIENCE))
        .build();
    match endpoint.is_named {
        true => config.new_agent(),
        false => {
            ureq::Agent::with_parts(config, DefaultConnector::new(), PublicOnly(DefaultResolver::default()))
        }
    }
}

/// The header holds seconds or a date.
fn retry_after(value: &str, now: SystemTime) -> Option<Duration> {
    let until_date = || httpdate::parse_http_date(value).ok()?.duration_since(now).ok();
    value.trim().parse().ok().map(Duration::from_secs).or_else(until_date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_read_in_seconds_and_as_a_date() {
        let read = |value| retry_after(value, SystemTime::UNIX_EPOCH).map(|pause| pause.as_secs());
        assert_eq!(["120", "Thu, 01 Jan 1970 00:01:30 GMT", "soon"].map(read), [Some(120), Some(90), None]);
    }
}
