// The instructions that a VF's body recorded, and what follows from them alone.
#pragma once

#include <boost/container/static_vector.hpp>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "models/support/region.h"
#include "models/vf/register_op.h"

namespace ascsim::isa {

/// Stands before the instruction numbered `op`.
struct LoopMark {
  enum class Kind : std::uint8_t { begin, trip, end };
  Kind kind = Kind::begin;
  std::uint32_t op = 0;
  std::uint32_t unroll = 1;
  const void* caller = nullptr;  // of a `begin`: a return address on the loop's line

  bool operator==(const LoopMark&) const = default;
};

/// A broken constraint that shows only after its call has returned.
struct VfBreach {
  const Constraint* constraint = nullptr;
  const void* caller = nullptr;
  std::string message;

  bool operator==(const VfBreach&) const = default;
};

/// Keeps only the first of one constraint at one call.
void add_breach(std::vector<VfBreach>& breaches, VfBreach breach);

/// Compares bytes, so padding can at worst prevent sharing.
bool same_ops(const RegisterOp* a, const RegisterOp* b, std::size_t count);

/// What a recording writes to.
struct VfListing {
  std::vector<RegisterOp> ops;
  std::vector<LoopMark> marks;
  std::vector<std::uint32_t> last_use;  // by value number, once it is a program
};

/// The storage of finished programs. Fresh pages would cost more than the recording that fills them.
class SpareListings {
 public:
  VfListing take();
  void keep(VfListing listing);

 private:
  std::vector<VfListing> spares_;
};

/// Complete once constructed, and only ever held as a constant.
struct VfProgram : VfListing {
  /// A few ranges that bound the accesses.
  using Bounds = boost::container::static_vector<Range, 12>;

  VfProgram(std::uint64_t number, VfListing listing, std::shared_ptr<SpareListings> spares);
  ~VfProgram();
  VfProgram(const VfProgram&) = delete;
  VfProgram& operator=(const VfProgram&) = delete;

  /// In all but `id`.
  bool operator==(const VfProgram& other) const;

  const std::uint64_t id;  // no other program of the chip has had it
  Bounds loaded;
  Bounds stored;
  bool may_reload = false;               // false if no load can read what a store wrote
  bool reads_unwritten = false;          // some source was never written
  std::vector<VfBreach> breaches;        // those that no data decides
  std::vector<std::uint32_t> load_ends;  // see reg::used_load_ends

 private:
  std::shared_ptr<SpareListings> spares_;
};

}  // namespace ascsim::isa
