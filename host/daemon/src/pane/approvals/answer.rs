//! Getting an answer to the agent, once.

use std::fmt;
use std::rc::Rc;

use hive_protocol::methods::{
    ApprovalAnswer, ApprovalDecision, ApprovalKind, ApprovalOutcome, ApprovalRecord, ApprovalRequest,
};
use hive_protocol::{Code, Error, PaneId, plain};
use tokio::sync::oneshot;

use super::{Request, Ruling, cut, keys, log, standing};
use crate::base::invalid;
use crate::pane::{Offer, Pane, PaneState, Policy};

/// Limit on approvals: bytes of an answer or a reason. A longer one is refused.
const LONGEST_WORDS: usize = 8 << 10;
const LONGEST_DEVICE: usize = 100;

/// An answer that fits its request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Allow,
    /// With the reason, if one was given.
    Deny(Option<String>),
    /// The labels of choices.
    Choose(Vec<String>),
    Words(String),
}

impl Pane {
    pub async fn answer(
        self: &Rc<Self>,
        answer: ApprovalAnswer,
        caller: &Answerer,
    ) -> Result<ApprovalRecord, Error> {
        let (shown, verdict, lesson) = self.update(|state| {
            let request = state.approvals.get(&answer.id).ok_or_else(|| unknown(&answer.id))?;
            let verdict = verdict_of(&answer, &request.shown)?;
            let lesson = standing::lesson(self, state, request, &answer, caller)?;
            let request = state.approvals.get_mut(&answer.id).ok_or_else(|| unknown(&answer.id))?;
            if std::mem::replace(&mut request.is_being_answered, true) {
                return Err(Code::Conflict.error("another answer to that request is on its way"));
            }
            Ok((request.shown.clone(), verdict, lesson))
        })?;
        let via = deliver(self, &shown.id, &verdict, caller).await;
        let record = self.update(|state| {
            let request = state.approvals.get_mut(&shown.id).ok_or_else(|| unknown(&shown.id))?;
            request.is_being_answered = false;
            let (via, look) = (via?, request.sighting.take().map(|sighting| sighting.look));
            let (outcome, detail) = match &verdict {
                Verdict::Allow => (ApprovalOutcome::Allow, answer.reason.clone()),
                Verdict::Deny(reason) => (ApprovalOutcome::Deny, reason.clone()),
                Verdict::Choose(labels) => (ApprovalOutcome::Answer, Some(labels.join(", "))),
                Verdict::Words(words) => (ApprovalOutcome::Answer, Some(words.clone())),
            };
            let learnt = standing::learn(self, state, lesson);
            let caveat = learnt.as_ref().err().map(|why| format!("this once only: {why}"));
            let detail =
                caveat.into_iter().chain(detail).reduce(|caveat, detail| format!("{caveat}; {detail}"));
            let record = ApprovalRecord {
                detail: detail.map(|detail| cut(&detail, log::LONGEST_TEXT)),
                remembered: learnt == Ok(true),
                by: Some(match &answer.device {
                    Some(device) => {
                        format!("device {} through {caller}", plain::line(device, LONGEST_DEVICE))
                    }
                    None => caller.to_string(),
                }),
                via: Some(via.to_owned()),
                ..log::record(&shown, outcome)
            };
            state.approvals.close(&self.context, &record);
            state.approvals.hush(self, look);
            Ok::<_, Error>(record)
        })?;
        // A dialog, like ACP, has no place for a reason, so it follows as a prompt.
        if let (Verdict::Deny(Some(reason)), Some(keys::NAME | super::acp::NAME)) =
            (&verdict, record.via.as_deref())
            && let Err(error) = self
                .submit(Offer {
                    policy: Policy::First,
                    ..Offer::of(format!("Your last request was denied. {reason}"))
                })
                .await
        {
            tracing::warn!("the reason for a denial in pane {}: {:?}", self.id, error.code);
        }
        Ok(record)
    }
}

pub fn unknown(id: &str) -> Error {
    Code::NotFound.error(format!("no request {id:?} waits; it was answered, or has expired"))
}

/// Gives the name of the way that the answer took.
async fn deliver(
    pane: &Rc<Pane>,
    id: &str,
    verdict: &Verdict,
    caller: &Answerer,
) -> Result<&'static str, Error> {
    if let Some(route) = through_route(pane, id, verdict).await? {
        return Ok(route);
    }
    let takes_several = |it: &Request| it.shown.multiple || !it.shown.parts.is_empty();
    if !matches!(verdict, Verdict::Deny(_)) && pane.state().approvals.get(id).is_some_and(takes_several) {
        return Err(
            Code::UnsupportedCapability.error("the agent's hook has stopped waiting; answer it in the pane")
        );
    }
    let is_borne_out =
        |state: &PaneState| state.approvals.get(id).is_some_and(|it| standing::is_borne_out(state, it));
    if (caller, verdict) == (&Answerer::Rule, &Verdict::Allow) && !is_borne_out(&pane.state()) {
        return Err(Code::Conflict.error("the dialog does not show what the standing answer covers"));
    }
    keys::press(pane, id, verdict).await.map(|()| keys::NAME)
}

/// The route's name, if the agent got the answer there.
async fn through_route(pane: &Pane, id: &str, verdict: &Verdict) -> Result<Option<&'static str>, Error> {
    let (taken, was_taken) = oneshot::channel();
    let name = pane.state().approvals.get(id).and_then(|request| {
        let (route, rulings) = request.route.as_ref()?;
        rulings.send(Ruling { verdict: verdict.clone(), taken }).ok().map(|()| route.name)
    });
    let Some(name) = name else { return Ok(None) };
    Ok(was_taken.await.unwrap_or(Ok(false))?.then_some(name))
}

fn verdict_of(answer: &ApprovalAnswer, request: &ApprovalRequest) -> Result<Verdict, Error> {
    use ApprovalDecision::{Allow, Always, Deny, Never};
    let refuse = |why: String| Err(invalid(why));
    if [&answer.text, &answer.reason, &answer.prefix]
        .into_iter()
        .flatten()
        .any(|text| text.len() > LONGEST_WORDS)
    {
        return refuse(format!("an answer or a reason is {} KiB at most", LONGEST_WORDS >> 10));
    }
    if !request.answerable {
        let why = "hive cannot see that dialog's choices; answer it in the pane";
        return Err(Code::UnsupportedCapability.error(why));
    }
    let is_question = request.kind == ApprovalKind::Question;
    let is_blank = |text: &String| hive_term::keys::clean(text).trim().is_empty();
    match (answer.decision, &answer.choices[..], &answer.text) {
        (Some(Allow | Always | Never), [], None) if is_question => {
            refuse(format!("that is a question, which takes a choice or `deny`; {}", offer(request)))
        }
        (Some(Always | Never), [], None) if request.tool.is_none() => {
            refuse("it is not known which tool asks, so nothing can be remembered; use allow or deny".into())
        }
        (Some(Allow | Always), [], None) => Ok(Verdict::Allow),
        (Some(Deny | Never), [], None) => Ok(Verdict::Deny(answer.reason.clone().filter(|it| !is_blank(it)))),
        (None, words, _) if !request.parts.is_empty() => {
            let is_usable = |text: &String| !is_blank(text) && text.len() <= LONGEST_WORDS;
            match words.len() == request.parts.len() && words.iter().all(is_usable) && answer.text.is_none() {
                true => Ok(Verdict::Choose(words.to_vec())),
                false => refuse(format!(
                    "that request asks {} questions; give a choice for each",
                    request.parts.len()
                )),
            }
        }
        (None, [_, _, ..], None) if !request.multiple => refuse("that request takes one choice".into()),
        (None, wanted @ [_, ..], None) => {
            let label = |wanted: &String| {
                let by_label = || request.choices.iter().find(|it| it.label.eq_ignore_ascii_case(wanted));
                let choice = request.choices.iter().find(|it| it.id == *wanted).or_else(by_label);
                let unknown = || format!("{wanted:?} is not a choice; {}", offer(request));
                choice.map(|choice| choice.label.clone()).ok_or_else(|| invalid(unknown()))
            };
            wanted.iter().map(label).collect::<Result<_, _>>().map(Verdict::Choose)
        }
        (None, [], Some(_)) if !request.free_text => {
            refuse(format!("that request takes no words; {}", offer(request)))
        }
        (None, [], Some(words)) if is_blank(words) => refuse("the answer is empty".into()),
        (None, [], Some(words)) => Ok(Verdict::Words(words.clone())),
        _ => refuse("give exactly one of a decision, choices and words".into()),
    }
}

pub(super) fn offer(request: &ApprovalRequest) -> String {
    let choices: Vec<_> = request.choices.iter().map(|it| format!("{} ({})", it.id, it.label)).collect();
    match choices.is_empty() {
        true => "it offers no choices".to_owned(),
        false => format!("it offers {}", choices.join(", ")),
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answerer {
    Pane(PaneId),
    Token(String),
    Process(u32),
    /// An earlier `always` or `never`.
    Rule,
}

impl fmt::Display for Answerer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Answerer::Pane(pane) => write!(formatter, "pane {pane}"),
            Answerer::Token(id) => write!(formatter, "token {id}"),
            Answerer::Process(pid) => write!(formatter, "process {pid}"),
            Answerer::Rule => write!(formatter, "rule"),
        }
    }
}
