"""Writes saved profiles from a script, so that a test knows every figure by construction.

An instruction takes 2 cycles and 10 ns. The file is made from docs/profile-format.md, with none of the product's code.
"""

import collections
import contextlib
import json
import sqlite3

from harness import ROOT, new_folder, ra8prof

NS = 14400
STARTUP, THREAD, EXCEPTION = range(3)
STACK, HEAP, PRIORITY, CLOCK, CHARGE = range(5)
_OPTIONAL = {"parent", "function", "file", "call_file", "inlined", "stack_node", "node"}
_COSTS = ("instructions", "cycles", "ticks")
_IDLES = ("wait_ticks", "sleep_ticks")


def cost(instructions, prefix=""):
    return dict(zip((prefix + name for name in _COSTS), (instructions, 2 * instructions, 10 * NS * instructions)))


def spread(prefix, values, scale=1):
    values = [value * scale for value in values]
    figures = {"count": len(values), "sum": sum(values), "min": min(values), "p99": max(values), "max": max(values)}
    return {f"{prefix}_{name}": figure for name, figure in figures.items()}


def spreads(instructions):
    return {
        **spread("instructions", instructions),
        **spread("cycles", instructions, 2),
        **spread("ticks", instructions, 10 * NS),
    }


def _add(row, names, amounts, prefix=""):
    for name, amount in zip(names, amounts):
        row[prefix + name] = row.get(prefix + name, 0) + amount


class Script:
    def __init__(self, **run):
        self.rows = collections.defaultdict(list)
        self.add(
            "run",
            **{
                "tool_version": "0",
                "mode": "full",
                "device": "ra8d2",
                "stop_reason": "the script ended",
                "core_count": 1,
                "samples_exact": 1,
                **run,
            },
        )
        self.add("images", path="/build/app.elf", modified=1_000_000_000)
        self._functions, self._tracks, self._nodes, self._stacks = {}, {}, {}, {}
        self._clock, self._own = collections.Counter(), collections.defaultdict(dict)
        self._active, self._per_call = collections.Counter(), collections.defaultdict(list)
        self.switch("start-up", STARTUP)

    def add(self, table, **columns):
        self.rows[table].append(columns)
        return len(self.rows[table]) - 1

    def function(self, name, **columns):
        if name not in self._functions:
            address = 0x1000 + 0x100 * len(self._functions)
            self._functions[name] = self.add("functions", name=name, symbol=name, address=address, size=0x100)
        self.rows["functions"][self._functions[name]].update(columns)
        return self._functions[name]

    def switch(self, name, kind=THREAD, **columns):
        if name not in self._tracks:
            track = self._tracks[name] = self.add("tracks", name=name, kind=kind, core=0, root=len(self.rows["nodes"]))
            self._stacks[track] = [(self.add("nodes", track=track), None, None)]
        self.track = self._tracks[name]
        self.rows["tracks"][self.track].update(columns)
        _add(self.rows["tracks"][self.track], ["activations"], [1])
        return self.track

    @property
    def node(self):
        return self._stacks[self.track][-1][0]

    def enter(self, name):
        function, stack, phase = self.function(name), self._stacks[self.track], None
        if (self.node, function) not in self._nodes:
            self._nodes[self.node, function] = self.add("nodes", parent=self.node, function=function, track=self.track)
        node = self._nodes[self.node, function]
        _add(self.rows["nodes"][node], ["calls"], [1])
        _add(self.rows["functions"][function], ["calls"], [1])
        if self.track == 0 and len(stack) <= 4 and len(self.rows["phases"]) < 1000:
            phase = self.add("phases", parent=stack[-1][2], function=function, calls=1, start_ticks=self._clock[0])
        self._active[self.track, function] += 1
        stack.append((node, dict(self._own[self.track]), phase))

    def leave(self, finished=True):
        node, before, phase = self._stacks[self.track].pop()
        function = self.rows["nodes"][node]["function"]
        used = [self._own[self.track].get(name, 0) - before.get(name, 0) for name in _COSTS]
        self._active[self.track, function] -= 1
        if not self._active[self.track, function]:
            _add(self.rows["functions"][function], _COSTS, used, "inclusive_")
        if finished:
            self._per_call[function].append(used[0])
        if phase is not None:
            self.rows["phases"][phase]["finished"] = finished

    @contextlib.contextmanager
    def call(self, name, work=0):
        self.enter(name)
        self.work(work)
        yield
        self.leave()

    def leaf(self, name, work, times=1, **idle):
        for _ in range(times):
            with self.call(name):
                self.work(work, **idle)

    def work(self, instructions, waiting=False, sleep_ns=0):
        if not instructions and not sleep_ns:
            return
        track, run = self.rows["tracks"][self.track], self.rows["run"][0]
        amounts = [instructions, 2 * instructions, (10 * instructions + sleep_ns) * NS]
        idle = [10 * instructions * NS * waiting, sleep_ns * NS]
        node = self.rows["nodes"][self.node]
        sample = self.rows["samples"][self.add("samples", node=self.node, start_ticks=self._clock[track["core"]])]
        self._clock[track["core"]] += amounts[2]
        for row in (node, self.rows["functions"][node["function"]]):
            _add(row, _COSTS, amounts, "self_")
            _add(row, _IDLES, idle)
        rows = [track, sample, self._own[self.track]]
        if track["core"] == 0:
            rows += [run, *(self.rows["phases"][phase] for _, _, phase in self._stacks[0][:5] if phase is not None)]
        else:
            _add(run, _COSTS[:2], amounts)
        for row in rows:
            _add(row, _COSTS + _IDLES, amounts + idle)

    def save(self):
        for self.track, stack in self._stacks.items():
            while len(stack) > 1:
                self.leave(finished=False)
        self.rows["per_call"] = [{"function": key, **spreads(calls)} for key, calls in sorted(self._per_call.items())]
        self.rows["samples"].sort(key=lambda row: self.rows["tracks"][self.rows["nodes"][row["node"]]["track"]]["core"])
        path = new_folder() / "made-up.ra8prof"
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.executescript("PRAGMA synchronous = OFF;" + (ROOT / "tests/store/version1.sql").read_text())
            for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                self._write(database, table)
            database.commit()
        return Profile(path)

    def _write(self, database, table):
        columns = [(row[1], row[2] == "TEXT") for row in database.execute(f"PRAGMA table_info({table})")]
        blank = {name: "" if is_text else None if name in _OPTIONAL else 0 for name, is_text in columns}
        slots = ", ".join("CAST(? AS TEXT)" if is_text else "?" for _, is_text in columns)
        database.execute(f"DELETE FROM {table}")
        database.executemany(
            f"INSERT INTO {table} VALUES ({slots})",
            (list({**blank, "id": number, **row}.values()) for number, row in enumerate(self.rows[table])),
        )


class Profile:
    def __init__(self, path):
        self.path = path

    def run(self, command, *arguments, status=0):
        return ra8prof(command, self.path, *arguments, status=status)

    def text(self, *arguments, status=0):
        return self.run(*arguments, status=status).stdout

    def json(self, *arguments, status=0):
        return json.loads(self.text(*arguments, "--json", status=status))

    def refusal(self, *arguments):
        return self.run(*arguments, status=2).stderr

    def export(self, form, *arguments, name=None):
        path = new_folder() / (name or form)
        self.run("export", "--format", form, "-o", path, *arguments)
        return path


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def device(filter_work=100, extra=None):
    """A boot, then a thread and an interrupt. With the defaults it runs 2,000 instructions in 50 us:

    ns from  0  Reset_Handler 10 > clock_init 20 > poll 300 (waiting)
         3,300  main 40 > setup 30 > copy 2 x 50
         5,000  main > loop 60 > (filter 100 > copy 50) x 4
        11,600  [SysTick] tick 40
        12,000  [sensor] sensor_task 200 > copy 600
        20,000  main > loop > idle, asleep for 30,000
    """
    script = Script(battery_millivolts=3000)
    app, libc = script.add("files", path="/build/src/app.c"), script.add("files", path="C:\\libc\\copy.c")
    for line, name in enumerate(
        [
            "Reset_Handler",
            "clock_init",
            "poll",
            "main",
            "setup",
            "loop",
            "filter",
            "idle",
            "tick",
            "sensor_task",
            "unused",
        ],
        1,
    ):
        script.function(name, file=app, line=10 * line, library="app")
    script.function("copy", file=libc, line=5, library="libc")
    script.enter("Reset_Handler")
    script.work(10)
    with script.call("clock_init", 20):
        script.leaf("poll", 300, waiting=True)
    script.enter("main")
    script.work(40)
    with script.call("setup", 30):
        script.leaf("copy", 50, times=2)
    script.enter("loop")
    script.work(60)
    for _ in range(4):
        with script.call("filter", filter_work):
            script.leaf("copy", 50)
            copying = script.node
    if extra:
        script.leaf(extra, 7)
    script.switch(
        "SysTick",
        EXCEPTION,
        exception=15,
        event="TICK",
        max_nesting=1,
        stack_top=0x7000,
        stack_lowest=0x6FE0,
        **spread("run", [400], NS),
        **spread("latency", [120], NS),
    )
    script.leaf("tick", 40)
    script.switch("sensor", stack_top=0x4400, stack_lowest=0x4100, stack_limit=0x4000, **spread("run", [8000], NS))
    with script.call("sensor_task", 200):
        script.leaf("copy", 600)
    script.switch(
        "start-up", stack_top=0x8000, stack_lowest=0x7F00 - filter_work, stack_limit=0x7000, stack_node=copying
    )
    script.leaf("idle", 0, sleep_ns=30000)
    _add_probes(script, copying, filter_work)
    return script


def _add_probes(script, node, filter_work):
    script.add(
        "waits",
        kind=0,
        function=script.function("poll"),
        file=0,
        line=31,
        watched=0x4001E03C,
        watched_name="SYSTEM.OSCSF",
        episodes=1,
        longest_ticks=3000 * NS,
        **cost(300),
    )
    script.add(
        "waits", kind=4, function=script.function("idle"), episodes=1, longest_ticks=30000 * NS, ticks=30000 * NS
    )
    script.add("masked_spans", node=node, file=0, line=72, start_ticks=6000 * NS, ticks=900 * NS)
    script.add(
        "heaps",
        name="malloc",
        allocations=5,
        frees=3,
        bytes=900,
        peak_bytes=5 * filter_work,
        live_blocks=2,
        live_bytes=64,
    )
    script.add(
        "heap_sites",
        function=script.function("setup"),
        file=0,
        line=52,
        allocations=5,
        frees=3,
        bytes=900,
        peak_bytes=500,
        live_blocks=2,
        live_bytes=64,
    )
    script.add("regions", name="taps", parent=1, file=0, line=71, **spreads([filter_work] * 4))
    script.add("regions", name="frame", file=0, line=61, **spreads([300, 500]))
    script.add("power_states", mode=0, hz=200_000_000, ticks=20000 * NS, nanoamps=50_000_000)
    script.add("power_states", mode=1, hz=200_000_000, ticks=30000 * NS, nanoamps=10_000_000)
    script.add("markers", kind=0, start_ticks=4000 * NS, text="hello")
    script.add("notes", topic="stub", text="one register has no model")
    for kind, owner, points in [
        (STACK, 0, {0: 16, 5000: 356, 20000: 40}),
        (HEAP, 0, {4000: 500, 30000: 64}),
        (PRIORITY, 2, {12000: 3, 15000: 5}),
        (CLOCK, 0, {0: 200_000_000}),
        (CHARGE, 0, {0: 0, 20000: 1000, 50000: 1300}),
    ]:
        for ns, value in points.items():
            script.add("points", kind=kind, owner=owner, ticks=ns * NS, value=value)


HOSTILE = [
    b'a;b "q" \\',
    b"</script><img src=x>|*`[l](u)",
    b"\x1b[2Jline\nbreak\r\t",
    b"bad\xff\xc0\xaf",
    b"bad\xfe",
    b"=1+1,x",
    "caf\u00e9\u202e\u009b".encode(),
    b"IRQ 2",
    b"k_[k]",
]


def hostile():
    """Each name is that of a file, a track and a function, which runs as many instructions as its place in the list."""
    script = Script(stop_reason=HOSTILE[2])
    for number, name in enumerate(HOSTILE, 1):
        file = script.add("files", path=b"/src/" + name)
        script.function(name, file=file, line=1, library=name)
        script.add("lines", file=file, line=1, runs=1, **cost(number))
        script.add("markers", text=name)
        script.add("notes", text=name)
        script.switch(name)
        script.leaf(name, number)
    return script


def recursion(depth):
    """main > down > down > ..., where each level runs 1 instruction and calls leaf, which runs 2."""
    script = Script()
    script.enter("main")
    for _ in range(depth):
        script.enter("down")
        script.work(1)
        script.leaf("leaf", 2)
    return script
