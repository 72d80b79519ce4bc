// Finds a kernel's data in the top of UB while a call uses that part as its own scratch space.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "models/events/finding.h"
#include "models/events/observer.h"
#include "models/isa/vector/reserved_ub.h"
#include "models/machine/chip_spec.h"
#include "sim/check/order/clock.h"

namespace ascsim::check {

/// Follows a block only from the moment when it allocates or touches a byte up there.
class ReservedUb {
 public:
  ReservedUb(const ChipSpec& chip, FindingLog& findings)
      : findings_(findings),
        arch_(chip.arch),
        pipes_(vector_core().pipes()),
        begin_(chip.ub.bytes - isa::kReservedUbBytes),
        cores_(chip.all_cores()) {}

  void begin_block(Place place) { cores_[place.core].reset(); }
  void end_block(Place place);
  void declare(Place place, Range bytes, Site site);

  void retire(Place place, const Step& step, const Clock& clock) {
    bool concerned = cores_[place.core] != nullptr;
    for (const isa::Access& access : step.instruction->footprint())
      concerned |= access.end > begin_ && access.space == Space::ub;
    if (concerned) follow(place, step, clock);
  }

  void scalar_access(Place place, const ScalarEvent& event) {
    const isa::ScalarAccess& access = event.access;
    if (access.space == Space::ub && access.bytes.end > begin_)
      touch(core_of(place), Pipe::s, {event.site, event.index + 1, access.bytes}, access.mode);
  }

 private:
  enum class Byte : std::uint8_t { unused, held, lost };

  struct Use {
    Site site = 0;
    Stamp stamp = 0;
    Range bytes;
  };

  struct Borrower {
    Use use;
    const char* call = "";
  };

  struct Core {
    std::array<Byte, isa::kReservedUbBytes> bytes{};
    PerPipe<Use> last_touch;
    Borrower last_borrower;
    Use buffer;                         // the last one that reaches up there
    std::optional<Finding> unreserved;  // stands unless the block turns out to lose data
    bool lost_data = false;
  };

  Core& core_of(Place place);
  void follow(Place place, const Step& step, const Clock& clock);
  void borrow(Core& core, const Borrower& borrower, const Clock& clock);
  void touch(Core& core, Pipe pipe, const Use& use, Mode mode);
  void report(Core& core, Site other, const char* what);

  FindingLog& findings_;
  Arch arch_;
  std::vector<Pipe> pipes_;
  std::uint64_t begin_;
  std::vector<std::unique_ptr<Core>> cores_;
};

}  // namespace ascsim::check
