// The moment at which a core's instructions read and write. Nothing else decides when bytes move.
#pragma once

#include <systemc>
#include <vector>

#include "models/memory/local_memory.h"
#include "models/run_context.h"

namespace ascsim {

class ExecuteIf : public virtual sc_core::sc_interface {
 public:
  virtual void begin_block() = 0;
  /// `step` must stay where it is until `complete`.
  virtual void start(const Step& step) = 0;
  virtual void complete(const Step& step) = 0;
  /// The only way to the bytes. It brings them, and GM, up to date with every instruction that has ended.
  virtual isa::Memory& memory() = 0;
  /// Call before scalar code writes.
  virtual void before_write(const isa::Access& write) = 0;
};

/// An instruction reads as of its start and its writes show at its end. It executes once, at its end: if
/// anything overwrites its inputs meanwhile, which only a race can, the old bytes are kept for it.
class Executor final : public sc_core::sc_module, public ExecuteIf {
 public:
  Executor(const sc_core::sc_module_name& name, RunContext& context, const Place& place);

  sc_core::sc_port<LocalMemoryIf, 0> memories;

  /// Lets its instructions use a memory of another core, which that core knows as `theirs`.
  void reach(Space space, Executor& owner, Space theirs) { others_[space] = {&owner, theirs}; }

  void begin_block() override;
  void start(const Step& step) override;
  void complete(const Step& step) override;
  isa::Memory& memory() override {
    context_.backlog.settle();
    return memory_;
  }
  void before_write(const isa::Access& write) override {
    written_end_[write.space] = std::max(written_end_[write.space], write.end);
    for (const InFlight& reader : in_flight_) {
      if (reader.reads[write.space == Space::gm].overlaps(write.hull())) keep_old_bytes(*reader.step, write);
    }
  }

 private:
  struct Bytes {
    std::uint8_t* place;
    std::vector<std::uint8_t> values;
  };
  struct InFlight {
    const Step* step;
    Range reads[2];  // the hull of its inputs inside the core, and in GM
  };
  struct Overwritten {
    const Step* reader;
    Bytes old;
  };

  struct Other {
    Executor* owner = nullptr;
    Space space = Space::ub;
  };

  void end_of_elaboration() override;
  std::uint8_t* own_bytes(Space space);
  void complete_for_cube(const Step& step);
  Bytes copy_of(Space space, Range range) const;
  void keep_old_bytes(const Step& reader, const isa::Access& write);
  void execute(const Step& step, bool watched);
  void report_fault(const Step& step);
  void execute_on_old_bytes(const Step& step, bool watched);

  RunContext& context_;
  const Place& place_;
  std::vector<InFlight> in_flight_;
  std::vector<Overwritten> overwritten_;  // oldest first
  PerSpace<std::uint64_t> written_end_;
  isa::Memory memory_;
  isa::VectorResults results_;
  PerSpace<std::uint8_t*> local_;
  PerSpace<Other> others_;
};

}  // namespace ascsim
