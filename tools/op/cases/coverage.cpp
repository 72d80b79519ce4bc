#include "tools/op/cases/coverage.h"

#include <sys/auxv.h>

#include <bitset>
#include <boost/interprocess/anonymous_shared_memory.hpp>

namespace ascsim::op {
namespace {

struct Seen {
  std::uint64_t count;
  std::uintptr_t base;  // so that where the program was loaded changes nothing
  std::bitset<1 << 24> places;
};

boost::interprocess::mapped_region region;
Seen* seen = nullptr;

}  // namespace

Coverage::Coverage() {
  region = boost::interprocess::anonymous_shared_memory(sizeof(Seen));
  seen = static_cast<Seen*>(region.get_address());
  seen->base = getauxval(AT_PHDR);
}

Coverage::~Coverage() {
  seen = nullptr;
  region = {};
}

std::uint64_t Coverage::blocks() const { return seen->count; }

extern "C" void __sanitizer_cov_trace_pc() {  // NOLINT(bugprone-reserved-identifier)
  if (seen == nullptr) return;
  const std::size_t place =
      (reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)) - seen->base) % seen->places.size();
  if (seen->places[place]) return;
  seen->places[place] = true;
  ++seen->count;
}

}  // namespace ascsim::op
