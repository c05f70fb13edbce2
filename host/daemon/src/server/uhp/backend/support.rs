//! What `uhp.capabilities` says of terminals.

use hive_protocol::frame;
use hive_protocol::methods::TerminalSupport;

use super::{read, stream, write};
use crate::base::events;

const CAPABILITIES: &str = "inventory validate capture observe control_stream type_literal submit_text send_key \
                            set_title notify_terminal create_workspace create_sibling close snapshot events \
                            wait_change wait_output process_inspection";

pub fn terminal_support() -> TerminalSupport {
    let limits = [
        ("request_bytes", frame::MAX_BYTES),
        ("response_bytes", frame::MAX_BYTES),
        ("inventory_terminals", read::MAX_TERMINALS),
        ("capture_lines", read::MAX_LINES as usize),
        ("capture_bytes", read::MAX_CAPTURE_BYTES),
        ("observe_bytes", stream::MAX_FRAME_TEXT),
        ("observe_lines", stream::MAX_LINES as usize),
        ("observers", stream::MAX_STREAMS),
        ("observer_queue", stream::QUEUE_CAPACITY),
        ("input_bytes", write::MAX_INPUT_BYTES),
        ("logical_keys_per_request", 1),
        ("title_bytes", write::MAX_TITLE_BYTES as usize),
        ("notification_title_bytes", write::MAX_TITLE_BYTES as usize),
        ("notification_body_bytes", write::MAX_BODY_BYTES as usize),
        ("command_args", write::MAX_ARGUMENTS as usize),
        ("command_bytes", write::MAX_COMMAND_BYTES as usize),
        ("command_arg_bytes", write::MAX_ARGUMENT_BYTES as usize),
        ("cwd_bytes", write::MAX_CWD_BYTES as usize),
        ("event_queue", events::QUEUE_CAPACITY),
        ("event_subscribers", events::MAX_SUBSCRIBERS),
        ("wait_timeout_ms", read::MAX_WAIT_MS as usize),
    ];
    TerminalSupport {
        capabilities: CAPABILITIES.split(' ').map(str::to_owned).collect(),
        limits: limits.map(|(name, limit)| (name.to_owned(), limit as u64)).into(),
    }
}
