#include "models/vf/program.h"

#include <utility>

namespace ascsim::isa {
namespace {

/// In instructions.
constexpr std::size_t kLargestSpare = 1 << 16;

/// The storage of a finished program. Fresh pages would cost more than the recording that fills them.
struct Spare {
  std::vector<RegisterOp> ops;
  std::vector<std::uint32_t> last_use;
  std::vector<LoopMark> marks;
};

struct Store {
  std::uint64_t ids = 0;
  std::vector<Spare> spares;
};

Store& store() {
  static auto* const instance = new Store;
  return *instance;
}

}  // namespace

VfProgram::VfProgram() : id(++store().ids) {
  std::vector<Spare>& spares = store().spares;
  if (spares.empty()) return;
  (ops = std::move(spares.back().ops)).clear();
  (last_use = std::move(spares.back().last_use)).clear();
  (marks = std::move(spares.back().marks)).clear();
  spares.pop_back();
}

VfProgram::~VfProgram() {
  if (ops.capacity() <= kLargestSpare && marks.capacity() <= kLargestSpare)
    store().spares.push_back({std::move(ops), std::move(last_use), std::move(marks)});
}

void add_breach(std::vector<VfBreach>& breaches, VfBreach breach) {
  for (const VfBreach& known : breaches) {
    if (known.constraint == breach.constraint && known.caller == breach.caller) return;
  }
  breaches.push_back(std::move(breach));
}

void unshare(std::shared_ptr<VfProgram>& program) {
  if (program.use_count() == 1) return;
  auto copy = std::make_shared<VfProgram>();
  copy->ops = program->ops;
  copy->last_use = program->last_use;
  copy->leaves_lanes_out = program->leaves_lanes_out;
  copy->reads_unwritten = program->reads_unwritten;
  copy->breaches = program->breaches;
  copy->marks = program->marks;
  program = std::move(copy);
}

}  // namespace ascsim::isa
