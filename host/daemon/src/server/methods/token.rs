use std::time::Duration;

use hive_protocol::methods::*;
use hive_protocol::registry::Scope;
use hive_protocol::{Code, Error, Method, PaneId, PaneRef};

use crate::server::connection::Call;
use crate::server::dispatch::Serve;
use crate::server::tokens::CAPACITY;

const DEFAULT_LIFE_S: u64 = 3600;
/// Limit on UHP: seconds of a token's `ttl_s`. More are refused.
const LONGEST_LIFE_S: u64 = 86_400;

impl Serve for UhpTokenCreate {
    async fn serve(self, call: &Call<'_>) -> Result<NewToken, Error> {
        let seconds = self.ttl_s.unwrap_or(DEFAULT_LIFE_S);
        if !(1..=Scope::ALL.len()).contains(&self.scopes.len()) {
            return Err(Self::CONTRACT.refuse_params("`scopes` must name 1 to 8 scopes"));
        }
        if !(1..=LONGEST_LIFE_S).contains(&seconds) {
            return Err(Self::CONTRACT.refuse_params(format!("`ttl_s` must be 1 to {LONGEST_LIFE_S}")));
        }
        let mut life = Duration::from_secs(seconds);
        // A token that is limited to some panes never gets here.
        if let Some(parent) = &call.token {
            let held = &parent.summary.scopes;
            if let Some(scope) =
                self.scopes.iter().find(|it| !held.contains(it) && !held.contains(&Scope::All))
            {
                return Err(
                    Code::Forbidden.error(format!("the token cannot grant `{scope}`, which it lacks"))
                );
            }
            life = life.min(parent.time_left());
        }
        let panes = self.panes.map(|panes| resolve(call, &panes)).transpose()?;
        call.daemon.tokens.create(self.scopes, panes, life, call.token.clone())
    }
}

fn resolve(call: &Call<'_>, panes: &[PaneRef]) -> Result<Vec<PaneId>, Error> {
    if panes.is_empty() {
        return Err(UhpTokenCreate::CONTRACT.refuse_params("`panes` must name a pane, or be left out"));
    }
    let mut ids =
        panes.iter().map(|pane| Ok(call.fleet.find(pane)?.id)).collect::<Result<Vec<_>, Error>>()?;
    ids.sort_unstable();
    ids.dedup();
    Ok(ids)
}

impl Serve for UhpTokenList {
    async fn serve(self, call: &Call<'_>) -> Result<TokenList, Error> {
        let tokens = call.daemon.tokens.live().iter().map(|token| token.summary.clone()).collect();
        Ok(TokenList { tokens, capacity: CAPACITY })
    }
}

impl Serve for UhpTokenRevoke {
    async fn serve(self, call: &Call<'_>) -> Result<TokenRevoked, Error> {
        Ok(TokenRevoked { revoked: call.daemon.tokens.revoke(&self.id), id: self.id })
    }
}
