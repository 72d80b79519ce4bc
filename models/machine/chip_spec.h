// Every size and latency of a chip. The values and their sources are in models/chips/.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "models/isa/definition.h"
#include "models/isa/emulation.h"
#include "models/machine/ai_core.h"
#include "models/machine/capabilities.h"
#include "models/machine/core_kind.h"
#include "models/machine/machine.h"
#include "models/machine/scalar_work.h"

namespace ascsim {

struct UbSpec {
  std::uint32_t bytes = 0;
  std::uint32_t usable_bytes = 0;
  std::uint32_t held_back_bytes = 0;  // of those, from tiling code, so that library calls have scratch space
  std::uint32_t bank_groups = 0;
  double read_write_cycles = 0;
};

struct ScalarSpec {
  std::uint32_t queue_depth = 0;
  std::uint32_t issue_cycles = 0;
  std::uint32_t vector_call_cycles = 0;
  std::uint32_t sync_issue_cycles = 0;
  std::uint32_t ub_access_cycles = 0;
  std::uint32_t gm_hit_cycles = 0;
  std::uint32_t gm_miss_cycles = 0;
  std::uint32_t flag_cycles = 0;
  std::uint32_t cross_core_cycles = 0;
  std::uint32_t ai_core_cycles = 0;
  std::uint32_t start_cycles = 0;
  std::uint32_t pipe_cycles = 0;
  std::uint32_t buffer_cycles = 0;
  std::uint32_t queue_cycles = 0;
  std::uint32_t data_cache_bytes = 0;
  std::uint32_t data_cache_ways = 0;
  double system_counter_mhz = 0;
  std::array<double, kScalarOps> code{};  // cycles, by ScalarOp
};

struct SimtSpec {
  std::uint32_t least_cache_bytes = 0;
  std::uint32_t most_cache_bytes = 0;
  std::uint32_t launch_cycles = 0;
  std::uint32_t block_cycles = 0;
  std::uint32_t switch_cycles = 0;
  double kernel_warp_cycles = 0;
  double operation_cycles = 0;
  double divide_cycles = 0;
  double warp_call_cycles = 0;
  double fence_cycles = 0;
  double barrier_cycles = 0;
  double ub_access_cycles = 0;
  double ub_atomic_cycles = 0;
  double gm_access_cycles = 0;
  double line_cycles = 0;
  double line_miss_cycles = 0;
  double load_latency_cycles = 0;
  double atomic_cycles = 0;
  double reduction_cycles = 0;
};

struct ColdSpec {
  std::uint32_t entry_cycles = 0;
  std::uint32_t translation_cycles = 0;
  std::uint32_t call_cycles = 0;
};

/// The least and the greatest ratio of a chip's time to ours that is to be expected, by kind of launch.
struct RangeSpec {
  double short_us = 0;
  std::array<double, 2> short_cold{};
  std::array<double, 2> short_warm{};
  std::array<double, 2> long_transfers{};
  std::array<double, 2> long_work{};
};

struct MteSpec {
  std::uint32_t latency_cycles = 0;
  double setup_cycles = 0;
  double burst_cycles = 0;
  double bytes_per_cycle = 0;
  double requests_in_flight = 0;
};

struct CubeSpec {
  std::uint32_t l1_bytes = 0;
  std::uint32_t l0_bytes = 0;  // of L0A, and of L0B
  std::uint32_t l0c_bytes = 0;
  std::uint32_t bias_table_bytes = 0;
  std::uint32_t fixpipe_buffer_bytes = 0;
  // Multiply-adds a cycle.
  double half_macs = 0;
  double byte_macs = 0;
  double nibble_macs = 0;
  double float_macs = 0;
  double hf32_macs = 0;
  std::uint32_t mmad_latency_cycles = 0;
  std::uint32_t load_latency_cycles = 0;
  double load_setup_cycles = 0;
  // Bytes a cycle.
  double l0a_rate = 0;
  double l0b_rate = 0;
  double transposing_rate = 0;
  double table_rate = 0;
  double link_rate = 0;         // between a cube core's memories and UB
  double fixpipe_elements = 0;  // a cycle
  std::uint32_t message_cycles = 0;
  std::uint32_t matmul_call_cycles = 0;
  std::uint32_t matmul_step_cycles = 0;
};

struct GmSpec {
  double gigabytes_per_second = 0;
  double write_gigabytes_per_second = 0;
  double miss_cycles = 0;
  double loaded_miss_cycles = 0;
  double load_window_cycles = 0;
  double write_queue_share = 0;
  std::uint32_t round_bytes = 0;
  std::uint32_t alignment_bytes = 0;
  double bypass_request_bytes = 0;
  double same_line_cycles = 0;
  std::uint32_t same_line_window_cycles = 0;
  std::uint32_t same_line_slots = 0;
  std::uint32_t guard_bytes = 0;  // that aclrtMalloc adds, after it has rounded the size up to whole blocks
  double l2_mib = 0;
  double l2_gigabytes_per_second = 0;
  std::uint32_t l2_kept_between_launches = 0;
};

/// A memory-based vector instruction. Pairs are for 32-bit and for narrower elements.
struct VectorCost {
  std::array<double, 2> per_repeat{};
  std::uint32_t fixed = 0;
};

/// A register instruction. Pairs are for 32-bit and for narrower elements.
struct RegisterCost {
  std::array<std::uint32_t, 2> latency{};
  std::array<std::uint32_t, 2> forwarding{};
  std::array<std::uint32_t, 2> interval{};
  std::uint32_t units = 0;
};

struct VfSpec {
  std::uint32_t launch_cycles = 0;
  std::uint32_t drain_cycles = 0;
  std::uint32_t queued_functions = 0;
  std::uint32_t dispatch_width = 0;
  std::uint32_t window = 0;
  std::uint32_t unit_queue = 0;
  std::uint32_t in_flight = 0;
  std::uint32_t sub_unit_switch_cycles = 0;
  std::uint32_t vector_registers = 0;
  std::uint32_t mask_registers = 0;
  std::uint32_t physical_vector_registers = 0;
  std::uint32_t physical_mask_registers = 0;
  std::uint32_t release_cycles = 0;
  std::uint32_t store_port_cycles = 0;
  std::uint32_t loop_entry_cycles = 0;
  std::uint32_t loop_exit_cycles = 0;
  std::uint32_t interleaved_trips = 0;
  std::uint32_t barrier_issue_cycles = 0;
  std::uint32_t store_load_barrier_cycles = 0;
  std::uint32_t load_store_barrier_cycles = 0;
  std::uint32_t front_cycles = 0;
  std::uint32_t early_into_store_cycles = 0;
  std::uint32_t early_into_transcendental_cycles = 0;
  std::uint32_t early_into_select_cycles = 0;
  std::uint32_t integer_interval_cycles = 0;
};

template <class T>
using PerCostClass = std::array<T, static_cast<std::size_t>(isa::CostClass::count)>;

/// A key of the chip file for which no public figure was found.
struct Assumed {
  std::string key;
  std::size_t offset = 0;  // of its value, or its row, in the ChipSpec
};
/// By place in `ChipSpec::assumed`.
using Assumptions = std::bitset<192>;

struct ChipSpec {
  std::string soc;
  Arch arch = Arch::dav_3510;
  std::uint32_t cores = 0;  // vector cores
  double clock_mhz = 0;
  double launch_us = 0;
  double launch_us_per_core = 0;
  UbSpec ub;
  ScalarSpec scalar;
  ColdSpec cold;
  RangeSpec range;
  std::uint32_t count_form_cycles = 0;
  MteSpec mte2;
  MteSpec mte3;
  CubeSpec cube;
  MteSpec cube_mte2;
  MteSpec fix;
  GmSpec gm;
  VfSpec vf;
  SimtSpec simt;
  PerCostClass<VectorCost> vector{};
  PerCostClass<RegisterCost> registers{};
  std::array<std::uint32_t, static_cast<std::size_t>(isa::Emulation::none)> emulated{};  // instructions
  std::vector<Assumed> assumed{};

  std::uint32_t cube_cores() const { return cores / 2; }
  std::uint32_t all_cores() const { return cores + cube_cores(); }
  const CoreKind& kind_of(std::uint32_t core) const { return core < cores ? vector_core() : cube_core(); }
  /// How many blocks of a launch can run at once.
  std::uint32_t room_for(CoreMix mix) const { return mix.cubes != 0 ? cube_cores() : cores; }

  /// Whether the pipe ends each instruction before it starts the next.
  bool works_in_order(Pipe pipe) const { return pipe == Pipe::v && capabilities(arch).vector_registers; }
  double microseconds(double cycles) const { return cycles / clock_mhz; }
  double gm_bytes_per_cycle() const { return gm.gigabytes_per_second * 1000 / clock_mhz; }
  std::size_t offset_of(const void* member) const {
    return static_cast<const char*>(member) - reinterpret_cast<const char*>(this);
  }
};

/// The chip of the current simulation.
const ChipSpec& active_chip();

class ChipError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::vector<std::string> soc_names();
std::string default_soc(Arch arch);

/// These throw ChipError with a message that names the file, line and key.
ChipSpec load_soc(const std::string& soc);
/// A user's file holds only the values that it changes. They apply to its `base` if it names one, and else
/// to `soc`. If the user has `chosen` that SoC, a `base` must agree with it.
ChipSpec load_chip_file(const std::string& path, const std::string& soc, bool chosen = false);

}  // namespace ascsim
