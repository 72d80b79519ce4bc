#include "sim/acl/gm_access.h"

#include <fmt/core.h>

#include <cstring>

#include "models/memory/gm_space.h"
#include "sim/acl/pinned_memory.h"
#include "sim/acl/state.h"
#include "sim/check/checker.h"
#include "sim/session/simulation.h"

namespace ascsim {
namespace {

using isa::GmSpace;

void report_dereference(const void* address) {
  const Site site = unwound_site();
  FindingLog& findings = Simulation::current()->findings();
  Finding finding{.kind = Kind::host_misuse,
                  .site = site,
                  .fix = "a device pointer means nothing on the host; move the data with aclrtMemcpy"};
  const std::uint64_t offset = GmSpace::offset_of(address);
  finding.message = fmt::format("host code touches device memory, at {}",
                                acl::checker()->allocations().describe({offset, offset + 1}, finding));
  findings.add(std::move(finding));
}

}  // namespace

void poison_gm(void* device, std::size_t bytes) {
  if (aclrtMemset(device, bytes, GmSpace::kPoison, bytes) != ACL_SUCCESS || acl::checker() == nullptr) return;
  const std::uint64_t offset = GmSpace::offset_of(device);
  acl::checker()->allocations().forget({offset, offset + bytes});
}

std::vector<Range> unwritten_gm(const void* device, std::size_t bytes) {
  if (acl::checker() == nullptr) return {};
  const std::uint64_t offset = GmSpace::offset_of(device);
  std::vector<Range> parts = acl::checker()->allocations().unwritten({offset, bytes});
  for (Range& part : parts) part = {part.begin - offset, part.end - offset};
  return parts;
}

bool open_for_host(const void* address) {
  if (acl::checker() == nullptr || !(GmSpace::contains(address) || acl::PinnedMemory::any_closed()))
    return false;
  const acl::Lock lock;
  // The model and the reports may look at anything, and the faults of kernels have been reported already.
  const bool by_host = lock.outermost() && !Simulation::current()->launching();
  if (!GmSpace::contains(address)) return acl::PinnedMemory::instance().open_at(address, by_host);

  GmSpace& gm = GmSpace::current();
  const GmSpace::Allocation* allocation = gm.allocation_near(GmSpace::offset_of(address));
  if (allocation != nullptr && allocation->at(GmSpace::offset_of(address)) == address) {
    if (allocation->exposed) return false;
    if (by_host) report_dereference(address);
    gm.expose(*allocation);
    return true;
  }
  if (!by_host || !gm.was_freed(address)) return false;
  report_dereference(address);
  return GmSpace::current().back(address, 1);
}

}  // namespace ascsim
