// GM as the transfer engines see it: L2, and the memory behind it. All cores share the bandwidth of both.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <systemc>

#include "models/core/run_context.h"
#include "models/memory/l2_cache.h"

namespace ascsim {

class GlobalMemory : public sc_core::sc_module {
 public:
  GlobalMemory(const sc_core::sc_module_name& name, const RunContext& context);

  void begin_launch();

  struct Burst {
    Range bytes;
    float overfetch = 1;  // what it costs for being misaligned, as a factor
  };
  /// One round of a transfer.
  struct Request {
    std::span<const Burst> bursts;
    double time = 0;
    std::uint32_t core = 0;
    Mode mode = Mode::read;
    bool bypass_l2 = false;
  };
  struct Service {
    double bytes = 0;        // that cross to or from the core
    double lines = 0;        // each is one request
    double miss_cycles = 0;  // the latency beyond L2's, as a mean over those, were GM idle
    double load_cycles = 0;  // and what other traffic adds to it
    double done = 0;         // when the shared channels have carried it
  };
  /// First come, first served. Engines ask for a round at a time, so cores get equal shares.
  Service serve(const Request& request);

  const GmTraffic& traffic() const { return traffic_; }

  /// Notified after each write, for cores that wait on a word.
  sc_core::sc_event written;

 private:
  struct Channel {
    double free_at = 0;
    double reserve(double time, double cycles) {
      return cycles == 0 ? time : free_at = std::max(free_at, time) + cycles;
    }
  };
  /// The last request that began in a line.
  struct Recent {
    std::uint32_t line = 0;
    std::uint32_t core = 0;
    double free_at = 0;
  };

  std::optional<double> take_turn(const Request& request, std::uint64_t offset);
  void note_load(double time, double cycles);

  const GmSpec& spec_;
  // Cycles a byte.
  const double read_cost_;
  const double write_cost_;
  const double l2_cost_;

  L2Cache l2_;
  Channel memory_channel_;
  Channel l2_channel_;
  std::array<Recent, 2048> recent_{};
  double load_ = 0;  // the share of recent time that the memory was busy
  double load_time_ = 0;
  GmTraffic traffic_;
};

}  // namespace ascsim
