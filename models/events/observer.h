// What the modules tell those who watch. An observer never affects a run.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/events/site.h"
#include "models/isa/instruction.h"
#include "models/isa/issuer.h"
#include "models/machine/chip_spec.h"
#include "models/machine/sync.h"
#include "models/simt/thread.h"

namespace ascsim {

enum class Origin : std::uint8_t {
  user,
  library,    // part of a queue or high-level call
  automatic,  // inserted as the compiler would
};

/// One entry of a pipe's queue: an instruction or, if that is null, `sync`. Times count from the launch.
struct Step {
  std::unique_ptr<isa::Instruction> instruction;
  isa::Sync sync;
  Pipe pipe = Pipe::s;
  Origin origin = Origin::user;
  bool fuses = false;  // the compiler may put it in one loop with the call before it
  Site site = 0;
  const char* library_call = nullptr;  // the user's call, if this is a part of one
  std::uint64_t index = 0;             // program order within the block, from 1

  Cycles issued = 0;       // it entered the queue
  Cycles queue_stall = 0;  // how long the scalar unit stood before that, because the queue was full
  Cycles start = 0;        // its pipe took it up; a wait or barrier is blocked from here to `end`
  Cycles end = 0;
  Cycles released = 0;    // of an instruction: its pipe could take up the next, which may be before `end`
  Cycles contention = 0;  // the part of [start, end) lost to bank conflicts (V) or to other cores (MTE)
  Cycles emulation = 0;   // V: the part that emulated operations add

  std::uint64_t ticket = 0;  // of a set, wait or lock: how many of its flag or mutex there have been

  // Of SetFlag and WaitFlag. See FlagPairs.
  std::uint32_t pair = 0;
  std::int32_t lead = 0;  // the flag's sets less its waits, this one included
};

/// What an observer keeps from a set for its wait.
template <class T>
class PerPair {
 public:
  [[gnu::always_inline]] T& operator[](const Step& flag) {
    if (flag.pair >= size_) [[unlikely]]
      grow(flag.pair);
    return items_[flag.pair];
  }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  void clear() {
    items_.clear();
    size_ = 0;
  }

 private:
  [[gnu::noinline]] void grow(std::uint32_t pair) { items_.resize(size_ = pair + 1); }

  std::uint32_t size_ = 0;
  std::vector<T> items_;
};

/// "SetFlag<MTE2_V>(0)", "PipeBarrier<PIPE_ALL>", "Add".
std::string describe(const isa::Sync& sync);
std::string describe(const Step& step);

/// "block 3", or "cube block 3".
std::string block_name(std::uint32_t block);

struct ScalarEvent {
  isa::ScalarAccess access;
  Site site = 0;
  std::uint64_t index = 0;  // of the last step issued before it
  Cycles start = 0;
  Cycles end = 0;
};

/// A pointer to GM that a kernel is given.
struct Parameter {
  std::string name;
  std::uint64_t offset = 0;
  DType type = DType::none;  // of its elements, if it says
};

/// Reported just before the thread makes it.
struct ThreadAccess {
  Space space = Space::ub;
  simt::Use use = simt::Use::read;
  std::uint32_t thread = 0;  // counted through the block
  Site site = 0;
  Range bytes;
  const std::uint8_t* data = nullptr;  // where the host has them
  bool by_tensor = false;              // in UB, and held to its buffer already

  Mode mode() const {
    return use <= simt::Use::fresh_read ? Mode::read : use < simt::Use::atomic ? Mode::write : Mode::atomic;
  }
};

struct ThreadSync {
  enum class Kind : std::uint8_t {
    begin,
    pause,  // other cores run next; also at the end
    barrier,
    partial_barrier,  // that some threads did not reach
    block_fence,
    device_fence,
    drop_line,  // from the SIMT data cache
    drop_cache,
  };

  Kind kind = Kind::begin;
  std::uint32_t thread = 0;
  Site site = 0;
  std::uint64_t gm_offset = 0;
};

struct LaunchInfo {
  std::string kernel;
  std::uint32_t blocks = 1;
  std::uint64_t dynamic_ub_bytes = 0;
  bool auto_sync = true;
  Site site = 0;
  bool batch_mode = false;  // it starts only when all of its cores are free
  std::vector<Parameter> parameters{};
  CoreMix mix{};
  std::vector<std::uint32_t> only_blocks{};  // sorted; if there are any, the others end at once
};

/// What the transfer engines asked of L2 and of GM behind it, in bytes.
struct GmTraffic {
  std::uint64_t read_from_l2 = 0;
  std::uint64_t read_from_gm = 0;
  std::uint64_t written_to_gm = 0;  // written back, or written past L2
};

/// What a launch found in the caches.
struct Warmth {
  double code = 0;             // the share of its cores that had run the kernel before
  std::optional<double> data;  // the share of what it read, if anything, that was in L2 at its start
};

/// Time on the scalar unit that belongs to no call.
enum class CodeKind : std::uint8_t { start, statement };

struct LaunchResult {
  bool finished = false;
  Cycles cycles = 0;  // from the first core's start to the last core's end, or so far
  double task_duration_us = 0;
  GmTraffic traffic{};
  Warmth warmth{};
  Assumptions assumptions{};  // that a good part of its time rests on
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_launch_begin(const LaunchInfo& /*launch*/) {}
  /// Also called for a launch that was stopped; its blocks then get no `on_block_end`.
  virtual void on_launch_end(const LaunchResult& /*result*/) {}
  virtual void on_block_begin(Place /*place*/, Cycles /*time*/) {}
  /// `scalar_end` is when the kernel returned; its pipes drained at `time`.
  virtual void on_block_end(Place /*place*/, Cycles /*scalar_end*/, Cycles /*time*/) {}

  /// In program order. Only `issued` and `queue_stall` of its times are known.
  virtual void on_issue(Place /*place*/, const Step& /*step*/) {}
  /// Whether it must see memory when this instruction executes. If no observer must, the next two calls are
  /// left out, and the bytes may move later.
  virtual bool watches(Place /*place*/, const Step& /*step*/) { return false; }
  /// Around the moment when an instruction reads and writes `memory`.
  virtual void before_execute(Place /*place*/, const Step& /*step*/, const isa::Memory& /*memory*/) {}
  virtual void after_execute(Place /*place*/, const Step& /*step*/, const isa::Memory& /*memory*/) {}
  /// In order within each pipe, and a set before the wait that it releases. The footprint is now exact.
  /// Neighbouring steps of a pipe can overlap in time. On S these are the sets, waits and full barriers.
  virtual void on_retire(Place /*place*/, const Step& /*step*/) {}

  /// The user asked for a barrier that this architecture has no instruction for.
  virtual void on_compiled_away(Place /*place*/, const isa::Sync& /*sync*/, Site /*site*/) {}
  virtual void on_scalar_access(Place /*place*/, const ScalarEvent& /*event*/) {}
  /// S has worked until `end`. A long stretch of statements is sampled, so `site` stands for some before it
  /// too.
  virtual void on_scalar_code(Place /*place*/, CodeKind /*kind*/, Site /*site*/, Cycles /*end*/) {}
  /// Inside a SIMT function, between the retirement of V's earlier steps and that of `step`.
  virtual void on_thread_access(Place /*place*/, const ThreadAccess& /*access*/) {}
  virtual void on_thread_sync(Place /*place*/, const Step& /*step*/, const ThreadSync& /*sync*/) {}
  /// Of the line that holds `gm_offset`, or of every line.
  virtual void on_cache_clean(Place /*place*/, std::optional<std::uint64_t> /*gm_offset*/, Site /*site*/) {}
  /// The scalar unit waited for another core through GM, in the library call `what`.
  virtual void on_gm_wait(Place /*place*/, const char* /*what*/, Site /*site*/, Cycles /*start*/,
                          Cycles /*end*/) {}
  virtual void on_buffer(Place /*place*/, Range /*ub_bytes*/, Site /*site*/) {}
  /// The kernel has made a pointer into this buffer, which is all of UB if it made one from a number.
  virtual void on_address_taken(Place /*place*/, Range /*buffer*/) {}
};

}  // namespace ascsim
