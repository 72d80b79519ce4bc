#include "models/vf/program.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "models/isa/reg/used_lanes.h"
#include "models/vf/rules.h"
#include "models/vf/vector_function.h"

namespace ascsim::isa {
namespace {

/// In instructions.
constexpr std::size_t kLargestSpare = 1 << 16;

void widen(VfProgram::Bounds& bounds, Range bytes) {
  for (Range& known : bounds) {
    if (known.begin > bytes.end || bytes.begin > known.end) continue;
    known = {std::min(known.begin, bytes.begin), std::max(known.end, bytes.end)};
    return;
  }
  const auto gap = [&](Range other) {
    return std::max(other.begin, bytes.begin) -
           std::min({other.end, bytes.end, std::max(other.begin, bytes.begin)});
  };
  const auto nearest =
      std::min_element(bounds.begin(), bounds.end(), [&](Range a, Range b) { return gap(a) < gap(b); });
  if (nearest == bounds.end() || (gap(*nearest) > kVectorBytes && bounds.size() < bounds.capacity())) {
    bounds.push_back(bytes);
  } else {
    *nearest = {std::min(nearest->begin, bytes.begin), std::max(nearest->end, bytes.end)};
  }
}

}  // namespace

void add_breach(std::vector<VfBreach>& breaches, VfBreach breach) {
  for (const VfBreach& known : breaches) {
    if (known.constraint == breach.constraint && known.caller == breach.caller) return;
  }
  breaches.push_back(std::move(breach));
}

bool same_ops(const RegisterOp* a, const RegisterOp* b, std::size_t count) {
  return count == 0 || std::memcmp(a, b, count * sizeof(RegisterOp)) == 0;
}

VfListing SpareListings::take() {
  if (spares_.empty()) return {};
  VfListing listing = std::move(spares_.back());
  spares_.pop_back();
  return listing;
}

void SpareListings::keep(VfListing listing) {
  if (listing.ops.capacity() > kLargestSpare || listing.marks.capacity() > kLargestSpare) return;
  listing.ops.clear();
  listing.marks.clear();
  listing.last_use.clear();
  spares_.push_back(std::move(listing));
}

VfProgram::VfProgram(std::uint64_t number, VfListing listing, std::shared_ptr<SpareListings> spares)
    : VfListing(std::move(listing)), id(number), spares_(std::move(spares)) {
  last_use.resize(ops.size() * kMaxResults + 1);
  for (std::uint32_t i = 0; i < ops.size(); ++i) {
    const RegisterOp& op = ops[i];
    for (const std::uint32_t source : op.sources) last_use[source] = i;
    for (int result = 0; result < kMaxResults; ++result) last_use[value_of(i, result)] = i;
    if (op.definition->unit == Unit::vf_execute) continue;
    if (const MemClass access = access_class(op); access != MemClass{}) {
      widen(access == MemClass::vec_load || access == MemClass::scalar_load ? loaded : stored,
            {op.address, std::uint64_t{op.address} + op.extent});
    }
  }
  last_use[0] = UINT32_MAX;
  may_reload = std::ranges::any_of(loaded, [&](Range load) {
    return std::ranges::any_of(stored, [&](Range store) { return store.overlaps(load); });
  });
  judge(*this);
  load_ends = reg::used_load_ends(*this);
}

VfProgram::~VfProgram() { spares_->keep(std::move(static_cast<VfListing&>(*this))); }

bool VfProgram::operator==(const VfProgram& other) const {
  return ops.size() == other.ops.size() && same_ops(ops.data(), other.ops.data(), ops.size()) &&
         marks == other.marks && last_use == other.last_use && loaded == other.loaded &&
         stored == other.stored && may_reload == other.may_reload &&
         reads_unwritten == other.reads_unwritten && breaches == other.breaches &&
         load_ends == other.load_ends;
}

}  // namespace ascsim::isa
