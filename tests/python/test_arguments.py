"""What a kernel receives, and what comes back."""

import ctypes
import gc
import weakref

import ascsim
import numpy as np
import pytest

PLAN = {
    "negate": True,
    "scale": 0.1,
    "extents": [{"first": 1, "steps": []}, {"first": -300, "steps": [[1], [4, 5, 6]]}],
    "fault": "crash",
    "bias": 1.5,
    "table": None,
}


def floats(count):
    return np.arange(count, dtype=np.float32)


@pytest.mark.parametrize("dtype", [np.float32, np.int16])
def test_a_templates_type_comes_from_its_arrays(kernels, dtype):
    x, y, z = np.arange(700, dtype=dtype), np.ones(700, dtype), ascsim.empty(700, dtype)
    run = kernels.add[3](x, y, n=700, z=z)
    np.testing.assert_array_equal(z, x + 1)
    assert (run.findings, run.report["launches"][0]["blocks"]) == ([], 3)


def test_a_struct_is_filled_from_a_dict(kernels):
    out = np.zeros(7)
    kernels.fields[1](out, PLAN)
    assert out.tolist() == [1, 0.1, -300, 6, 3, 1.5, -1]
    kernels["probes::fields"][1](out, PLAN | {"table": np.array([7, 8, 9], np.int32), "fault": 2})
    assert out[[4, 6]].tolist() == [2, 9]


def test_tiling_data_in_gm_comes_from_a_dict_or_from_bytes(kernels):
    class Extent(ctypes.Structure):
        _fields_ = [("first", ctypes.c_int16), ("steps", ctypes.c_uint8 * 6)]

    out = np.zeros(3, np.int32)
    raw = kernels.struct("Extent", {"first": 0, "steps": [[0, 42]]})
    kernels.from_gm.tiling_key(7)[1](out, {"first": -5, "steps": []}, raw)
    assert out.tolist() == [-5, 42, 256]
    kernels.from_gm[1](out, Extent(9), bytes(Extent(0, (0, 3))))
    assert out.tolist() == [9, 3, 3510]


def test_scalars_keep_their_values_and_prints_reach_python(kernels, capsys):
    out = floats(4)
    kernels.scalars[1](out, np.int64(-128), 2**64 - 1, 3, 1.01171875)
    assert out.tolist() == [-128, 15, 3, 1.015625]  # a tie, which goes to the even neighbour
    assert "small is -128\n" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((floats(4), 128, 0, 0, 0), "small is a int8_t, which cannot hold 128"),
        ((floats(4), 0, -1, 0, 0), "large is a uint64_t, which cannot hold -1"),
        ((floats(4), 0.5, 0, 0, 0), "small .* takes an integer, not float 0.5"),
        ((floats(4), 0, 0, floats(2), 0), r"real .* takes a number, not an array of shape \(2,\)"),
        ((np.zeros(4), 0, 0, 0, 0), r"out is a float\*, but its array holds float64"),
        (([0.0] * 4, 0, 0, 0, 0), "out .* takes an array, a tensor or None, not list"),
        ((floats(4).astype(">f4"), 0, 0, 0, 0), "out is big-endian"),
        ((floats(4), 0, 0), "is not given real, brain"),
        ((floats(4), 0, 0, 0, 0, 0), "takes 5 arguments, not 6"),
    ],
)
def test_a_wrong_argument_is_refused_by_its_name(kernels, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        kernels.scalars[1](*arguments)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scael": 1}, "plan has no field 'scael'"),
        ({"extents": [{"first": 1}]}, r"plan.extents\[0\] lacks these fields of Extent: steps"),
        ({"extents": [{"first": 1, "steps": [[1] * 4]}]}, r"steps\[0\] has room for 3 elements, not 4"),
        ({"fault": "slow"}, "plan.fault has no value 'slow'; it has: none, race"),
    ],
)
def test_a_wrong_field_is_refused_by_its_name(kernels, change, message):
    with pytest.raises((TypeError, ValueError), match=message):
        kernels.fields[1](np.zeros(7), PLAN | change)


def test_what_is_missing_from_a_launch_is_named(kernels):
    with pytest.raises(AttributeError, match="has no kernel sub; it has: add, faulty"):
        kernels.sub  # noqa: B018
    with pytest.raises(TypeError, match="number of blocks"):
        kernels.leak(floats(8))
    with pytest.raises(ValueError, match="1 to 65535 blocks"):
        kernels.leak[0]
    with pytest.raises(TypeError, match="no array tells the int kCount"):
        kernels.reverse[1](floats(4), floats(4))


def test_raw_bits_stand_for_a_type_that_numpy_lacks(kernels):
    bits, out = np.array([1, 2, 0x3F80], np.uint16), np.zeros(3, np.uint16)
    kernels.reverse.template("bfloat16", 3)[1](bits, out)
    assert out.tolist() == [0x3F80, 2, 1]


def test_any_views_give_what_numpy_gives(kernels):
    random = np.random.default_rng(3)

    def view():
        whole = random.random((12, 18), np.float32)
        part = whole[:: random.choice([2, -2]), random.integers(2) :: 3] if random.random() < 0.7 else whole[4:6]
        return whole, (part.T if random.random() < 0.5 else part)

    for _ in range(40):
        (_, x), (_, y), (whole, z) = view(), view(), view()
        before, old = whole.copy(), z.copy()
        kernels.add[2](x, y, z, 36)
        np.testing.assert_array_equal(z.ravel(), x.ravel() + y.ravel())
        z[...] = old
        np.testing.assert_array_equal(whole, before)


def test_arrays_that_share_memory_share_gm(kernels):
    x = floats(600)
    kernels.add[2](x, x, x, 600)
    np.testing.assert_array_equal(x, 2 * floats(600))
    with pytest.raises(ascsim.KernelError, match="race"):
        kernels.add[2](x[:512], x[:512], x[8:520], 512)
    with pytest.raises(ValueError, match="z is not contiguous and overlaps"):
        kernels.add[1](x, x, x[::2], 8)


def test_a_read_only_array_may_be_read_but_not_written(kernels):
    fixed, z = np.broadcast_to(np.float32(2), 16), floats(16)
    kernels.add[1](fixed, fixed, z, 16)
    assert z.tolist() == [4] * 16
    with pytest.raises(ValueError, match="wrote to .*z, which is read-only"):
        kernels.add[1](z, z, fixed, 16)


@pytest.mark.parametrize(("short", "mark"), [(0, "load"), (2, "store")])
def test_one_element_past_an_array_is_out_of_bounds(kernels, line_of, short, mark):
    arrays = [floats(12)[: 9 if place == short else 10] for place in range(3)]
    with pytest.raises(ascsim.KernelError) as caught:
        kernels.add[1](*arrays, 10)
    first = caught.value.findings[0]
    assert (first.kind, first.locations[0].line) == ("out-of-bounds", line_of(mark))


def test_an_empty_array_stays_unwritten_until_a_kernel_or_python_writes_it(kernels):
    x, half_done, z = floats(512), ascsim.empty(512), floats(512)
    kernels.add[1](x, x, half_done, 256)
    kernels.add[1](half_done[:256], x, z, 256)
    with pytest.warns(ascsim.KernelWarning, match="uninitialized"):
        kernels.add[1](half_done, x, z, 512)
    half_done[256:] = np.nan
    assert kernels.add[1](half_done, x, z, 512).findings == []


def test_a_run_keeps_no_array_alive(kernels):
    x, z = floats(8), ascsim.empty(8)
    run = kernels.add[1](x, x, z, 8)
    references = [weakref.ref(x), weakref.ref(z)]
    del x, z
    gc.collect()
    assert [each() for each in references] == [None, None]
    assert run.advise()
