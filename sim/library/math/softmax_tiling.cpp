#include "tiling/softmax_tiling.h"

#include <algorithm>

#include "models/isa/instruction.h"
#include "sim/library/math/softmax_budget.h"
#include "sim/library/math/softmax_rules.h"

namespace AscendC {
namespace {

using ascsim::api::Softmax;
using ascsim::isa::constrain;
using ascsim::isa::Constraint;
using std::uint32_t;

const Constraint& kV3Types = constrain({.calls = "GetSoftMaxFlashV3MaxMinTmpSize, SoftMaxFlashV3TilingFunc",
                                        .rule = "The two type sizes are 2 and 4, and isBasicBlock is false"});

void check_v3(const char* api, uint32_t data_size, uint32_t statistic_size, bool basic_block) {
  const ascsim::compose::Rules call(api);
  call.require(kV3Types, "dataTypeSize1", data_size, 2, 2);
  call.require(kV3Types, "dataTypeSize2", statistic_size, 4, 4);
  call.require(kV3Types, !basic_block, "isBasicBlock is true");
}

/// A source seen as rows of its last axis, with the scratch space that one form takes for it.
class Sizes {
 public:
  Sizes(Softmax form, const ge::Shape& shape, uint32_t statistic_size, bool update = false,
        bool compact = false, uint32_t data_size = 2)
      : statistic_size_(statistic_size),
        columns_(checked(shape.GetDim(shape.GetDimNum() - 1))),
        rows_(checked(shape.GetShapeSize()) / std::max(columns_, 1U)),
        // Only compact statistics rule out the NZ format, in which floats are staged too.
        budget_(form, {false, update, compact}, ascsim::round_up(columns_, 16), !compact || data_size != 4,
                data_size == 4 ? 4 : 2) {}

  uint32_t least() const { return bytes(std::clamp<std::uint64_t>(rows_, 1, budget_.granule)); }
  uint32_t most() const { return bytes(std::max(rows_, 1U)); }

  template <class Tiling>
  void tile(uint32_t room, Tiling& tiling) const {
    const std::uint64_t split = room > budget_.fixed ? (room - budget_.fixed) / budget_.per_row : 0;
    tiling =
        ascsim::api::softmax_tiling<Tiling>(rows_, columns_, statistic_size_, static_cast<uint32_t>(split));
  }

 private:
  static uint32_t checked(std::int64_t count) {
    ascsim::isa::require_range("the tiling of SoftMax", "the size of srcShape", count, 0, UINT32_MAX);
    return static_cast<uint32_t>(count);
  }

  uint32_t bytes(std::uint64_t rows) const {
    const std::uint64_t needed =
        ascsim::round_up(budget_.fixed + rows * budget_.per_row, ascsim::kBlockBytes);
    return static_cast<uint32_t>(std::min<std::uint64_t>(needed, UINT32_MAX));
  }

  uint32_t statistic_size_;
  uint32_t columns_;
  uint32_t rows_;
  ascsim::api::SoftmaxBudget budget_;
};

}  // namespace

uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& shape, uint32_t size, bool) {
  return Sizes(Softmax::plain, shape, size).most();
}
uint32_t GetSoftMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool) {
  return Sizes(Softmax::plain, shape, size).least();
}
void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t room, SoftMaxTiling& tiling) {
  Sizes(Softmax::plain, shape, size).tile(room, tiling);
}

bool IsBasicBlockInSoftMax(const SoftMaxTiling& tiling, uint32_t size) {
  return tiling.tailM == 0 && ascsim::api::is_basic_block(tiling.splitM, tiling.splitK, size);
}

uint32_t GetLogSoftMaxMaxTmpSize(const ge::Shape& shape, uint32_t size, bool) {
  return Sizes(Softmax::log, shape, size).most();
}
uint32_t GetLogSoftMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool) {
  return Sizes(Softmax::log, shape, size).least();
}
void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t room, LogSoftMaxTiling& tiling) {
  Sizes(Softmax::log, shape, size).tile(room, tiling);
}

uint32_t GetSoftMaxFlashMaxTmpSize(const ge::Shape& shape, uint32_t size, bool update, bool) {
  return Sizes(Softmax::flash, shape, size, update).most();
}
uint32_t GetSoftMaxFlashMinTmpSize(const ge::Shape& shape, uint32_t size, bool update, bool) {
  return Sizes(Softmax::flash, shape, size, update).least();
}
void SoftMaxFlashTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t room, SoftMaxTiling& tiling,
                            bool update) {
  Sizes(Softmax::flash, shape, size, update).tile(room, tiling);
}

uint32_t GetSoftMaxFlashV2MaxTmpSize(const ge::Shape& shape, uint32_t data_size, uint32_t size, bool update,
                                     bool, bool compact) {
  return Sizes(Softmax::flash_v2, shape, size, update, compact, data_size).most();
}
uint32_t GetSoftMaxFlashV2MinTmpSize(const ge::Shape& shape, uint32_t data_size, uint32_t size, bool update,
                                     bool, bool compact) {
  return Sizes(Softmax::flash_v2, shape, size, update, compact, data_size).least();
}
void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t data_size, uint32_t size, uint32_t room,
                              SoftMaxTiling& tiling, bool update, bool, bool compact) {
  Sizes(Softmax::flash_v2, shape, size, update, compact, data_size).tile(room, tiling);
}

void GetSoftMaxFlashV3MaxMinTmpSize(const ge::Shape& shape, uint32_t data_size, uint32_t size, uint32_t& most,
                                    uint32_t& least, bool update, bool basic_block) {
  check_v3("GetSoftMaxFlashV3MaxMinTmpSize", data_size, size, basic_block);
  const Sizes sizes(Softmax::flash_v3, shape, size, update);
  most = sizes.most();
  least = sizes.least();
}
void SoftMaxFlashV3TilingFunc(const ge::Shape& shape, uint32_t data_size, uint32_t size, uint32_t room,
                              SoftMaxTiling& tiling, bool update, bool basic_block) {
  check_v3("SoftMaxFlashV3TilingFunc", data_size, size, basic_block);
  Sizes(Softmax::flash_v3, shape, size, update).tile(room, tiling);
}

uint32_t GetSoftMaxGradMaxTmpSize(const ge::Shape& shape, uint32_t size, bool, bool) {
  return Sizes(Softmax::grad, shape, size).most();
}
uint32_t GetSoftMaxGradMinTmpSize(const ge::Shape& shape, uint32_t size, bool, bool) {
  return Sizes(Softmax::grad, shape, size).least();
}
void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t room, SoftMaxTiling& tiling,
                           bool) {
  Sizes(Softmax::grad, shape, size).tile(room, tiling);
}

}  // namespace AscendC
