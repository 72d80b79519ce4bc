"""Fixtures for tests that run the built `ascsim` program.

def test_something(ascsim):
    ascsim.write("k.asc", SOURCE)
    result = ascsim("run", "k.asc", "--arch", "dav-2201", status=3)
    assert result.kinds == ["race"]
    assert result.lines(result.findings[0])[0] == ascsim.line_of("k.asc", "Add(")
"""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ASCSIM_BUILD_DIR", ROOT / "build"))

HOST = """
int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  uint8_t* gm = nullptr;
  aclrtMalloc((void**)&gm, 1 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(gm, 1 << 20, 0, 1 << 20);
  kernel<<<%d, 0, nullptr>>>(gm);
  aclrtSynchronizeDevice();
  aclrtFree(gm);
  return 0;
}
"""


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    report: dict | None  # the report.json that this command wrote in its output folder

    @property
    def findings(self):
        return self.report["findings"]

    @property
    def kinds(self):
        return [finding["kind"] for finding in self.findings]

    @property
    def launches(self):
        return self.report["launches"]

    @property
    def cycles(self):
        return sum(launch["cycles"] for launch in self.launches)

    @staticmethod
    def lines(finding):
        return [location["line"] for location in finding["locations"]]


class Ascsim:
    """Runs commands in a folder of the test's own. All tests share one compile cache."""

    root = ROOT
    build = BUILD

    def __init__(self, folder):
        self.folder = folder
        self.program = BUILD / "bin" / "ascsim"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("ASCSIM_")}
        self.env["ASCSIM_CACHE_DIR"] = str(BUILD / "test-cache")

    def __call__(self, *arguments, status=0, **options):
        """Runs ascsim and requires the exit `status`, unless that is None."""
        return self.execute(self.program, *arguments, status=status, **options)

    def execute(self, *command, status=0, env=None, timeout=300):
        words = [str(word) for word in command]
        out = words[words.index("--out") + 1] if "--out" in words[:-1] else "ascsim-out"
        report = self.folder / out / "report.json"
        before = report.exists() and report.stat().st_ctime_ns
        done = subprocess.run(
            words,
            cwd=self.folder,
            env=self.env | (env or {}),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            check=False,
        )
        assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        is_new = report.exists() and report.stat().st_ctime_ns != before
        return Result(done.returncode, done.stdout, done.stderr, json.loads(report.read_text()) if is_new else None)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def write_kernel(self, name, device_code, blocks=1):
        """Adds the headers and a host that launches `kernel(GM_ADDR)` on a MiB of zeros."""
        headers = '#include "acl/acl.h"\n#include "kernel_operator.h"\nusing namespace AscendC;\n'
        return self.write(name, headers + device_code + HOST % blocks)

    def line_of(self, name, text):
        """The number of the one line that holds `text`."""
        lines = (self.folder / name).read_bytes().split(b"\n")
        (number,) = [number for number, line in enumerate(lines, 1) if text.encode() in line]
        return number


@pytest.fixture
def ascsim(tmp_path):
    return Ascsim(tmp_path)


@pytest.fixture(scope="module")
def module_ascsim(tmp_path_factory):
    """The same, for fixtures that build or run something once for a whole file."""
    return Ascsim(tmp_path_factory.mktemp("shared"))


@pytest.fixture(params=["dav-2201", "dav-3510"])
def arch(request):
    return request.param
