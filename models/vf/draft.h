// A VF's program while its body is running.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "models/vf/program.h"

namespace ascsim::isa {

/// Most recordings repeat a recent program. While one does, it only follows that program and keeps nothing.
class VfDraft {
 public:
  static constexpr std::uint32_t kMaxOps = 1U << 22;

  VfDraft();

  std::uint32_t size() const { return size_; }
  bool following() const { return followed_ != nullptr; }
  std::vector<LoopMark>& marks() { return own_->marks; }

  /// A blank instruction, to be filled in before the next call of any of these.
  RegisterOp& append();

  /// Adds the instruction that `recipe` makes, if the followed program is known to have it next.
  [[gnu::always_inline]] bool repeat(const Recipe& recipe) {
    if (size_ >= known_recipes_ || !(recipes_[size_] == recipe)) return false;
    ++size_;
    return true;
  }
  /// Checks the last appended instruction against the followed program. Until then `repeat` fails.
  void check() {
    if (unchecked_) compare();
  }
  /// Tells what the last instruction was made from.
  void learn(const Recipe& recipe);

  /// With all that has been recorded, until the next `append`. It will not be shared.
  const std::shared_ptr<VfProgram>& so_far();
  /// Ends the recording. Returns an equal program from the last few if there is one, and if it `may_share`.
  std::shared_ptr<VfProgram> finish(bool may_share);

 private:
  void compare();
  /// Turns to a recent program that `fits`, and that has the same first `count` instructions.
  template <class Fits>
  bool follow_another(std::uint32_t count, Fits&& fits);
  void stop_following();

  std::uint32_t size_ = 0;
  std::uint32_t known_recipes_ = 0;
  const Recipe* recipes_ = nullptr;
  bool unchecked_ = false;
  RegisterOp last_;                      // while following
  std::shared_ptr<VfProgram> followed_;  // null once the recording has left every recent program
  std::shared_ptr<VfProgram> own_ = std::make_shared<VfProgram>();
};

}  // namespace ascsim::isa
