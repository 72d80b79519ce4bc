// A memory transfer engine, such as MTE2 (GM to UB) or MTE3 (UB to GM).
#pragma once

#include <tlm>
#include <vector>

#include "models/core/pipe_unit.h"
#include "models/memory/gm_round.h"

namespace ascsim {

/// The next transfer may start while this one's last bytes are still on their way.
class Mte final : public PipeUnit, private tlm::tlm_bw_transport_if<> {
 public:
  Mte(const sc_core::sc_module_name& name, RunContext& context, const Place& place, const MteSpec& spec);
  ~Mte() override { payload_.clear_extension(&round_); }

  /// Blocking transport, with the delay annotated: a target must not call wait(). Addresses are offsets in
  /// GM, and the data pointer leads to GM's own bytes, which the executor moves when the transfer ends.
  tlm::tlm_initiator_socket<> gm;

  void drop() override;

 private:
  Progress run(Step& step) override;
  void begin(const Step& step);
  void transport(Range burst, sc_core::sc_time& delay);
  /// For a target that has left the round alone.
  void finish_round(sc_core::sc_time delay);

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& /*delay*/) override {
    return tlm::TLM_COMPLETED;
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}

  const MteSpec& spec_;

  // Of the transfer under way.
  std::vector<GmRound::Burst> bursts_;  // none is longer than a round
  std::size_t next_burst_ = 0;
  std::uint8_t* gm_base_ = nullptr;  // where offset 0 would lie, for its allocation
  double least_cycles_ = 0;          // for its bursts, and for its bytes inside the core
  double set_up_at_ = 0;
  double time_ = 0;
  GmRound round_;
  tlm::tlm_generic_payload payload_;
};

}  // namespace ascsim
