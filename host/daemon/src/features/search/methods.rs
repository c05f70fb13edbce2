use hive_protocol::methods::{
    Done, OutputMatches, Search, SearchAbilities, SearchActivate, SearchCapabilities, SearchKind,
    SearchQuery, SearchResults, SearchScope, SearchTarget, WhichTab, WhichWorkspace,
};
use hive_protocol::{Code, Error};

use super::{Found, MOST_MATCHES, Needle};
use crate::base::fit::Room;
use crate::features::search;
use crate::server::connection::Call;
use crate::server::methods::Serve;

const LONGEST_QUERY: usize = 256;
const DEFAULT_LIMIT: usize = 50;

fn needle(query: &str, is_case_sensitive: bool) -> Result<Needle, Error> {
    if query.trim().is_empty() || query.len() > LONGEST_QUERY {
        return Err(
            Code::InvalidRequest.error(format!("a query has some text, and {LONGEST_QUERY} bytes at most"))
        );
    }
    Ok(Needle::new(query, is_case_sensitive))
}

impl Serve for Search {
    async fn serve(self, call: &Call<'_>) -> Result<OutputMatches, Error> {
        let needle = needle(&self.query, self.case_sensitive)?;
        let Found { matches, total, is_partial } =
            call.while_connected(search::output(call.daemon, &needle)).await?;
        let matches = Room::of_frame().keep(matches);
        Ok(OutputMatches { query: self.query, total, shown: matches.len(), partial: is_partial, matches })
    }
}

impl Serve for SearchCapabilities {
    async fn serve(self, _: &Call<'_>) -> Result<SearchAbilities, Error> {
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

impl Serve for SearchQuery {
    async fn serve(self, call: &Call<'_>) -> Result<SearchResults, Error> {
        let (needle, limit) =
            (needle(&self.query, self.case_sensitive)?, self.limit.unwrap_or(DEFAULT_LIMIT));
        if !(1..=MOST_MATCHES).contains(&limit) {
            return Err(Code::InvalidRequest.error(format!("`limit` is from 1 to {MOST_MATCHES}")));
        }
        let covers = |scope| self.scope == scope || self.scope == SearchScope::All;
        let mut found = Found { is_partial: self.all_sessions, ..Found::default() };
        if covers(SearchScope::Navigate) {
            found.add(search::places(call.daemon, &needle));
        }
        if covers(SearchScope::Files) {
            let names = search::file_names(call.daemon, &needle, call.git_environment(None));
            found.add(call.while_connected(names).await?);
        }
        if covers(SearchScope::Output) {
            found.add(call.while_connected(search::output_results(call.daemon, &needle)).await?);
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

impl Serve for SearchActivate {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let SearchTarget { workspace_id, tab_id, pane, .. } = self.target;
        let pane = {
            let layout = call.daemon.layout.borrow();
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
                    let pane = pane.ok_or_else(|| Code::InvalidRequest.error("the target has no `pane`"))?;
                    layout.locate(pane).map(|_| pane)?
                }
            }
        };
        call.daemon.focus(pane);
        Ok(Done {})
    }
}
