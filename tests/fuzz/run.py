"""Runs libFuzzer on each target in turn."""

import argparse
import subprocess
import sys

import seeds
from harness import BIN, clean_environment


def main():
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"default: all of {', '.join(seeds.SEEDS)}")
    parser.add_argument("--seconds", type=int, default=90, help="for each target; default 90")
    options = parser.parse_args()
    for target in options.targets:
        if target not in seeds.SEEDS:
            parser.error(f"there is no target {target}; there are {', '.join(seeds.SEEDS)}")
    folder = BIN.parent / "corpus"
    folder.mkdir(exist_ok=True)
    seeds.add_fixtures(folder)
    failed = False
    for target in options.targets or seeds.SEEDS:
        seeds.add_seeds(folder, target)
        (folder / "words").write_text(seeds.dictionary(target))
        reason = folder / "failure.txt"
        reason.unlink(missing_ok=True)
        done = subprocess.run(
            [seeds.FUZZER, target, f"-max_total_time={options.seconds}", "-timeout=60", "-rss_limit_mb=2048",
             "-close_fd_mask=3", "-print_final_stats=1", "-print_funcs=0", "-verbosity=0",
             "-entropic_scale_per_exec_time=1", "-dict=words", f"-artifact_prefix={target}-"],
            cwd=folder, env=clean_environment() | {"RA8_FUZZ_TARGET": target}, stdin=subprocess.DEVNULL)
        print(f"{target}: {f'FAILED, see {folder}' if done.returncode else 'passed'}",
              reason.read_text() if reason.exists() else "", flush=True)
        failed |= done.returncode != 0
    sys.exit(failed)


if __name__ == "__main__":
    main()
