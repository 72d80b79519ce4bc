// A VF's program while its body is running.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "models/vf/cache.h"

namespace ascsim::isa {

/// Most recordings repeat a recent program. While one does, it only follows that program and keeps nothing.
class VfDraft {
 public:
  static constexpr std::uint32_t kMaxOps = 1U << 22;

  explicit VfDraft(VfCache& cache);

  std::uint32_t size() const { return size_; }
  /// What a register holds once the last instruction has written it.
  std::uint64_t last_result() const { return serial_ + value_of(size_ - 1, 0); }
  bool following() const { return followed_ != nullptr; }
  std::vector<LoopMark>& marks() { return own_.marks; }

  /// A blank instruction, to be filled in before the next call of any of these.
  RegisterOp& append();

  /// Adds the instruction that `recipe` makes, if the followed program is known to have it next.
  [[gnu::always_inline]] bool repeat(const Recipe& recipe) {
    const KnownRecipe* const known = next_recipe_;
    if (!known->is(recipe, serial_)) return false;
    __builtin_prefetch(reinterpret_cast<const char*>(known) + kReadAhead);
    next_recipe_ = known + 1;
    ++size_;
    return true;
  }
  /// These two stand around a call that `repeat` did not know. If the first finds that it does after all, it
  /// returns true and the call is over. The call is `repeatable` if it appended one instruction and did
  /// nothing else.
  bool begin_call(const Recipe& recipe);
  void end_call(bool repeatable) {
    if (in_call_) learn(repeatable);
  }

  /// All that has been recorded, until the next `append`. It will not be shared.
  const std::vector<RegisterOp>& so_far();
  /// Ends the recording. Returns an equal program from the last few if there is one, and if it `may_share`.
  std::shared_ptr<VfPlan> finish(bool may_share);

 private:
  /// In bytes. The tiles of other cores have pushed the recipes out of the host's nearer caches.
  static constexpr std::size_t kReadAhead = 512;
  static constexpr KnownRecipe kNoRecipe{};

  /// What `repeat` would have added, had the cache not been verifying.
  struct Expected {
    std::uint32_t number;
    RegisterOp op;
  };

  /// Checks the last appended instruction against the followed program. Until then `repeat` fails.
  void check() {
    if (unchecked_) compare();
  }
  void compare();
  void learn(bool repeatable);
  /// Turns to a recent program that `fits`, and that has the same first `count` instructions.
  template <class Fits>
  bool follow_another(std::uint32_t count, Fits&& fits);
  void stop_following();

  const std::uint64_t serial_;  // the high half of its registers' values, which tells them from earlier VFs'
  std::uint32_t size_ = 0;
  const KnownRecipe* next_recipe_ = &kNoRecipe;
  bool in_call_ = false;
  bool unchecked_ = false;
  VfCache& cache_;
  RegisterOp last_;                   // while following
  std::shared_ptr<VfPlan> followed_;  // null once the recording has left every recent program
  VfListing own_;
  std::optional<KnownRecipe> call_;  // that has begun
  std::unique_ptr<Expected> expected_;
};

}  // namespace ascsim::isa
