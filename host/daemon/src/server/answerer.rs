//! Who gives an answer, judged by the process at the other end of the socket.

use std::rc::Rc;

use hive_os::process;
use hive_protocol::{Code, Error};

use super::connection::Call;
use crate::fleet::Fleet;
use crate::pane::Pane;
use crate::pane::approvals::Answerer;

/// Panes that start panes go no deeper than this.
const MOST_PARENTS: usize = 64;

/// Refuses the agent of `asker`, what it runs, and the panes that it opened.
pub fn judge(call: &Call<'_>, asker: &Rc<Pane>) -> Result<Answerer, Error> {
    let token = call.token.as_ref().map(|token| Answerer::Token(token.summary.id.clone()));
    // A process that has left no longer shows where it came from.
    let peer = call.peer().map(Peer::of).filter(|peer| process::facts(peer.line[0]).is_some());
    let Some(peer) = peer else {
        let unknown = || Code::Forbidden.error("the process that answers cannot be identified");
        return token.filter(|_| call.peer().is_none()).ok_or_else(unknown);
    };
    let home =
        call.fleet.panes().into_iter().filter(|pane| peer.is_in(pane)).min_by_key(|it| peer.distance_to(it));
    let parent = |pane: &Rc<Pane>| call.fleet.pane(pane.state().record().parent?);
    let mut openers = std::iter::successors(home.clone(), parent).take(MOST_PARENTS);
    // What the shell around an agent started before that agent is not the agent's doing.
    let began = asker.state().running().map(|resident| resident.started);
    let is_its_own = |pane: Rc<Pane>| {
        pane.state().record().parent == Some(asker.id) && Some(pane.state().record().created) >= began
    };
    if peer.is_agent_of(call.fleet, asker) || openers.any(is_its_own) {
        let why =
            format!("nobody approves their own request: this comes from the agent of pane {}", asker.id);
        return Err(Code::Forbidden.error(why));
    }
    Ok(token.or(home.map(|pane| Answerer::Pane(pane.id))).unwrap_or(Answerer::Process(peer.line[0])))
}

struct Peer {
    /// The process, its parent, and so on.
    line: Vec<u32>,
    terminal: Option<i64>,
}

impl Peer {
    fn of(pid: u32) -> Peer {
        Peer { line: [vec![pid], process::ancestors(pid)].concat(), terminal: process::terminal(pid) }
    }

    fn distance_to(&self, pane: &Pane) -> usize {
        let holder = pane.state().hello().map(|hello| hello.holder_pid);
        self.line.iter().position(|pid| Some(*pid) == holder).unwrap_or(usize::MAX)
    }

    /// An orphan has lost its ancestors, but keeps its terminal unless it starts a session of its own.
    fn is_in(&self, pane: &Pane) -> bool {
        let terminal = pane.state().root().and_then(|root| process::terminal(root.pid));
        self.distance_to(pane) != usize::MAX || (terminal.is_some() && terminal == self.terminal)
    }

    /// The pane's variables can only count against a caller, never for it.
    fn has_variables_of(&self, fleet: &Fleet, pane: &Pane) -> bool {
        fleet.pane_of(&process::environment(self.line[0])) == Some(pane.id)
    }

    fn is_agent_of(&self, fleet: &Fleet, pane: &Pane) -> bool {
        let state = pane.state();
        let Some(resident) = state.running() else { return false };
        // A shell pane also holds what the person started there earlier, such as a server for the web page.
        let is_newer = process::facts(self.line[0]).is_some_and(|it| resident.started <= it.started.into());
        resident.pid.is_some_and(|pid| self.line.contains(&pid))
            || (is_newer && (self.is_in(pane) || self.has_variables_of(fleet, pane)))
    }
}
