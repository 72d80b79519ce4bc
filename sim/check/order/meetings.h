// Pairs the library calls through which cores meet in GM.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "models/events/finding.h"
#include "models/events/observer.h"

namespace ascsim::check {

/// Each such call drains its core's pipes, and all but WaitPreBlock then write one word around the cache.
class Meetings {
 public:
  Meetings(FindingLog& findings, std::uint32_t cores) : findings_(findings), cores_(cores) {}

  /// For a barrier on all pipes.
  void drain(Place place, const Step& step);
  void uncached_write(Place place, const ScalarEvent& event);
  void end_block(Place place);
  void end_launch(bool finished);

 private:
  enum class Mail : std::uint8_t { none, posting, taking };

  struct Turns {
    std::uint64_t count = 0;
    Site last = 0;
  };
  struct Core {
    Mail mail = Mail::none;
    Turns waits;
    Turns notices;
  };

  FindingLog& findings_;
  std::vector<Core> cores_;
  std::map<std::uint64_t, Site> posted_;  // by GM offset: the IBSet that filled a mailbox
};

}  // namespace ascsim::check
