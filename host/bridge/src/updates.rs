//! From ACP's chunks and patches to whole records.

use agent_client_protocol::v1::schema::{
    ContentBlock, ContentChunk, ToolCallContent, ToolCallStatus, ToolCallUpdate,
};
use hive_core::Outcome;
use hive_core::event::{Edit, Role};
use serde_json::{Value, json};

use crate::wire::{MAX_TEXT_BYTES, Record, Tool, UNNAMED_TOOL};

const REMEMBERED_TOOLS: usize = 64;
const MAX_SUMMARY_BYTES: usize = 1024;

#[derive(Default)]
pub struct Transcript {
    messages: u64,
    open: Option<OpenMessage>,
    tools: Vec<Call>,
}

struct OpenMessage {
    role: Role,
    agents_id: Option<String>,
    bytes: usize,
}

#[derive(Default)]
struct Call {
    tool: Tool,
    /// The id that the agent gave it, which some use again in a later turn.
    agents_id: String,
}

impl Transcript {
    pub fn chunk(&mut self, role: Role, chunk: &ContentChunk) -> Option<Record> {
        self.text(role, chunk.message_id.as_ref().map(ToString::to_string), &text_of(&chunk.content))
    }

    /// Without ids, chunks stay apart: two prompts with no reply between them must not run together.
    pub fn replayed_prompt(&mut self, chunk: &ContentChunk, injected: &[String]) -> Option<Record> {
        let text = text_of(&chunk.content);
        if injected.iter().any(|start| text.trim_start().starts_with(start.as_str())) {
            self.open = None;
            None
        } else if chunk.message_id.is_none() {
            self.whole(Role::User, &text)
        } else {
            self.chunk(Role::User, chunk)
        }
    }

    pub fn whole(&mut self, role: Role, text: &str) -> Option<Record> {
        self.open = None;
        let record = self.text(role, None, text);
        self.open = None;
        record
    }

    fn text(&mut self, role: Role, agents_id: Option<String>, text: &str) -> Option<Record> {
        if text.is_empty() {
            return None;
        }
        self.open.take_if(|open| open.role != role || open.agents_id != agents_id);
        let open = self.open.get_or_insert_with(|| {
            self.messages += 1;
            OpenMessage { role, agents_id, bytes: 0 }
        });
        let text = cut(text, MAX_TEXT_BYTES - open.bytes);
        open.bytes += text.len();
        (!text.is_empty()).then(|| Record::Text { id: format!("m{}", self.messages), role, text })
    }

    pub fn tool(&mut self, update: ToolCallUpdate) -> Tool {
        let (agents_id, fields) = (update.tool_call_id.to_string(), update.fields);
        let position = self.tools.iter().position(|call| call.agents_id == agents_id);
        let mut call = position.map(|at| self.tools.remove(at)).unwrap_or_else(|| {
            (self.open, self.messages) = (None, self.messages + 1);
            let tool =
                Tool { id: format!("t{}", self.messages), name: UNNAMED_TOOL.into(), ..Tool::default() };
            Call { tool, agents_id }
        });
        let tool = &mut call.tool;
        let kind = fields.kind.and_then(|kind| json!(kind).as_str().map(str::to_owned));
        if let Some(name) = fields.name.or(kind.filter(|kind| tool.name == UNNAMED_TOOL && kind != "other")) {
            tool.name = cut(&name, MAX_SUMMARY_BYTES);
        }
        if let Some(title) = fields.title {
            tool.summary = cut(&title, MAX_SUMMARY_BYTES);
        }
        if let Some(input) = fields.raw_input.filter(|_| tool.edits.is_empty()) {
            tool.input = cut(&input.to_string(), MAX_TEXT_BYTES);
        }
        if let Some(content) = fields.content {
            let edits: Vec<Edit> = content.iter().filter_map(edit_in).collect();
            if let Some(first) = edits.first() {
                // Whoever allows the call must be shown every file that it changes.
                let input = if edits.len() == 1 { json!(first) } else { json!({"edits": edits}) };
                (tool.input, tool.edits) = (cut(&input.to_string(), MAX_TEXT_BYTES), Edit::kept(edits));
            }
            let texts = content.iter().filter_map(|part| match part {
                ToolCallContent::Content(part) => Some(text_of(&part.content)),
                _ => None,
            });
            tool.output = cut(&texts.collect::<Vec<_>>().join("\n"), MAX_TEXT_BYTES);
        }
        if let Some(Value::String(output)) = fields.raw_output.filter(|_| tool.output.is_empty()) {
            tool.output = cut(&output, MAX_TEXT_BYTES);
        }
        match fields.status {
            Some(ToolCallStatus::Completed) => tool.outcome = Some(Outcome::Finished),
            Some(ToolCallStatus::Failed) => tool.outcome = Some(Outcome::Failed),
            _ => {}
        }
        let tool = tool.clone();
        self.tools.drain(..(self.tools.len() + 1).saturating_sub(REMEMBERED_TOOLS));
        self.tools.push(call);
        tool
    }

    /// Gives the calls that the turn left open, such as those that were refused.
    pub fn end_turn(&mut self) -> Vec<Tool> {
        self.open = None;
        let unended = self.tools.drain(..).map(|call| call.tool).filter(|tool| tool.outcome.is_none());
        unended.map(|tool| Tool { outcome: Some(Outcome::Interrupted), ..tool }).collect()
    }
}

fn edit_in(part: &ToolCallContent) -> Option<Edit> {
    let ToolCallContent::Diff(diff) = part else { return None };
    let old = diff.old_text.clone().unwrap_or_default();
    Some(Edit { path: diff.path.to_string_lossy().into_owned(), old, new: diff.new_text.clone() })
}

fn text_of(block: &ContentBlock) -> String {
    match block {
        ContentBlock::Text(block) => block.text.clone(),
        ContentBlock::ResourceLink(link) => link.uri.clone(),
        ContentBlock::Image(_) => "[picture]".to_owned(),
        _ => "[attachment]".to_owned(),
    }
}

fn cut(text: &str, bytes: usize) -> String {
    text[..text.floor_char_boundary(bytes)].to_owned()
}
