#include "sim/check/order/meetings.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "models/events/breach.h"

namespace ascsim::check {
namespace {

using isa::constrain, isa::Constraint;

const Constraint& kMailIsPaired = constrain(
    {.calls = "IBSet, IBWait",
     .rule = "Each has one of the other in the same launch, with the same workspace, blockIdx and eventID",
     .kind = Kind::flag_misuse});
const Constraint& kTurnsArePaired = constrain({.calls = "WaitPreBlock, NotifyNextBlock",
                                               .rule = "A block calls both equally often",
                                               .kind = Kind::flag_misuse});

}  // namespace

void Meetings::drain(Place place, const Step& step) {
  if (step.library_call == nullptr) return;
  Core& core = cores_[place.core];
  const std::string_view call = step.library_call;
  if (call == "IBSet") core.mail = Mail::posting;
  if (call == "IBWait") core.mail = Mail::taking;
  if (call == "WaitPreBlock") core.waits = {core.waits.count + 1, step.site};
  if (call == "NotifyNextBlock") core.notices = {core.notices.count + 1, step.site};
}

void Meetings::uncached_write(Place place, const ScalarEvent& event) {
  const Mail mail = std::exchange(cores_[place.core].mail, Mail::none);
  if (mail == Mail::posting) posted_[event.access.bytes.begin] = event.site;
  if (mail != Mail::taking || posted_.erase(event.access.bytes.begin) != 0) return;
  findings_.add(finding_of(kMailIsPaired, event.site,
                           "IBWait passes on a 1 in gmWorkspace that no IBSet of this launch wrote",
                           "fill the workspace with zeros before each launch"));
}

void Meetings::end_block(Place place) {
  const Core core = std::exchange(cores_[place.core], {});
  if (core.waits.count == core.notices.count) return;
  findings_.add(
      finding_of(kTurnsArePaired, core.waits.count > core.notices.count ? core.waits.last : core.notices.last,
                 fmt::format("block {} ends after {} calls of WaitPreBlock and {} of NotifyNextBlock",
                             place.block, core.waits.count, core.notices.count)));
}

void Meetings::end_launch(bool finished) {
  std::ranges::fill(cores_, Core{});
  for (const auto& [offset, site] : std::exchange(posted_, {})) {
    if (finished)
      findings_.add(finding_of(kMailIsPaired, site,
                               "IBSet has no IBWait when the launch ends, and leaves a 1 in gmWorkspace"));
  }
}

}  // namespace ascsim::check
