//! Web Push: who has subscribed, and following the daemons on their behalf.

mod courier;
mod endpoint;
mod ledger;
mod primitives;
mod sealing;

use std::collections::HashMap;
use std::convert::Infallible;
use std::fs::File;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use hive_config::{Paths, Settings};
use hive_hosts::{Follower, News};
use hive_protocol::Error;
use serde::Deserialize;
use tokio::sync::{Notify, mpsc};
use ureq::tls::TlsConfig;

use self::courier::Couriers;
use self::endpoint::Endpoint;
use self::ledger::Ledger;
pub use self::sealing::Subscription;
use self::sealing::Vapid;
use crate::door::Visitor;
use crate::{Devices, Setup, Site};

const MOST_OF_THE_OWNER: usize = 16;
const BEFORE_RECONNECTING: Duration = Duration::from_secs(1);

pub struct Push {
    devices: Devices,
    paths: Paths,
    tls: TlsConfig,
    vapid: Vapid,
    /// Of browsers that came by the printed address. They end with it.
    of_the_owner: Mutex<Vec<Subscription>>,
    subscribed: Notify,
    /// Of several servers, the one that locks this file writes to the paired devices.
    lead: File,
}

impl Push {
    pub fn new(setup: &Setup) -> io::Result<Push> {
        let devices = Devices::of(&setup.places);
        Ok(Push {
            vapid: Vapid::load(&devices, setup.origins.iter().find(|origin| origin.is_secure()))?,
            lead: File::create(devices.folder().join("push.lock"))?,
            paths: setup.places.paths.clone(),
            tls: setup.tls.clone(),
            of_the_owner: Mutex::default(),
            subscribed: Notify::new(),
            devices,
        })
    }

    pub fn public_key(&self) -> String {
        self.vapid.public_key.clone()
    }

    /// By today's settings.
    fn endpoint(&self, subscription: &Subscription) -> Result<Endpoint, String> {
        let named = Settings::load(&self.paths).map(|settings| settings.push_endpoints).unwrap_or_default();
        Endpoint::check(&subscription.endpoint, &named)
    }

    fn of_the_owner(&self) -> MutexGuard<'_, Vec<Subscription>> {
        self.of_the_owner.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn of_devices(&self) -> impl Iterator<Item = Subscription> {
        self.devices.list().unwrap_or_default().into_iter().filter_map(|device| device.push)
    }

    fn audience(&self) -> Vec<Subscription> {
        let of_devices = self.of_devices().filter(|_| self.lead.try_lock().is_ok());
        of_devices.chain(self.of_the_owner().clone()).collect()
    }

    fn remember(&self, visitor: &Visitor, subscription: Subscription) -> io::Result<()> {
        let (its, endpoint) = (visitor.device().map(|device| &device.id), subscription.endpoint.clone());
        // A browser keeps its subscription when it is paired anew.
        self.devices.change_each(|device| match Some(&device.id) == its {
            true => device.push = Some(subscription.clone()),
            false => drop(device.push.take_if(|known| known.endpoint == endpoint)),
        })?;
        let mut of_the_owner = self.of_the_owner();
        of_the_owner.retain(|known| known.endpoint != endpoint);
        of_the_owner.extend(its.is_none().then_some(subscription));
        let surplus = of_the_owner.len().saturating_sub(MOST_OF_THE_OWNER);
        of_the_owner.drain(..surplus);
        self.subscribed.notify_one();
        Ok(())
    }

    fn forget(&self, endpoint: &str) -> io::Result<()> {
        self.of_the_owner().retain(|known| known.endpoint != endpoint);
        self.devices.change_each(|device| drop(device.push.take_if(|known| known.endpoint == endpoint)))
    }
}

type Answer = Result<StatusCode, (StatusCode, String)>;

fn stored(result: io::Result<()>) -> Answer {
    result
        .map(|()| StatusCode::NO_CONTENT)
        .map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
}

pub async fn subscribe(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Visitor>,
    Json(subscription): Json<Subscription>,
) -> Answer {
    let checked = site.push.endpoint(&subscription).and_then(|_| subscription.encrypt(b"trial"));
    checked.map_err(|why| (StatusCode::BAD_REQUEST, why))?;
    stored(site.push.remember(&visitor, subscription))
}

#[derive(Deserialize)]
pub struct Cancellation {
    endpoint: String,
}

/// Only its browser knows an endpoint.
pub async fn unsubscribe(
    State(site): State<Arc<Site>>,
    Json(Cancellation { endpoint }): Json<Cancellation>,
) -> Answer {
    stored(site.push.forget(&endpoint))
}

/// Sends what happens on this machine and on the saved hosts, whether or not a page is open.
pub async fn announce(site: &Site) {
    let (sender, mut news_of_here) = mpsc::channel(1);
    let mut news_of_hosts = site.setup.hosts.news();
    let (mut ledgers, mut couriers) = (HashMap::<_, Ledger>::new(), Couriers::new(site.push.clone()));
    let tell = async {
        loop {
            let due = ledgers.values().filter_map(Ledger::deadline).min();
            let heard = tokio::select! {
                news = news_of_here.recv() => news.map(|news| (None, news)),
                news = news_of_hosts.recv() => news.ok().map(|(host, news)| (Some(host), news)),
                () = tokio::time::sleep_until(due.unwrap_or_else(Instant::now).into()), if due.is_some() => None,
            };
            let now = Instant::now();
            if let Some((host, news)) = heard {
                let ledger = ledgers.entry(host.clone()).or_insert_with(|| Ledger::new(host));
                ledger.hear(news, now).into_iter().for_each(|message| couriers.post(&message));
            }
            ledgers.values_mut().flat_map(|ledger| ledger.overdue(now)).for_each(|it| couriers.post(&it));
        }
    };
    tokio::join!(tell, follow_here(site, sender));
}

/// Costs nothing until somebody has subscribed.
async fn follow_here(site: &Site, sender: mpsc::Sender<News>) {
    let (push, mut changes) = (&site.push, site.door.changes.subscribe());
    let follow = async || -> Result<Infallible, Error> {
        site.setup.ensure_daemon(false).await?;
        let mut follower = Follower::begin(&site.setup.daemon).await?;
        loop {
            let _ = sender.send(follower.next().await?).await;
        }
    };
    loop {
        while push.of_devices().next().is_none() && push.of_the_owner().is_empty() {
            tokio::select! {
                () = push.subscribed.notified() => {}
                _ = changes.changed() => {}
            }
        }
        let _ = follow().await;
        tokio::time::sleep(BEFORE_RECONNECTING).await;
    }
}
