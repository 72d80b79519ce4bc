#include "models/events/flag_pairs.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <deque>
#include <map>
#include <set>

namespace ascsim {
namespace {

TEST(FlagPairs, TheNthWaitGoesWithTheNthSetAndNoOpenPairSharesItsNumber) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& choices) {
    FlagPairs pairs;
    std::map<std::pair<int, std::uint64_t>, std::uint32_t> numbers;  // by ID and ticket
    std::map<std::pair<int, bool>, std::uint64_t> counts;
    std::set<std::uint32_t> in_use;
    std::deque<Step> complete;
    for (const std::uint8_t choice : choices) {
      const int id = choice % 3;
      const bool is_set = choice / 3 % 2 != 0;
      Step step{.sync = (is_set ? isa::Sync::set_flag : isa::Sync::wait_flag)(Pipe::mte2, Pipe::v, id)};
      pairs.admit(step);
      RC_ASSERT(step.ticket == ++counts[std::pair(id, is_set)]);
      const auto [known, is_first] = numbers.try_emplace({id, step.ticket}, step.pair);
      RC_ASSERT((is_first ? in_use.insert(step.pair).second : known->second == step.pair));
      if (!is_first) complete.push_back(std::move(step));
      for (; choice >= 128 && !complete.empty(); complete.pop_front()) {
        pairs.release(complete.front());
        in_use.erase(complete.front().pair);
      }
    }
  }));
}

}  // namespace
}  // namespace ascsim
