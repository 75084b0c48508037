"""Where things are, scratch folders, and the cache of what tests build."""

import hashlib
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("RA8_BIN") or ROOT / "build" / "bin").resolve()
# One cache serves every build of the product, so that only the first test run compiles firmware.
CACHE = Path(os.environ.get("RA8_TEST_CACHE") or ROOT / "build" / "test-cache")

_scratch = tempfile.TemporaryDirectory(prefix="ra8-test-")


def new_folder():
    """An empty folder that is removed when the test program ends."""
    return Path(tempfile.mkdtemp(dir=_scratch.name))


def tool(*words, **options):
    """Runs a command that must succeed, and returns what it printed."""
    words = [str(word) for word in words]
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", **options)
    if done.returncode != 0:
        raise AssertionError(f"{' '.join(words)} exited {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
    return done.stdout


def digest(*parts):
    """A name for the given values. A Path stands for its contents."""
    values = [part.read_bytes() if isinstance(part, Path) else repr(part).encode() for part in parts]
    return hashlib.sha256(b"".join(hashlib.sha256(value).digest() for value in values)).hexdigest()[:24]


def cached(key, name, make):
    """The file `name` kept under `key`; make(path) writes it the first time. Safe for parallel tests."""
    path = CACHE / key / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / name
            make(draft)
            draft.replace(path)
    return path
