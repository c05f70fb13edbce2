//! Landing a pane's work, and showing in its row what became of that.

mod checks;

use std::collections::BTreeSet;
use std::rc::Rc;

use hive_core::plain;
use hive_protocol::methods::{Landed, LandingStage, LandingState, PaneLand};
use hive_protocol::{Code, Error, PaneId};
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio::task::spawn_local;

use crate::base::{Environment, StoreError, Surroundings, Table, check_text, random, record};
use crate::features::Handle;
use crate::fleet::landing::{self, Manner, Order, Step};
use crate::fleet::worker::{MAX_GATE_BYTES, MAX_PROMPT_BYTES};
use crate::fleet::{Attendant, Caller, Fleet};
use crate::git::{Repository, named, shown};
use crate::pane::{MAX_KEY_BYTES, Pane};

const LONGEST_SUBJECT: usize = 72;
const LONGEST_WORDS: usize = 200;

pub struct Landings {
    fleet: Rc<Fleet>,
    all: Table<Request>,
    ended: Notify,
}

/// A pane's last landing.
#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    pane: PaneId,
    order: Order,
    surroundings: Surroundings,
    result: Option<Result<Landed, Error>>,
    /// What its row shows.
    shown: Option<LandingState>,
}

record!(Request, "landing", |it| it.pane);

impl Landings {
    pub fn load(fleet: &Rc<Fleet>) -> Result<Landings, StoreError> {
        let all: Table<Request> = Table::load(&fleet.store)?;
        all.rows().iter().for_each(|request| fleet.vault.expect(&request.surroundings));
        Ok(Landings { fleet: fleet.clone(), all, ended: Notify::new() })
    }

    /// Goes on from what the last daemon stored.
    pub fn resume(self: &Rc<Self>) {
        let mut requests =
            self.all.select(|it| it.shown.as_ref().is_some_and(|it| it.stage == LandingStage::UnderWay));
        // Another would move the base, and so waste a gate that has run.
        requests.sort_by_key(|it| !landing::has_candidate(&self.fleet, &it.order.key));
        for request in requests {
            let landings = self.clone();
            spawn_local(async move {
                let env = landings.fleet.vault.until_open(&request.surroundings).await;
                landings.see_through(request, env).await;
            });
        }
    }

    /// None once the pane has closed, or has been landed again.
    fn current(&self, request: &Request) -> Option<Request> {
        self.all.get(&request.pane.to_string()).ok().filter(|it| it.order.key == request.order.key)
    }

    fn show(&self, request: &Request, stage: LandingStage, words: &str) {
        let Some(request) = self.current(request) else { return };
        let url = request.result.iter().flatten().find_map(|landed| landed.url.clone());
        let shown = Some(LandingState { stage, words: plain::line(words, LONGEST_WORDS), url });
        if shown != request.shown {
            self.fleet.pane(request.pane).inspect(|pane| pane.show_landing(shown.clone()));
            self.all.note(&Request { shown, ..request });
        }
    }

    async fn see_through(self: Rc<Self>, mut request: Request, env: Environment) {
        if request.result.is_none() {
            let tell = |step| match step {
                Step::Merging => self.show(&request, LandingStage::UnderWay, "landing: merging"),
                Step::Gating => self.show(&request, LandingStage::UnderWay, "landing: gate runs"),
                Step::Judged(_) => {}
            };
            // One that an earlier daemon began keeps the step that it had reached.
            if !landing::has_candidate(&self.fleet, &request.order.key) {
                self.show(&request, LandingStage::UnderWay, "landing: waits its turn");
            }
            request.result = Some(landing::land(&self.fleet, &request.order, env.clone(), tell).await);
            self.current(&request)
                .inspect(|it| self.all.note(&Request { result: request.result.clone(), ..it.clone() }));
            landing::forget(&self.fleet, &request.order.key);
            self.ended.notify_waiters();
        }
        match request.result.as_ref().expect("it has ended") {
            Ok(Landed { url: Some(url), .. }) => checks::follow(&self, &request, url, env).await,
            Ok(Landed { into, .. }) => {
                self.show(&request, LandingStage::Succeeded, &format!("landed on {into}"))
            }
            Err(error) => {
                self.show(&request, LandingStage::Failed, error.message.lines().next().unwrap_or_default())
            }
        }
    }
}

impl Attendant for Landings {
    fn opened(self: Rc<Self>, pane: &Rc<Pane>) {
        let pane = pane.clone();
        spawn_local(async move {
            let key = pane.id.to_string();
            pane.show_landing(self.all.get(&key).ok().and_then(|it| it.shown));
            // Once the agent works again, a landing that has ended says nothing of its files.
            let is_outdated =
                |it: Request| it.result.is_some() && it.shown.is_some_and(|it| it.url.is_none());
            while pane
                .until(None, |state| {
                    (state.is_busy() && self.all.get(&key).is_ok_and(is_outdated)).then_some(())
                })
                .await
                .is_ok()
            {
                self.all.get(&key).into_iter().for_each(|it| self.all.note(&Request { shown: None, ..it }));
                pane.show_landing(None);
            }
        });
    }

    fn closed(&self, pane: PaneId) {
        self.all.remove(|it| it.pane == pane);
        self.ended.notify_waiters();
    }
}

impl Handle<Landings> for PaneLand {
    async fn handle(self, landings: &Rc<Landings>, call: &impl Caller) -> Result<Landed, Error> {
        let (fleet, pane) = (&landings.fleet, landings.fleet.find(&self.pane)?);
        self.message.iter().try_for_each(|message| check_text("a message", message, MAX_PROMPT_BYTES))?;
        self.gate.iter().try_for_each(|gate| check_text("a gate", gate, MAX_GATE_BYTES))?;
        self.idempotency_key
            .iter()
            .try_for_each(|key| check_text("an idempotency key", key, MAX_KEY_BYTES))?;
        let key = format!("pane-{}-{}", pane.id, self.idempotency_key.unwrap_or_else(random::hex));
        drop(pane.hold_turns().await);
        if !landings.all.get(&pane.id.to_string()).is_ok_and(|earlier| earlier.order.key == key) {
            check_is_the_agents(&pane).await?;
        }
        let request = match landings.all.get(&pane.id.to_string()) {
            Ok(earlier) if earlier.order.key == key => earlier,
            Ok(Request { result: None, .. }) => {
                return Err(Code::Conflict.error(format!("pane {} is being landed already", pane.id)));
            }
            _ => {
                let env = call.environment(self.env);
                let order = Order {
                    key,
                    folder: shown(&pane.git()?.folder),
                    project: None,
                    branch: None,
                    into: self.into,
                    message: self.message.unwrap_or_else(|| subject(&pane)),
                    gate: self.gate,
                    passed: None,
                    manner: if self.squash { Manner::Squash } else { Manner::Plain },
                    is_proposal: self.pr,
                    confined: None,
                    asker: fleet.pane_of(&env),
                };
                let shown =
                    Some(LandingState { stage: LandingStage::UnderWay, words: String::new(), url: None });
                let request = Request {
                    pane: pane.id,
                    order,
                    surroundings: fleet.seal_for_any(&env),
                    result: None,
                    shown,
                };
                landings.all.put(&request)?;
                spawn_local(landings.clone().see_through(request.clone(), env));
                request
            }
        };
        let result = async {
            loop {
                match landings.current(&request).map(|it| it.result) {
                    Some(Some(result)) => return result,
                    Some(None) => landings.ended.notified().await,
                    None => {
                        return Err(
                            Code::NotFound.error(format!("pane {} was closed; its landing goes on", pane.id))
                        );
                    }
                }
            }
        };
        call.while_connected(result).await
    }
}

/// In the user's own checkout, a landing would commit the user's unfinished work too.
async fn check_is_the_agents(pane: &Pane) -> Result<(), Error> {
    let git = pane.git()?;
    if Repository::around(&git.folder).is_some_and(|it| it.is_linked) {
        return Ok(());
    }
    let (turns, left) = (pane.turns().await?, git.uncommitted().await?);
    let is_the_agents =
        |name: &String| turns.iter().flat_map(|it| &it.span).any(|it| it.files.contains(name));
    let others = BTreeSet::from_iter(left.iter().map(|it| shown(&it.path)).filter(|it| !is_the_agents(it)));
    if others.is_empty() {
        return Ok(());
    }
    Err(Code::MergeUnavailable.error(format!(
        "nothing was landed: the agent works in your own checkout, and none of its turns changed {}; commit, stash or ignore that first",
        named(&others)
    )))
}

/// The first line of the last request that changed something.
fn subject(pane: &Pane) -> String {
    let turns = pane.ended_turns();
    let changing =
        turns.iter().rev().filter(|turn| turn.span.as_ref().is_ok_and(|span| !span.files.is_empty()));
    let mut lines =
        changing.filter_map(|turn| turn.prompt.as_deref()?.lines().find(|line| !line.trim().is_empty()));
    let line = lines.find(|line| !line.starts_with("[hive]"));
    line.map_or_else(
        || format!("Work of {}", pane.state().summary().label),
        |it| plain::line(it.trim(), LONGEST_SUBJECT),
    )
}
