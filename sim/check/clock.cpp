#include "sim/check/clock.h"

#include <algorithm>

namespace ascsim::check {
namespace {

bool covers(const std::vector<Stamps>& a, const std::vector<Stamps>& b) {
  return a.size() >= b.size() &&
         std::equal(b.begin(), b.end(), a.begin(), [](const Stamps& less, const Stamps& more) {
           return std::ranges::all_of(kPipes, [&](Pipe pipe) { return less[pipe] <= more[pipe]; });
         });
}

}  // namespace

void join(SharedStamps& into, const SharedStamps& from) {
  if (!from || from == into) return;
  if (!into || covers(*from, *into)) {
    into = from;
  } else if (!covers(*into, *from)) {
    auto joined = std::make_shared<std::vector<Stamps>>(*into);
    joined->resize(std::max(into->size(), from->size()));
    for (std::size_t block = 0; block < from->size(); ++block) ascsim::join((*joined)[block], (*from)[block]);
    into = std::move(joined);
  }
}

SharedStamps Clock::published(std::uint32_t block) const {
  auto all =
      others ? std::make_shared<std::vector<Stamps>>(*others) : std::make_shared<std::vector<Stamps>>();
  all->resize(std::max<std::size_t>(all->size(), block + 1));
  ascsim::join((*all)[block], own);
  return all;
}

void Clock::acquire(const SharedStamps& published, std::uint32_t block) {
  check::join(others, published);
  if (published && block < published->size()) ascsim::join(own, (*published)[block]);
}

}  // namespace ascsim::check
