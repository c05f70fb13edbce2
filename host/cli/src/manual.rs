//! `hive completions` and `hive man`, both made from the command line's own definition.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Command};
use clap_complete::Shell;
use serde_json::json;

use crate::failure::Failure;
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Completions {
    /// The shell that is to read the script
    shell: Shell,
}

#[derive(Args)]
pub struct Man {
    /// Write a page for every command into this folder
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,
}

impl Completions {
    pub fn run(self, mut command: Command, output: Output) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "hive", &mut script);
        print(&script, output)
    }
}

impl Man {
    pub fn run(self, command: Command, output: Output) -> Outcome {
        let Some(folder) = self.into else {
            let mut page = Vec::new();
            clap_mangen::Man::new(command.disable_help_subcommand(true)).render(&mut page)?;
            return print(&page, output);
        };
        let name = folder.display().to_string();
        std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder))
            .map_err(|error| Failure::new("WRITE_FAILED", format!("writing into {name}: {error}")))?;
        output.data(json!({"folder": name}), || format!("wrote the pages into {name}"))
    }
}

fn print(bytes: &[u8], output: Output) -> Outcome {
    if output.json {
        return output.data(json!({"text": String::from_utf8_lossy(bytes)}), String::new);
    }
    match io::stdout().write_all(bytes) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}
