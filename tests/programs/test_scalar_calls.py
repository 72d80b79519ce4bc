"""What only a compiled program shows of tensors, printf and assertions."""

REFERENCES = """
__global__ __vector__ void kernel(GM_ADDR gm) {
  LocalTensor<half> x(TPosition::VECCALC, 0, 16), y(TPosition::VECCALC, 32, 16);
  Duplicate(x, half(1.5), 16);
  x(3) += x(4);
  Duplicate(y, x(3), 16);
  printf("%f %d\\n", y(15), x(3) > x(2));
  PipeBarrier<PIPE_ALL>();
}
"""

DEBUG_CALLS = """
__global__ __vector__ void kernel(GM_ADDR gm) {
  AscendC::printf("block %d\\n", GetBlockIdx());
  assert(gm[0] == 1, "the flag is %d", gm[0]);
}
"""

SYSTEM_CALLS = """
__simd_vf__ inline void squeeze_all(__ubuf__ half* data) {
  Reg::RegTensor<half> x;
  Reg::UnalignRegForStore pending;
  Reg::MaskReg all = Reg::CreateMask<half>();
  Reg::LoadAlign(x, data);
  Reg::ClearSpr<SpecialPurposeReg::AR>();
  Reg::Squeeze<half, Reg::GatherMaskMode::STORE_REG>(x, x, all);
  Reg::StoreUnAlign<half, Reg::PostLiteral::POST_MODE_UPDATE>(data + 128, x, pending);
}

__global__ __vector__ void kernel(GM_ADDR gm) {
  LocalTensor<half> x(TPosition::VECCALC, 0, 256);
  NumericLimits<half>::Lowest(x, 128);
  const half lowest = x.GetValue(127);
  squeeze_all((__ubuf__ half*)x.GetPhyAddr());
  const int64_t squeezed = GetSpr<SpecialPurposeReg::AR>();
  ClearSpr<SpecialPurposeReg::AR>();
  SetSysWorkspace(gm);
  printf("%f %d %d %d\\n", lowest, squeezed, GetSpr<SpecialPurposeReg::AR>(),
         GetUserWorkspace(gm) - GetSysWorkSpacePtr());
  PipeBarrier<PIPE_ALL>();
}
"""


def test_an_element_reference_is_synchronised_like_get_value(ascsim):
    ascsim.write_kernel("k.asc", REFERENCES)
    result = ascsim("run", "k.asc", "--arch", "dav-2201")
    assert (result.stdout, result.kinds) == ("3.000000 1\n", [])

    result = ascsim("run", "k.asc", "--arch", "dav-2201", "--cce-auto-sync=off", status=3)
    assert result.kinds[0] == "race"
    assert result.lines(result.findings[0])[0] == ascsim.line_of("k.asc", "+=")


def test_a_failed_assertion_is_a_finding_unless_debug_output_is_off(ascsim):
    ascsim.write_kernel("k.asc", DEBUG_CALLS)
    result = ascsim("run", "k.asc", status=3)
    assert (result.stdout, result.kinds) == ("block 0\n", ["crash"])
    assert "the flag is 0" in result.findings[0]["message"]
    assert result.lines(result.findings[0])[0] == ascsim.line_of("k.asc", "assert(")

    assert ascsim("run", "k.asc", "-DASCENDC_DUMP=0").stdout == ""


def test_calls_that_rest_on_the_vector_pipe_or_the_workspace(ascsim):
    ascsim.write_kernel("k.asc", SYSTEM_CALLS)
    result = ascsim("run", "k.asc")
    assert (result.stdout, result.kinds) == ("-65504.000000 256 0 16777216\n", [])
