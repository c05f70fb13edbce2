//! `hive uhp token`.

use clap::Subcommand;
use hive_protocol::PaneRef;
use hive_protocol::methods::{TokenSummary, UhpTokenCreate, UhpTokenList, UhpTokenRevoke};
use hive_protocol::registry::Scope;
use serde_json::json;

use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output, table};

#[derive(Subcommand)]
pub enum Verb {
    /// Print a new token's secret, for HIVE_TOKEN
    Create {
        /// read, workspace, agent, terminal, admin or all
        #[arg(long, alias = "scopes", required = true, value_delimiter = ',', value_parser = parse_scope)]
        scope: Vec<Scope>,
        /// How long it lives, up to 24h; a bare number is seconds [default: 1h]
        #[arg(long, value_name = "DURATION", value_parser = crate::time::seconds)]
        ttl: Option<u64>,
        /// Limit it to these panes
        #[arg(long, alias = "panes", value_delimiter = ',')]
        pane: Vec<String>,
    },
    /// List the live tokens, without their secrets
    List,
    /// End a token, with its streams and waits
    Revoke {
        /// A token's id, as `hive uhp token list` shows it
        id: String,
    },
}

impl Verb {
    pub fn run(self, output: Output) -> Outcome {
        let host = Host::find()?;
        match self {
            Verb::Create { scope, ttl, pane } => {
                let panes = (!pane.is_empty()).then(|| pane.into_iter().map(PaneRef).collect());
                let created = host.call(&UhpTokenCreate { scopes: scope, ttl_s: ttl, panes })?;
                output.remark(&format!("{} lives until {}", created.summary.id, expiry(&created.summary)));
                output.result(json!(created), || created.token.clone())
            }
            Verb::List => {
                let list = host.call(&UhpTokenList {})?;
                output.result(json!(list), || match list.tokens.is_empty() {
                    true => "there is no token".to_owned(),
                    false => {
                        let head = ["ID", "SCOPES", "PANES", "EXPIRES"].map(str::to_owned);
                        table([head].into_iter().chain(list.tokens.iter().map(row)))
                    }
                })
            }
            Verb::Revoke { id } => match host.call(&UhpTokenRevoke { id })? {
                answer if answer.revoked => output.result(json!(answer), || format!("revoked {}", answer.id)),
                // What was given may be a secret, so it is not repeated.
                _ => Err(Failure::new("NOT_FOUND", "no live token has that id; see `hive uhp token list`")),
            },
        }
    }
}

fn parse_scope(text: &str) -> Result<Scope, serde_json::Error> {
    serde_json::from_value(text.trim().to_lowercase().into())
}

fn row(token: &TokenSummary) -> [String; 4] {
    [
        token.id.clone(),
        commas(&token.scopes),
        token.panes.as_deref().map_or("all".to_owned(), commas),
        expiry(token),
    ]
}

fn commas(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

fn expiry(token: &TokenSummary) -> String {
    jiff::Timestamp::from_second(token.expires_at as i64).unwrap_or(jiff::Timestamp::MAX).to_string()
}
