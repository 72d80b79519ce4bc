"""The bundled kernels and the bundled operator, over seeded shapes, against NumPy and PyTorch."""

import ascsim
import numpy as np
import pytest
from ascsim.testing import assert_close


def shapes(seed, count, rows, columns):
    random = np.random.default_rng(seed)
    return [(int(random.integers(2, rows)), int(random.integers(2, columns))) for _ in range(count)]


def normal(shape, dtype=np.float32):
    return np.random.default_rng(shape).normal(size=shape).astype(dtype)


def whole_blocks(count):
    return -(-4 * count // 32) * 32


@pytest.fixture(scope="module")
def row_accumulate(root):
    return ascsim.load(root / "kernels/regbase/row_accumulate.asc").row_accumulate.template(np.float32, "Barrier::row")


@pytest.fixture(scope="module")
def broadcast(root):
    return ascsim.load(root / "kernels/broadcast/broadcast.asc").broadcast.template(np.float32)


@pytest.fixture(scope="module")
def scale(root):
    return ascsim.operator(root / "kernels/scale")


def accumulate(kernel, x, y):
    rows, columns = x.shape
    strips = -(-columns // 128)
    tiling = {"rows": rows, "columns": columns, "strip_columns": 128, "strips": strips, "pitch": 128}
    return kernel[strips](x, y, tiling | {"tile_rows": 16, "blocks": strips})


@pytest.mark.parametrize("shape", shapes(1, 100, 60, 500), ids=str)
def test_rows_accumulate_as_in_numpy(row_accumulate, shape):
    x, y = normal(shape), ascsim.empty(shape)
    assert accumulate(row_accumulate, x, y).findings == []
    assert_close(y, np.cumsum(x, axis=0), rtol=0, atol=0)


@pytest.mark.parametrize("shape", shapes(2, 100, 60, 300), ids=str)
def test_a_column_is_broadcast_as_in_numpy(broadcast, shape):
    rows, columns = shape
    a, b, y = normal((rows, 1)), normal(shape), ascsim.empty(shape)
    op, oracle = [("add", np.add), ("sub", np.subtract), ("mul", np.multiply)][columns % 3]
    tiles, tile_bytes = -(-rows // 8), whole_blocks(8 * columns)
    inputs = [
        {"strides": strides, "method": method, "source_bytes": tile_bytes, "expanded_bytes": 0}
        for strides, method in (([1, 0], "nddma"), ([columns, 1], "plain"))
    ]
    plan = {"dims": shape, "strides": [columns, 1], "inputs": inputs, "rank": 2, "op": op, "split_axis": 0}
    plan |= {"piece": 8, "last_piece": rows - 8 * (tiles - 1), "pieces": tiles, "blocks": tiles}
    plan |= {"tiles_per_block": 1, "tiles_of_last_block": 1, "queue_buffers": 2, "output_bytes": tile_bytes}
    assert broadcast[tiles](a, b, y, plan | {"scratch_bytes": 0, "library_bytes": 0}).findings == []
    assert_close(y, oracle(a, b), rtol=0, atol=0)


@pytest.mark.parametrize("shape", shapes(3, 100, 40, 900), ids=str)
def test_the_operator_scales_as_numpy_does(scale, shape):
    x, factor = normal(shape), shape[0] / 8
    bias = {"bias": x[::-1]} if shape[1] % 2 else {}
    assert_close(scale(x=x, factor=factor, **bias).outputs["y"], x * factor + bias.get("bias", 0))


def test_a_new_shape_of_an_operator_compiles_nothing(root):
    scale = ascsim.operator(root / "kernels/scale", options=["--verbose"])
    scale(x=normal((3, 5)))
    commands = scale(x=normal((7, 11, 13)), factor=3).summary.splitlines()
    assert [command for command in commands if " -c " in command or "-rpath" in command] == []


def test_a_description_gives_the_attributes_that_a_call_leaves_out(root, tmp_path):
    x, y = normal((4, 100)), ascsim.empty((4, 100))
    run = ascsim.operator(root / "kernels/scale/scale.toml")(x=x, y=y)
    assert_close(y, x / 2)
    assert_close(np.load(run.save(tmp_path) / "y.npy"), x / 2)
    with pytest.raises(AssertionError, match=r"\[3, 99\] .*written by core \d+ at .*scale.cpp:\d+"):
        assert_close(run.outputs["y"], x / 2 + (np.arange(400) == 399).reshape(x.shape))


@pytest.mark.parametrize(
    ("values", "message"),
    [({"bias": normal(4)}, "'x'"), ({"x": normal(4), "facter": 2}, "facter"), ({"x": np.zeros(4, np.int8)}, "int8")],
)
def test_a_call_that_the_definition_rules_out_is_refused_by_name(scale, values, message):
    with pytest.raises(ValueError, match=message):
        scale(**values)


def test_pytorch_tensors_go_in_and_come_back_in_kind(row_accumulate, scale, kernels):
    torch = pytest.importorskip("torch")
    x = torch.randn(200, 33, generator=torch.Generator().manual_seed(1), requires_grad=True).T
    y = ascsim.empty(x.shape, torch.float32)
    accumulate(row_accumulate, x, y)
    assert_close(y, x.cumsum(0))
    half = x.detach().half()
    result = scale(x=half, factor=0.5).outputs["y"]
    assert result.dtype == torch.float16
    assert_close(result, half * 0.5)
    for dtype in (torch.bfloat16, getattr(torch, "float8_e4m3fn", torch.bfloat16)):
        narrow, reversed_ = x[0, :3].detach().to(dtype), ascsim.empty(3, dtype)
        kernels.reverse.template(dtype, 3)[1](narrow, reversed_)
        assert_close(reversed_, narrow.float().flip(0), rtol=0, atol=0)


def test_the_mixed_kernel_is_a_product_with_its_activation(root):
    kernel = ascsim.load(root / "kernels/matmul/matmul_relu.asc").matmul_relu
    x, w = normal((256, 192), np.float16), normal((512, 192), np.float16)
    y = ascsim.empty((256, 512), np.float32)
    kernel[2](x, w, y, ascsim.empty((2, 128 * 256), np.float32), {"m": 256, "n": 512, "k": 192})
    product = x.astype(float) @ w.astype(float).T
    assert_close(y, np.maximum(product, product / 8).astype(np.float32), rtol=1e-4, atol=1e-4)
