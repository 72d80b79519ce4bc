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
