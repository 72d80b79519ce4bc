"""Each mistake that is planted in numerics.asc is led to its line."""

import functools
import re
from pathlib import Path

import ascsim
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::ascsim.KernelWarning")
SOURCE = Path(__file__).with_name("numerics.asc")
WIDTH = 100
both = pytest.mark.parametrize("arch", ["dav-2201", "dav-3510"])


@functools.cache
def load(arch="dav-3510"):
    return ascsim.load(SOURCE, arch=arch)


def line_of(mark):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if f"// [{mark}]" in line)


def step_at(mark, history):
    return "\n".join(row for row in history.splitlines() if f"numerics.asc:{line_of(mark)} " in row)


def normal(*shape, scale=1, dtype=np.float32, seed=1):
    return (np.random.default_rng(seed).normal(size=shape) * scale).astype(dtype)


def rms_norm(arch, bug, x):
    return load(arch).rms_norm[len(x)](x, np.full(WIDTH, 0.5, np.float32), ascsim.empty(x.shape), WIDTH, bug)


def softmax(arch, bug):
    x = normal(3, WIDTH, scale=60)
    return load(arch).softmax[3](x, np.zeros_like(x), np.zeros_like(x), WIDTH, 90, bug)


def only_warning(run):
    [finding] = run.findings
    assert (finding.kind, finding.severity) == ("non-finite", "warning")
    return finding.locations[0].line, finding.message


@both
def test_right_kernels_and_deliberate_infinities_raise_nothing(arch):
    assert rms_norm(arch, "none", np.zeros((2, WIDTH), np.float16)).findings == []
    assert softmax(arch, "none").findings == []


@both
def test_a_nan_names_its_instruction_operands_and_element(arch):
    x = normal(3, WIDTH, dtype=np.float16)
    x[1] = 0
    line, message = only_warning(rms_norm(arch, "no_epsilon", x))
    assert line == line_of("no_epsilon")
    assert "lane 0 from src = 0, scalar = inf" in message and "y[100]" in message


@both
@pytest.mark.parametrize("bug", ["no_maximum", "log_of_difference", "row_all_masked"])
def test_the_first_instruction_to_make_a_non_finite_value_is_blamed(arch, bug):
    assert only_warning(softmax(arch, bug))[0] == line_of(bug)


@both
def test_the_history_of_a_spoiled_element_reaches_the_wrong_reduction(arch):
    run = softmax(arch, "minimum")
    element = re.search(r"y\[(\d+)\]", only_warning(run)[1])[1]
    assert "ReduceMin" in step_at("minimum", run.why("y", int(element)))


def test_a_library_call_is_blamed_as_a_whole_with_the_users_operand():
    x = np.arange(1, 65, dtype=np.float32)
    x[9] = -2
    line, message = only_warning(load().logarithm[1](x, 64))
    assert line == line_of("library")
    assert "Log makes nan in lane 9 from input = -2" in message


@both
@pytest.mark.parametrize(
    ("bug", "evidence"),
    [
        ("square_in_half", "inf from Mul"),
        ("wrong_row", "x[5] = 300"),
        ("mean_by_padded_width", f"scalar = {1 / 128}"),
        ("gamma_twice", "0.25 from Mul, lane 5: src0 = 0.5, src1 = 0.5"),
    ],
)
def test_the_history_of_a_finite_wrong_value_shows_the_mistake_at_its_line(arch, bug, evidence):
    run = rms_norm(arch, bug, np.full((3, WIDTH), 300 if bug != "gamma_twice" else 4, np.float16))
    assert evidence in step_at(bug, run.why("y", 205))


@both
def test_summed_padding_is_traced_to_the_reduction(arch):
    with pytest.warns(ascsim.KernelWarning, match="nothing wrote"):
        run = rms_norm(arch, "padding_summed", normal(1, WIDTH, dtype=np.float16))
    assert "128 elements" in step_at("padding_summed", run.why("y", 0))


@both
def test_an_unwritten_element_gets_the_nearest_stores(arch):
    history = rms_norm(arch, "tail_dropped", normal(3, WIDTH, dtype=np.float16)).why("y", 98)
    assert "never written" in history
    assert re.findall(r"y\[(\d+)\] to y\[(\d+)\]", step_at("tail_dropped", history)) == [("0", "95"), ("100", "195")]


@pytest.mark.parametrize(("bug", "evidence"), [("stale_sum", "1 from Reg::Duplicate"), ("lanes_masked_off", "0x0")])
def test_a_history_runs_through_registers_and_masks(bug, evidence):
    x = normal(2, 512)
    assert evidence in step_at(bug, load().register_softmax[2](x, np.zeros_like(x), 512, bug).why("y", 1022))


@pytest.mark.parametrize("seed", range(4))
def test_the_history_of_any_element_begins_with_its_value_and_reaches_its_input(seed):
    x = normal(3, WIDTH, dtype=np.float16, seed=seed)
    index = int(np.random.default_rng(seed).integers(x.size))
    history = rms_norm("dav-2201", "none", x).why("y", index)
    wide = x.astype(np.float64)
    expected = (0.5 * wide / np.sqrt((wide**2).mean(axis=1, keepdims=True) + 1e-6)).flat[index]
    assert float(re.search(r"(\S+) from DataCopyPad", history)[1]) == pytest.approx(expected, rel=1e-5)
    assert f"x[{index}] = " in history and f"gamma[{index % WIDTH}] = 0.5" in history


def test_watching_a_line_saves_the_registers_of_the_chosen_block_and_trip(tmp_path):
    x = normal(2, 512)
    run = load().register_softmax[2](x, np.zeros_like(x), 512, "lanes_masked_off")
    run.save(tmp_path, f"--watch=numerics.asc:{line_of('register_div')}", "--watch-blocks=1", "--watch-trips=7")
    saved = {path.stem.rsplit("-", 1)[1]: np.load(path) for path in (tmp_path / "watch").iterdir()}
    powers = np.exp(x[1].astype(np.float64))
    np.testing.assert_allclose(saved["src0"], powers[-64:], rtol=1e-6)
    np.testing.assert_array_equal(saved["mask"] != 0, np.arange(64) < 61)
    np.testing.assert_allclose(saved["dst"], powers[-64:] / powers.sum() * (np.arange(64) < 61), rtol=1e-5)


def test_watching_a_line_saves_the_tensors_of_a_vector_call(tmp_path):
    x = normal(1, WIDTH, dtype=np.float16)
    rms_norm("dav-2201", "square_in_half", x).save(tmp_path, f"--watch=numerics.asc:{line_of('square_in_half')}")
    saved = {path.stem.rsplit("-", 1)[1]: np.load(path) for path in (tmp_path / "watch").iterdir()}
    np.testing.assert_array_equal(saved["src0"], x[0])
    np.testing.assert_array_equal(saved["dst"], x[0] * x[0])
