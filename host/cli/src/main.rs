mod demo;

use std::process::ExitCode;

fn main() -> ExitCode {
    let program = std::path::PathBuf::from(std::env::args_os().next().unwrap_or_default());
    if program.ends_with(demo::stand_in::NAME) { demo::stand_in::run() } else { ExitCode::SUCCESS }
}
