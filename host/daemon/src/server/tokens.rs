//! Delegated authority. Tokens live only in memory, and of a secret only its digest is kept.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use hive_protocol::access::{PANE_KEYS, Reach};
use hive_protocol::frame::Event;
use hive_protocol::methods::{NewToken, TokenSummary};
use hive_protocol::registry::{Contract, Scope};
use hive_protocol::{Code, Error, PaneId, PaneRef};
use serde::Deserialize;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tokio::sync::watch;
use tokio::time::Instant;

use super::listener::Door;
use crate::base::random;
use crate::fleet::Fleet;

/// Limit on UHP: tokens. More are refused.
pub const CAPACITY: usize = 64;
/// Git runs the programs that a repository's settings name, and a container can often write those settings.
const RUNS_GIT: [&str; 5] = ["diff.", "files.", "git.", "search.query", "worktree."];

#[derive(Default)]
pub struct Tokens(RefCell<Vec<Rc<Token>>>);

pub struct Token {
    pub summary: TokenSummary,
    digest: [u8; 32],
    /// Both clocks count: one can be set back, and the other stands still while the machine sleeps.
    expiry: (SystemTime, Instant),
    revoked: watch::Sender<bool>,
    /// The token that made it, and whose end is its own.
    maker: Option<Rc<Token>>,
}

impl Tokens {
    pub fn create(
        &self,
        scopes: Vec<Scope>,
        panes: Option<Vec<PaneId>>,
        life: Duration,
        maker: Option<Rc<Token>>,
    ) -> Result<NewToken, Error> {
        if self.live().len() >= CAPACITY {
            return Err(Code::LimitExceeded.error(format!("there are {CAPACITY} tokens already")));
        }
        let expiry = (SystemTime::now() + life, Instant::now() + life);
        let expires_at = expiry.0.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let summary = TokenSummary { id: format!("token_{}", random::hex()), scopes, expires_at, panes };
        let secret = format!("luv_tok_{}", random::hex());
        let (digest, revoked) = (Sha256::digest(&secret).into(), watch::Sender::new(false));
        self.0.borrow_mut().push(Rc::new(Token { summary: summary.clone(), digest, expiry, revoked, maker }));
        Ok(NewToken { summary, token: secret })
    }

    pub fn live(&self) -> Vec<Rc<Token>> {
        let mut tokens = self.0.borrow_mut();
        tokens.extract_if(.., |token| !token.is_live()).for_each(|token| token.revoke());
        tokens.clone()
    }

    /// Ends a token and those that it made. False if there is no such token.
    pub fn revoke(&self, id: &str) -> bool {
        let found = self.live().into_iter().find(|token| token.summary.id == id);
        found.iter().for_each(|token| token.revoke());
        // This sweep is what wakes the streams of the others.
        self.live();
        found.is_some()
    }

    pub fn find(&self, secret: &str) -> Option<Rc<Token>> {
        let digest: [u8; 32] = Sha256::digest(secret).into();
        self.live().into_iter().find(|token| token.digest.ct_eq(&digest).into())
    }
}

impl Token {
    fn revoke(&self) {
        self.revoked.send_replace(true);
    }

    pub fn time_left(&self) -> Duration {
        let by_the_wall = self.expiry.0.duration_since(SystemTime::now()).unwrap_or_default();
        by_the_wall.min(self.expiry.1 - Instant::now())
    }

    pub fn is_live(&self) -> bool {
        !*self.revoked.borrow()
            && !self.time_left().is_zero()
            && self.maker.as_ref().is_none_or(|it| it.is_live())
    }

    pub async fn ended(&self) {
        let mut revoked = self.revoked.subscribe();
        let _ = tokio::time::timeout_at(self.expiry.1, revoked.wait_for(|revoked| *revoked)).await;
    }

    /// Also replaces each pane's name by its id, so that the method acts on the pane that was checked.
    pub fn authorize(
        &self,
        fleet: &Fleet,
        door: Door,
        contract: &Contract,
        params: &mut Map<String, Value>,
    ) -> Result<(), Error> {
        let forbid = |reason: &str| Code::Forbidden.error(format!("{}: {reason}", contract.method));
        if !contract.admits(&self.summary.scopes) {
            return Err(forbid(&format!("the token lacks the scope `{}`", contract.scope)));
        }
        if door == Door::Token
            && RUNS_GIT.iter().any(|prefix| contract.method.starts_with(prefix))
            && !self.summary.scopes.iter().any(|&held| held == contract.scope || held == Scope::All)
        {
            return Err(forbid("it runs Git, for which this socket demands the scope `workspace`"));
        }
        let Some(panes) = &self.summary.panes else { return Ok(()) };
        let keys = match contract.reach() {
            Reach::Open => return Ok(()),
            Reach::Denied => return Err(forbid("a token that is limited to some panes cannot call this")),
            Reach::Pane(keys) => keys,
        };
        if keys.iter().all(|key| params.get(*key).is_none_or(Value::is_null)) {
            return Err(forbid(&format!("with this token, `{}` must name the pane", keys[0])));
        }
        for (key, value) in
            params.iter_mut().filter(|(key, value)| PANE_KEYS.contains(&key.as_str()) && !value.is_null())
        {
            let named = PaneRef::deserialize(&*value).ok();
            let id =
                named.and_then(|named| PaneId::parse(&named.0).or_else(|| Some(fleet.find(&named).ok()?.id)));
            // A pane that does not exist gets the same answer as another's.
            let id = id.filter(|id| panes.contains(id));
            *value = id
                .ok_or_else(|| forbid(&format!("`{key}` names none of the token's panes")))?
                .to_string()
                .into();
        }
        Ok(())
    }

    /// A token that is limited to some panes sees the events that name those and no other.
    pub fn sees(&self, event: &Event) -> bool {
        let Some(panes) = &self.summary.panes else { return true };
        let named = ["pane", "pane_id", "with"].iter().filter_map(|key| event.data.get(key));
        let mut named = named.map(PaneId::deserialize).peekable();
        named.peek().is_some() && named.all(|id| id.is_ok_and(|id| panes.contains(&id)))
    }
}
