// A register instruction: recorded while a VF's body runs, executed when the VF's turn comes.
#pragma once

#include <cstdint>
#include <functional>

#include "models/isa/definition.h"
#include "models/isa/memory.h"
#include "models/isa/operand.h"
#include "models/isa/sync.h"

namespace ascsim::isa {

inline constexpr int kMaxSources = 6;
inline constexpr int kMaxResults = 2;

struct RegisterOp;
class VfPorts;

/// The registers of one executing instruction, each 256 bytes and 64-byte aligned. A mask register takes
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

  // Cycles from the VF's launch, filled in by the vector unit.
  std::uint32_t start = 0;
  std::uint32_t end = 0;
};

class VectorFunction;

/// Appends one instruction to the VF that is being recorded. Name the sources before the results:
///   Recorder(kAdd, type, kernel, caller).use(a).use(b).use(mask).define(dst);
/// Outside a VF, on dav-2201, or for a type that the instruction lacks, it stops the run.
class Recorder {
 public:
  Recorder(const Definition& definition, DType type, RegisterKernel kernel, const void* caller)
      : Recorder(append(definition, type, kernel, caller)) {}

  RegisterOp& op() { return op_; }
  Recorder& use(const Register& source) {
    const auto first_own = static_cast<std::uint32_t>(first_result_);
    const std::uint64_t own = source.value - (first_result_ - first_own);
    op_.sources[sources_] = own < first_own ? static_cast<std::uint32_t>(own) : 0;
    op_.source_count = ++sources_;
    return *this;
  }
  Recorder& define(Register& result, RegisterClass kind = RegisterClass::vector) {
    op_.result_class[results_] = kind;
    result.value = first_result_ + results_;
    op_.result_count = ++results_;
    return *this;
  }

  /// For a load or store: checks the pointer and sets `address` and `variable`. `bytes` bounds the access.
  Recorder& at(const void* pointer, std::uint32_t bytes, std::uint32_t alignment, const Register& variable);

 private:
  struct Appended {
    RegisterOp& op;
    std::uint64_t first_result;
  };

  static Appended append(const Definition& definition, DType type, RegisterKernel kernel, const void* caller);
  explicit Recorder(Appended appended) : op_(appended.op), first_result_(appended.first_result) {}

  // Nothing is read back from the instruction, so that these can stay in the host's registers.
  RegisterOp& op_;
  std::uint64_t first_result_;  // the function's serial number, and a value number in the low half
  std::uint8_t sources_ = 0;
  std::uint8_t results_ = 0;
};

void record_barrier(MemClass earlier, MemClass later, const void* caller);

/// Runs `print` when the VF executes, with `shown` as its first source if there is one.
void record_print(const Register* shown, std::function<void(const Operands&)> print, const void* caller);

}  // namespace ascsim::isa
