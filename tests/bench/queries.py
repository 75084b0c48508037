#!/usr/bin/env python3
"""Times every ra8prof command on a profile with 20,000 functions. Prints the median CPU time of each."""

import json
import random
import resource
import statistics
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
TESTS = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(TESTS), str(TESTS / "query")]

import made_up  # noqa: E402
from harness import BIN, new_folder  # noqa: E402

FUNCTIONS, FILES, INSTRUCTIONS_EACH, LINES_EACH, SAMPLES = 20000, 500, 12, 4, 16384
LIMIT_SECONDS, ROUNDS = 0.3, 5


def add_code(script, function, number, runs):
    row = script.rows["functions"][function]
    for place in range(INSTRUCTIONS_EACH):
        script.add(
            "instructions",
            address=row["address"] + 2 * place,
            function=function,
            file=row["file"],
            line=row["line"] + place * LINES_EACH // INSTRUCTIONS_EACH,
            text=f"ldr r{place % 8}, [r{number % 7}, #{4 * place:#x}]",
            **made_up.cost(runs),
        )
    for place in range(LINES_EACH):
        script.add(
            "lines",
            file=row["file"],
            line=row["line"] + place,
            runs=runs,
            **made_up.cost(runs * INSTRUCTIONS_EACH // LINES_EACH),
        )


def large_profile(seed):
    """Every function runs, in a tree about ten deep, and calls one shared routine: 40,000 call stacks."""
    chance, script = random.Random(seed), made_up.device()
    files = [
        script.add("files", path=f"/src/module_{number}/unit.c", library=f"library_{number % 20}")
        for number in range(FILES)
    ]
    script.switch("worker")
    depth = 0
    for number in range(FUNCTIONS):
        while depth > 1 and chance.random() < depth / 20:
            script.leave()
            depth -= 1
        name, runs = f"subsystem_{number % 97}_routine_{number}", chance.randrange(1, 100)
        add_code(
            script,
            script.function(
                name, file=files[number % FILES], line=1 + number // FILES * 10, library=f"library_{number % 20}"
            ),
            number,
            runs,
        )
        script.enter(name)
        script.work(runs * INSTRUCTIONS_EACH)
        script.leaf("copy", 5)
        depth += 1
    samples = script.rows["samples"]
    step = len(samples) / SAMPLES
    edges = [round(index * step) for index in range(SAMPLES + 1)]
    merged = [samples[first:end] for first, end in zip(edges, edges[1:])]
    script.rows["samples"] = [
        {**run[0], **{key: sum(row[key] for row in run) for key in made_up.cost(0)}} for run in merged
    ]
    script.rows["run"][0]["samples_exact"] = 0
    return script.save().path


def mcp_session(profile, tool, /, **arguments):
    calls = [("load_profile", {"profile": str(profile)}), (tool, arguments)]
    return "".join(
        json.dumps({"jsonrpc": "2.0", "id": name, "method": "tools/call", "params": {"name": name, "arguments": given}})
        + "\n"
        for name, given in calls
    ).encode()


def cpu_seconds(words, requests):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = subprocess.run(words, input=requests, stdout=subprocess.PIPE if requests else subprocess.DEVNULL, check=True)
    if requests and any(json.loads(reply)["result"]["isError"] for reply in run.stdout.splitlines()):
        sys.exit(f"the MCP server refused a request: {run.stdout[-500:]}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    profile, other, folder = large_profile(1), large_profile(2), new_folder()
    (folder / "budget.ini").write_text("[total]\ntime = 1s\n[function:subsystem_3_routine_100]\nmax = 1G\n")
    files = {"OTHER": other, "BUDGET": folder / "budget.ini", "PAGE": folder / "diff.html"}
    commands = [
        "summary",
        "hotspots",
        "hotspots --top 0 --json",
        *(f"hotspots --group {group}" for group in "inline line file library image".split()),
        "hotspots --from 1ms --to 50ms",
        "timeline",
        "function copy",
        "callgraph subsystem_0_routine_0 --depth 0 --top 0",
        "callgraph copy --callers",
        "source subsystem_3_routine_100 --asm",
        "source module_100/unit.c --asm",
        "tracks",
        "load --group function",
        "memory",
        "waits",
        "regions",
        "power",
        "findings",
        "diff OTHER",
        "diff OTHER --html PAGE",
        "check --budget BUDGET",
        *(f"export --format {form}" for form in "folded speedscope html chrome callgrind pprof lcov csv".split()),
    ]
    print(
        f"ra8prof on {FUNCTIONS:,} functions ({profile.stat().st_size / 1e6:.0f} MB): CPU seconds, median of {ROUNDS}"
    )
    jobs = {}
    for command in commands:
        name, *rest = command.split()
        jobs[command] = [name, profile, *(files.get(word, word) for word in rest)], b""
    jobs["mcp: load_profile, findings"] = ["mcp"], mcp_session(profile, "findings")
    jobs["mcp: load_profile, source"] = ["mcp"], mcp_session(profile, "source", name="subsystem_3_routine_100")
    jobs["mcp: load_profile, diff"] = ["mcp"], mcp_session(profile, "diff", baseline=str(other))
    # Taking turns spreads a change in the host's load over all of them.
    rounds = [[cpu_seconds([BIN / "ra8prof", *words], sent) for words, sent in jobs.values()] for _ in range(ROUNDS)]
    for title, runs in zip(jobs, zip(*rounds)):
        seconds = statistics.median(runs)
        print(f"  {seconds:6.3f}  {title}{'' if seconds < LIMIT_SECONDS else f'  (over {LIMIT_SECONDS} s)'}")


if __name__ == "__main__":
    main()
