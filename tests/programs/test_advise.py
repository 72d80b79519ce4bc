"""`ascsim advise` judges each synchronisation site, and `--patch` writes only repairs that run clean."""

from pathlib import Path

import pytest
from sync_kernels import EPILOGUE, PROLOGUE

CASES = Path(__file__).parents[1] / "cases"
ROW_ACCUMULATE = Path(__file__).parents[2] / "kernels/regbase/row_accumulate.asc"
A2 = ("--arch", "dav-2201")


def write_body(ascsim, body, name="k.asc"):
    return ascsim.write_kernel(name, PROLOGUE + body + EPILOGUE)


def verdict(ascsim, result, text, name="k.asc"):
    line = ascsim.line_of(name, text)
    return next(site for site in result.report["sync_sites"] if line in result.lines(site))


def apply_patch(ascsim, name, *options, status=None):
    """Returns the run of the patched source."""
    before = (ascsim.folder / name).read_bytes()
    ascsim("advise", name, *options, "--patch", "fix.diff", status=status)
    assert (ascsim.folder / name).read_bytes() == before
    ascsim.execute("patch", "-p1", "-i", "fix.diff")
    return ascsim("advise", name, *options)


def test_each_call_of_a_shared_helper_gets_its_own_verdict(ascsim):
    write_body(
        ascsim,
        """
  DataCopy(a, x, 8192);
  Order<HardEvent::MTE2_V>();  // first
  Adds(a, a, 1.0f, 4096);
  Order<HardEvent::MTE2_V>();  // second
  Adds(b, a[4096], 1.0f, 4096);
""",
    )
    result = ascsim("advise", "k.asc", *A2)
    needed = verdict(ascsim, result, "// first")
    assert needed["verdict"] == "needed"
    assert f"line {ascsim.line_of('k.asc', 'DataCopy(a')}" in needed["reason"]
    assert f"line {ascsim.line_of('k.asc', 'Adds(a')}" in needed["reason"]
    assert verdict(ascsim, result, "// second")["verdict"] == "redundant"
    assert verdict(ascsim, result, "// closing")["verdict"] == "needed"
    assert result.kinds == ["redundant-sync"]
    assert "hold for the inputs that were run" in result.stderr

    assert apply_patch(ascsim, "k.asc", *A2).findings == []
    patched = (ascsim.folder / "k.asc").read_text()
    assert "// first" in patched
    assert "// second" not in patched


def test_of_two_that_cover_each_other_one_is_reported(ascsim):
    write_body(ascsim, "Duplicate(a, 1.0f, 64);\n" + 2 * "PipeBarrier<PIPE_V>();\n" + "Adds(a, a, 1.0f, 64);\n")
    assert ascsim("advise", "k.asc", *A2).kinds == ["redundant-sync"]


def test_what_the_rules_excuse_is_never_reported(ascsim):
    write_body(
        ascsim,
        """
  SetFlag<HardEvent::V_MTE2>(1);  // priming
  for (int i = 0; i < GetBlockNum(); ++i) {
    WaitFlag<HardEvent::V_MTE2>(1);
    DataCopy(a, x, 64);
    Order<HardEvent::MTE2_V>();
    Adds(b, a, 1.0f, 64);
    SetFlag<HardEvent::V_MTE2>(1);
  }
  WaitFlag<HardEvent::V_MTE2>(1);
  PipeBarrier<PIPE_V>();  // the compiler would insert this one
  Adds(b, b, 1.0f, 64);
  Order<HardEvent::V_S>();
  const float value = b.GetValue(0);
  Order<HardEvent::S_V>();
  Duplicate(a[128], value, 64);
""",
    )
    result = ascsim("advise", "k.asc", *A2)
    assert result.findings == []
    assert "orders the write of Adds" in verdict(ascsim, result, "would insert")["reason"]


def test_an_event_for_a_load_before_the_loop_is_hoisted(ascsim):
    write_body(
        ascsim,
        """
  DataCopy(a, x, 8192);
  for (int i = 0; i < GetBlockNum() * 16; ++i) {
    Order<HardEvent::MTE2_V>();
    Adds(b[i * 64], a[i * 64], 1.0f, 64);
  }
""",
    )
    before = ascsim("advise", "k.asc", *A2)
    assert before.kinds == ["too-strong-sync"]
    after = apply_patch(ascsim, "k.asc", *A2)
    assert after.findings == []
    assert before.cycles - after.cycles == before.findings[0]["cycles_saved"]


def test_a_site_is_needed_if_any_launch_needs_it_and_the_host_runs_once(ascsim):
    ascsim.write(
        "k.asc",
        """#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void kernel(int offset) {
  LocalTensor<float> a(TPosition::VECCALC, 0, 512);
  Duplicate(a, 1.0f, 64);
  PipeBarrier<PIPE_V>();
  Duplicate(a[offset], 2.0f, 64);
  PipeBarrier<PIPE_ALL>();
  AscendC::printf("kernel %d\\n", offset);
}
int main(int argc, char**) {
  for (int i = 0; i < 2 + argc; ++i) {
    kernel<<<1, 0, nullptr>>>(i == 3 ? 0 : 64);
    FILE* log = fopen("log", "a");
    fputs("x", log);
    fclose(log);
  }
}
""",
    )
    assert ascsim("advise", "k.asc", *A2).kinds == ["redundant-sync"]
    result = ascsim("advise", "k.asc", *A2, "--", "once more")
    assert result.findings == []
    assert result.stdout.count("kernel") == 4
    assert (ascsim.folder / "log").read_text() == "x" * 7


def test_the_barrier_per_chunk_is_too_strong_on_wide_rows_and_needed_on_narrow_ones(ascsim):
    wide = ascsim("advise", ROW_ACCUMULATE, "--", "--x", "32x1024", "--barrier", "chunk")
    by_row = ascsim("advise", ROW_ACCUMULATE, "--", "--x", "32x1024", "--barrier", "row")
    assert wide.kinds == ["too-strong-sync"]
    assert "hoist" in wide.findings[0]["fix"]
    assert wide.findings[0]["cycles_saved"] == wide.cycles - by_row.cycles
    assert by_row.findings == []

    narrow = ascsim("advise", ROW_ACCUMULATE, "--", "--x", "64x64", "--barrier", "chunk")
    assert narrow.findings == []
    assert [site["verdict"] for site in narrow.report["sync_sites"] if "LocalMemBar" in site["call"]] == ["needed"]


SINGLE_CORE_RACES = [case for case in sorted(CASES.glob("race_*.asc")) if "cores" not in case.name]


@pytest.mark.parametrize("case", SINGLE_CORE_RACES, ids=lambda case: case.stem)
def test_the_patch_repairs_each_single_core_race(ascsim, case):
    text = case.read_text()
    ascsim.write(case.name, text)
    options = ["-DFAULT", "-I", CASES, "--arch", text.split()[2]]
    options += ["--cce-auto-sync=off"] if "// flags:" in text else []
    result = apply_patch(ascsim, case.name, *options, status=3)
    assert result.stdout == "PASS\n"
    assert result.findings == []


def test_a_race_between_cores_gets_no_patch(ascsim):
    patch = ascsim.folder / "fix.diff"
    result = ascsim("advise", CASES / "race_cores_rounded_store.asc", "-DFAULT", *A2, "--patch", patch, status=3)
    assert "no safe edit" in result.stderr
    assert not patch.exists()


def test_a_tile_loop_with_no_synchronisation_at_all_is_made_correct(ascsim):
    ascsim.write("k.asc", (Path(__file__).parent / "sources/unsynchronised_broadcast.asc").read_text())
    assert "wrong" in ascsim("run", "k.asc", *A2, status=3).stdout
    result = apply_patch(ascsim, "k.asc", *A2, status=3)
    assert result.stdout == "right\n"
    assert result.findings == []


def test_the_patch_keeps_line_ends_adds_braces_and_reaches_headers(ascsim):
    header = """__aicore__ inline void Step(LocalTensor<float> a, GlobalTensor<float> x) {
  DataCopy(a, x, 64);  // 搬入 { "
  if (GetBlockIdx() == 0)
    Adds(a, a, 1.0f, 64);
  else
    Muls(a, a, 2.0f, 64);
}
"""
    path = ascsim.write("my parts/step one.h", b"\xef\xbb\xbf" + header.replace("\n", "\r\n").encode())
    source = '#include "my parts/step one.h"\n' + PROLOGUE + "  Step(a, x);\n  PipeBarrier<PIPE_ALL>();\n}\n"
    ascsim.write_kernel("k.asc", source, blocks=2)
    assert apply_patch(ascsim, "k.asc", *A2, status=3).findings == []
    patched = path.read_bytes()
    assert patched.count(b"WaitFlag") == 2
    assert patched.count(b"\n") == patched.count(b"\r\n")


def test_a_source_file_is_refused_as_the_name_of_the_patch(ascsim):
    source = write_body(ascsim, "")
    assert "name of the diff" in ascsim("advise", "k.asc", "--patch", "k.asc", status=2).stderr
    assert source.exists()
