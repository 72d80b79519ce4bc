#include "models/events/site.h"

#include <unwind.h>

#include <array>
#include <bit>
#include <span>
#include <unordered_map>
#include <utility>

// The linker's marks for the start and the end of this library's code.
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start, _etext;

namespace ascsim {
namespace {

constexpr std::uint64_t kNoFrames = 1;

std::uint64_t mixed(std::uint64_t hash, const void* address) {
  return (std::rotl(hash, 29) ^ reinterpret_cast<std::uintptr_t>(address)) * 0x9E3779B97F4A7C15ULL;
}

class Chain {
 public:
  Chain() = default;
  explicit Chain(const std::vector<const void*>& frames) {
    for (const void* frame : frames) add(frame);
  }

  bool full() const { return size_ == kMaxFrames; }
  void add(const void* address) {
    frames_[size_++] = address;
    hash_ = mixed(hash_, address);
  }
  std::uint64_t hash() const { return hash_; }
  std::span<const void* const> frames() const { return {frames_.data(), size_}; }

 private:
  std::array<const void*, kMaxFrames> frames_;
  std::size_t size_ = 0;
  std::uint64_t hash_ = kNoFrames;
};

struct SiteTable {
  std::vector<std::vector<const void*>> chains{1};
  std::unordered_map<std::uint64_t, Site> by_hash;
};

SiteTable& table() {
  static auto* const sites = new SiteTable;  // reports are written after static destructors have run
  return *sites;
}

Site intern(const Chain& chain) {
  SiteTable& sites = table();
  const auto [entry, added] = sites.by_hash.try_emplace(chain.hash(), static_cast<Site>(sites.chains.size()));
  if (added) sites.chains.emplace_back(chain.frames().begin(), chain.frames().end());
  return entry->second;
}

/// What a frame pointer points at, on x86-64 and on aarch64.
struct FrameRecord {
  const FrameRecord* caller;
  const void* return_address;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local const FrameRecord* stack_base = nullptr;

/// The sites last seen, by a hash that is quicker than a chain's own.
struct Recent {
  std::uint64_t hash = 0;
  Site site = 0;
};
std::array<Recent, 1024> recent_sites{};

/// Code without frame pointers leaves anything in their place, so each must lie between the last and the
/// base.
template <class Visit>
[[gnu::always_inline]] inline void for_each_frame(const FrameRecord* frame, Visit&& visit) {
  const FrameRecord* const base = stack_base;
  for (const FrameRecord* inner = nullptr; frame > inner && frame < base;
       inner = std::exchange(frame, frame->caller))
    visit(frame->return_address);
}

[[gnu::noinline, gnu::cold]] Site learn_site(const FrameRecord* frame, Recent& recent, std::uint64_t hash) {
  Chain chain;
  for_each_frame(frame, [&](const void* address) {
    if (!chain.full()) chain.add(address);
  });
  recent = {hash, intern(chain)};
  return recent.site;
}

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* argument) {
  auto& chain = *static_cast<Chain*>(argument);
  int interrupted = 0;
  const std::uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
  // Below the kernel's entry is a coroutine's stack, which cannot be unwound.
  if (stack_base != nullptr && reinterpret_cast<const void*>(address) == stack_base->return_address) {
    return _URC_END_OF_STACK;
  }
  // Frames hold return addresses, which point just past the instruction.
  chain.add(reinterpret_cast<const void*>(address + (interrupted != 0 ? 1 : 0)));
  return chain.full() ? _URC_END_OF_STACK : _URC_NO_REASON;
}

}  // namespace

void set_stack_base(const void* frame) { stack_base = static_cast<const FrameRecord*>(frame); }

Site unwound_site() {
  Chain chain;
  _Unwind_Backtrace(add_frame, &chain);
  return intern(chain);
}

Site site_of_frame(const void* innermost) {
  if (stack_base == nullptr) return unwound_site();
  const auto* frame = static_cast<const FrameRecord*>(innermost);
  std::uint64_t hash = kNoFrames;
  for_each_frame(frame, [&](const void* address) {
    hash = (hash ^ reinterpret_cast<std::uintptr_t>(address)) * 0x9E3779B97F4A7C15ULL;
  });
  Recent& recent = recent_sites[hash >> 54];
  return recent.hash == hash ? recent.site : learn_site(frame, recent, hash);
}

[[gnu::noinline]] Site current_site() {
  // Not returned directly: a tail call would give up the frame that it is to read.
  const volatile Site site = site_of_frame(__builtin_frame_address(0));
  return site;
}

Site site_within(Site outer, const void* address) {
  Chain chain;
  chain.add(address);
  for (const void* frame : table().chains[outer]) {
    if (!chain.full()) chain.add(frame);
  }
  return intern(chain);
}

bool is_own_code(const void* address) { return address >= &__ehdr_start && address < &_etext; }

const void* outside_caller(Site site) {
  for (const void* frame : table().chains[site]) {
    if (!is_own_code(frame)) return frame;
  }
  return nullptr;
}

std::vector<const void*> frames_of(Site site) { return table().chains[site]; }
bool is_users_file(std::string_view file) {
  const auto has = [&](std::string_view part) { return file.find(part) != std::string_view::npos; };
  return !has("/lib/ascsim/include/") && !has("/include/c++/") && !file.starts_with("/usr/include/") &&
         !file.ends_with(">");
}

Site site_of(const std::vector<const void*>& frames) { return frames.empty() ? 0 : intern(Chain(frames)); }
std::uint64_t key_of(Site site) { return Chain(table().chains[site]).hash(); }

}  // namespace ascsim
