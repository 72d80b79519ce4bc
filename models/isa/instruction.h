// An instruction of the V, MTE2 or MTE3 pipe.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "models/isa/definition.h"
#include "models/isa/memory.h"
#include "models/isa/operand.h"
#include "models/isa/region.h"

namespace ascsim::isa {

struct Access {
  Region region;
  const char* operand = "";
  Space space = Space::ub;
  Mode mode = Mode::read;
  bool bound = false;  // a superset, which execution replaces with the bytes really touched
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
  bool bypass_l2 = false;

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

  virtual void execute(Memory& memory) const = 0;

  const Definition& definition() const { return definition_; }
  DType type() const { return type_; }
  Pipe pipe() const;
  std::span<const Access> footprint() const { return {footprint_.data(), footprint_.size()}; }
  const Work& work() const { return work_; }
  bool writes_undefined() const { return writes_undefined_; }

  /// Replaces the bounds in the footprint with what execution touched.
  virtual void refine(std::vector<Touch> touched);

 protected:
  /// Declares an operand's bytes, with `region.offset` counted from `place`, and checks them against the
  /// buffer or the GM allocation. An operand may be declared in several parts.
  void access(Mode mode, const char* operand, UbRef place, Region region,
              std::uint32_t alignment = kBlockBytes);
  void access(Mode mode, const char* operand, GmRef place, Region region, std::uint32_t alignment = 1);

  /// Declares an operand whose addresses depend on data. It must be reached through `Memory::touch`.
  void may_access(Mode mode, const char* operand, Range bound);

  /// Reports `overlap` if the two declared operands share a byte.
  void forbid_overlap(const char* first, const char* second) const;

  Work work_;
  bool writes_undefined_ = false;  // `execute` uses `Memory::undefined_byte`

 private:
  const Definition& definition_;
  DType type_;
  boost::container::small_vector<Access, 3> footprint_;
};

/// Queues the instruction on the running core.
void issue(std::unique_ptr<Instruction> instruction);

/// Stops the run with `bad-argument` unless `low <= value <= high`.
void require_range(const char* api, const char* argument, std::int64_t value, std::int64_t low,
                   std::int64_t high);

}  // namespace ascsim::isa
