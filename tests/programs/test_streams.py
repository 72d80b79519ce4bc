"""Launches on ACL streams."""


import pytest

SOURCE = """
#include <initializer_list>

#include "acl/acl.h"
#include "kernel_operator.h"

__global__ __vector__ void bump(__gm__ int* total, int step) { *total += step; }

int main(int argc, char**) {
  aclrtSetDevice(0);
  aclrtStream stream;
  aclrtEvent start, end;
  aclrtCreateStream(&stream);
  aclrtCreateEvent(&start);
  aclrtCreateEvent(&end);
  int* total;
  aclrtMalloc((void**)&total, 4, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(total, 4, 0, 4);
  if (argc > 1) aclrtDestroyStream(stream);

  aclmdlRI graph;
  aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  for (int step : {1, 10}) bump<<<1, 0, stream>>>(total, step);
  aclmdlRICaptureEnd(stream, &graph);
  aclrtRecordEvent(start, stream);
  for (int i = 0; i < 3; ++i) aclmdlRIExecuteAsync(graph, stream);
  aclrtRecordEvent(end, stream);

  float ms = 0;
  int result = 0;
  aclrtSynchronizeStream(stream);
  aclrtEventElapsedTime(&ms, start, end);
  aclrtMemcpy(&result, 4, total, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  printf("%d %g", result, ms);
}
"""


def test_a_captured_launch_keeps_its_arguments_and_runs_with_the_graph(ascsim):
    ascsim.write("k.asc", SOURCE)
    result = ascsim("run", "k.asc")
    total, milliseconds = result.stdout.split()
    assert (int(total), len(result.launches)) == (33, 6)
    microseconds = sum(launch["task_duration_us"] for launch in result.launches)
    assert float(milliseconds) * 1000 == pytest.approx(microseconds, rel=0.01)


def test_a_launch_on_a_destroyed_stream_is_an_error_at_its_line(ascsim):
    ascsim.write("k.asc", SOURCE)
    result = ascsim("run", "k.asc", "--", "destroy", status=3)
    assert result.kinds == ["bad-argument"]
    assert ascsim.line_of("k.asc", "<<<") in result.lines(result.findings[0])


PARTS = """
#include <unistd.h>

#include <cstdio>

#include "acl/acl.h"
#include "kernel_operator.h"

__global__ __vector__ void bump(__gm__ int* values) { values[3] += 1; }

int main(int argc, char**) {
  const bool early = argc > 1;
  aclrtSetDevice(0);
  int *host, *device;
  aclrtMallocHost((void**)&host, 16384);
  aclrtMalloc((void**)&device, 256, ACL_MEM_MALLOC_HUGE_FIRST);
  for (int i = 0; i < 4096; ++i) host[i] = i;
  volatile int* const values = host;

  aclrtMemcpyAsync(device, 256, host + 64, 256, ACL_MEMCPY_HOST_TO_DEVICE, nullptr);
  for (int i = 0; i < 64; ++i) values[i] = values[64 + i] + 1;
  if (early) values[127] = 0;  // source
  bump<<<1, 0, nullptr>>>(device);
  aclrtMemcpyAsync(host + 1000, 256, device, 256, ACL_MEMCPY_DEVICE_TO_HOST, nullptr);
  int sum = values[0] + values[100] + values[999] + values[1064];
  FILE* const file = std::tmpfile();
  if (write(fileno(file), host + 1064, 8192) != 8192 || pread(fileno(file), host + 1100, 8192, 0) != 8192) return 1;
  if (early) sum += values[1063];  // destination
  aclrtSynchronizeDevice();
  std::printf("%d %d\\n", sum, values[1003]);
}
"""


def test_early_use_is_seen_on_a_page_that_a_copy_shares_with_the_host(ascsim):
    ascsim.write("k.asc", PARTS)
    result = ascsim("run", "k.asc")
    assert result.findings == []
    assert result.stdout == f"{65 + 100 + 999 + 1064} {67 + 1}\n"

    result = ascsim("run", "k.asc", "--", "early", status=3)
    assert result.kinds == ["race", "race"]
    assert {result.lines(each)[0] for each in result.findings} == {
        ascsim.line_of("k.asc", text) for text in ("// source", "// destination")
    }


def test_a_debugger_does_not_stop_on_a_shared_page_and_the_report_says_what_was_not_watched(ascsim):
    ascsim.write("k.asc", PARTS)
    ascsim("cc", "k.asc", "-o", "k")
    result = ascsim.execute("gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex", "run", "./k")
    assert "exited normally" in result.stdout
    assert result.kinds == ["limit"]
