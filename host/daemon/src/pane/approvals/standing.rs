//! Answers that stand for a pane's later requests.

use std::rc::Rc;

use hive_protocol::methods::{
    ApprovalAnswer, ApprovalCover, ApprovalCoverKind as Kind, ApprovalDecision, ApprovalKind, StandingAnswer,
};
use hive_protocol::{Error, Event};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::deed::{self, Deed};
use super::quotation::Quotation;
use super::user_rules::{self, Subject};
use super::{Answerer, LONGEST_LABEL, Request, Terms, cut, prefix, screen, tools};
use crate::base::invalid;
use crate::pane::setup::Site;
use crate::pane::{Pane, PaneState};

/// Limit on approvals: `always` answers of a pane. The oldest go.
const MOST_GRANTS: usize = 256;

/// What one `always` allows.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Grant {
    agent: String,
    tool: String,
    pub covers: ApprovalCover,
    /// Of what a later request must have in common with the first.
    digest: String,
}

fn digest(parts: &[&str]) -> String {
    Sha256::digest(json!(parts).to_string()).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// What `always` would allow, or why nothing can be remembered.
pub(super) fn offer(pane: &Pane, state: &PaneState, request: &Request) -> Result<Grant, String> {
    let tool = request.tool.as_ref().filter(|_| request.shown.kind == ApprovalKind::Permission);
    let (tool, resident) = tool.zip(state.running()).ok_or("it is not known which tool asks")?;
    let site = Site::of(state).ok_or("the agent's folder and variables cannot be read")?;
    let (dialog, deed) = (&resident.entry.agent.dialog, request.deed(state));
    let said = screen::dialog_of(state, request).map(|it| Quotation::of(&it.text));
    if deed.is_cut() {
        return Err("a part of the request is missing".into());
    }
    if said.is_some_and(|said| dialog.insists.iter().any(|words| said.contains(words))) {
        return Err("the agent's own settings say to ask".into());
    }
    let purpose = deed::purpose(&tool.name, dialog, resident.bridge.is_some());
    user_rules::objection(&Subject { tool: &tool.name, purpose, deed: &deed }, dialog, &site)
        .map_or(Ok(()), Err)?;
    let (kind, value, digest) = match &deed {
        Deed::Run { command, setting } => {
            (Kind::Command, cut(command, LONGEST_LABEL), digest(&[command, setting]))
        }
        Deed::Files(paths) => {
            let mut guarded = site.guarded(pane, state);
            guarded.add(user_rules::files(dialog, &site));
            if let Some(path) = paths.iter().find(|path| !site.holds(path, &guarded)) {
                return Err(format!(
                    "{path:?} is outside the pane's folder, or could be run or obeyed later"
                ));
            }
            let folder = site.folder.display().to_string();
            (Kind::Folder, folder.clone(), digest(&[&folder]))
        }
        Deed::Other(input) => (Kind::Input, cut(input, LONGEST_LABEL), digest(&[input, &tool.summary])),
        Deed::Unknown => return Err("the tool's input is not known".into()),
    };
    let (agent, tool) = (resident.entry.id().to_owned(), tool.name.clone());
    Ok(Grant { agent, tool, covers: ApprovalCover { kind, value }, digest })
}

/// Whether a standing answer allows the request or denies it.
pub(super) fn ruling(pane: &Pane, state: &PaneState, request: &Request) -> Option<bool> {
    let tool = &request.tool.as_ref().filter(|_| request.shown.kind == ApprovalKind::Permission)?.name;
    let (agent, terms) = (&state.running()?.entry.agent, &state.approvals.terms);
    let is_for_it = |id: &str, name: &str| id == agent.id && agent.dialog.is_same_tool(name, tool);
    if terms.refusals().any(|(id, name)| is_for_it(id, name)) {
        return Some(false);
    }
    let grants: Vec<_> = terms.grants.iter().filter(|grant| is_for_it(&grant.agent, &grant.tool)).collect();
    let needed = grants.first().and_then(|_| offer(pane, state, request).ok())?;
    let deed = request.deed(state);
    let covers = |grant: &&Grant| match (grant.covers.kind, &deed) {
        (Kind::Prefix, Deed::Run { command, setting }) => {
            prefix::starts(&grant.covers.value, command) && grant.digest == digest(&[setting])
        }
        (kind, _) => kind == needed.covers.kind && grant.digest == needed.digest,
    };
    grants.iter().any(covers).then_some(true)
}

/// Whether only the request's dialog tells which files it is about.
pub(super) fn needs_dialog(state: &PaneState, request: &Request) -> bool {
    let is_relative = |path: &String| !path.starts_with('/');
    destination_label(state, request).is_some()
        && matches!(request.deed(state), Deed::Files(paths) if paths.iter().any(is_relative))
}

fn destination_label<'a>(state: &'a PaneState, request: &Request) -> Option<&'a str> {
    state.running()?.entry.agent.dialog.tool(&request.tool.as_ref()?.name)?.destination.as_deref()
}

/// Keys answer whatever the screen shows, so that must be this call and could be no other.
pub(super) fn is_borne_out(state: &PaneState, request: &Request) -> bool {
    let Some((dialog, site)) = screen::dialog_of(state, request).zip(Site::of(state)) else { return false };
    let (said, own) = (Quotation::of(&dialog.text), request.deed(state));
    let files = |paths: &[String]| -> Option<Vec<_>> {
        paths.iter().map(|path| site.readings(path).map(|[.., tidy]| tidy)).collect()
    };
    let is_shown = |deed: &Deed| match deed {
        Deed::Run { command, .. } => said.shows_command(command),
        Deed::Files(paths) => files(paths).is_none_or(|files| files.iter().all(|file| said.shows_file(file))),
        Deed::Other(input) => {
            serde_json::from_str::<String>(input).ok().is_none_or(|text| said.shows_command(&text))
        }
        Deed::Unknown => true,
    };
    let is_listed = match (&own, destination_label(state, request)) {
        (Deed::Files(paths), Some(label)) => files(paths).is_some_and(|files| {
            said.lists(label, &files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>())
        }),
        _ => true,
    };
    let mut rivals = tools::quoted(state, &said).into_iter().map(|tool| tool.deed(state));
    is_shown(&own) && is_listed && !rivals.any(|rival| rival != own && is_shown(&rival))
}

/// What an answer adds to the standing ones.
pub(super) enum Lesson {
    Allow(Grant),
    Deny {
        key: String,
    },
    /// `always` was said, and counts this once, for this reason.
    Unfit(String),
    Nothing,
}

/// Comes before the answer is given, while the request is as the person saw it.
pub(super) fn lesson(
    pane: &Pane,
    state: &PaneState,
    request: &Request,
    answer: &ApprovalAnswer,
    caller: &Answerer,
) -> Result<Lesson, Error> {
    let refuse = |why: &str| Err(invalid(why));
    let grant = || match request.shown.cut {
        true => Err("a part of the request is missing".to_owned()),
        false => offer(pane, state, request),
    };
    let Some((tool, resident)) =
        request.tool.as_ref().zip(state.running()).filter(|_| answer.prefix.is_none())
    else {
        return match (&answer.prefix, answer.decision, request.deed(state)) {
            (None, ..) => Ok(Lesson::Nothing),
            (Some(prefix), Some(ApprovalDecision::Always), Deed::Run { command, setting }) => {
                if !prefix::starts(prefix, &command) {
                    return refuse(
                        "a prefix is the first words of the command, and that command must be a single one, \
                         with no operator, substitution or redirection",
                    );
                }
                let covers = ApprovalCover { kind: Kind::Prefix, value: prefix.trim().to_owned() };
                let widened = grant().map(|exact| Grant { covers, digest: digest(&[&setting]), ..exact });
                Ok(widened.map_or_else(Lesson::Unfit, Lesson::Allow))
            }
            (_, Some(ApprovalDecision::Always), _) => {
                refuse("a prefix is for a command, and this request has none")
            }
            _ => refuse("a prefix goes with `always`"),
        };
    };
    let dialog = &resident.entry.agent.dialog;
    let is_supervisor = !state.approvals.terms.supervised.is_empty()
        && state.record.parent.is_some_and(|parent| *caller == Answerer::Pane(parent));
    let lasts = dialog.lasting.iter().any(|name| dialog.is_same_tool(name, &tool.name));
    Ok(match answer.decision {
        Some(ApprovalDecision::Always) => grant().map_or_else(Lesson::Unfit, Lesson::Allow),
        Some(ApprovalDecision::Never) => {
            Lesson::Deny { key: format!("{}/{}", resident.entry.id(), tool.name) }
        }
        Some(ApprovalDecision::Allow) if is_supervisor && lasts => {
            grant().map_or(Lesson::Nothing, Lesson::Allow)
        }
        _ => Lesson::Nothing,
    })
}

/// Whether something now stands, or why it does not although that was wanted.
pub(super) fn learn(pane: &Pane, state: &mut PaneState, lesson: Lesson) -> Result<bool, String> {
    let mut terms = state.approvals.terms.clone();
    match lesson {
        Lesson::Nothing => return Ok(false),
        Lesson::Unfit(why) => return Err(why),
        Lesson::Deny { key } => drop(terms.rules.insert(key, false)),
        Lesson::Allow(grant) => {
            terms.grants.retain(|known| *known != grant);
            terms.grants.drain(..(terms.grants.len() + 1).saturating_sub(MOST_GRANTS));
            terms.grants.push(grant);
        }
    }
    keep(pane, state, terms).map(|()| true).map_err(|error| error.message)
}

impl Pane {
    pub fn withdraw_answer(self: &Rc<Self>, id: &str) -> Result<(), Error> {
        self.update(|state| {
            let old = &state.approvals.terms;
            let mut terms = old.clone();
            terms.grants.retain(|grant| old.describe_grant(grant).id != id);
            terms
                .rules
                .retain(|key, _| key.split_once('/').is_some_and(|it| old.describe_refusal(it).id != id));
            keep(self, state, terms)
        })
    }
}

fn keep(pane: &Pane, state: &mut PaneState, terms: Terms) -> Result<(), Error> {
    pane.context.store.put(&terms)?;
    state.approvals.terms = terms;
    pane.context.events.publish(Event::ApprovalStandingChanged { pane: pane.id });
    Ok(())
}

impl Terms {
    pub fn standing(&self) -> impl Iterator<Item = StandingAnswer> {
        let grants = self.grants.iter().map(|grant| self.describe_grant(grant));
        self.refusals().map(|refusal| self.describe_refusal(refusal)).chain(grants)
    }

    /// Each with its agent and its tool.
    fn refusals(&self) -> impl Iterator<Item = (&str, &str)> {
        self.rules.iter().filter(|(_, allows)| !**allows).filter_map(|(key, _)| key.split_once('/'))
    }

    fn describe_grant(&self, grant: &Grant) -> StandingAnswer {
        self.describe(grant, ApprovalDecision::Always)
    }

    fn describe_refusal(&self, (agent, tool): (&str, &str)) -> StandingAnswer {
        let covers = ApprovalCover { kind: Kind::Tool, value: tool.to_owned() };
        let scope = Grant { agent: agent.to_owned(), tool: tool.to_owned(), covers, digest: String::new() };
        self.describe(&scope, ApprovalDecision::Never)
    }

    fn describe(&self, scope: &Grant, decision: ApprovalDecision) -> StandingAnswer {
        let Grant { agent, tool, covers, digest: own } = scope.clone();
        let id = format!("s{}", &digest(&[&self.pane.to_string(), &agent, &tool, &covers.value, &own])[..12]);
        StandingAnswer { id, pane: self.pane, agent, tool, decision, covers }
    }
}
