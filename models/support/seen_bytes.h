// Which bytes a few scalar accesses in a loop have touched since the last synchronisation.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "models/support/region.h"

namespace ascsim::isa {

/// A bit for each byte, so that a table of counters stays in the host's cache. It may forget.
class SeenBytes {
 public:
  /// Whether `bytes` were marked before, with this stamp and key. They are now.
  [[gnu::always_inline]] bool mark(Range bytes, std::uint64_t stamp, std::uint64_t key) {
    const std::uint64_t shift = bytes.begin % 64;
    if (shift + bytes.size() > 64) return false;
    const Name name{stamp, key, bytes.begin / kWindowBytes};
    Window* window = std::ranges::find(windows_, name, &Window::name);
    if (window == windows_.end()) window = open(name);
    const std::size_t index = bytes.begin % kWindowBytes / 64;
    const std::uint64_t bits = ~std::uint64_t{0} >> (64 - bytes.size()) << shift;
    std::uint64_t& word = window->words[index];
    if ((word & bits) == bits) return true;
    if (word == 0) window->used.push_back(static_cast<std::uint16_t>(index));
    word |= bits;
    return false;
  }

 private:
  static constexpr std::uint64_t kWindowBytes = 1 << 18;

  struct Name {
    std::uint64_t stamp = 0;
    std::uint64_t key = 0;
    std::uint64_t window = UINT64_MAX;

    bool operator==(const Name&) const = default;
  };
  struct Window {
    Name name;
    std::vector<std::uint64_t> words;
    std::vector<std::uint16_t> used;  // the words that are not zero
  };

  /// In place of the one that was opened first.
  [[gnu::noinline]] Window* open(const Name& name) {
    Window& window = windows_[opened_++ % windows_.size()];
    window.name = name;
    window.words.resize(kWindowBytes / 64);
    for (const std::uint16_t index : window.used) window.words[index] = 0;
    window.used.clear();
    return &window;
  }

  std::array<Window, 4> windows_;
  std::size_t opened_ = 0;
};

}  // namespace ascsim::isa
