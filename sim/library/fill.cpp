#include "ascsim/api/fill.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "ascsim/api/pipe.h"
#include "models/isa/fault.h"
#include "models/isa/hand_over.h"
#include "models/isa/issuer.h"
#include "models/isa/movement/data_copy.h"
#include "models/isa/vector/arithmetic.h"
#include "sim/library/compose/rules.h"

namespace ascsim::api {
namespace {

using compose::Breach;
using compose::constrain;
using compose::Constraint;

constexpr std::uint64_t kMaxPieceBytes = 255 * kVectorBytes;

struct LastFill {
  std::optional<std::uint64_t> value;
};

const Constraint& kOnVectorCores =
    constrain({.calls = "Fill of GM, InitGlobalMemory, InitOutput",
               .rule = "The kernel starts vector cores, since the values pass through UB",
               .breach = Breach::warning});
const Constraint& kBeforeBuffers = constrain({.calls = "Fill, InitGlobalMemory",
                                              .rule = "The call on GM comes before any InitBuffer",
                                              .kind = Kind::non_portable,
                                              .breach = Breach::warning});

}  // namespace

void fill_gm(const char* api, isa::GmRef place, DType type, std::uint64_t count, std::uint64_t value) {
  if (count == 0) return;
  if (isa::core().on_cube) {
    if (!isa::core().mix.is_mixed())
      breach(kOnVectorCores, fmt::format("{} fills nothing in a kernel that starts only cube cores", api),
             "fill it from the host with aclrtMemset, or from a vector core of a mixed kernel");
    return;
  }
  const LocalView stage = stack_buffer();
  if (stage.bytes == 0) {
    stop(Kind::out_of_bounds, fmt::format("{} needs free UB, and all of it has been handed out", api),
         "call it before InitBuffer");
  }
  // InitOutput has no page, and the vendor's examples call it later.
  const AscendC::TPipe* const pipe = open_pipe_or_null();
  compose::Rules(api).require(
      kBeforeBuffers, pipe == nullptr || pipe->ascsim_pool.used == 0 || std::string_view(api) == "InitOutput",
      "it is called after InitBuffer");
  const std::uint64_t bytes = count * size_of(type);
  const std::uint64_t piece = std::min({bytes, std::uint64_t{stage.bytes}, kMaxPieceBytes});

  const isa::LibraryCall call(api);
  // Only a change of value needs the caller's MTE3_V: writing the same bytes again disturbs no store.
  if (std::exchange(isa::block_local<LastFill>().value, value) == value) isa::hand_over(Pipe::mte3, Pipe::v);
  using Argument = isa::Argument;
  isa::duplicate(isa::Extent::first(piece / size_of(type)), {Argument::Kind::lanes, type, {stage.place}, 0},
                 {Argument::Kind::value, type, {}, value});
  isa::hand_over(Pipe::v, Pipe::mte3);
  for (std::uint64_t done = 0; done < bytes; done += piece) {
    const auto length = static_cast<std::uint32_t>(std::min(piece, bytes - done));
    isa::data_copy_pad(place + done, stage.place, type, {.length = length}, false);
  }
}

}  // namespace ascsim::api
