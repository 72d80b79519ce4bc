"""What the checker sees only in a compiled program: raw pointers, spins, crashes and Ctrl-C."""

import json
import signal
import subprocess

import pytest

HEAD = """
__global__ __vector__ void kernel(GM_ADDR gm) {
  GlobalTensor<float> x;
  x.SetGlobalBuffer((__gm__ float*)gm);
  LocalTensor<float> a(TPosition::VECCALC, 0, 1024);
  __ubuf__ float* ub = (__ubuf__ float*)a.GetPhyAddr();
"""


def write_body(ascsim, body, blocks=1):
    ascsim.write_kernel("k.asc", HEAD + body + "}\n", blocks)


def marked(ascsim):
    lines = (ascsim.folder / "k.asc").read_text().splitlines()
    return {number for number, line in enumerate(lines, 1) if "// HERE" in line}


@pytest.mark.parametrize(
    ("body", "blocks", "kind"),
    [
        ("DataCopy(a, x, 64);  // HERE\nx.SetValue(512, ub[3]);  // HERE\n", 1, "race"),
        ("ub[3] = 1;  // HERE\nDataCopy(a, x, 64);  // HERE\n", 1, "race"),
        ("((__gm__ float*)gm)[GetBlockIdx()] = 1;  // HERE\n", 2, "race"),
        ("x.SetValue(0, ((__gm__ float*)gm)[1 << 18]);  // HERE\n", 1, "out-of-bounds"),
        ("ub[1 << 20] = 1;  // HERE\n", 1, "out-of-bounds"),
        ("*(volatile int*)(gm - (uint64_t)gm) = 1;  // HERE\n", 1, "crash"),
        ("for (volatile int spin = 1; spin;) {}  // HERE\n", 1, "limit"),
        ("while (x.GetValue(0) == 0) {}  // HERE\n", 2, "limit"),
    ],
    ids=["raw-read", "raw-write", "shared-line", "gm-bounds", "ub-bounds", "crash", "bare-spin", "polling"],
)
def test_a_fault_in_scalar_code_is_reported_at_its_line(ascsim, body, blocks, kind):
    write_body(ascsim, body, blocks)
    result = ascsim("run", "k.asc", "--max-idle-seconds", "1", status=3)
    assert result.kinds == [kind]
    assert marked(ascsim) <= set(result.lines(result.findings[0]))


def test_ctrl_c_stops_a_kernel_and_leaves_its_report(ascsim):
    write_body(ascsim, 'AscendC::printf("go\\n");\nfflush(stdout);\nfor (;;) Duplicate(a, 1.0f, 64);  // HERE\n')
    ascsim("cc", "k.asc", "-o", "k")
    with subprocess.Popen(["./k"], cwd=ascsim.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as program:
        program.stdout.readline()
        program.send_signal(signal.SIGINT)
        assert program.wait(timeout=60) == 3
    report = json.loads((ascsim.folder / "ascsim-out/report.json").read_text())
    assert report["launches"][0]["finished"] is False
    assert [finding["kind"] for finding in report["findings"]] == ["limit"]


def test_jitter_lets_a_latent_race_corrupt_the_output(ascsim):
    case = ascsim.root / "tests/cases/race_event_reversed.asc"
    run = ("run", case, "--arch", "dav-2201")
    assert ascsim(*run, "-DFAULT", status=3).stdout == "PASS\n"
    assert any("FAIL" in ascsim(*run, "-DFAULT", "--jitter", seed, status=3).stdout for seed in range(20))
    assert all(ascsim(*run, "--jitter", seed).stdout == "PASS\n" for seed in range(5))
