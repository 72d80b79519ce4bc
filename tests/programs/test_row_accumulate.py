"""The bundled row-accumulation kernel, against NumPy."""

import numpy as np
import pytest

SOURCE = "kernels/regbase/row_accumulate.asc"


@pytest.fixture(scope="module")
def accumulate(module_ascsim):
    """Runs the kernel, built without automatic synchronisation, and returns the run and its output."""
    module_ascsim("cc", module_ascsim.root / SOURCE, "--cce-auto-sync=off", "-o", "accumulate")

    def run(x, barrier, status=0):
        np.save(module_ascsim.folder / "x.npy", x)
        command = ["./accumulate", "--x", "x.npy", "--barrier", barrier, "--output", "y.npy"]
        result = module_ascsim.execute(*command, status=status, env={"ASCSIM_OPTIONS": "--trace none"})
        return result, np.load(module_ascsim.folder / "y.npy") if status != 2 else None

    return run


def matrix(shape, dtype=np.float32):
    return np.random.default_rng(1).uniform(-1, 1, shape).astype(dtype)


@pytest.mark.parametrize("barrier", ["chunk", "row"])
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("shape", [(64, 64), (1, 1), (4, 72), (13, 37), (1100, 65), (40, 4100), (2, 140_001)], ids=str)
def test_sums_equal_numpy(accumulate, shape, dtype, barrier):
    x = matrix(shape, dtype)
    result, y = accumulate(x, barrier)
    np.testing.assert_array_equal(y, np.cumsum(x, axis=0), strict=True)
    assert result.findings == []


def test_a_barrier_per_row_is_faster_on_wide_rows(accumulate):
    x = matrix((32, 1024))
    assert accumulate(x, "row")[0].cycles < accumulate(x, "chunk")[0].cycles


def test_no_barrier_gives_wrong_values_and_a_race_with_both_lines(accumulate, ascsim):
    x = matrix((64, 64))
    result, y = accumulate(x, "none", status=3)
    assert not np.allclose(y, np.cumsum(x, axis=0), atol=0.01)
    assert "MISMATCH" in result.stdout
    assert result.kinds == ["race"]
    ends = [ascsim.line_of(ascsim.root / SOURCE, call) for call in ("LoadAlign(above", "StoreAlign(")]
    assert result.lines(result.findings[0])[:2] == ends


def test_only_a_matrix_of_floats_is_taken(accumulate):
    assert "two axes" in accumulate(matrix(8), "row", status=2)[0].stderr
    assert "holds int8" in accumulate(matrix((2, 2), np.int8), "row", status=2)[0].stderr


def test_the_demo_is_clean_with_automatic_synchronisation(ascsim):
    result = ascsim("demo", "row-accumulate")
    assert "all 4096 values match" in result.stdout
    assert result.findings == []
