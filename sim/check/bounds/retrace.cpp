#include "sim/check/bounds/retrace.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "models/isa/issuer.h"
#include "models/machine/chip_spec.h"

namespace ascsim::check {

// The spacing is no power of two, so that a distance between buffers cannot lose its tags when it is
// narrowed.
Retrace::Retrace(Environment& environment, Overruns& overruns, std::map<std::uint32_t, Trail> by_block)
    : environment_(environment),
      overruns_(overruns),
      ub_bytes_(environment.chip.ub.bytes),
      spacing_(std::bit_ceil(ub_bytes_) + sysconf(_SC_PAGESIZE)),
      awaited_(std::move(by_block)) {
  environment_.tags = this;
  overruns_.set_judge(this);
}

Retrace::~Retrace() {
  environment_.tags = nullptr;
  overruns_.set_judge(nullptr);
  for (const auto& [address, is_own] : mappings_) {
    if (!is_own) munmap(address, ub_bytes_);
  }
}

bool Retrace::map_again(std::uint32_t distance) {
  std::uint8_t* const ub = isa::core().ub;
  if (mappings_.contains(ub + distance)) return true;
  if (!mappings_.contains(ub)) {
    // Only shared memory can be mapped twice.
    void* const shared = mmap(nullptr, ub_bytes_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return false;
    std::copy_n(ub, ub_bytes_, static_cast<std::uint8_t*>(shared));
    if (mremap(shared, ub_bytes_, ub_bytes_, MREMAP_MAYMOVE | MREMAP_FIXED, ub) == MAP_FAILED) return false;
    mappings_.emplace(ub, true);
  }
  if (mremap(ub, 0, ub_bytes_, MREMAP_MAYMOVE | MREMAP_FIXED, ub + distance) == MAP_FAILED) return false;
  return mappings_.emplace(ub + distance, false).second;
}

std::uint32_t Retrace::tag_of(Range buffer) {
  if (buffer.end > ub_bytes_ || isa::core().on_cube) return 0;
  const auto [known, is_new] = tags_.try_emplace({buffer.begin, buffer.end}, homes_.size());
  if (is_new) homes_.push_back({static_cast<unsigned>(buffer.begin), static_cast<unsigned>(buffer.end)});
  // Kernels keep addresses in signed numbers too.
  if (known->second < INT32_MAX / spacing_ && map_again(known->second * spacing_))
    return known->second * spacing_;
  out_of_tags_ = true;
  return 0;
}

std::uint32_t Retrace::offset_of(std::uint32_t tagged) const {
  return tagged / spacing_ < homes_.size() ? tagged % spacing_ : tagged;
}

void Retrace::claim(std::uint32_t tagged, std::uint32_t bytes) {
  const std::uint32_t tag = tagged / spacing_;
  Origins* const origins = Origins::running();
  if (origins != nullptr && tag != 0 && tag < homes_.size())
    origins->claim(homes_[tag], tagged % spacing_, bytes, bytes == 0);
}

void Retrace::end_block(std::uint32_t block, const Trail& trail, const FindingLog& findings) {
  const auto awaited = awaited_.find(block);
  if (awaited == awaited_.end() || awaited->second.offsets != trail.offsets) return;
  for (const Finding& finding : findings.all()) confirmed_.add(finding);
  if (!out_of_tags_) awaited_.erase(awaited);
}

std::vector<Finding> Retrace::findings() const {
  std::vector<Finding> all = confirmed_.all();
  if (awaited_.empty()) return all;
  all.push_back(unfollowed(awaited_.begin()->second.doubt.value_or(0),
                           out_of_tags_ ? "the kernel takes the addresses of too many buffers"
                                        : "the kernel's accesses depend on where its buffers lie"));
  return all;
}

Finding Retrace::unfollowed(Site site, const char* why) {
  return {
      .kind = Kind::limit,
      .severity = Severity::advice,
      .site = site,
      .message = fmt::format("ascsim cannot tell which buffer this pointer must stay in, because {}", why),
      .fix = "to have it checked, keep it in local __ubuf__ pointer variables from GetPhyAddr on"};
}

}  // namespace ascsim::check
