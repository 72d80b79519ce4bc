// A change to a kernel's synchronisation, as a replay applies it.
#pragma once

#include <boost/container/static_vector.hpp>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "models/events/site.h"
#include "models/isa/sync_editor.h"

namespace ascsim::advise {

/// One ordering that can stand in for a call: an event, a barrier of one pipe or all, or a LocalMemBar.
struct Order {
  isa::Sync sync{};  // of an event, its set
  isa::MemClass earlier{};
  isa::MemClass later{};

  bool operator==(const Order& other) const {
    return sync.kind == other.sync.kind && sync.pipe == other.sync.pipe && sync.peer == other.sync.peer &&
           earlier == other.earlier && later == other.later;
  }
};

using Orders = boost::container::static_vector<Order, 4>;

/// When the replacement is issued. All but the first stand for moving it out of a loop.
enum class When : std::uint8_t {
  always,
  once,                // per block
  after_source_work,   // only if the pipe that is waited for has had work since the last time
  before_waiter_work,  // put off until the waiting pipe is given work
  before_loop,
  after_loop,
};

/// Holds no pointer to the heap, so it can cross into another process.
struct Edit {
  std::uint64_t key = 0;  // `key_of` a site; inside a VF, a return address
  Orders orders{};        // none: the call is removed
  When when = When::always;
};

/// Applies edits to the kernel that is running.
class Editor final : public isa::SyncEditor {
 public:
  /// The compiler may synchronise only at `automatic`, as in the real run: a barrier is not redundant just
  /// because the compiler would put it back.
  Editor(std::span<const Edit> edits, std::span<const std::uint64_t> automatic);

  std::uint64_t issued() const { return issued_; }
  std::uint64_t inserted() const { return inserted_; }

  bool keep(const isa::Sync& sync, Site site) override;
  bool keep_automatic(const isa::Sync& sync, Site site) override;
  bool keep_barrier(const void* caller) override;
  void before_work(Pipe pipe) override;
  void beside_loop(const void* loop, bool after) override;

 private:
  const Edit* find(std::uint64_t key) const;

  std::span<const Edit> edits_;
  std::set<std::uint64_t> automatic_;
  std::map<Site, const Edit*> by_site_;
  std::uint64_t issued_ = 0;    // the user's synchronisation, as edited
  std::uint64_t inserted_ = 0;  // the compiler's
};

}  // namespace ascsim::advise
