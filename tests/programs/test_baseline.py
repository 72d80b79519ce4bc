"""--baseline and --write-baseline on whole programs."""

import json

KERNEL = """
__global__ __vector__ void kernel(GM_ADDR gm) {
  GlobalTensor<float> x;
  x.SetGlobalBuffer((__gm__ float*)gm);
  LocalTensor<float> a(TPosition::VECCALC, 0, 64), b(TPosition::VECCALC, 256, 64), c(TPosition::VECCALC, 512, 64);
  DataCopy(a, x, 64);
  Abs(b, a, 64);
  PipeBarrier<PIPE_ALL>();
  %s
}
"""


def test_only_new_findings_fail_in_a_moved_copy(ascsim):
    source = ascsim.write_kernel("one/k.asc", KERNEL % "")
    ascsim("run", source, "--write-baseline", "known.toml")
    written = (ascsim.folder / "known.toml").read_text()
    assert 'code = "Abs(b, a, 64);"' in written

    ascsim.write("another/k.asc", "\r\n\r\n" + source.read_text().replace("\n", "\r\n"))
    result = ascsim("run", "another/k.asc", "--baseline", "known.toml", "--strict")
    assert (result.findings, len(result.report["known_findings"])) == ([], 1)
    assert "no new findings (1 known)" in result.stderr
    ascsim("run", "another/k.asc", env={"ASCSIM_OPTIONS": "--write-baseline known.toml"})
    assert (ascsim.folder / "known.toml").read_text() == written

    ascsim.write_kernel("k.asc", KERNEL % "DataCopy(c, x, 64);\nAbs(b, c, 64);")
    result = ascsim("run", "k.asc", "--baseline", "known.toml", "--sarif", status=3)
    assert [finding["text"] for finding in result.findings] == ["Abs(b, c, 64);"]
    results = json.loads((ascsim.folder / "ascsim-out" / "findings.sarif").read_text())["runs"][0]["results"]
    assert [each["baselineState"] for each in results] == ["new", "unchanged"]


def test_a_known_finding_that_stops_the_run_passes_and_says_so(ascsim):
    ascsim.write_kernel("k.asc", KERNEL % "WaitFlag<HardEvent::V_S>(0);")
    ascsim("cc", "k.asc")
    ascsim.execute("./a.out", status=3)
    ascsim.execute("./a.out", env={"ASCSIM_OPTIONS": "--write-baseline known.toml"})
    result = ascsim.execute("./a.out", env={"ASCSIM_OPTIONS": "--baseline known.toml"})
    assert "the last launch did not finish" in result.stderr


def test_bad_files_are_refused_before_the_compile(ascsim):
    source = ascsim.write("k.asc", "this is no C++")
    assert "cannot read the baseline" in ascsim("run", "k.asc", "--baseline", "none.toml", status=2).stderr
    assert "will not be overwritten" in ascsim("run", "k.asc", "--write-baseline", "k.asc", status=2).stderr
    assert source.read_text() == "this is no C++"
    assert "needs the checks" in ascsim("run", "k.asc", "--write-baseline", "b", "--no-check", status=2).stderr
