//! Asking the person at the terminal for the answer to an agent's request.

use std::io;

use hive_protocol::methods::{ApprovalAnswer, ApprovalDecision, ApprovalKind, ApprovalRequest};

use crate::ask;
use crate::output::{Output, shorten};

/// None if the person leaves the request open.
pub fn answer(request: &ApprovalRequest) -> io::Result<Option<ApprovalAnswer>> {
    if !request.parts.is_empty() {
        return answer_parts(request);
    }
    loop {
        let line = ask::line(&format!("{} (Enter leaves it open):", offer(request)))?;
        if line.is_empty() {
            return Ok(None);
        }
        match read(request, &line) {
            Some(answer) => return Ok(Some(answer)),
            None => Output { json: false }.remark(&format!("{line:?} is none of these")),
        }
    }
}

fn answer_parts(request: &ApprovalRequest) -> io::Result<Option<ApprovalAnswer>> {
    let mut choices = Vec::new();
    for part in &request.parts {
        match ask::line(&format!("{} (Enter leaves it open):", shorten(&part.text, 200)))? {
            line if line.is_empty() => return Ok(None),
            line => choices.push(line),
        }
    }
    Ok(Some(ApprovalAnswer { choices, ..blank(request) }))
}

fn offer(request: &ApprovalRequest) -> String {
    let is_permission = request.kind == ApprovalKind::Permission;
    let decisions = request.decisions().map(|decision| match decision {
        ApprovalDecision::Allow => "yes",
        ApprovalDecision::Deny if is_permission => "no",
        other => other.as_str(),
    });
    let others = [
        (!request.choices.is_empty(), if request.multiple { "numbers such as 1,3" } else { "a number" }),
        (!is_permission && request.free_text, "your own words"),
    ];
    let mut answers: Vec<_> = decisions.chain(others.into_iter().filter(|it| it.0).map(|it| it.1)).collect();
    // A question is seldom denied, so that comes last.
    answers.rotate_left(usize::from(!is_permission));
    format!("{} {}", if is_permission { "Allow it?" } else { "Answer with" }, answers.join(", "))
}

fn read(request: &ApprovalRequest, line: &str) -> Option<ApprovalAnswer> {
    let is_permission = request.kind == ApprovalKind::Permission;
    let decision = match line.to_lowercase().as_str() {
        "deny" => Some(ApprovalDecision::Deny),
        _ if !is_permission => None,
        "y" | "yes" | "allow" => Some(ApprovalDecision::Allow),
        "n" | "no" => Some(ApprovalDecision::Deny),
        "always" => Some(ApprovalDecision::Always),
        "never" => Some(ApprovalDecision::Never),
        _ => None,
    };
    let choice = |word: &str| {
        let is_meant = |name: &String| name.eq_ignore_ascii_case(word.trim());
        request.choices.iter().find(|it| is_meant(&it.id) || is_meant(&it.label)).map(|it| it.id.clone())
    };
    let several = || line.split(',').map(choice).collect::<Option<_>>().filter(|_| request.multiple);
    match (decision, choice(line).map(|id| vec![id]).or_else(several)) {
        (Some(_), _) => Some(ApprovalAnswer { decision, ..blank(request) }),
        (_, Some(choices)) => Some(ApprovalAnswer { choices, ..blank(request) }),
        // A slip of the finger must not answer a permission.
        _ if is_permission || !request.free_text => None,
        _ => Some(ApprovalAnswer { text: Some(line.to_owned()), ..blank(request) }),
    }
}

fn blank(request: &ApprovalRequest) -> ApprovalAnswer {
    ApprovalAnswer {
        id: request.id.clone(),
        decision: None,
        choices: Vec::new(),
        text: None,
        reason: None,
        prefix: None,
        device: None,
    }
}
