"""A pointer is held to the buffer that it came from, even where it lands exactly on another."""

from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "sources/pointers.asc"


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_pointer_that_moves_onto_a_neighbour_is_told_from_the_neighbours_own(ascsim, compiler):
    result = ascsim("run", SOURCE, "--compiler", compiler, "--", "wrong", status=3)
    lines = SOURCE.read_text().splitlines()
    assert set(result.kinds) == {"out-of-bounds"}
    for severity in ("error", "warning"):
        named = {line for each in result.findings if each["severity"] == severity for line in result.lines(each)}
        assert [text for at, text in enumerate(lines, 1) if text.endswith(f"// {severity}") and at not in named] == []

    result = ascsim("run", SOURCE, "--compiler", compiler, "--", "right")
    assert result.findings == []
    assert result.stdout == "128 1 1\n"  # two buffers of 64 floats lie between the first and the third


def test_rules_that_only_the_source_shows_are_checked(ascsim):
    ascsim.write_kernel(
        "k.asc",
        """
__simd_vf__ inline void Inner(__ubuf__ float* to, uint32_t& count) { count = 0; }
__simd_callee__ inline void Callee(uint32_t& count) { count = 0; }
__simd_vf__ inline void Outer(__ubuf__ float* to, uint32_t count) { Inner(to, count); }
__simd_vf__ inline void Allowed(__ubuf__ float* to, uint32_t count) { Callee(count); }
__global__ __vector__ void kernel(GM_ADDR gm) {
  __ubuf__ float values[64];
  asc_vf_call<Allowed>(values, X);
  asc_vf_call<Outer>(values, X);
  SyncAll();
}
""",
    )
    result = ascsim("run", "k.asc", "-DX=1")
    assert result.kinds == ["non-portable"] * 3
    found = {result.lines(each)[0]: each["message"] for each in result.findings}
    assert "parameter 2 of this vector function is a reference" in found[ascsim.line_of("k.asc", "void Inner")]
    assert "calls Inner" in found[ascsim.line_of("k.asc", "void Outer")]
    assert "vector-only kernel" in found[ascsim.line_of("k.asc", "SyncAll")]
