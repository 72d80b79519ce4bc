#include "models/exec/store_audit.h"

#include <algorithm>

#include "models/isa/lanes/non_finite.h"

namespace ascsim {
namespace {

constexpr std::size_t kRecentUses = 8;

}  // namespace

void StoreAudit::begin_launch(const isa::GmSpace& gm) {
  gm_ = &gm;
  uses_.clear();
  older_.clear();
  kept_.clear();
  last_kept_ = UINT64_MAX;
  kept_bytes_ = 0;
  overflowed_ = non_finite_ = false;
}

inline StoreAudit::Use* StoreAudit::use_at(std::uint64_t offset) {
  for (Use& use : uses_) {
    if (offset - use.offsets.begin < use.offsets.size()) return &use;
  }
  const isa::GmSpace::Allocation* const allocation = gm_->allocation_near(offset);
  if (allocation == nullptr || !allocation->open || offset >= allocation->offsets.end) return nullptr;
  if (uses_.size() == kRecentUses) {
    older_.insert_or_assign(uses_.front().offsets.begin, uses_.front());
    uses_.erase(uses_.begin());
  }
  const auto known = older_.find(allocation->offsets.begin);
  return &uses_.emplace_back(known != older_.end() ? known->second : Use{allocation, allocation->offsets});
}

void StoreAudit::note(const isa::Access& access) {
  Use* const use = use_at(access.region.offset);
  if (use == nullptr) return;
  if (access.mode != Mode::write)
    use->read = {std::min(use->read.begin, access.region.offset), std::max(use->read.end, access.end)};
  if (access.mode != Mode::read && !overflowed_ && use->read.overlaps(access.hull()))
    access.region.for_each_run([&](Range run) { keep(*use, run); });
}

/// The backlog may owe a page some stores, but only to bytes that nothing had read, whose old values do not
/// matter.
void StoreAudit::keep(const Use& use, Range bytes) {
  const std::uint64_t first = bytes.begin - (bytes.begin - use.offsets.begin) % kPageBytes;
  for (std::uint64_t page = first; page < std::min(bytes.end, use.offsets.end); page += kPageBytes) {
    if (page == last_kept_ || kept_.contains(last_kept_ = page)) continue;
    std::uint8_t* const place = use.allocation->at(page);
    const std::uint64_t size = std::min(kPageBytes, use.offsets.end - page);
    overflowed_ |= (kept_bytes_ += size) > kMostKeptBytes;
    if (overflowed_) return kept_.clear();
    kept_[page] = {place, {place, place + size}};
  }
}

void StoreAudit::note(const isa::Instruction& transfer, std::uint32_t core, std::uint8_t* ub,
                      DataBacklog& backlog) {
  const lanes::Kernel scan = transfer.stores_gm() ? lanes::find_non_finite(transfer.type()) : nullptr;
  for (const isa::Access& access : transfer.footprint()) {
    if (access.space == Space::gm) note(access);
    if (access.space != Space::ub || scan == nullptr) continue;
    access.region.for_each_run([&](Range run) {
      const auto count = static_cast<std::uint32_t>(run.size() / size_of(transfer.type()));
      backlog.run_in_turn({.kernel = scan, .dst = &non_finite_, .sources = {ub + run.begin}, .lanes = count},
                          core);
    });
  }
}

void StoreAudit::scan_stored(const isa::Instruction& transfer) {
  const lanes::Kernel scan = lanes::find_non_finite(transfer.type());
  for (const isa::Access& access : transfer.footprint()) {
    if (access.space != Space::gm || scan == nullptr || use_at(access.region.offset) == nullptr) continue;
    access.region.for_each_run([&](Range run) {
      const auto count = static_cast<std::uint32_t>(run.size() / size_of(transfer.type()));
      scan(&non_finite_, transfer.gm_base() + run.begin, nullptr, nullptr, count, 0);
    });
  }
}

void StoreAudit::undo() const {
  for (const auto& [offset, kept] : kept_) std::ranges::copy(kept.bytes, kept.place);
}

}  // namespace ascsim
