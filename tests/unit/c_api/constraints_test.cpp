#include "tests/unit/arithmetic/rule_table.h"
#include "tests/unit/c_api/support.h"

namespace ascsim::test {
namespace {

float* floats_in_gm(std::uint32_t byte = 0) { return reinterpret_cast<float*>(rule_gm + byte); }

// clang-format off
TEST(Constraints, OfTheCApi) {
  expect_each_rule_fires_only_when_broken({
      {k2201, "bad-argument: asc_copy_gm2ub: n_burst is 0", [](bool bad) { asc_copy_gm2ub(slot<float>(0), rule_gm, bad ? 0 : 1, 1, 0, 0); }},
      {k3510, "bad-argument: .*len_burst cannot hold 65568", [](bool bad) { asc_copy_gm2ub(slot<float>(0), rule_gm, 1, bad ? 65568 : 32, 0, 0); }},
      {k3510, "bad-argument: asc_copy_ub2gm: size is 36", [](bool bad) { asc_copy_ub2gm(rule_gm, slot<float>(0), bad ? 36 : 32); }},
      {k2201, "misaligned: asc_copy_gm2ub_align: .* 2 bytes past", [](bool bad) { asc_copy_gm2ub_align(slot<float>(0), floats_in_gm(bad ? 2 : 4), 4); }},
      {k2201, "overlap: asc_copy_ub2ub: ", [](bool bad) { asc_copy_ub2ub(slot<float>(0) + 8, slot<float>(0), bad ? 64 : 32); }},
      {k3510, "bad-argument: .*the size of a loop is 0", [](bool bad) { asc_ndim_copy_gm2ub(slot<float>(0), floats_in_gm(), 1, 1, 1, 1, bad ? 0 : 1, 0, 0, true, 0); }},
      {k3510, "misaligned: .*dst starts at UB 0x4", [](bool bad) { asc_ndim_copy_gm2ub(slot<float>(0) + (bad ? 1 : 8), floats_in_gm(), 1, 1, 1, 1, 1, 0, 0, true, 0); }},
      {k3510, "bad-argument: .*pads float, .* int32_t", [](bool bad) {
         bad ? asc_set_ndim_pad_value(1) : asc_set_ndim_pad_value(1.0F);
         asc_set_ndim_loop0_stride(1, 1);
         asc_ndim_copy_gm2ub(slot<float>(0), floats_in_gm(), 1, 1, 1, 1, 1, 0, 7, true, 0);
       }},
      {k2201, "bad-argument: asc_abs: .*repeatTime is 256", [](bool bad) { asc_abs(slot<float>(0), slot<float>(1), bad ? 256 : 255, 1, 1, 0, 0); }},
      {k2201, "bad-argument: asc_select: .*compare register", [](bool bad) {
         if (!bad) asc_set_cmp_mask(slot<void>(3));
         asc_select(slot<float>(0), slot<float>(1), slot<float>(2), 64);
       }},
      {k2201, "bad-argument: asc_deq_int322half: .*SetDeqScale", [](bool bad) {
         if (!bad) asc_set_deq_scale(half(1));
         asc_deq_int322half(slot<half>(0), slot<std::int32_t>(1), 64);
       }},
      {k2201, "bad-argument: asc_get_rsvd_count: ", [](bool bad) {
         if (!bad) asc_reduce_sync(slot<std::uint32_t>(0), slot<std::uint32_t>(1), slot<std::uint32_t>(2), 64);
         asc_get_rsvd_count();
       }},
      {k2201, "stale-state: asc_get_rsvd_count may read .* asc_reduce", [](bool bad) {
         asc_reduce(slot<std::uint32_t>(0), slot<std::uint32_t>(1), slot<std::uint32_t>(2), 64);
         asc_sync_pipe(PIPE_V);
         if (!bad) {
           asc_sync_notify(PIPE_V, PIPE_S, 0);
           asc_sync_wait(PIPE_V, PIPE_S, 0);
         }
         asc_abs(slot<float>(3), slot<float>(4), 64);
         asc_get_rsvd_count();
       }},
  });
}
// clang-format on

}  // namespace
}  // namespace ascsim::test
