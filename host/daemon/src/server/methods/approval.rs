//! Listing and answering what agents ask.

use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::*;
use hive_protocol::{Code, Error, PaneId, PaneRef, frame};
use serde_json::Value;
use tokio::time::Instant;

use crate::base::invalid;
use crate::pane::approvals::{self, log};
use crate::pane::{Pane, PaneState};
use crate::server::answerer;
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

/// A dialog becomes a request once it has settled, so a caller that has just seen `blocked` waits for that.
const SETTLING: Duration = Duration::from_secs(3);
const USUAL_LIMIT: usize = 100;
/// What is left of each text when all of them do not fit a frame.
const SHORT_TEXT: usize = 4 << 10;
const ROOM: usize = frame::MAX_BYTES - 4096;

fn chosen(call: &Call<'_>, pane: Option<&PaneRef>) -> Result<Vec<Rc<Pane>>, Error> {
    pane.map_or_else(|| Ok(call.fleet.panes()), |pane| Ok(vec![call.fleet.find(pane)?]))
}

impl Serve for ApprovalList {
    async fn serve(self, call: &Call<'_>) -> Result<ApprovalRequests, Error> {
        let panes = chosen(call, self.pane.as_ref())?;
        let is_listed = |state: &PaneState| {
            let is_blocked = state.running().is_some() && state.status() == Some(AgentStatus::Blocked);
            let is_drawing =
                state.approvals().awaits_dialog() && state.running().is_some_and(|it| it.verdict().settling);
            (!is_blocked || (state.approvals().list().next().is_some() && !is_drawing)).then_some(())
        };
        let deadline = Instant::now() + SETTLING;
        for pane in &panes {
            let _ = pane.until(Some(deadline), is_listed).await;
        }
        let mut requests = Vec::new();
        panes.iter().for_each(|pane| requests.extend(pane.state().approvals().list().cloned()));
        requests.sort_by_key(|request| request.asked_ms);
        if frame::encode(&requests).len() > ROOM {
            requests.iter_mut().for_each(|request| request.input = Value::Null);
        }
        if frame::encode(&requests).len() > ROOM {
            for request in requests.iter_mut().filter(|request| request.text.len() > SHORT_TEXT) {
                request.text.truncate(request.text.floor_char_boundary(SHORT_TEXT));
                (request.cut, request.always, request.prefixes) = (true, None, Vec::new());
            }
        }
        Ok(ApprovalRequests { requests })
    }
}

impl Serve for ApprovalAnswer {
    async fn serve(self, call: &Call<'_>) -> Result<ApprovalRecord, Error> {
        let panes = call.fleet.panes();
        let pane =
            panes.iter().find(|pane| pane.state().approvals().list().any(|request| request.id == self.id));
        let pane = pane.ok_or_else(|| approvals::unknown(&self.id))?;
        let caller = answerer::judge(call, pane)?;
        pane.answer(self, &caller).await
    }
}

impl Serve for ApprovalStanding {
    async fn serve(self, call: &Call<'_>) -> Result<StandingAnswers, Error> {
        let mut answers = Vec::new();
        chosen(call, self.pane.as_ref())?
            .iter()
            .for_each(|pane| answers.extend(pane.state().approvals().standing()));
        Ok(StandingAnswers { answers })
    }
}

impl Serve for ApprovalWithdraw {
    async fn serve(self, call: &Call<'_>) -> Result<StandingAnswer, Error> {
        let found = call.fleet.panes().into_iter().find_map(|pane| {
            let answer = pane.state().approvals().standing().find(|answer| answer.id == self.id)?;
            Some((pane, answer))
        });
        let unknown = || Code::NotFound.error(format!("no standing answer has the id {:?}", self.id));
        let (pane, answer) = found.ok_or_else(unknown)?;
        answerer::judge(call, &pane)?;
        pane.withdraw_answer(&self.id).map(|()| answer)
    }
}

impl Serve for ApprovalLog {
    async fn serve(self, call: &Call<'_>) -> Result<ApprovalRecords, Error> {
        let limit = self.limit.unwrap_or(USUAL_LIMIT);
        if limit > log::KEPT as usize {
            return Err(invalid(format!("`limit` is {} at most", log::KEPT)));
        }
        let id =
            |pane| call.fleet.find(pane).map(|it| it.id).or_else(|error| PaneId::parse(&pane.0).ok_or(error));
        let pane = self.pane.as_ref().map(id).transpose()?;
        let mut decisions = log::all(&call.fleet.store)?;
        decisions.retain(|decision| pane.is_none_or(|pane| decision.pane == pane));
        decisions.drain(..decisions.len().saturating_sub(limit));
        Ok(ApprovalRecords { decisions })
    }
}
