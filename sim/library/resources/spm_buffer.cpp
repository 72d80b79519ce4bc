// The SPM buffer: GM that holds tensors while UB is needed for something else.
#include <fmt/core.h>

#include "ascsim/api/data_copy.h"
#include "ascsim/api/pipe.h"
#include "sim/library/resources/resources.h"

namespace ascsim::api {
namespace {

const Constraint& kWithinSpace =
    constrain({.calls = "WriteSpmBuffer, ReadSpmBuffer",
               .rule = "The bytes lie within the size that InitSpmBuffer was given",
               .kind = Kind::out_of_bounds,
               .breach = Breach::stop});

struct SpillSpace {
  isa::GmRef place;
  std::int64_t bytes = 0;
};

}  // namespace

void set_spill_space(isa::GmRef place, std::int32_t bytes) {
  isa::block_local<SpillSpace>() = {place, bytes};
}

void spill(Mode mode, isa::UbRef tensor, const AscendC::DataCopyParams& rows, std::int32_t offset) {
  const bool out = mode == Mode::write;
  const char* const api = out ? "WriteSpmBuffer" : "ReadSpmBuffer";
  const SpillSpace& space = isa::block_local<SpillSpace>();
  const std::int64_t gap = out ? rows.dstGap : rows.srcGap;
  const std::int64_t end = offset + (rows.blockCount * (rows.blockLen + gap) - gap) * kBlockBytes;
  if (offset < 0 || end > space.bytes) {
    breach(kWithinSpace,
           fmt::format("{} needs bytes [{}, {}) of an SPM buffer that has {}", api, offset, end, space.bytes),
           "give InitSpmBuffer a workspace that is large enough");
  }
  // Callers write no synchronisation around these calls, so they drain every pipe on both sides.
  const isa::LibraryCall call(api);
  isa::issue(isa::Sync::barrier_all());
  if (out) {
    isa::data_copy(space.place + offset, tensor, DType::u8, bursts(rows));
  } else {
    isa::data_copy(tensor, space.place + offset, DType::u8, bursts(rows));
  }
  isa::issue(isa::Sync::barrier_all());
}

void spill(Mode mode, isa::UbRef tensor, std::uint64_t bytes, std::int32_t offset) {
  const std::uint64_t blocks = ceil_div(bytes, kBlockBytes);
  isa::require_range(mode == Mode::write ? "WriteSpmBuffer" : "ReadSpmBuffer", "the size in blocks", blocks,
                     1, UINT16_MAX);
  spill(mode, tensor, AscendC::DataCopyParams(1, blocks, 0, 0), offset);
}

}  // namespace ascsim::api
