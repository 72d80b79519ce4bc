// A memory of the cube core, as Matmul objects share it. Whoever takes bytes waits for their last reader.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "models/isa/tickets.h"

namespace ascsim::api::matmul {

class Arena {
 public:
  /// Says what some bytes hold. The first number is the pass, which no two problems share.
  using Key = std::array<std::uint64_t, 4>;

  struct Tenant {
    Range bytes;
    Key key{};
    Pipe reader = Pipe::s;
    isa::Ticket done = 0;          // of its reader; 0 while that may use it again
    const void* holder = nullptr;  // of sums that have not been fetched
  };

  explicit Arena(Pipe writer) : writer_(writer) {}

  /// Null if the bytes are gone. Otherwise they count as in use again.
  Tenant* find(const Key& key) {
    const auto found = std::ranges::find(tenants_, key, &Tenant::key);
    if (found == tenants_.end()) return nullptr;
    found->done = 0;
    return &*found;
  }

  /// Makes the writer wait until the bytes are free. Returns whether some of them were never read.
  bool claim(Range bytes, const Key& key, Pipe reader, const void* holder = nullptr) {
    bool unread = false;
    std::erase_if(tenants_, [&](Tenant& old) {
      if (!old.bytes.overlaps(bytes)) return false;
      unread |= old.holder != nullptr;
      await(old);
      return true;
    });
    tenants_.push_back({bytes, key, reader, 0, holder});
    return unread;
  }

  /// Its reader has been given all that it will do with the bytes of this key, for now.
  void release(const Key& key, isa::Ticket done = 0) {
    Tenant* const tenant = find(key);
    if (tenant == nullptr) return;
    tenant->done = done != 0 ? done : isa::block_local<isa::Tickets>().mark(tenant->reader, writer_);
    tenant->holder = nullptr;
  }

  /// Returns whether the holder had sums, which nobody will now fetch.
  bool abandon(const void* holder) {
    const auto held = std::ranges::find(tenants_, holder, &Tenant::holder);
    if (held != tenants_.end()) held->holder = nullptr;
    return held != tenants_.end();
  }

  bool is_held(Range bytes, const void* unless_by) const {
    return std::ranges::any_of(tenants_, [&](const Tenant& each) {
      return each.holder != nullptr && each.holder != unless_by && each.bytes.overlaps(bytes);
    });
  }

  /// Leaves the memory to the kernel's own calls, but for the sums that others hold.
  void vacate(const void* holder) {
    std::erase_if(tenants_, [&](Tenant& old) {
      if (old.holder != nullptr && old.holder != holder) return false;
      await(old);
      if (old.holder != nullptr) isa::issue(isa::Sync::barrier(writer_));
      return true;
    });
  }

 private:
  void await(const Tenant& tenant) const {
    isa::Tickets& tickets = isa::block_local<isa::Tickets>();
    tickets.await(tenant.reader, writer_,
                  tenant.done != 0 ? tenant.done : tickets.mark(tenant.reader, writer_));
  }

  Pipe writer_;
  std::vector<Tenant> tenants_;
};

}  // namespace ascsim::api::matmul
