"""Builds, seeds and runs the fuzz targets, one after another. It needs a C++ compiler, for libFuzzer."""

import argparse
import hashlib
import os
import re
import resource
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from seeds import MAX_BYTES, ROOT, TARGETS, words

WORK = ROOT / "target/fuzzing"
COVERAGE = ["level=4", "inline-8bit-counters", "pc-table", "trace-compares"]
HANG_SECONDS = 10


@dataclass
class Run:
    seconds: float = 0
    inputs: int = 0
    failure: str | None = None


def build(targets: list[str]) -> Path:
    """Gives the folder of the programs."""
    # With a target named, the flags stay off build scripts and macros.
    host = subprocess.check_output(["rustc", "--print=host-tuple"], cwd=ROOT, text=True).strip()
    flags = [
        "--cfg=fuzzing",
        "-Cpasses=sancov-module",
        *(f"-Cllvm-args=-sanitizer-coverage-{it}" for it in COVERAGE),
    ]
    command = [
        "cargo",
        "build",
        "--package=hive-fuzz",
        "--features=libfuzzer",
        "--profile=fuzz",
        "--target",
        host,
    ]
    command += ["--target-dir=target", *(f"--example={target}" for target in targets)]
    subprocess.run(command, cwd=ROOT, env={**os.environ, "RUSTFLAGS": " ".join(flags)}, check=True)
    return ROOT / "target" / host / "fuzz/examples"


def prepare(target: str) -> list[str]:
    """Writes the seeds and the dictionary, and gives libFuzzer's arguments."""
    corpus, dictionary = WORK / target / "corpus", WORK / target / "dictionary"
    corpus.mkdir(parents=True, exist_ok=True)
    seeds = list(TARGETS[target]())
    for seed in seeds:
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in words(target))
    dictionary.write_text("".join(f'"{word}"\n' for word in escaped))
    limits = [f"-max_len={max(MAX_BYTES, *map(len, seeds))}", "-timeout=60", "-report_slow_units=86400"]
    return [
        str(corpus),
        f"-dict={dictionary}",
        f"-artifact_prefix={WORK / target}/",
        "-print_final_stats=1",
        *limits,
    ]


def cpu_seconds(pid: int) -> float:
    clock = (
        subprocess.check_output(["ps", "-o", "time=", "-p", str(pid)], text=True).replace("-", ":").split(":")
    )
    return sum(float(part) * unit for part, unit in zip(reversed(clock), (1, 60, 3600, 86400), strict=False))


def run_for(command: list[str], seconds: float, log: Path) -> tuple[bool, float]:
    """Gives whether it passed, and its CPU seconds. libFuzzer itself knows only the wall clock."""
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as fuzzer:
        while not (ended := os.wait4(fuzzer.pid, os.WNOHANG))[0]:
            time.sleep(1)
            if cpu_seconds(fuzzer.pid) >= seconds:
                os.kill(fuzzer.pid, signal.SIGUSR1)
        _, status, usage = ended
    return status == 0, usage.ru_utime + usage.ru_stime


def ends_in_time(program: Path, saved_input: str) -> bool:
    """By the wall clock any input can run out of time, on a machine that is busy or asleep."""

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (HANG_SECONDS, HANG_SECONDS))

    command = [str(program), "-timeout=0", saved_input]
    return subprocess.run(command, preexec_fn=limit, capture_output=True, check=False).returncode == 0


def fuzz(program: Path, seconds: float) -> Run:
    command, log, run = [str(program), *prepare(program.name)], WORK / program.name / "log", Run()
    while run.seconds < seconds and not run.failure:
        passed, spent = run_for(command, max(seconds - run.seconds, 1), log)
        output = log.read_text(errors="replace")
        run.seconds += spent
        run.inputs += sum(map(int, re.findall(r"number_of_executed_units: (\d+)", output)[-1:]))
        if passed:
            break
        slow = re.search(r"written to (.*/timeout-\w+)", output)
        if slow and ends_in_time(program, slow[1]):
            Path(slow[1]).unlink()
        else:
            run.failure = f"see {log}"
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; all by default")
    parser.add_argument("--seconds", type=int, default=40, help="of CPU time, for each target")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)}")
    targets = arguments.targets or list(TARGETS)
    programs, has_failed = build(targets), False
    for target in targets:
        run = fuzz(programs / target, arguments.seconds)
        verdict = f"FAILED, {run.failure}" if run.failure else "passed"
        print(f"{target}: {run.inputs:,} inputs in {run.seconds:.0f} CPU seconds, {verdict}", flush=True)
        has_failed |= bool(run.failure)
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
