"""The start and the end of a kernel whose synchronisation a test writes."""

PROLOGUE = """
template <HardEvent event> __aicore__ inline void Order() { SetFlag<event>(0); WaitFlag<event>(0); }
__global__ __vector__ void kernel(GM_ADDR gm) {
  GlobalTensor<float> x;
  x.SetGlobalBuffer((__gm__ float*)gm);
  LocalTensor<float> a(TPosition::VECCALC, 0, 8192), b(TPosition::VECCALC, 32768, 8192);
"""
EPILOGUE = "  PipeBarrier<PIPE_ALL>();  // closing\n}\n"
