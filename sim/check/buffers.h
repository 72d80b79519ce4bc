// The buffers that a block has allocated in UB, and the writes through pointers that run out of one.
#pragma once

#include <vector>

#include "models/events/finding.h"
#include "models/events/observer.h"
#include "models/isa/vector_function.h"

namespace ascsim::check {

/// A pointer does not say which buffer it came from. So a write belongs to the buffer where it starts or, if
/// it carries on a run of writes by one call in one loop, to the buffer where that began.
class Buffers {
 public:
  Buffers(FindingLog& findings, std::uint32_t cores) : findings_(findings), cores_(cores) {}

  void begin_block(Place place);
  void declare(Place place, Range bytes, Site site);
  /// The call that allocated this byte, or 0.
  Site site_of(Place place, std::uint64_t offset) const;

  void check_stores(Place place, const Step& step, const isa::VectorFunction& function);
  /// One loop of scalar writes ends at the next step: a helper may well fill one buffer after another.
  void end_scalar_run(Place place) { cores_[place.core].scalar_writers.clear(); }
  void check_scalar_write(Place place, const ScalarEvent& event);

 private:
  struct Buffer {
    Range bytes;
    Site site = 0;
  };

  struct Writer {
    std::uint64_t key = 0;
    std::uint64_t end = UINT64_MAX;
    Buffer buffer;
    bool is_run = false;
  };

  struct Core {
    std::vector<Buffer> buffers;
    std::vector<Writer> scalar_writers;  // since the last step
  };

  /// Where buffers overlap, the one that reaches furthest.
  Buffer holding(Place place, std::uint64_t offset) const;
  /// The buffer that the write runs out of, if it does.
  const Buffer* overrun(Place place, std::vector<Writer>& writers, std::uint64_t key, Range bytes) const;
  void report(Site site, const char* call, Range bytes, const Buffer& buffer);

  FindingLog& findings_;
  std::vector<Core> cores_;
};

}  // namespace ascsim::check
