#include "models/isa/instruction.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/pool/pool.hpp>
#include <functional>
#include <tuple>
#include <utility>

#include "models/isa/bounds.h"
#include "models/isa/fault.h"
#include "models/isa/issuer.h"
#include "models/machine/chip_spec.h"

namespace ascsim::isa {
namespace {

/// Loops walk through a few operands side by side. Joining their steps leaves little to sort.
void join_streams(std::vector<Touch>& touched) {
  auto kept = touched.begin();
  for (const Touch& touch : touched) {
    const auto last_few = kept - std::min<std::ptrdiff_t>(kept - touched.begin(), 4);
    const auto stream = std::find_if(last_few, kept, [&](const Touch& known) {
      return known.mode == touch.mode && known.offset + known.bytes == touch.offset;
    });
    if (stream == kept) {
      *kept++ = touch;
    } else {
      stream->bytes += touch.bytes;
    }
  }
  touched.erase(kept, touched.end());
}

constexpr std::size_t kPoolStep = 64;
#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t kLargestPooled = 0;  // a pool would hide misuse
#else
constexpr std::size_t kLargestPooled = 1024;
#endif

/// Never destroyed, since a program's chip outlives its static objects.
boost::pool<>* pools[kLargestPooled / kPoolStep + 1];

}  // namespace

void* Instruction::operator new(std::size_t bytes) {  // NOLINT(misc-new-delete-overloads)
  if (bytes > kLargestPooled) return ::operator new(bytes);
  boost::pool<>*& pool = pools[ceil_div(bytes, kPoolStep)];
  if (pool == nullptr) pool = new boost::pool<>(round_up(bytes, kPoolStep));
  void* const storage = pool->malloc();
  if (storage == nullptr) throw std::bad_alloc();
  return storage;
}

void Instruction::operator delete(void* instruction, std::size_t bytes) {
  if (bytes > kLargestPooled) return ::operator delete(instruction);
  pools[ceil_div(bytes, kPoolStep)]->free(instruction);
}

Instruction::Instruction(const Definition& definition, DType type) : type_(type), definition_(definition) {
  require_supported(definition, issuer().state.arch, type);
}

[[gnu::always_inline]] inline void Instruction::add(Space space, Mode mode, const char* operand,
                                                    const Region& region, Range hull) {
  Access& added =
      footprint_.emplace_back(Access{{hull.begin, hull.size()}, operand, space, mode, false, hull.end});
  std::uint64_t bytes = region.bytes;
  if (region.runs() != 1) {
    added.region = region.with_runs_joined();
    added.region.offset = hull.begin;
    bytes = added.region.runs() * added.region.bytes;
  }
  (space == Space::gm ? gm_bytes_ : local_bytes_) += bytes;
}

void Instruction::access(Mode mode, const char* operand, UbRef place, const Region& region,
                         std::uint32_t alignment) {
  if (region.empty()) return;
  if (!place.in_ub()) [[unlikely]]
    return access_cube_memory(mode, operand, place, region, alignment);
  const Range hull{place.offset + region.offset, place.offset + region.hull().end};
  check_ub({definition_.api, operand, mode}, place, hull, alignment);
  add(Space::ub, mode, operand, region, hull);
}

void Instruction::access(Mode mode, const char* operand, GmRef place, const Region& region,
                         std::uint32_t alignment) {
  if (region.empty()) return;
  if (mode != Mode::read) {
    issuer().modes.use(CoreMode::atomic);
    stores_gm_ = true;
  }
  const Range extent = region.hull();
  const std::uint64_t offset = check_gm({definition_.api, operand, mode}, place.address, extent, alignment);
  gm_base_ = static_cast<std::uint8_t*>(place.address) - offset;
  add(Space::gm, mode, operand, region, {offset + extent.begin, offset + extent.end});
}

void Instruction::access(Mode mode, const char* operand, Space space, const Region& region) {
  uses_cube_memory_ = true;
  if (!region.empty()) add(space, mode, operand, region, region.hull());
}

[[gnu::noinline]] void Instruction::access_cube_memory(Mode mode, const char* operand, UbRef place,
                                                       const Region& region, std::uint32_t alignment) {
  const Accessor who{definition_.api, operand, mode};
  const CoreKind& kind = definition_.on_cube() ? cube_core() : vector_core();
  const Space space = place.space();
  if (!(mode == Mode::read ? kind.reads(pipe(), space) : kind.writes(pipe(), space)))
    stop_for_memory(who, space);
  const Range hull{place.address() + region.offset, place.address() + region.hull().end};
  check_cube_memory(who, place, hull, alignment);
  uses_cube_memory_ = true;
  add(space, mode, operand, region, hull);
}

void Instruction::may_access(Mode mode, const char* operand, Range bound) {
  depends_on_data_ = true;
  bound.end = std::min<std::uint64_t>(bound.end, issuer().state.ub_physical_bytes);
  if (bound.begin < bound.end)
    footprint_.push_back({{bound.begin, bound.size()}, operand, Space::ub, mode, true});
}

void Instruction::refine(std::vector<Touch>& touched) {
  const char* operands[] = {"", "", ""};
  for (const Access& access : footprint_) {
    if (access.bound) operands[static_cast<int>(access.mode)] = access.operand;
  }
  footprint_.erase(std::remove_if(footprint_.begin(), footprint_.end(), std::mem_fn(&Access::bound)),
                   footprint_.end());
  join_streams(touched);
  std::sort(touched.begin(), touched.end(), [](const Touch& a, const Touch& b) {
    return std::tie(a.mode, a.offset) < std::tie(b.mode, b.offset);
  });

  const std::size_t declared = footprint_.size();
  for (auto touch = touched.begin(); touch != touched.end();) {
    const Mode mode = touch->mode;
    Range run{touch->offset, touch->offset};
    for (; touch != touched.end() && touch->mode == mode && touch->offset <= run.end; ++touch) {
      run.end = std::max<std::uint64_t>(run.end, touch->offset + touch->bytes);
    }
    // Evenly spaced runs of one length become rows of one region.
    Region* last =
        footprint_.size() > declared && footprint_.back().mode == mode ? &footprint_.back().region : nullptr;
    if (last != nullptr && last->bytes == run.size() &&
        (last->rows == 1 || last->offset + last->rows * last->row_stride == run.begin)) {
      last->row_stride = (run.begin - last->offset) / last->rows++;
      footprint_.back().end = run.end;
    } else {
      footprint_.push_back({{run.begin, run.size()}, operands[static_cast<int>(mode)], Space::ub, mode});
    }
  }
}

void issue(std::unique_ptr<Instruction> instruction) { issuer().issue(std::move(instruction)); }

void require_range(const char* api, const char* argument, std::int64_t value, std::int64_t low,
                   std::int64_t high) {
  if (value >= low && value <= high) return;
  stop(Kind::bad_argument,
       fmt::format("{}: {} is {}, outside its range of {} to {}", api, argument, value, low, high),
       value > high ? "split the work into several calls" : "");
}

}  // namespace ascsim::isa
