"""The recipe for gdb in docs/building.md."""

SOURCE = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void kernel(GM_ADDR gm) {
  LocalTensor<half> tile(TPosition::VECCALC, 64, 16384);
  GlobalTensor<half> out;
  out.SetGlobalBuffer((__gm__ half*)gm + 16 * GetBlockIdx(), 2);
  Duplicate(tile, half(7.5f + GetBlockIdx()), 16384);
  PipeBarrier<PIPE_ALL>();
  DataCopy(out, tile, 16);
  PipeBarrier<PIPE_ALL>();
  Adds(tile, tile, half(1), 16);  // [stop]
}
int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  void* gm = nullptr;
  aclrtMalloc(&gm, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
  kernel<<<3, 0, nullptr>>>((uint8_t*)gm);
  aclrtSynchronizeDevice();
}
"""


def test_gdb_shows_the_block_and_its_tensors(ascsim):
    ascsim.write("k.asc", SOURCE)
    ascsim("cc", "-g", "-O0", "k.asc", "-o", "k")
    stop = f"break k.asc:{ascsim.line_of('k.asc', '[stop]')} if block_idx == 2"
    commands = ["set print elements 2", stop, "run", "p block_idx", "p tile", "p tile.GetValue(9)", "p out"]
    script = ascsim("env", "--gdb").stdout.strip()
    options = [f"--eval-command={command}" for command in commands]
    printed = ascsim.execute(
        "gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-x", script, *options, "./k"
    )
    block, tile, element, out = [line.split(" = ", 1)[1] for line in printed.stdout.splitlines() if line[:1] == "$"]
    assert (block.split()[-1], element) == ("2", "9.5")
    assert tile == "LocalTensor<half> of 16384 at UB 0x40 = {9.5, 9.5...}"
    assert out.startswith("GlobalTensor<half> at") and "= {9.5, 9.5" in out
