#include "models/isa/vf_program.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <tuple>
#include <utility>

namespace ascsim::isa {
namespace {

constexpr std::size_t kRecentPrograms = 16;
// In instructions.
constexpr std::size_t kLargestShared = 1 << 14;
constexpr std::size_t kLargestSpare = 1 << 16;

struct Store {
  std::uint64_t ids = 0;
  /// The storage of finished programs. Fresh pages would cost more than the recording that fills them.
  std::vector<std::pair<std::vector<RegisterOp>, std::vector<std::uint32_t>>> spares;
  std::size_t last_size = 0;
  std::vector<std::shared_ptr<VfProgram>> recent;  // the last used first
};

Store& store() {
  static auto* const instance = new Store;
  return *instance;
}

/// Compares all that was recorded, which is all before the times. Padding can at worst prevent sharing.
bool same(const RegisterOp& a, const RegisterOp& b) {
  return std::memcmp(&a, &b, offsetof(RegisterOp, start)) == 0;
}

}  // namespace

VfProgram::VfProgram() : id(++store().ids) {
  if (auto& spares = store().spares; !spares.empty()) {
    std::tie(ops, last_use) = std::move(spares.back());
    spares.pop_back();
  }
  ops.clear();
  ops.reserve(store().last_size);
  last_use.clear();
}

VfProgram::~VfProgram() {
  if (ops.capacity() <= kLargestSpare) store().spares.emplace_back(std::move(ops), std::move(last_use));
}

void share(std::shared_ptr<VfProgram>& program) {
  store().last_size = std::min(program->ops.size(), kLargestSpare);
  if (program->ops.size() > kLargestShared) return;
  auto& recent = store().recent;
  const auto equal = std::ranges::find_if(recent, [&](const auto& known) {
    return std::ranges::equal(known->ops, program->ops, [](auto& a, auto& b) { return same(a, b); }) &&
           known->marks == program->marks;
  });
  if (equal != recent.end()) {
    program = *equal;
    std::rotate(recent.begin(), equal, equal + 1);
    return;
  }
  if (recent.size() == kRecentPrograms) recent.pop_back();
  recent.insert(recent.begin(), program);
}

void unshare(std::shared_ptr<VfProgram>& program) {
  if (program.use_count() == 1) return;
  auto copy = std::make_shared<VfProgram>();
  copy->ops = program->ops;
  copy->last_use = program->last_use;
  copy->leaves_lanes_out = program->leaves_lanes_out;
  copy->marks = program->marks;
  program = std::move(copy);
}

}  // namespace ascsim::isa
