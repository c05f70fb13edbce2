//! A holder alone. As part of `hive`, each would carry a private copy of that program's relocated tables.

fn main() -> std::process::ExitCode {
    hive_holder::run()
}
