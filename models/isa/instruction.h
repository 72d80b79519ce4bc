// An instruction of any pipe but S.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/isa/definition.h"
#include "models/isa/lanes/call.h"
#include "models/isa/memory.h"
#include "models/isa/operand.h"
#include "models/support/region.h"

namespace ascsim::isa {

struct Access {
  Region region;
  const char* operand = "";
  Space space = Space::ub;
  Mode mode = Mode::read;
  bool bound = false;  // a superset, which execution replaces with the bytes really touched
  std::uint64_t end = region.hull().end;

  Range hull() const { return {region.offset, end}; }
};

/// The blocks that one operand of a vector instruction streams through, for bank conflicts.
struct Stream {
  std::uint32_t offset = 0;
  std::uint32_t block_stride = 1;                  // in blocks
  std::uint32_t repeat_stride = kBlocksPerVector;  // in blocks
  Mode mode = Mode::read;
};

/// What timing needs to know beyond the footprint and the cost class.
struct Work {
  std::uint64_t repeats = 0;  // V: passes over 256 bytes of the widest operand
  Stream streams[4]{};
  std::uint32_t stream_count = 0;
  std::uint64_t bursts = 0;  // MTE: separate runs of bytes, even if they happen to touch
  std::uint32_t cycles = 0;  // for which it holds its pipe at least, if it uses a memory of the cube core
  bool bypass_l2 = false;
  bool counted = false;           // V: the call gave a count, and no strides
  bool keeps_subnormals = false;  // V: where the hardware would flush them

  void add(const Stream& stream) { streams[stream_count++] = stream; }
};

/// A subclass checks its arguments and declares its footprint in its constructor, which runs at issue.
/// `execute` runs later, when the pipe reaches it.
class Instruction {
 public:
  /// Stops the run if the core's architecture lacks `definition` for `type`.
  Instruction(const Definition& definition, DType type);
  virtual ~Instruction() = default;
  Instruction(const Instruction&) = delete;
  Instruction& operator=(const Instruction&) = delete;

  /// From pools: a run makes and drops millions, of a few sizes.
  static void* operator new(std::size_t bytes);  // NOLINT(misc-new-delete-overloads): the sized one matches
  static void operator delete(void* instruction, std::size_t bytes);

  virtual void execute(Memory& memory) const = 0;
  /// What `execute` would do to this UB, if that is one call on whole operands of its footprint, each a
  /// single run. Otherwise the call has no kernel.
  virtual lanes::Call as_call(std::uint8_t* /*ub*/) const { return {}; }

  /// Of the elements of one of its operands.
  virtual DType type_of(const Access& /*access*/) const { return type_; }
  struct Scalar {
    DType type;
    std::uint64_t bits;
  };
  /// A number that it was given to compute with.
  virtual std::optional<Scalar> scalar_operand() const { return std::nullopt; }

  const Definition& definition() const { return definition_; }
  DType type() const { return type_; }
  Pipe pipe() const { return definition_.pipe; }
  bool is_vector_function() const { return is_vector_function_; }
  bool is_simt() const { return is_simt_; }
  bool uses_cube_memory() const { return uses_cube_memory_; }
  std::span<const Access> footprint() const { return {footprint_.data(), footprint_.size()}; }
  const Work& work() const { return work_; }
  bool writes_undefined() const { return writes_undefined_; }
  /// Whether only its execution shows what it touches, prints or does wrong.
  bool depends_on_data() const { return depends_on_data_; }
  /// The sums over the operands that it declared with `access`, in the core's own memories and in GM.
  std::uint64_t local_bytes() const { return local_bytes_; }
  std::uint64_t gm_bytes() const { return gm_bytes_; }
  bool loads_gm() const { return gm_bytes_ != 0 && !stores_gm_; }
  bool stores_gm() const { return stores_gm_; }
  /// Adding an offset of its GM operand to this gives the host's address.
  std::uint8_t* gm_base() const { return gm_base_; }

  /// Replaces the bounds in the footprint with what execution touched, which it may reorder.
  virtual void refine(std::vector<Touch>& touched);

 protected:
  /// Declares an operand's bytes, with `region.offset` counted from `place`, and checks them against the
  /// buffer or the GM allocation. An operand may be declared in several parts.
  void access(Mode mode, const char* operand, UbRef place, const Region& region,
              std::uint32_t alignment = kBlockBytes);
  void access(Mode mode, const char* operand, GmRef place, const Region& region, std::uint32_t alignment = 1);

  /// The same for bytes that no tensor stands for.
  void access(Mode mode, const char* operand, Space space, const Region& region);
  /// Declares an operand whose addresses depend on data. It must be reached through `Memory::touch`.
  void may_access(Mode mode, const char* operand, Range bound);
  /// Once it has executed: its accesses to one allocation lay within these bytes.
  void add_gm_hull(Mode mode, Range hull) {
    footprint_.push_back({{hull.begin, hull.size()}, "", Space::gm, mode, true});
  }

  Work work_;
  bool writes_undefined_ = false;  // `execute` uses `Memory::undefined_byte`
  bool depends_on_data_ = false;
  bool is_vector_function_ = false;
  bool is_simt_ = false;

 private:
  void add(Space space, Mode mode, const char* operand, const Region& region, Range hull);

  void access_cube_memory(Mode mode, const char* operand, UbRef place, const Region& region,
                          std::uint32_t alignment);

  bool stores_gm_ = false;
  bool uses_cube_memory_ = false;
  DType type_;
  const Definition& definition_;
  std::uint64_t local_bytes_ = 0;
  std::uint64_t gm_bytes_ = 0;
  std::uint8_t* gm_base_ = nullptr;
  boost::container::small_vector<Access, 3> footprint_;
};

/// Queues the instruction on the running core.
void issue(std::unique_ptr<Instruction> instruction);

/// Stops the run with `bad-argument` unless `low <= value <= high`.
void require_range(const char* api, const char* argument, std::int64_t value, std::int64_t low,
                   std::int64_t high);

}  // namespace ascsim::isa
