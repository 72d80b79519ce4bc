"""`ascsim op`: what outputs hold before the launch, who must write them, and where they are saved."""

import os
import shutil

import numpy as np
import pytest

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
enum { kStore, kNothing, kDeadlock, kAddToOutput, kAddInWorkspace, kAddToInput };
__global__ __aicore__ void copy(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  GlobalTensor<float> in, out, scratch;
  in.SetGlobalBuffer((__gm__ float*)x);
  out.SetGlobalBuffer((__gm__ float*)y);
  scratch.SetGlobalBuffer((__gm__ float*)workspace);
  LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
  if (data.mode == kNothing) return;
  if (data.mode == kDeadlock) WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
  DataCopy(tile, in, (data.count + 7) / 8 * 8);
  PipeBarrier<PIPE_ALL>();
  if (data.mode != kStore) SetAtomicAdd<float>();
  if (data.mode == kAddInWorkspace) {
    DataCopy(scratch, tile, data.count);
    SetAtomicNone();
    PipeBarrier<PIPE_ALL>();
    DataCopy(tile, scratch, data.count);
    PipeBarrier<PIPE_ALL>();
  }
  if (data.mode == kAddToInput) DataCopy(in, tile, data.count), SetAtomicNone();
  DataCopyPad(out, tile, DataCopyExtParams{1, data.count * 4, 0, 0, 0});  // [store]
  SetAtomicNone();
  PipeBarrier<PIPE_ALL>();
}
"""
DESCRIPTION = """operator = "Copy"
kernel = "k.cpp"
[[inputs]]
name = "x"
%(input)s
[[outputs]]
name = "y"
%(output)s
[tiling]
key = 5
workspace = 256
data = [{name = "count", dtype = "uint32", value = %(count)d}, {name = "mode", dtype = "uint32", value = %(mode)d}]
"""
STORE, NOTHING, DEADLOCK, ADD_TO_OUTPUT, ADD_IN_WORKSPACE, ADD_TO_INPUT = range(6)
X = np.arange(1, 17, dtype=np.float32)
EXPECT = 'expect = "x.npy"\n'
FREE = 'shape = [16]\ndtype = "float32"\n'


@pytest.fixture
def op(module_ascsim):
    ascsim = module_ascsim
    out = ascsim.folder / "ascsim-out"
    shutil.rmtree(out, ignore_errors=True)
    ascsim.write("k.cpp", KERNEL)
    np.save(ascsim.folder / "x.npy", X)
    np.save(ascsim.folder / "nine.npy", X[:9])

    def run(*options, source='file = "x.npy"', output=EXPECT, count=16, mode=STORE, status=0):
        ascsim.write("d.toml", DESCRIPTION % {"input": source, "output": output, "count": count, "mode": mode})
        return ascsim("op", "d.toml", *options, status=status)

    run.ascsim, run.out = ascsim, out
    return run


def test_an_input_that_the_kernel_changes_is_saved_as_it_was_left(op):
    op(mode=ADD_TO_INPUT)
    np.testing.assert_array_equal(np.load(op.out / "inputs/x.changed.npy"), 2 * X)
    op()
    assert not (op.out / "inputs/x.changed.npy").exists()


def test_the_report_gives_the_tiling_key_and_each_comparison(op):
    np.save(op.ascsim.folder / "wrong.npy", np.where(X == 3, X + 0.5, X))
    assert op("--out", "good").report["outputs"][0]["comparison"]["agrees"] is True
    result = op(output='expect = "wrong.npy"', status=1)
    comparison = result.report["outputs"][0]["comparison"]
    assert (comparison["agrees"], comparison["differing"], comparison["largest_difference"]) == (False, 1, 0.5)
    assert (result.report["operator"]["tiling_key"], result.report["outcome"]["cause"]) == (5, "mismatch")
    assert result.kinds == ["mismatch"]
    assert result.lines(result.findings[0])[:2] == [
        op.ascsim.line_of("d.toml", "expect"),
        op.ascsim.line_of("k.cpp", "[store]"),
    ]
    op.ascsim("diff", "good", "ascsim-out", "--fail-over", 100, status=1)


@pytest.mark.parametrize(("count", "mode", "unwritten"), [(16, NOTHING, 16), (15, STORE, 1)])
def test_an_unwritten_element_is_an_error_unless_it_has_a_value_or_gaps_are_allowed(op, count, mode, unwritten):
    result = op(output=FREE, count=count, mode=mode, status=3)
    assert (result.kinds, result.report["outputs"][0]["unwritten"]) == (["uninitialized"], unwritten)
    assert np.isnan(np.load(op.out / "y.npy")).sum() == unwritten
    assert op(output=FREE + "value = 2", count=count, mode=mode).findings == []
    for options in [[], ["--no-check"]]:
        assert op(*options, output=EXPECT + "partial = true", count=count, mode=mode).findings == []


def test_a_sum_needs_memory_that_was_cleared(op):
    for mode in [ADD_TO_OUTPUT, ADD_IN_WORKSPACE]:
        assert "uninitialized" in op(mode=mode, status=3).kinds
        assert op("--no-check", mode=mode, status=1).kinds == ["mismatch"]
    assert op(output=EXPECT + "value = 0", mode=ADD_TO_OUTPUT).findings == []


def test_the_last_block_may_be_read_whole_but_not_written_whole(op):
    nine = {"source": 'file = "nine.npy"', "output": 'expect = "nine.npy"'}
    assert op(**nine, count=9).findings == []
    result = op(output=nine["output"], count=10)
    assert result.kinds == ["out-of-bounds"]
    assert result.lines(result.findings[0])[0] == op.ascsim.line_of("k.cpp", "[store]")


def test_an_earlier_runs_tensors_go_unless_they_are_in_use_or_have_been_changed(op):
    op(source=FREE, output=FREE)
    op(source='file = "ascsim-out/inputs/x.npy"', output=FREE, mode=DEADLOCK, status=3)
    assert not (op.out / "y.npy").exists() and (op.out / "inputs/x.npy").exists()
    op(mode=DEADLOCK, status=3)
    assert sorted(os.listdir(op.out)) == ["report.html", "report.json", "trace.json"]
    op()
    changed = (op.out / "y.npy").read_bytes()[:-4] + bytes(4)
    (op.out / "y.npy").write_bytes(changed)
    assert "will not replace" in op(status=2).stderr
    assert (op.out / "y.npy").read_bytes() == changed


@pytest.mark.parametrize("source", ['file = "y.npy"', 'file = "x.npy"'])
def test_an_output_replaces_neither_an_input_nor_any_other_file_of_the_users(op, source):
    np.save(op.ascsim.folder / "y.npy", -X)
    assert "y.npy" in op("--out", ".", source=source, status=2).stderr
    np.testing.assert_array_equal(np.load(op.ascsim.folder / "y.npy"), -X)
