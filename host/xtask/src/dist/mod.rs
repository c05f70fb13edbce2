//! `cargo xtask dist`: the release archive, laid out as a prefix such as `~/.local`.

mod glibc;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::components::compile::remaps;
use crate::components::hex;
use crate::licences;
use crate::output;

const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/hive"),
    ("zsh", "share/zsh/site-functions/_hive"),
    ("fish", "share/fish/vendor_completions.d/hive.fish"),
];

#[derive(clap::Args)]
pub struct Options {
    /// Pack this binary in place of a new release build
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
    /// Where to put the archive [default: target/dist]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(workspace: &Path, options: Options) -> Result<()> {
    let target = licences::host_target(workspace)?;
    // This also fetches the crates, whose folders must exist before they can be remapped.
    let notices = licences::notices(workspace, &target)?;
    let remaps = remaps(workspace, "hive")?;
    let program = match &options.program {
        Some(program) => program.canonicalize().with_context(|| format!("reading {}", program.display()))?,
        None => build(workspace, &target, &remaps)?,
    };
    let holder = program.with_file_name("hive-holder");
    for file in [&program, &holder] {
        let binary = fs::read(file).with_context(|| format!("reading {}", file.display()))?;
        let leak = build_path_in(&binary, &remaps).map(|path| format!("holds the build path {path}"));
        let too_new = glibc::too_new(&binary).map(|need| format!("needs {need}, beyond {}", glibc::OLDEST));
        for flaw in leak.into_iter().chain(too_new) {
            ensure!(options.program.is_some(), "{} {flaw}", file.display());
            eprintln!("warning: {} {flaw}, so it is not fit to publish", file.display());
        }
    }

    let version = String::from_utf8(output(Command::new(&program).arg("--version"))?)?;
    let version =
        version.trim().strip_prefix("hive ").with_context(|| format!("{} is not hive", program.display()))?;
    let (name, stage) = (format!("hive-{version}-{target}"), tempfile::tempdir()?);
    let top = stage.path().join(&name);
    let place = |path: &str| {
        let file = top.join(path);
        file.parent().map_or(Ok(()), fs::create_dir_all).map(|()| file)
    };
    fs::copy(&program, place("bin/hive")?)?;
    fs::copy(&holder, place("bin/hive-holder")?)?;
    for (shell, path) in COMPLETIONS {
        fs::write(place(path)?, output(Command::new(&program).args(["completions", shell]))?)?;
    }
    output(Command::new(&program).args(["man", "--into"]).arg(top.join("share/man/man1")))?;
    fs::write(place("share/doc/hive/THIRD-PARTY-NOTICES")?, notices)?;
    let docs = crate::files_beneath(&workspace.join("docs"))?;
    for file in docs.into_iter().chain(["README.md", "LICENSE"].map(|name| workspace.join(name))) {
        fs::copy(&file, place(&format!("share/doc/hive/{}", file.strip_prefix(workspace)?.display()))?)?;
    }

    let out = options.out.unwrap_or_else(|| workspace.join("target/dist"));
    fs::create_dir_all(&out).with_context(|| format!("creating {}", out.display()))?;
    let archive = out.join(format!("{name}.tar.gz"));
    fs::write(&archive, pack(workspace, stage.path(), &name)?)?;
    let digest = hex(&Sha256::digest(fs::read(&archive)?));
    fs::write(archive.with_added_extension("sha256"), format!("{digest}  {name}.tar.gz\n"))?;
    println!("{}", archive.display());
    Ok(())
}

fn build(workspace: &Path, target: &str, remaps: &[(PathBuf, &str)]) -> Result<PathBuf> {
    let flags = |flag: &str| -> Vec<String> {
        remaps.iter().map(|(from, to)| format!("{flag}={}={to}", from.display())).collect()
    };
    let for_c: Vec<String> =
        flags("-ffile-prefix-map").iter().map(|flag| format!("'{}'", flag.replace('\'', r"'\''"))).collect();
    // Other flags would rebuild everything in `target/release`. With `--target`, build scripts go without them.
    let folder = workspace.join("target/dist/build");
    let (mut cargo, verb, linked_for) = if target.ends_with("-linux-gnu") {
        // Zig links against any version of glibc, whichever this machine has.
        (Command::new("cargo-zigbuild"), "zigbuild", format!("{target}.{}", glibc::OLDEST))
    } else {
        (Command::new(env::var_os("CARGO").unwrap_or("cargo".into())), "build", target.to_owned())
    };
    let status = cargo
        .args([verb, "--release", "--locked", "--package=hive", "--target", &linked_for, "--target-dir"])
        .arg(&folder)
        .current_dir(workspace)
        .env("CARGO_ENCODED_RUSTFLAGS", flags("--remap-path-prefix").join("\x1f"))
        .env("CFLAGS", for_c.join(" "))
        .env("CC_SHELL_ESCAPED_FLAGS", "1")
        .status();
    let missing = || format!("starting {:?}; on Linux, pip install -r .ci/zig.txt", cargo.get_program());
    ensure!(status.with_context(missing)?.success(), "the release build failed");
    Ok(folder.join(target).join("release/hive"))
}

/// The first path beneath one of the folders that should have been remapped.
fn build_path_in(binary: &[u8], remaps: &[(PathBuf, &str)]) -> Option<String> {
    let text = String::from_utf8_lossy(binary);
    // A folder such as /src would match within paths that are no leak.
    let telling = remaps.iter().filter(|(folder, _)| folder.components().count() > 2);
    let at = telling.filter_map(|(folder, _)| text.find(&format!("{}/", folder.display()))).next()?;
    Some(text[at..].chars().take_while(char::is_ascii_graphic).take(200).collect())
}

/// Owners, modes and times are fixed, so that the archive tells nothing of the machine that made it.
fn pack(workspace: &Path, stage: &Path, name: &str) -> Result<Vec<u8>> {
    let committed = output(Command::new("git").args(["log", "-1", "--format=%ct"]).current_dir(workspace));
    let time = committed.map_or("0".to_owned(), |time| String::from_utf8_lossy(&time).trim().to_owned());
    output(
        // The options are those of GNU tar, which a Mac has under this name.
        Command::new(if cfg!(target_os = "macos") { "gtar" } else { "tar" })
            .args([
                "--create",
                "--gzip",
                "--file=-",
                "--sort=name",
                "--owner=0",
                "--group=0",
                "--numeric-owner",
            ])
            .args(["--mode=u=rwX,go=rX", &format!("--mtime=@{time}"), name])
            .current_dir(stage),
    )
}
