// A register instruction: recorded while a VF's body runs, executed when the VF's turn comes.
#pragma once

#include <cstdint>
#include <string>

#include "models/isa/definition.h"
#include "models/isa/memory.h"
#include "models/isa/operand.h"

namespace ascsim::isa {

inline constexpr int kMaxSources = 6;
inline constexpr int kMaxResults = 2;

/// Value numbers tell which instruction wrote them.
constexpr std::uint32_t value_of(std::uint32_t op, int result) { return op * kMaxResults + result + 1; }
constexpr std::uint32_t producer_of(std::uint32_t value) { return (value - 1) / kMaxResults; }

struct Constraint;
struct RegisterOp;
class VfPorts;

/// The registers of one executing instruction, each 256 bytes and 32-byte aligned. A mask register takes
/// the first 32 bytes, bit i for byte i of a vector. Results never alias sources and start undefined.
struct Operands {
  const std::uint8_t* source[kMaxSources];
  std::uint8_t* result[kMaxResults];
  VfPorts& ub;
};

/// A VF's way to UB. Every access is logged, so an instruction has its exact footprint for free.
class VfPorts {
 public:
  virtual void load(std::uint64_t offset, void* to, std::uint32_t bytes) = 0;
  virtual void store(std::uint64_t offset, const void* from, std::uint32_t bytes) = 0;
  virtual Memory& memory() = 0;
  /// The executing instruction's data breaks a rule.
  virtual void breach(const Constraint& constraint, std::string message) = 0;
  /// The executing store leaves this many bytes in its unaligned register.
  virtual void hold(std::uint32_t bytes) = 0;

 protected:
  ~VfPorts() = default;
};

using RegisterKernel = void (*)(const RegisterOp& op, const Operands& operands);

enum class RegisterClass : std::uint8_t { vector, mask, unaligned };

/// How the bytes of an instruction's results depend on those of its sources.
enum class Flow : std::uint16_t {
  any,
  same_lane,    // and a mask that it makes has no bit beyond its own active lanes
  load,         // the results hold, in order, the `scalar` bytes at `address`
  stream_load,  // an unaligned load, whose successor starts `scalar` bytes further on
};

/// Which lanes of its sources an instruction looks at. The default, all of them, is always safe.
struct LaneUse {
  static constexpr std::uint16_t kNoGate = 7;

  Flow flow : 2 = Flow::any;
  std::uint16_t gate : 3 = kNoGate;        // the source that is a mask on the sources before it
  std::uint16_t reach : 9 = kVectorBytes;  // it works on no more leading bytes than this
};

struct RegisterOp {
  const Definition* definition = nullptr;
  RegisterKernel kernel = nullptr;
  const void* caller = nullptr;    // the return address of the user's call
  const void* variable = nullptr;  // of a load or store: stands for the RegTensor that it fills or reads

  // For the kernel to use as it likes, except that timing reads the three from `address` on.
  void (*helper)() = nullptr;
  std::uint64_t scalar = 0;
  std::uint32_t address = 0;
  std::uint16_t ub_bytes = 0;  // a bound on how far from `address` it reaches, at most 65535
  std::uint16_t block_stride = 1;
  std::uint16_t options = 0;
  DType type = DType::none;
  DType source_type = DType::none;

  std::uint8_t source_count = 0;
  std::uint8_t result_count = 0;
  RegisterClass result_class[kMaxResults]{};
  LaneUse lanes;
  std::uint32_t sources[kMaxSources]{};  // value numbers within the VF; 0 was never written
  std::uint32_t extent = 0;              // of an access: as `ub_bytes`, without its limit
};

}  // namespace ascsim::isa
