"""Seeds and runs the fuzz targets, one after another. It needs `cargo fuzz` and a C++ compiler."""

import argparse
import hashlib
import os
import subprocess
import sys

from seeds import MAX_BYTES, ROOT, TARGETS, words

WORK = ROOT / "target/fuzz"


def survives(target: str, seconds: int) -> bool:
    corpus = WORK / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in TARGETS[target]():
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    dictionary = WORK / f"{target}.dict"
    escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in words(target))
    dictionary.write_text("".join(f'"{word}"\n' for word in escaped))
    command = ["cargo", "fuzz", "run", "--dev", "--sanitizer", "none", "--target-dir", str(WORK)]
    command += ["--fuzz-dir", "host/xtask/fuzz/.project", target, str(corpus), "--"]
    command += [f"-max_total_time={seconds}", f"-max_len={MAX_BYTES}", "-timeout=10", f"-dict={dictionary}"]
    # It lets a stable compiler take the flags of `cargo fuzz`.
    environment = {**os.environ, "RUSTC_BOOTSTRAP": "1"}
    return subprocess.run(command, cwd=ROOT, env=environment, check=False).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; all by default")
    parser.add_argument("--seconds", type=int, default=40, help="for each target")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)}")
    failed = [target for target in arguments.targets or TARGETS if not survives(target, arguments.seconds)]
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
