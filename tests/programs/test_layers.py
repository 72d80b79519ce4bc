"""What the objects of the runtime library may call, and what the library shows to programs."""

import subprocess
from pathlib import Path

from conftest import BUILD, Ascsim

PROCESS_CALLS = {
    "exit",
    "_exit",
    "_Exit",
    "quick_exit",
    "abort",
    "fork",
    "_Fork",
    "signal",
    "sigaction",
    "kill",
    "raise",
}


def symbols(*arguments):
    lines = subprocess.run(["nm", *arguments], capture_output=True, text=True, check=True).stdout.splitlines()
    return [line.split(maxsplit=1 if "-u" in arguments else 2)[-1] for line in lines]


def test_only_one_folder_exits_forks_or_takes_signals():
    callers = set()
    for layer in ("models", "traces", "sim"):
        for source in (Ascsim.root / layer).rglob("*.cpp"):
            name = source.relative_to(Ascsim.root)
            if PROCESS_CALLS & set(symbols("-u", BUILD / f"CMakeFiles/ascsim_{layer}.dir/{name}.o")):
                callers.add(name.parent)
    assert callers == {Path("sim/process")}


def test_the_library_has_a_versioned_name_and_hides_its_insides():
    library = BUILD / "lib/libascsim_runtime.so"
    assert library.resolve().name.startswith("libascsim_runtime.so.0.")
    exported = symbols("-DC", "--defined-only", library)
    assert "aclrtMalloc" in exported
    hidden = ("std::", "boost::", "toml::", "spdlog::", "fmt::", "ascsim::check::", "ascsim::ScalarUnit")
    assert [name for name in exported if name.startswith(hidden)] == []
