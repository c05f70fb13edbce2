//! Embeds the SDK and the contract, which `hive plugin new` writes into a new folder, and says how to link.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let variable = |name| env::var_os(name).map(PathBuf::from).ok_or_else(|| io::Error::other(name));
    let root = variable("CARGO_MANIFEST_DIR")?.join("../..");
    // Relocating a position-independent binary would cost each holder a private megabyte, and each hook its time.
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux")
        && env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|libc| libc == "gnu")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        if !env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static")) {
            // Named early, its symbols get neighbouring slots in the offset table, and loading writes to fewer pages.
            println!("cargo::rustc-link-lib=dylib=c");
            // With the unwinder inside, each process loads one library fewer.
            if has_static_unwinder() {
                println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
            }
        }
    }
    let mut rows = Vec::new();
    for folder in ["sdk/src", "wit"] {
        println!("cargo::rerun-if-changed=../../{folder}");
        add(&root, folder, &mut rows)?;
    }
    rows.sort();
    fs::write(variable("OUT_DIR")?.join("sdk.rs"), format!("&[{}]", rows.join(",\n")))
}

/// The linker gives back the bare name of a file that it lacks.
fn has_static_unwinder() -> bool {
    let mut linker = Command::new(env::var_os("RUSTC_LINKER").unwrap_or("cc".into()));
    linker.arg("-print-file-name=libgcc_eh.a").output().is_ok_and(|said| said.stdout.starts_with(b"/"))
}

fn add(root: &Path, path: &str, rows: &mut Vec<String>) -> io::Result<()> {
    if root.join(path).is_dir() {
        for entry in fs::read_dir(root.join(path))? {
            add(root, &format!("{path}/{}", entry?.file_name().display()), rows)?;
        }
    } else if path.ends_with(".rs") || path.ends_with(".wit") {
        let (name, source) = (path.trim_start_matches("sdk/"), format!("/../../{path}"));
        rows.push(format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {source:?})))"));
    }
    Ok(())
}
