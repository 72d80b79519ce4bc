#include "models/isa/instruction.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <tuple>
#include <utility>

#include "models/isa/bounds.h"
#include "models/isa/fault.h"
#include "models/isa/issuer.h"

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

}  // namespace

Instruction::Instruction(const Definition& definition, DType type) : definition_(definition), type_(type) {
  require_supported(definition, issuer().state.arch, type);
}

Pipe Instruction::pipe() const {
  if (definition_.unit == Unit::mte2) return Pipe::mte2;
  return definition_.unit == Unit::mte3 ? Pipe::mte3 : Pipe::v;
}

void Instruction::access(Mode mode, const char* operand, UbRef place, Region region,
                         std::uint32_t alignment) {
  if (region.empty()) return;
  region.offset += place.offset;
  check_ub({definition_.api, operand, mode}, place, region.hull(), alignment);
  footprint_.push_back({region.simplified(), operand, Space::ub, mode});
}

void Instruction::access(Mode mode, const char* operand, GmRef place, Region region,
                         std::uint32_t alignment) {
  if (region.empty()) return;
  region.offset += check_gm({definition_.api, operand, mode}, place.address, region.hull(), alignment);
  footprint_.push_back({region.simplified(), operand, Space::gm, mode});
}

void Instruction::may_access(Mode mode, const char* operand, Range bound) {
  bound.end = std::min<std::uint64_t>(bound.end, issuer().state.ub_physical_bytes);
  if (bound.begin < bound.end)
    footprint_.push_back({{bound.begin, bound.size()}, operand, Space::ub, mode, true});
}

void Instruction::refine(std::vector<Touch> touched) {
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
    } else {
      footprint_.push_back({{run.begin, run.size()}, operands[static_cast<int>(mode)], Space::ub, mode});
    }
  }
}

void Instruction::forbid_overlap(const char* first, const char* second) const {
  for (const Access& a : footprint_) {
    if (a.bound || std::strcmp(a.operand, first) != 0) continue;
    for (const Access& b : footprint_) {
      if (b.bound || a.space != b.space || std::strcmp(b.operand, second) != 0) continue;
      if (const auto common = common_bytes(a.region, b.region)) {
        error(Kind::overlap,
              fmt::format("{}: {} and {} share {} [{:#x}, {:#x}), and this call allows no overlap",
                          definition_.api, first, second, name(a.space), common->begin, common->end),
              fmt::format("give {} a buffer of its own", first));
        return;
      }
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
