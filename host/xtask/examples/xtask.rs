//! The project's chores: `cargo xtask --help`.

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "The project's chores")]
enum Chore {
    /// Build hive in release and measure it against its goals
    Bench(xtask::bench::Arguments),
    /// Build providers into plugins/<id>/provider.wasm
    Components {
        /// The plugins to build; all of them by default
        ids: Vec<String>,
    },
    /// Make the release archive and its checksum, in target/dist
    Dist(xtask::dist::Options),
    /// Generate docs/supported-agents.md and most of docs/reference from the source
    Docs,
    /// Test with the real agent CLIs, offline; installs them first (2 GB)
    Lab(xtask::lab::Options),
    /// Derive the bundled table of prices from its public sources; needs pip
    Prices,
    /// Kill the daemon 200 times under 30 agents, then watch one for leaks
    Soak(xtask::soak::Options),
    /// Build the web page into host/web/assets; needs npm
    Web,
    /// Draw docs/tui.svg from the real interface, with stand-in agents
    Picture(xtask::picture::Options),
}

fn main() -> anyhow::Result<()> {
    match Chore::parse() {
        Chore::Bench(arguments) => xtask::bench::run(&arguments),
        Chore::Components { ids } => xtask::components::build(&xtask::workspace(), &ids),
        Chore::Dist(options) => xtask::dist::run(&xtask::workspace(), options),
        Chore::Docs => xtask::docs::write(&xtask::workspace()),
        Chore::Lab(options) => xtask::lab::run(&xtask::workspace(), options),
        Chore::Prices => xtask::prices::write(&xtask::workspace()),
        Chore::Soak(options) => xtask::soak::run(&xtask::workspace(), options),
        Chore::Web => xtask::web::build(&xtask::workspace()),
        Chore::Picture(options) => xtask::picture::write(&xtask::workspace(), options),
    }
}
