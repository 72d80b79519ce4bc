// A replay in which each buffer's pointers lead through a mapping of UB of their own. A pointer then keeps
// its buffer wherever it goes, be that a member, a number or the standard library.
#pragma once

#include <map>
#include <vector>

#include "models/events/environment.h"
#include "models/isa/pointer_tags.h"
#include "sim/check/bounds/overruns.h"

namespace ascsim::check {

/// While it lives, pointers have tags. They change what a kernel gets when it compares the addresses of two
/// buffers, so a block's findings count only if its trail is the one that it left without them.
class Retrace final : isa::PointerTags, Overruns::Judge {
 public:
  Retrace(Environment& environment, Overruns& overruns, std::map<std::uint32_t, Trail> by_block);
  ~Retrace();
  Retrace(const Retrace&) = delete;
  Retrace& operator=(const Retrace&) = delete;

  /// Once the launch has ended.
  std::vector<Finding> findings() const;
  /// For a pointer that no replay could follow.
  static Finding unfollowed(Site site, const char* why);

 private:
  std::uint32_t tag_of(Range buffer) override;
  std::uint32_t offset_of(std::uint32_t tagged) const override;
  void claim(std::uint32_t tagged, std::uint32_t bytes) override;
  void end_block(std::uint32_t block, const Trail& trail, const FindingLog& findings) override;

  /// Whether the running core's UB shows at this distance too.
  bool map_again(std::uint32_t distance);

  Environment& environment_;
  Overruns& overruns_;
  const std::size_t ub_bytes_;
  const std::uint32_t spacing_;
  std::map<std::uint32_t, Trail> awaited_;                                 // by block
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint32_t> tags_;  // by the ends of their buffers
  std::vector<Origins::Home> homes_{{}};                                   // by tag, of which 0 is none
  std::map<std::uint8_t*, bool> mappings_;                                 // true for a core's own
  bool out_of_tags_ = false;
  FindingLog confirmed_;
};

}  // namespace ascsim::check
