use std::rc::Rc;

use hive_protocol::Error;
use hive_protocol::methods::*;

use super::{Found, MOST_MATCHES, Needle};
use crate::base::{Room, invalid};
use crate::features::{Handle, search};
use crate::fleet::{Caller, Fleet};

/// Limit on UHP: bytes of a search's query. A longer one is refused.
const LONGEST_QUERY: usize = 256;
const DEFAULT_LIMIT: usize = 50;

fn needle(query: &str, is_case_sensitive: bool) -> Result<Needle, Error> {
    if query.trim().is_empty() || query.len() > LONGEST_QUERY {
        return Err(invalid(format!("a query has some text, and {LONGEST_QUERY} bytes at most")));
    }
    Ok(Needle::new(query, is_case_sensitive))
}

impl Handle<Fleet> for Search {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<OutputMatches, Error> {
        let needle = needle(&self.query, self.case_sensitive)?;
        let Found { matches, total, is_partial } =
            call.while_connected(search::output(fleet, &needle)).await?;
        let matches = Room::of_frame().keep(matches);
        Ok(OutputMatches { query: self.query, total, shown: matches.len(), partial: is_partial, matches })
    }
}

impl Handle<Fleet> for SearchCapabilities {
    async fn handle(self, _: &Rc<Fleet>, _: &impl Caller) -> Result<SearchAbilities, Error> {
        use SearchKind::{File, Output, Pane, Tab, Workspace};
        Ok(SearchAbilities {
            scopes: vec![SearchScope::All, SearchScope::Navigate, SearchScope::Files, SearchScope::Output],
            kinds: vec![Workspace, Tab, Pane, File, Output],
            max_query_bytes: LONGEST_QUERY,
            max_results: MOST_MATCHES,
            all_sessions: false,
        })
    }
}

impl Handle<Fleet> for SearchQuery {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<SearchResults, Error> {
        let (needle, limit) =
            (needle(&self.query, self.case_sensitive)?, self.limit.unwrap_or(DEFAULT_LIMIT));
        if !(1..=MOST_MATCHES).contains(&limit) {
            return Err(invalid(format!("`limit` is from 1 to {MOST_MATCHES}")));
        }
        let covers = |scope| self.scope == scope || self.scope == SearchScope::All;
        let mut found = Found { is_partial: self.all_sessions, ..Found::default() };
        if covers(SearchScope::Navigate) {
            found.add(search::places(fleet, &needle));
        }
        if covers(SearchScope::Files) {
            let names = search::file_names(fleet, &needle, call.git_environment(None));
            found.add(call.while_connected(names).await?);
        }
        if covers(SearchScope::Output) {
            found.add(call.while_connected(search::output_results(fleet, &needle)).await?);
        }
        let matches = Room::of_frame().keep(found.matches.into_iter().take(limit));
        let (query, scope) = (self.query, self.scope);
        Ok(SearchResults {
            query,
            scope,
            total: found.total,
            shown: matches.len(),
            partial: found.is_partial,
            matches,
        })
    }
}

impl Handle<Fleet> for SearchActivate {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<Done, Error> {
        let SearchTarget { workspace_id, tab_id, pane, .. } = self.target;
        let pane = {
            let layout = fleet.layout();
            match self.kind {
                SearchKind::Workspace | SearchKind::File => {
                    let which = WhichWorkspace { workspace: None, workspace_id };
                    layout.workspaces[layout.select_named_workspace(&which)?].focused()
                }
                SearchKind::Tab => {
                    let which = WhichTab { workspace: WhichWorkspace::default(), tab: None, tab_id };
                    layout.tab(layout.select_named_tab(&which)?).focus
                }
                SearchKind::Pane | SearchKind::Output => {
                    let pane = pane.ok_or_else(|| invalid("the target has no `pane`"))?;
                    layout.locate(pane).map(|_| pane)?
                }
            }
        };
        fleet.focus(pane);
        Ok(Done {})
    }
}
