//! One frame in, its reply out.

use std::io::{self, BufRead, Read};
use std::process::ExitCode;

use hive_protocol::client::{Client, ClientError};
use hive_protocol::{Code, frame};

use super::print_frame;
use crate::failure::Failure;
use crate::host::Host;
use crate::output::Outcome;

/// A refusal is a reply like any other, so it exits 0.
pub fn run() -> Outcome {
    let mut request = Vec::new();
    io::stdin().lock().take(frame::MAX_BYTES as u64).read_until(b'\n', &mut request)?;
    if request.is_empty() {
        return Err(Failure::new("USAGE", "standard input holds no request"));
    }
    if !request.ends_with(b"\n") {
        request.push(b'\n');
    }
    let host = Host::find()?;
    // The token is for a request that brings none. One that cannot be read is the daemon's to refuse.
    if let Some(token) = host.client.token()
        && let Ok(mut fields) = frame::parse_object(&request)
    {
        fields.entry("auth").or_insert(token.into());
        request = frame::encode(&fields);
    }
    if request.len() > frame::MAX_BYTES {
        print_frame(&frame::encode_error(
            frame::NO_ID,
            &Code::FrameTooLarge.error("a frame is 1 MiB at most"),
        ));
        return Ok(ExitCode::SUCCESS);
    }
    let mut stream = host.reach(Client::connect)?;
    // A refusal can arrive before the whole request is written.
    let _ = stream.send_frame(&request);
    let reply = stream.receive_frame().and_then(|reply| reply.ok_or(io::ErrorKind::UnexpectedEof.into()));
    print_frame(&reply.map_err(ClientError::Lost)?);
    Ok(ExitCode::SUCCESS)
}
