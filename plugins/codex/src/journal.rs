//! Maps rollout records to events.

use hive_sdk::{
    Cause, Counting, Failure, Files, Journal, Millis, Need, OpenWait, Outcome, Result, Role, Sink, Source,
    WaitKind, jsonl, one_line, rfc3339,
};
use serde::{Deserialize, Serialize};

use crate::{
    limits::{self, Limits},
    name,
    record::{Arguments, EDITS, Header, Item, Payload, Record, as_text, command_line, error_text, text_of},
    store,
    usage::Meter,
};

const MAX_SUBAGENTS: usize = 64;
/// Copies are stamped with the time of the fork, give or take this.
const COPYING_TIME: Millis = 1000;

/// What is remembered about one rollout.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Codex {
    /// Counts records, to name those that have no id.
    position: u64,
    header_seen: bool,
    created: Option<Millis>,
    subagent: bool,
    /// A sub-agent's records before this ordinal are its parent's.
    first_own: u64,
    /// Older releases copy the parent's history, after a second header, and do not mark its end.
    copying: bool,
    model: Option<String>,
    meter: Meter,
    in_turn: bool,
    failure: Option<String>,
    exhausted_until: Option<Millis>,
    wait: OpenWait,
    last_call: String,
    subagents: Vec<String>,
}

impl Journal for Codex {
    fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
        store::sources(files, session, hint)
    }

    fn record(&mut self, line: &str, source: &Source, sink: &mut dyn Sink) -> Result<()> {
        let record: Record = jsonl::parse(line)?;
        self.position += 1;
        let left_at = source.note.parse().unwrap_or(u64::MAX);
        let is_left_behind = record.ordinal.is_some_and(|ordinal| ordinal >= left_at);
        let is_parents = record.ordinal.is_some_and(|ordinal| ordinal < self.first_own);
        if is_parents || (is_left_behind && (source.inherited || !record.bears_on_usage())) {
            return Ok(());
        }
        let at = rfc3339(&record.timestamp);
        let payload = match &*record.kind {
            "event_msg" | "response_item" | "turn_context" | "token_usage_record" | "compacted" => {
                &record.payload
            }
            "session_meta" => {
                self.header(&jsonl::parse::<Record<Header>>(line)?.payload, at, source, sink);
                return Ok(());
            }
            "world_state" | "retained_context" | "inter_agent_communication_metadata" => return Ok(()),
            other => return Err(format!("the record type \"{}\" is not known", one_line(other)).into()),
        };
        if self.copying && matches!(&*payload.kind, "task_started" | "user_message") {
            self.copying = self.predates_session(payload, at);
        }
        sink.at(at);
        sink.inherited(source.inherited || self.copying);
        match &*record.kind {
            "event_msg" => self.event(payload, source, sink),
            "response_item" => self.response(payload, source, sink),
            "compacted" => sink.compacted(),
            "turn_context" => {
                if let Some(model) = payload.model.filled() {
                    sink.model(self.model.insert(model.to_owned()));
                }
            }
            _ => {
                let Some(usage) = payload.usage else {
                    sink.unreadable("a usage record is in an unknown format");
                    return Ok(());
                };
                self.meter.itemized = true;
                let model = payload.model.filled().or(self.model.as_deref());
                sink.usage(&self.id(&payload.response_id, source), model, usage.tokens(), None);
            }
        }
        Ok(())
    }
}

impl Counting for Codex {
    /// The starts of turns tell where a fork's copies end.
    const NEEDS: &'static [Need] = &[
        Need::of(r#"tokens""#),
        Need::of(r#""turn_context""#),
        Need::of(r#""task_started""#),
        Need::of(r#""user_message""#),
        Need::of(r#""session_meta""#),
    ];

    /// Where each request has its own record, running totals and turns tell nothing more.
    fn count(&mut self, line: &str, source: &Source, sink: &mut dyn Sink) -> Result<()> {
        let matters = |kind| jsonl::may_be(line, kind);
        let kinds = [r#""token_usage_record""#, r#""turn_context""#, r#""session_meta""#];
        if self.meter.itemized && !self.copying && !kinds.into_iter().any(matters) {
            return Ok(());
        }
        self.record(line, source, sink)
    }
}

impl Codex {
    fn id(&self, own: &str, source: &Source) -> String {
        if own.is_empty() {
            format!("{}:{}", name::rollout_id(&source.place), self.position)
        } else {
            own.to_owned()
        }
    }

    fn header(&mut self, header: &Header, at: Option<Millis>, source: &Source, sink: &mut dyn Sink) {
        if std::mem::replace(&mut self.header_seen, true) {
            self.copying |= header.id != name::session_of(&source.place);
            return;
        }
        self.created = name::created(&header.id).or(at);
        self.subagent = header.is_subagent();
        self.first_own = header.subagent_history_start_ordinal.unwrap_or(0);
        let is_continued = header.forked_from_id.is_some() || header.history_base.is_some();
        self.meter = Meter::new(header.cli_version.as_deref(), is_continued);
        if source.inherited {
            return;
        }
        sink.at(at);
        sink.inherited(false);
        header.cwd.iter().for_each(|cwd| sink.cwd(cwd));
        header.cli_version.iter().for_each(|version| sink.release(version));
        if let Some(parent) = header.forked_from_id.as_ref().filter(|_| !self.subagent) {
            sink.forked_from(parent);
        }
    }

    fn predates_session(&self, start: &Payload, at: Option<Millis>) -> bool {
        match name::created(&start.turn_id) {
            Some(turn) => Some(turn) < self.created,
            None => at <= self.created.map(|time| time + COPYING_TIME),
        }
    }

    fn event(&mut self, event: &Payload, source: &Source, sink: &mut dyn Sink) {
        match &*event.kind {
            "task_started" | "turn_started" => {
                self.wait.end(sink);
                (self.in_turn, self.failure, self.exhausted_until) = (true, None, None);
                sink.turn_started(&self.id(&event.turn_id, source));
            }
            "task_complete" | "turn_complete" => {
                let failure = event.error.map(|error| error_text(error.get())).or(self.failure.take());
                match failure {
                    _ if !self.leave_turn(sink) => {}
                    Some(words) => {
                        let cause = limits::cause(event.error.map_or("", jsonl::Raw::get), &words);
                        let resets_at = self.exhausted_until.filter(|_| cause == Cause::UsageLimit);
                        sink.turn_failed(Failure { cause, resets_at, goes_on: false }, Some(&words));
                    }
                    None => sink.turn_ended(Outcome::Finished, None),
                }
            }
            "turn_aborted" if self.leave_turn(sink) => sink.turn_ended(Outcome::Interrupted, None),
            "token_count" => self.totals(event, source, sink),
            "item_completed" => event.item.iter().for_each(|item| self.item(item, source, sink)),

            // The rest is what older releases write.
            "user_message" => sink.message(&self.id("", source), Role::User, &event.message),
            "agent_message" => sink.message(&self.id("", source), Role::Assistant, &event.message),
            "error" => self.failure = Some(one_line(&error_text(&event.message))),
            "exec_command_begin" => {
                self.wait.end(sink);
                if *event.call_id != self.last_call {
                    let command = command_line(event.command);
                    let input = jsonl::quote(&command);
                    sink.tool_started(&event.call_id, "exec_command", &one_line(&command), &input);
                    EDITS.report(&event.call_id, &input, sink);
                }
            }
            "exec_command_end" if *event.call_id != self.last_call => {
                let outcome =
                    if event.exit_code.unwrap_or(0) == 0 { Outcome::Finished } else { Outcome::Failed };
                sink.tool_ended(&event.call_id, outcome, "");
            }
            "exec_approval_request" | "apply_patch_approval_request" => {
                let id = self.id(&event.call_id, source);
                self.wait.start(&id, WaitKind::Permission, &command_line(event.command), &[], sink);
            }
            "request_user_input" if !self.wait.is_open() => {
                let id = self.id(&event.call_id, source);
                self.wait.start(&id, WaitKind::Question, "", &[], sink);
            }
            _ => {}
        }
    }

    fn totals(&mut self, event: &Payload, source: &Source, sink: &mut dyn Sink) {
        if let Some(totals) = &event.info {
            if let Some(tokens) = self.meter.advance(totals) {
                sink.usage(&self.id("", source), self.model.as_deref(), tokens, None);
            }
            let used = totals.last_token_usage.and_then(|last| last.total_tokens);
            used.zip(totals.model_context_window)
                .into_iter()
                .for_each(|(used, size)| sink.context(used, size));
        }
        let limits: Limits = jsonl::or_default(event.rate_limits);
        self.exhausted_until = limits.exhausted_until().or(self.exhausted_until);
        // A copy bears the time of the fork, and would pass for a fresh reading.
        if !self.copying {
            limits.report(sink);
        }
    }

    fn item(&mut self, item: &Item, source: &Source, sink: &mut dyn Sink) {
        let id = self.id(&item.id, source);
        match &*item.kind {
            "UserMessage" => sink.message(&id, Role::User, &text_of(item.content)),
            // To Codex a queued prompt only prolongs the turn. To the user it starts another.
            "HookPrompt" => {
                if let Some(prompt) =
                    item.fragments.iter().find_map(|it| it.text.strip_prefix(crate::hooks::QUEUED))
                {
                    sink.turn_ended(Outcome::Finished, None);
                    sink.turn_started(&id);
                    sink.message(&id, Role::User, prompt);
                }
            }
            // One that is delivered apart only shows a question that a tool call asked.
            "AgentMessage" if &*item.delivery != "async" => {
                sink.message(&id, Role::Assistant, &text_of(item.content))
            }
            "Reasoning" if !item.summary_text.is_empty() => {
                let parts: Vec<&str> = item.summary_text.iter().map(|part| &**part).collect();
                sink.message(&id, Role::Reasoning, &parts.join("\n"));
            }
            "SubAgentActivity" => self.subagent_activity(item, source, sink),
            _ => {}
        }
    }

    fn subagent_activity(&mut self, item: &Item, source: &Source, sink: &mut dyn Sink) {
        let id = &*item.agent_thread_id;
        let outcome = match &*item.activity {
            "started" => None,
            "completed" => Some(Outcome::Finished),
            "interrupted" => Some(Outcome::Interrupted),
            "failed" | "errored" => Some(Outcome::Failed),
            _ => return,
        };
        self.subagents.retain(|running| running != id);
        if let Some(outcome) = outcome {
            sink.subagent_ended(id, outcome);
        } else {
            sink.subagent_started(id, item.agent_path.rsplit('/').next().unwrap_or_default());
            self.subagents.truncate(MAX_SUBAGENTS - 1);
            self.subagents.insert(0, id.to_owned());
        }
        if !source.inherited && !self.copying {
            sink.background(self.subagents.len() as u32);
        }
    }

    /// Messages are left out here: they repeat the events, mixed with injected ones.
    fn response(&mut self, item: &Payload, source: &Source, sink: &mut dyn Sink) {
        match &*item.kind {
            "function_call" => {
                let json = text_of(item.arguments);
                let arguments: Arguments = jsonl::parse(&json).unwrap_or_default();
                let input =
                    if jsonl::parse::<&jsonl::Raw>(&json).is_ok() { &json } else { &jsonl::quote(&json) };
                self.start_tool(item, &arguments.subject(), input, sink);
                if let ("request_user_input", Some(first)) = (&*item.name, arguments.questions.first()) {
                    self.wait.ask(&item.call_id, first, sink);
                }
            }
            "custom_tool_call" => {
                let subject = Arguments::in_script(&item.input).map(|arguments| arguments.subject());
                let subject = subject.as_deref().filter(|subject| !subject.is_empty()).unwrap_or(&item.input);
                self.start_tool(item, subject, &jsonl::quote(&item.input), sink);
            }
            "function_call_output" | "custom_tool_call_output" => {
                self.wait.end_if(&item.call_id, sink);
                let output = text_of(item.output);
                let outcome = match output.lines().take(2).collect::<Vec<_>>()[..] {
                    [.., last] if last.starts_with("aborted by user") => Outcome::Interrupted,
                    ["Script failed", ..] => Outcome::Failed,
                    _ => Outcome::Finished,
                };
                sink.tool_ended(&item.call_id, outcome, &as_text(output));
            }
            "agent_message" if self.subagent => {
                let text = text_of(item.content);
                if let Some((envelope, task)) = text.split_once("Payload:\n")
                    && envelope.starts_with("Message Type: NEW_TASK")
                {
                    sink.message(&self.id(&item.id, source), Role::User, task);
                }
            }
            _ => {}
        }
    }

    fn start_tool(&mut self, call: &Payload, subject: &str, input: &str, sink: &mut dyn Sink) {
        (*call.call_id).clone_into(&mut self.last_call);
        sink.tool_started(&call.call_id, &call.name, &one_line(subject), input);
        EDITS.report(&call.call_id, input, sink);
    }

    /// Whether a turn was open.
    fn leave_turn(&mut self, sink: &mut dyn Sink) -> bool {
        self.wait.end(sink);
        std::mem::take(&mut self.in_turn)
    }
}
