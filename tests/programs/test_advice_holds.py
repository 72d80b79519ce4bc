"""Advice holds for every launch of the run, says what it rests on, and costs the user no file."""

from pathlib import Path

import pytest
from sync_kernels import EPILOGUE, PROLOGUE

LAUNCHES = Path(__file__).parent / "sources/launches.asc"
A2 = ("--arch", "dav-2201")

WASTEFUL = (
    PROLOGUE
    + """
  DataCopy(a, x, 64);
  Order<HardEvent::MTE2_MTE3>();
  Order<HardEvent::MTE2_MTE3>();
  DataCopy(x[64], a, 64);
"""
    + EPILOGUE
)


def row(result, source, text):
    """The verdict of the one line of `source` that ends with `text`, or None."""
    (line,) = [number for number, line in enumerate(source.read_text().splitlines(), 1) if line.endswith(text)]
    return next((site for site in result.report["sync_sites"] if line in result.lines(site)), None)


@pytest.mark.parametrize("how", ["first", "last", "late", "thread"])
def test_one_launch_whose_data_needs_a_site_is_enough(ascsim, how):
    result = ascsim("advise", LAUNCHES, *A2, "--", how)
    assert row(result, LAUNCHES, "// sometimes")["verdict"] == "needed"
    assert "too-strong-sync" not in result.kinds


def test_savings_add_up_over_batches_and_equal_launches(ascsim):
    ascsim.write("k.asc", LAUNCHES.read_text())
    before = ascsim("advise", "k.asc", *A2, "--patch", "fix.diff", "--", "again")
    assert before.kinds == ["redundant-sync"] * 3
    ascsim.execute("patch", "-p1", "-i", "fix.diff")
    after = ascsim("run", "k.asc", *A2, "--", "again")
    assert sum(finding["cycles_saved"] for finding in before.findings) == before.cycles - after.cycles > 0


def test_a_later_batch_softens_the_change_of_an_earlier_one(ascsim):
    site = row(ascsim("advise", LAUNCHES, *A2, "--", "growing"), LAUNCHES, "// growing")
    assert site["verdict"] == "too strong"
    assert "MTE2_V, MTE2_MTE3" in site["reason"]


def test_an_event_that_orders_one_trip_from_the_next_is_not_hoisted(ascsim):
    body = """
  for (int i = 0; i < (GetBlockIdx() == 0 ? 2 : 1); ++i) {
    DataCopy(a, x, 64);
    Order<HardEvent::MTE2_MTE3>();
    DataCopy(x[64 + 128 * GetBlockIdx() + 64 * i], a, 64);
    Order<HardEvent::MTE3_MTE2>();
  }
"""
    ascsim.write_kernel("k.asc", PROLOGUE + body + EPILOGUE, blocks=4)
    assert ascsim("advise", "k.asc", *A2).findings == []


def test_a_verdict_on_our_own_reading_says_so_and_is_not_patched(ascsim):
    source = ascsim.write_kernel(
        "k.asc",
        """
__simd_vf__ inline void Twice(__ubuf__ float* p) {
  Reg::RegTensor<float> value;
  Reg::MaskReg all = Reg::CreateMask<float, Reg::MaskPattern::ALL>();
  Reg::Duplicate(value, 1.0f);
  Reg::StoreAlign(p, value, all);
  Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>();  // one variable
  Reg::LoadAlign(value, p);
  Reg::StoreAlign(p + 64, value, all);
}
"""
        + PROLOGUE
        + """
  asc_vf_call<Twice>((__ubuf__ float*)a.GetPhyAddr());
  Order<HardEvent::V_S>();
  const int count = 64 * ((__ubuf__ float*)a.GetPhyAddr())[0];
  Order<HardEvent::V_MTE3>();  // issued later
  DataCopy(x, a, count);
  Order<HardEvent::MTE2_V>();  // nothing to order
  Duplicate(b, 1.0f, 64);
"""
        + EPILOGUE,
    )
    result = ascsim("advise", "k.asc", "--cce-auto-sync=off", "--patch", "fix.diff")
    assert "(†) that two accesses through one RegTensor" in row(result, source, "// one variable")["reason"]
    assert "(†) that whatever the scalar unit" in row(result, source, "// issued later")["reason"]
    assert sorted("†" in finding["message"] for finding in result.findings) == [False, True, True]
    removed = [line for line in (ascsim.folder / "fix.diff").read_text().splitlines() if line.startswith("- ")]
    assert removed == ["-  Order<HardEvent::MTE2_V>();  // nothing to order"]


@pytest.mark.parametrize("blocks", [1, 2], ids=["one trip", "three trips"])
def test_flags_primed_after_other_work_are_never_reported(ascsim, blocks):
    body = """
  Duplicate(b, 0.0f, 64);
  SetFlag<HardEvent::V_MTE2>(1);
  for (int i = 0; i < 2 * GetBlockNum() - 1; ++i) {
    WaitFlag<HardEvent::V_MTE2>(1);
    DataCopy(a[i * 64], x, 64);
    SetFlag<HardEvent::V_MTE2>(1);
    Duplicate(b[64 + i * 64], 0.0f, 64);
  }
  WaitFlag<HardEvent::V_MTE2>(1);
"""
    ascsim.write_kernel("k.asc", PROLOGUE + body + EPILOGUE, blocks)
    result = ascsim("advise", "k.asc", *A2)
    assert {site["verdict"] for site in result.report["sync_sites"] if "V_MTE2" in site["call"]} == {"needed"}


def test_verifying_a_patch_changes_no_file(ascsim, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    host = """
struct Files {
  ~Files() {
    const std::string folder = std::getenv("ELSEWHERE");
    int runs = 0;
    std::ifstream("runs") >> runs;
    if (!std::ifstream("input") || !(std::ofstream("runs") << runs + 1)) std::_Exit(1);
    std::ofstream(folder + "/log", std::ios::app) << "x";
    std::system("echo x >> by_a_shell");
    if (runs == 0) return;
    std::rename("input", "renamed");
    std::remove((folder + "/kept").c_str());
  }
} files;
"""
    ascsim.write_kernel("k.asc", WASTEFUL + host)
    ascsim.write("input", "")
    (elsewhere / "kept").touch()
    ascsim("advise", "k.asc", *A2, "--patch", "fix.diff", env={"ELSEWHERE": str(elsewhere)})
    names = {path.name for path in ascsim.folder.iterdir()}
    assert names == {"k.asc", "input", "runs", "by_a_shell", "fix.diff", "ascsim-out"}
    assert [(ascsim.folder / name).read_text() for name in ("runs", "by_a_shell")] == ["1", "x\n"]
    assert {path.name: path.read_text() for path in elsewhere.iterdir()} == {"log": "x", "kept": ""}


def test_a_patch_that_changes_what_a_launch_leaves_is_not_offered(ascsim):
    ascsim.write_kernel("k.asc", WASTEFUL.replace(EPILOGUE, "  x.SetValue(1024, __LINE__);\n" + EPILOGUE))
    result = ascsim("advise", "k.asc", *A2, "--patch", "fix.diff")
    assert result.kinds == ["redundant-sync"]
    assert "other bytes" in result.stderr
    assert not (ascsim.folder / "fix.diff").exists()


def test_only_a_patch_as_ascsim_wrote_it_is_replaced_or_removed(ascsim):
    ascsim.write_kernel("k.asc", WASTEFUL)
    patch = ascsim.folder / "fix.diff"
    ascsim("advise", "k.asc", *A2, "--patch", patch)
    written = patch.read_text()
    for text in ("notes\n", written + "+my own line\n"):
        patch.write_text(text)
        assert "leaves it alone" in ascsim("advise", "k.asc", *A2, "--patch", patch, status=2).stderr
        assert patch.read_text() == text

    patch.write_text(written)
    ascsim.write("broken.cpp", "syntax error")
    ascsim("advise", "broken.cpp", "--patch", patch, status=2)
    assert not patch.exists()


def test_a_program_that_waits_for_all_its_children_ends_and_gets_its_advice(ascsim):
    source = ascsim.write_kernel("k.asc", "#include <sys/wait.h>\n" + WASTEFUL)
    waits = "static struct Waits { ~Waits() { while (wait(nullptr) > 0) {} } } waits;\n"
    source.write_text(source.read_text() + waits)
    assert ascsim("advise", "k.asc", *A2, timeout=60).kinds == ["redundant-sync"]
