#include "models/load_forwarder.h"

#include <algorithm>

namespace ascsim {
namespace {

/// Kernels need their operands aligned to their lanes, which GM does not promise.
constexpr std::uint64_t kWidestLane = 8;

Range bytes_at(const void* pointer, std::uint32_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  return {address, address + bytes};
}

}  // namespace

template <class Test>
void LoadForwarder::make_if(Test&& test) {
  const auto make = [&](const Held& load) {
    if (!test(load)) return false;
    (*load.copy)();
    return true;
  };
  held_.erase(std::remove_if(held_.begin(), held_.end(), make), held_.end());
}

const void* LoadForwarder::forwarded(const void* source, std::uint32_t bytes) {
  const Range wanted = bytes_at(source, bytes);
  for (const Held& load : held_) {
    if (load.in_ub.covers(wanted))
      return static_cast<const char*>(load.copy->sources[0]) + (wanted.begin - load.in_ub.begin);
  }
  make_if([&](const Held& load) { return load.in_ub.overlaps(wanted); });
  return source;
}

void LoadForwarder::run(const SizedCall& sized) {
  const Range written = bytes_at(sized.call.dst, sized.dst_bytes);
  // A store is about to change what these would copy.
  make_if([&](const Held& load) { return load.in_gm.overlaps(written); });

  lanes::Call call = sized.call;
  for (int i = 0; i < 3; ++i) {
    if (call.sources[i] != nullptr) call.sources[i] = forwarded(call.sources[i], sized.source_bytes[i]);
  }
  const auto replaced = [&](const Held& load) { return written.covers(load.in_ub); };
  held_.erase(std::remove_if(held_.begin(), held_.end(), replaced), held_.end());
  make_if([&](const Held& load) { return load.in_ub.overlaps(written); });

  const Range read = bytes_at(call.sources[0], sized.source_bytes[0]);
  if (sized.is_load && (read.begin - written.begin) % kWidestLane == 0) {
    if (held_.size() == held_.capacity()) finish();
    held_.push_back({written, read, &sized.call});
  } else {
    call();
  }
}

void LoadForwarder::finish() {
  make_if([](const Held& /*load*/) { return true; });
}

}  // namespace ascsim
