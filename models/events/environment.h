// What a call reaches without being handed it. The vendor's API passes no context, so one pointer stands for
// it.
#pragma once

#include <memory>

#include "models/events/finding.h"

namespace ascsim {

struct ChipSpec;

namespace isa {
class GmSpace;
class Instruction;
class PointerTags;
class SyncEditor;
}  // namespace isa

/// Takes over each instruction once it has retired.
class InstructionKeeper {
 public:
  virtual void keep(std::unique_ptr<isa::Instruction> instruction) = 0;

 protected:
  ~InstructionKeeper() = default;
};

class Environment {
 public:
  /// The one that ran last, or null.
  static inline Environment* current = nullptr;

  const ChipSpec& chip;
  isa::GmSpace* gm = nullptr;
  isa::SyncEditor* editor = nullptr;
  isa::PointerTags* tags = nullptr;
  InstructionKeeper* keeper = nullptr;

  /// Where `stop`, `error` and `warn` go.
  virtual void report(Finding finding) = 0;
  /// For a `stop` outside a kernel.
  [[noreturn]] virtual void stop_host() = 0;

 protected:
  explicit Environment(const ChipSpec& spec) : chip(spec) {}
  ~Environment() {
    if (current == this) current = nullptr;
  }
};

}  // namespace ascsim
