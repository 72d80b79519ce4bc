#include "sim/library/compose/input_range.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <memory>
#include <vector>

#include "models/events/finding.h"
#include "models/isa/instruction.h"

namespace ascsim::compose {
namespace {

constexpr TypeSet kChecked{DType::u8, DType::f16, DType::f32};

// No program can call it, so it has no row on the coverage page.
const isa::Definition kRangeCheck{.api = "the check of an input's range",
                                  .mnemonic = "range_check",
                                  .cost = isa::CostClass::abs,
                                  .on_2201 = kChecked,
                                  .on_3510 = kChecked};

class RangeCheck final : public isa::Instruction {
 public:
  RangeCheck(const InputRange& range, const char* api, const char* operand, const Tile& tile)
      : Instruction(kRangeCheck, tile.type), range_(range), api_(api), operand_(operand), tile_(tile) {
    access(Mode::read, operand, tile.place,
           {0, bytes_of(tile.type, tile.columns), tile.rows, bytes_of(tile.type, tile.pitch)});
    work_.repeats = 1;
    depends_on_data_ = true;
  }

  void execute(isa::Memory& memory) const override {
    const std::uint32_t size = size_of(tile_.type);
    const std::uint32_t unwritten = memory.undefined_byte * 0x01010101U >> (32 - 8 * size);
    for (std::uint64_t row = 0, lane = 0; row < tile_.rows; ++row) {
      const std::uint8_t* const start = memory.ub + tile_.row(row).place.offset;
      for (std::uint64_t column = 0; column < tile_.columns; ++column, ++lane) {
        std::uint32_t code = 0;
        std::memcpy(&code, start + column * size, size);
        if (memory.rehearsal) {
          rehearsed_.push_back(code);
          continue;
        }
        const float value = size == 1   ? static_cast<float>(code)
                            : size == 2 ? numbers::Half::decode(code)
                                        : std::bit_cast<float>(code);
        if (range_.holds(value) || std::isnan(value) || code == unwritten || differed(lane, code)) continue;
        return report(row * tile_.pitch + column, value);
      }
    }
  }

 private:
  /// Whether the lane held something else when the unwritten bytes did.
  bool differed(std::uint64_t lane, std::uint32_t code) const {
    for (; lane < rehearsed_.size(); lane += tile_.count()) {
      if (rehearsed_[lane] != code) return true;
    }
    return false;
  }

  /// Not by `breach`, which would name the line that the kernel has reached by now.
  void report(std::uint64_t element, float value) const {
    ascsim::report(
        {.kind = range_.rule.kind,
         .severity = range_.rule.breach == Breach::warning ? Severity::warning : Severity::error,
         .site = site_,
         .message = fmt::format("{}: element {} of {} is {}, for which a chip gives no valid result", api_,
                                element, operand_, value),
         .fix = range_.rule.rule});
  }

  InputRange range_;
  const char* api_;
  const char* operand_;
  Tile tile_;
  Site site_ = current_site();
  mutable std::vector<std::uint32_t> rehearsed_;
};

}  // namespace

void check_values(const InputRange& range, const char* api, const char* operand, const Tile& tile) {
  if (tile.count() != 0) isa::issue(std::make_unique<RangeCheck>(range, api, operand, tile));
}

}  // namespace ascsim::compose
