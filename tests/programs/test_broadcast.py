"""The bundled broadcast kernel, against NumPy."""

import re

import numpy as np
import pytest

DTYPES = {"float": np.float32, "half": np.float16, "int8": np.int8, "uint8": np.uint8}
OPS = {"add": np.add, "sub": np.subtract, "mul": np.multiply}
METHODS = {"dav-2201": ["auto", "static", "copy"], "dav-3510": ["auto", "static", "copy", "dynamic", "nddma"]}
CASES = {"dav-2201": 140, "dav-3510": 180}  # not counting those that the static method must refuse


@pytest.fixture(scope="module")
def broadcast(module_ascsim):
    """Runs the kernel, built without automatic synchronisation: what is clean then is clean with it too."""
    for arch in METHODS:
        source = module_ascsim.root / "kernels/broadcast/broadcast.asc"
        module_ascsim("cc", source, "--arch", arch, "--cce-auto-sync=off", "-o", arch)

    def run(arch, *arguments, status=0):
        env = {"ASCSIM_OPTIONS": "--trace none"}
        return module_ascsim.execute(f"./{arch}", *arguments, status=status, env=env)

    run.folder = module_ascsim.folder
    return run


def random_values(random, shape, dtype):
    if np.dtype(dtype).kind == "f":
        return np.asarray(random.normal(0, 8, shape), dtype)
    return np.asarray(random.integers(0, 256, shape)).astype(dtype)


def random_shapes(random):
    """Two shapes that broadcast. About one result in twelve is larger than UB."""
    size = random.choice([1, 60, 2000, 20_000, 300_000], p=[0.03, 0.17, 0.45, 0.27, 0.08])
    rank = random.integers(1, 9)
    shape = np.maximum(np.round(size ** random.dirichlet([2] * rank)), 1).astype(int)
    if size > 1 and random.random() < 0.25:
        shape[-1] = -(-shape[-1] // 32) * 32
    repeating = random.integers(0, 3) + np.cumsum(random.choice(3, rank, p=[0.1, 0.45, 0.45]))
    shapes = [[1 if which % 3 == i else int(n) for n, which in zip(shape, repeating, strict=False)] for i in range(2)]
    for each in shapes:
        while each and each[0] == 1 and random.random() < 0.5:
            del each[0]
    return shapes


def repeats_unaligned_rows(a, b):
    """Whether the static Broadcast would have to repeat rows that are not whole blocks."""
    shape = np.broadcast_shapes(a.shape, b.shape)
    extents = [(1,) * (len(shape) - x.ndim) + x.shape for x in (a, b)]
    row, row_pattern = a.itemsize, None
    for n, *own in reversed([axis for axis in zip(shape, *extents, strict=False) if axis[0] > 1]):
        pattern = [extent == 1 for extent in own]
        if row_pattern not in (None, pattern):
            return any(pattern) and row % 32 != 0
        row, row_pattern = row * n, pattern
    return False


def check(broadcast, arch, a, b, op, *options):
    for name, values in (("a", a), ("b", b)):
        np.save(broadcast.folder / f"{name}.npy", values)
    result = broadcast(arch, "--a", "a.npy", "--b", "b.npy", "--op", op, "--output", "y.npy", *options, status=None)
    case = f"{a.dtype} {a.shape} {op} {b.shape} {options}\n{result.stdout}{result.stderr}"
    if "static" in options and repeats_unaligned_rows(a, b):
        assert result.status == 2 and "multiple of 32 bytes" in result.stderr, case
        return result
    no_launch = ["failure"] if np.broadcast(a, b).size == 0 else []
    assert (result.status, result.kinds) == (0, no_launch), case
    np.testing.assert_array_equal(np.load(broadcast.folder / "y.npy"), OPS[op](a, b), case, strict=True)
    return result


def test_random_cases_equal_numpy(broadcast, arch):
    random = np.random.default_rng(int(arch[-4:]))
    case = compared = 0
    while compared < CASES[arch]:
        dtype = list(DTYPES.values())[case % 4]
        method = METHODS[arch][case % len(METHODS[arch])]
        a, b = (random_values(random, shape, dtype) for shape in random_shapes(random))
        cores = ["--cores", random.integers(1, 4)] if random.random() < 0.5 else []
        compared += check(broadcast, arch, a, b, random.choice(list(OPS)), "--method", method, *cores).status == 0
        case += 1


@pytest.mark.parametrize(
    "shapes",
    [
        ((), ()),
        ((1,), (70_001,)),
        ((2, 1), (2, 37)),
        ((3, 1), (1, 40_003)),
        ((3001, 1), (1, 3)),
        ((2, 1, 3, 1, 2, 1, 3, 1), (1, 3, 1, 2, 1, 2, 1, 3)),
    ],
    ids=str,
)
def test_extreme_shapes_take_every_method(broadcast, arch, shapes):
    random = np.random.default_rng(1)
    for method, dtype in zip(METHODS[arch], [np.uint8, np.float16, np.int8, np.float32, np.float16], strict=False):
        a, b = (random_values(random, shape, dtype) for shape in shapes)
        check(broadcast, arch, a, b, "sub", "--method", method, "--cores", 2)


@pytest.mark.parametrize("op", OPS)
def test_every_pair_of_bytes_wraps_around_as_in_numpy(broadcast, op):
    values = np.arange(256, dtype=np.uint8)
    check(broadcast, "dav-2201", values[:, None], values, op)


def test_an_empty_result_needs_no_launch(broadcast):
    assert check(broadcast, "dav-3510", np.zeros((0, 1), np.float32), np.ones(3, np.float32), "add").launches == []


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_big_endian_fortran_files_are_read(broadcast, version):
    a = np.asfortranarray(np.arange(24).reshape(2, 3, 4).astype(">f4"))
    with open(broadcast.folder / "a.npy", "wb") as file:
        np.lib.format.write_array(file, a, version)
    broadcast("dav-3510", "--a", "a.npy", "--b", "a.npy", "--op", "mul", "--output", "y.npy")
    np.testing.assert_array_equal(np.load(broadcast.folder / "y.npy"), a * a)


@pytest.mark.parametrize(
    ("arch", "a", "b", "dtype", "method"),
    [
        ("dav-2201", "1", "500", "float", "scalar"),
        ("dav-2201", "13x1", "13x37", "float", "static"),
        ("dav-2201", "1x40", "13x40", "float", "static"),
        ("dav-2201", "1x37", "13x37", "float", "copy"),
        ("dav-3510", "1x40", "13x40", "float", "nddma"),
        ("dav-3510", "1x48", "13x48", "half", "dynamic"),
        ("dav-3510", "1x4097", "3x4097", "float", "dynamic"),
    ],
)
def test_auto_chooses_by_shape_type_and_architecture(broadcast, arch, a, b, dtype, method):
    assert f"method for a: {method}," in broadcast(arch, "--a", a, "--b", b, "--dtype", dtype).stdout


def test_axes_that_repeat_alike_are_merged(broadcast):
    printed = broadcast("dav-3510", "--a", "2x3x1x1x1", "--b", "1x1x4x1x5").stdout
    assert "merged axes: 6x20; strides of a [1, 0], of b [0, 1]" in printed
    assert re.search(r"cores: 1 tile\(s\) on 1 of", printed)


def test_a_second_buffer_saves_cycles(broadcast):
    arguments = ["--a", "1x512", "--b", "1024x512", "--cores", 1, "--buffers"]
    assert broadcast("dav-2201", *arguments, 2).cycles < broadcast("dav-2201", *arguments, 1).cycles


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--a 3x2 --b 3x4", "the extents 2 and 4 differ"),
        ("--a 3x", "neither a shape"),
        ("--a 1x1x1x1x1x1x1x1x1", "rank 9"),
        ("--a 99999x1 --b 99999", "over the limit"),
        ("--a missing.npy", "cannot read missing.npy"),
        ("--op div", "add|sub|mul"),
        ("--method nddma", "needs dav-3510"),
        ("--output nowhere/y.npy", "cannot write"),
        ("--colour red", "unknown option"),
        ("--a", "needs a value"),
    ],
)
def test_bad_arguments_are_named(broadcast, arguments, message):
    assert message in broadcast("dav-2201", *arguments.split(), status=2).stderr


def test_the_demo_is_clean_with_automatic_synchronisation(ascsim):
    result = ascsim("demo", "broadcast", "--", "--method", "copy")
    assert "all 481 values match" in result.stdout
    assert result.findings == []
