use clap::Args;
use hive_catalog::{Imported, Peers, Verdict};
use hive_config::Paths;
use serde_json::json;

use crate::output::{Outcome, Output, table};
use crate::rescan::rescan;

#[derive(Args)]
pub struct Arguments {
    /// Replace built-in agents, and installed files that differ
    #[arg(long)]
    replace: bool,
}

impl Arguments {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        let peers = Peers::from_variables(|name| std::env::var_os(name));
        let files = peers.import(paths, self.replace);
        let imported: Vec<&str> =
            files.iter().filter(|it| it.verdict == Verdict::Imported).map(|it| it.id.as_str()).collect();
        output.data(json!({"imported": imported, "files": files, "rescanned": rescan(paths)}), || {
            let folders =
                [&peers.hivemind, &peers.luvus].into_iter().flatten().map(|it| it.display().to_string());
            match files.is_empty() {
                true => format!("nothing to import in {}", folders.collect::<Vec<_>>().join(" or ")),
                false => table(files.iter().map(cells)),
            }
        })
    }
}

fn cells(file: &Imported) -> [String; 3] {
    let (result, detail) = match &file.verdict {
        Verdict::Imported => ("imported", file.file.clone()),
        Verdict::Unchanged => ("unchanged", file.file.clone()),
        Verdict::Skipped(reason) => ("skipped", format!("{reason}; --replace imports it")),
        Verdict::Failed(reason) => ("failed", reason.clone()),
    };
    [file.id.clone(), result.to_owned(), detail]
}
