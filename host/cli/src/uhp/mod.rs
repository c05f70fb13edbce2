//! `hive uhp` and `hive call`: the protocol itself, for scripts.

mod call;
mod namespace;
mod params;
mod proxy;
mod screen;
mod token;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Subcommand;
use hive_protocol::client::{ClientError, REQUEST_ID, Stream};
use hive_protocol::{frame, schema};
use namespace::Namespace;
pub use params::insert;
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output};

#[derive(Subcommand)]
pub enum Command {
    /// Discover the protocol, bridge a request, and manage tokens
    #[command(subcommand)]
    Uhp(Verb),
    /// Call any UHP method
    Call(call::Arguments),
    #[command(flatten)]
    Wire(WireVerb),
    #[command(flatten)]
    Namespace(Namespace),
}

#[derive(Subcommand)]
pub enum Verb {
    /// Print the JSON Schema of every method; needs no daemon
    Schema,
    #[command(flatten)]
    Wire(WireVerb),
    /// Make, list and revoke tokens
    #[command(subcommand)]
    Token(token::Verb),
}

// These print frames as the daemon sends them, and work without `uhp` too.
#[derive(Subcommand)]
pub enum WireVerb {
    /// Print the daemon's methods and limits, as JSON
    Capabilities,
    /// Print every workspace, tab and pane, as JSON
    Snapshot,
    /// Print events as they happen, one line of JSON each
    Events {
        /// Begin with the retained events after this one
        #[arg(long, value_name = "SEQUENCE")]
        after_sequence: Option<u64>,
    },
    /// Send one UHP request from standard input, and print its reply
    Proxy,
}

impl Command {
    pub fn run(self, output: Output) -> Outcome {
        match self {
            Command::Uhp(Verb::Schema) => {
                let document = schema::document();
                output.result(document.clone(), || format!("{document:#}"))
            }
            Command::Uhp(Verb::Token(verb)) => verb.run(output),
            Command::Uhp(Verb::Wire(verb)) | Command::Wire(verb) => verb.run(),
            Command::Call(arguments) => arguments.run(output),
            Command::Namespace(call) => call.run(output),
        }
    }
}

impl WireVerb {
    pub fn run(self) -> Outcome {
        let (method, params) = match self {
            WireVerb::Capabilities => ("uhp.capabilities", json!({})),
            WireVerb::Snapshot => ("session.snapshot", json!({})),
            WireVerb::Events { after_sequence } => {
                ("events.subscribe", json!({"after_sequence": after_sequence}))
            }
            WireVerb::Proxy => return proxy::run(),
        };
        print_reply(method, &params)
    }
}

/// Prints the whole reply, be it a result or an error.
fn print_reply(method: &str, params: &Value) -> Outcome {
    match Host::find()?.reach(|client| client.request::<Value>(method, params)) {
        Ok((result, stream)) => {
            print_frame(&frame::encode(&json!({"id": REQUEST_ID, "result": result})));
            follow(method, stream)
        }
        Err(ClientError::Refused(error)) => {
            print_frame(&frame::encode_error(REQUEST_ID, &error));
            Ok(ExitCode::from(Failure::from(error).exit_code()))
        }
        Err(error) => Err(error.into()),
    }
}

/// Prints whatever the daemon sends after the reply to `method`.
fn follow(method: &str, mut stream: Stream) -> Outcome {
    while let Some(frame) = stream.receive_frame().map_err(ClientError::Lost)? {
        if !print_frame(&frame) {
            return Ok(ExitCode::SUCCESS);
        }
    }
    match method.ends_with("events.subscribe") {
        true => Err(Failure::new("UNAVAILABLE", "the daemon ended the stream; later events are lost")),
        false => Ok(ExitCode::SUCCESS),
    }
}

/// False once the reader has left.
fn print_frame(frame: &[u8]) -> bool {
    io::stdout().write_all(frame).is_ok()
}
