// A VF's program while its body is running.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "models/isa/vf_program.h"

namespace ascsim::isa {

/// Most recordings repeat a recent program. While one does, it is compared a chunk at a time and not kept, so
/// it never leaves the host's first cache.
class VfDraft {
 public:
  static constexpr std::uint32_t kMaxOps = 1U << 22;

  /// A blank instruction, which stays where it is until the next call.
  [[gnu::always_inline]] RegisterOp& append() {
    if (next_ == chunk_end_) next_chunk();
    return *next_++;
  }
  std::uint32_t size() const { return dropped_ + kept(); }
  std::vector<LoopMark>& marks() { return program_->marks; }

  /// With all that has been recorded, until the next `append`. It will not be shared.
  const std::shared_ptr<VfProgram>& so_far();
  /// Ends the recording. Returns an equal program from the last few if there is one, and if it `may_share`.
  std::shared_ptr<VfProgram> finish(bool may_share);

 private:
  std::uint32_t kept() const { return static_cast<std::uint32_t>(next_ - program_->ops.data()); }
  void next_chunk();
  /// Whether `known` goes on as the instructions that are kept here.
  bool continues(const VfProgram& known) const;
  void stop_following();

  std::shared_ptr<VfProgram> program_ = std::make_shared<VfProgram>();
  RegisterOp* next_ = program_->ops.data();
  RegisterOp* chunk_end_ = next_;
  bool following_ = true;
  std::uint32_t dropped_ = 0;
  std::vector<std::shared_ptr<VfProgram>> followed_;  // each begins with the dropped instructions
};

}  // namespace ascsim::isa
