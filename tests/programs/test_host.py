"""Host code that only a whole program can show: its own dereferences, its threads and its limits."""

import pytest

SOURCE = """
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

struct Tiling { int unused; int count; };
struct Table { const Tiling* tiling; };
Tiling global_tiling{0, 8};
constexpr int kSquares[] = {0, 1, 4, 9, 16, 25, 36, 49, 64};

__global__ __vector__ void by_pointer(__gm__ int* y, __gm__ const Tiling* tiling) {
  *y = tiling->count;  // POINTER
}
__global__ __vector__ void by_table(__gm__ int* y, __gm__ const Table* table) {
  *y = table->tiling->count;  // TABLE
}
__global__ __vector__ void by_value(__gm__ int* y, Tiling tiling, Table unused) {
  *y = kSquares[tiling.count] + block_idx + GetBlockIdx();
}
__schedmode__(1) __global__ __mix__(0, 1) void together() { SyncAll(); }

template <class T>
T* on_device(const T& value) {
  T* device = nullptr;
  aclrtMalloc((void**)&device, 1 << 16, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(device, sizeof value, &value, sizeof value, ACL_MEMCPY_HOST_TO_DEVICE);
  return device;
}

int main(int argc, char** argv) {
  while (argc > 2 && pkey_alloc(0, 0) >= 0) {}
  const std::string mode = argv[1];
  aclrtSetDevice(0);
  int* y = on_device(0);
  int* pinned = nullptr;
  aclrtMallocHost((void**)&pinned, sizeof *y);
  Tiling on_stack{0, 8};
  std::vector<Tiling> on_heap{on_stack};
  if (mode == "stack") by_pointer<<<1, 0, nullptr>>>(y, &on_stack);
  if (mode == "heap") by_pointer<<<1, 0, nullptr>>>(y, on_heap.data());
  if (mode == "global") by_pointer<<<1, 0, nullptr>>>(y, &global_tiling);
  if (mode == "table") by_table<<<1, 0, nullptr>>>(y, on_device(Table{on_heap.data()}));
  by_value<<<1, 0, nullptr>>>(y, on_stack, Table{mode == "unused" ? on_heap.data() : &global_tiling});
  aclrtMemcpyAsync(pinned, sizeof *y, y, sizeof *y, ACL_MEMCPY_DEVICE_TO_HOST, nullptr);
  if (mode == "early") printf("%d\\n", *pinned);  // EARLY
  aclrtSynchronizeStream(nullptr);
  printf("%d\\n", *pinned);

  if (mode == "overwrite") {
    aclrtMemcpyAsync(y, sizeof *y, pinned, sizeof *y, ACL_MEMCPY_HOST_TO_DEVICE, nullptr);
    printf("%d\\n", *pinned);
    *pinned = 1;  // OVERWRITE
  }
  if (mode == "dereference") printf("%d\\n", *y);  // DEREFERENCE
  if (mode == "late") {
    aclrtMalloc((void**)&y, 64 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
    for (int i = 0; i < 100; ++i) aclrtMemcpy(y + i, sizeof *y, pinned, sizeof *y, ACL_MEMCPY_HOST_TO_DEVICE);
    printf("%d\\n", y[7]);  // LATE
  }
  if (mode == "write") write(2, y, 1);  // WRITE
  if (mode == "ofstream") std::ofstream("y.bin").write((char*)y, 1 << 16);  // OFSTREAM
  if (mode == "huge") aclrtMalloc((void**)&y, 8ULL << 30, ACL_MEM_MALLOC_HUGE_FIRST);
  if (mode == "batch") {
    for (int i = 0; i < 2; ++i) {
      aclrtStream stream;
      aclrtCreateStream(&stream);
      together<<<40, 0, stream>>>();
    }
  }
  if (mode == "threads") {
    std::atomic<int> right = 0;
    std::vector<std::thread> threads;
    for (int device = 0; device < 4; ++device) {
      threads.emplace_back([&, device] {
        aclrtSetDevice(device);
        int* own = on_device(0);
        for (int count = 0; count < 9; ++count) {
          by_value<<<1, 0, nullptr>>>(own, Tiling{0, count}, Table{});
          printf("%s", "");
          aclrtSynchronizeDevice();
          int square = 0;
          aclrtMemcpy(&square, sizeof square, own, sizeof square, ACL_MEMCPY_DEVICE_TO_HOST);
          right += square == count * count;
        }
        aclrtResetDevice(device);
      });
    }
    for (std::thread& thread : threads) thread.join();
    printf("%d\\n", right.load());
  }
}
"""


@pytest.fixture(scope="module")
def host(module_ascsim):
    module_ascsim.write("host.asc", SOURCE)
    module_ascsim("cc", "host.asc", "-o", "host")
    return module_ascsim


@pytest.mark.parametrize(
    ("mode", "kind", "marker"),
    [
        ("stack", "out-of-bounds", "// POINTER"),
        ("heap", "out-of-bounds", "// POINTER"),
        ("global", "out-of-bounds", "// POINTER"),
        ("table", "out-of-bounds", "// TABLE"),
        ("early", "race", "// EARLY"),
        ("overwrite", "race", "// OVERWRITE"),
        ("dereference", "host-misuse", "// DEREFERENCE"),
        ("late", "host-misuse", "// LATE"),
        ("write", "host-misuse", "// WRITE"),
        ("ofstream", "host-misuse", "// OFSTREAM"),
    ],
)
def test_memory_that_the_other_side_owns_is_an_error_at_its_line(host, mode, kind, marker):
    result = host.execute("./host", mode, status=3)
    assert result.kinds == [kind]
    assert result.lines(result.findings[0])[0] == host.line_of("host.asc", marker)
    assert set(result.stdout.split()) == {"64"}


@pytest.mark.parametrize(
    ("mode", "kinds"), [("dereference", ["host-misuse"]), ("late", ["host-misuse"]), ("threads", [])]
)
def test_device_memory_is_closed_without_protection_keys_too(host, mode, kinds):
    assert host.execute("./host", mode, "no-keys", status=None).kinds == kinds


@pytest.mark.parametrize("mode", ["right", "unused", "batch", "threads"])
def test_a_correct_host_has_no_finding(host, mode):
    result = host.execute("./host", mode)
    assert (result.kinds, result.stdout.split()) == ([], ["64", "36"] if mode == "threads" else ["64"])


def limited(host, kibibytes, command, status):
    return host.execute("bash", "-c", f"ulimit -v {kibibytes}; exec {command}", status=status)


def test_a_run_fits_in_two_gigabytes_of_address_space(host):
    assert limited(host, 2_000_000, "./host right", 0).stdout == "64\n"
    assert "sweep" in limited(host, 200_000, f"'{host.program}' --help", 0).stdout


@pytest.mark.parametrize(("kibibytes", "mode"), [(300_000, "right"), (2_000_000, "huge")])
def test_a_run_that_does_not_fit_names_a_limit_that_is_enough(host, kibibytes, mode):
    (finding,) = limited(host, kibibytes, f"./host {mode}", 3).findings
    assert finding["kind"] == "limit"
    limited(host, finding["fix"].split()[-1], f"./host {mode}", 0)


RAW_READ = """
__global__ __vector__ void kernel(GM_ADDR) {
  LocalTensor<float> row(TPosition::VECCALC, 0, 4096);
  Duplicate(row, 7.0f, 4096);
  printf("%f", ((__ubuf__ float*)row.GetPhyAddr())[4095]);
  PipeBarrier<PIPE_ALL>();
}
"""


def test_the_compiler_orders_a_raw_read_after_a_vector_call(ascsim):
    ascsim.write_kernel("k.asc", RAW_READ)
    assert float(ascsim("run", "k.asc").stdout) == 7
    assert ascsim("run", "k.asc", "--cce-auto-sync=off", status=3).kinds == ["race"]
