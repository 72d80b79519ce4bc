#include "models/exec/data_backlog.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace ascsim {
namespace {

constexpr std::uint64_t kLeastBytes = 2048;
constexpr std::size_t kCallsInBatch = 1 << 12;

}  // namespace

DataBacklog::DataBacklog(bool enabled, std::uint32_t threads)
    : least_bytes_(enabled ? kLeastBytes : UINT64_MAX),
      helpers_((threads != 0 ? threads : std::max(1U, std::thread::hardware_concurrency())) - 1) {}

bool DataBacklog::append(const isa::Instruction& instruction, std::uint32_t core, std::uint8_t* ub) {
  const lanes::Call call = instruction.as_call(ub);
  if (call.kernel == nullptr) return false;
  behind_ = true;
  filling_->add(instruction, call, core);
  if (filling_->size() >= kCallsInBatch) hand_over();
  return true;
}

void DataBacklog::hand_over() {
  running_->finish();
  std::swap(filling_, running_);
  running_->start(helpers_);
}

void DataBacklog::run_all() {
  hand_over();
  running_->finish();
  behind_ = false;
}

}  // namespace ascsim
