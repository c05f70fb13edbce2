//! Starting an agent by typing its command into a shell.

use std::rc::Rc;
use std::time::Duration;

use hive_catalog::{Launch, Wish};
use hive_core::plain;
use hive_protocol::methods::{AgentStart, AgentStarted, Origin};
use hive_protocol::{Code, Error};
use tokio::time::Instant;

use super::patience;
use crate::base::{invalid, random};
use crate::fleet::{Caller, NewPane, Placement, limits};
use crate::pane::{Pane, PaneState, name};
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

const DEFAULT_START_S: f64 = 30.0;
/// Limit on UHP: arguments of `agent.start`. More are refused.
const MAX_ARGUMENTS: usize = 64;
/// Limit on UHP: characters of an argument of `agent.start`. A longer one is refused.
const LONGEST_ARGUMENT: usize = 4096;
/// Limit on UHP: bytes of the line that `agent.start` types into a shell without bracketed paste. A longer
/// one is refused.
///
/// The kernel cuts a longer line short, unless the shell edits lines itself.
const LONGEST_PLAIN_LINE: usize = 4000;
const SHELL_START: Duration = Duration::from_secs(5);

impl Serve for AgentStart {
    async fn serve(self, call: &Call<'_>) -> Result<AgentStarted, Error> {
        check(&self)?;
        let deadline = Instant::now() + patience(self.timeout_s, DEFAULT_START_S)?;
        let anchor = call.fleet.find_or_focused(self.pane.as_ref().or(self.anchor.as_ref()))?;
        let cwd = anchor.state().existing_folder();
        let registry = call.fleet.fresh_registry_in(&cwd);
        let chosen = registry.choose(&Wish { agent: Some(&self.kind), ..Wish::default() });
        let chosen = chosen.map_err(|error| Code::UnsupportedAgent.error(error.to_string()))?;
        let launch = Launch { args: self.args, new_session: Some(random::uuid()), ..Launch::default() };
        let launch = chosen.complete(launch).map_err(|error| invalid(error.to_string()))?;
        let invocation = chosen.invocation(&launch).map_err(|error| invalid(error.to_string()))?;
        let line = command_line(&invocation.env, &invocation.argv);

        let pane = if self.pane.is_some() {
            anchor.recognise();
            if !anchor.state().is_free_shell() || anchor.waits.starts.count() > 0 {
                return Err(
                    Code::AgentPaneBusy.error(format!("pane {} is no shell at its prompt", anchor.id))
                );
            }
            check_fits(&anchor, &line)?;
            let caller = call.complete(Origin::default()).parent;
            limits::admit_start(call.fleet, caller)?;
            if let Some(lineage) = limits::lineage_under(call.fleet, caller) {
                anchor.put_under(caller, lineage)?;
            }
            call.fleet.rename(&anchor, Some(self.name.clone()))?;
            anchor
        } else {
            let placement = Placement::Beside(anchor.id, self.direction.unwrap_or_default());
            let shell = NewPane { name: Some(self.name.clone()), ..NewPane::shell(cwd, placement, false) };
            let pane = call.launch(shell).await?;
            pane.within(SHELL_START, |state| !state.screen().text().is_empty()).await?;
            if let Err(error) = check_fits(&pane, &line) {
                pane.close().await;
                return Err(error);
            }
            pane
        };
        let _place = pane.waits.starts.join();
        pane.start_in_shell(&line, invocation.session).await?;
        let is_detected =
            |state: &PaneState| state.running().is_some_and(|it| it.entry.id() == chosen.entry.id());
        let settled =
            pane.until(Some(deadline), |state| (is_detected(state) || state.exit().is_some()).then_some(()));
        call.while_connected(settled).await?;
        let state = pane.state();
        let (ready, status) = (is_detected(&state), state.status_word().to_owned());
        Ok(AgentStarted { name: self.name, kind: self.kind, pane: pane.id, ready, status })
    }
}

fn check(request: &AgentStart) -> Result<(), Error> {
    if request.pane.is_some() && request.anchor.is_some() {
        return Err(invalid("give `pane` or `anchor`, not both"));
    }
    // A line editor would act on any control character, even within quotes.
    let is_bad = |it: &String| it.chars().count() > LONGEST_ARGUMENT || it.contains(plain::steers);
    if request.args.len() > MAX_ARGUMENTS || request.args.iter().any(is_bad) {
        return Err(invalid(format!(
            "`args` is up to {MAX_ARGUMENTS} words of {LONGEST_ARGUMENT} characters, with no control character"
        )));
    }
    name::check_word("name", &request.name)
}

fn check_fits(shell: &Rc<Pane>, line: &str) -> Result<(), Error> {
    if line.len() > LONGEST_PLAIN_LINE && !shell.state().screen().modes.bracketed_paste {
        return Err(invalid(format!(
            "this shell takes {LONGEST_PLAIN_LINE} bytes a line; `agent.spawn` needs no shell"
        )));
    }
    Ok(())
}

fn command_line(env: &[(String, String)], argv: &[String]) -> String {
    let settings = env.iter().map(|(name, value)| format!("{name}={value}"));
    let words =
        (!env.is_empty()).then(|| "env".to_owned()).into_iter().chain(settings).chain(argv.iter().cloned());
    words.map(|word| quoted(&word)).collect::<Vec<_>>().join(" ")
}

/// Backslashes go outside the quotes, where fish reads them as other shells do.
fn quoted(word: &str) -> String {
    let escape = |it: char| if matches!(it, '\'' | '\\') { format!("'\\{it}'") } else { it.into() };
    format!("'{}'", word.chars().map(escape).collect::<String>())
}
