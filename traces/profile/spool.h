// A growing array that keeps only its newest part in memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace ascsim::traces {

/// A file without a name. It has no position, so a forked copy of the process cannot disturb what is there.
class ScratchFile {
 public:
  explicit ScratchFile(std::string folder) : folder_(std::move(folder)) {}
  ~ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  /// Never throws, since it runs under the user's kernel: the next `read` reports the failure.
  void write(std::uint64_t offset, const void* from, std::size_t bytes);
  void read(std::uint64_t offset, void* to, std::size_t bytes) const;

 private:
  std::string folder_;
  int descriptor_ = -1;
  int error_ = 0;
};

template <class T>
class Spool {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit Spool(std::string folder, std::size_t in_memory = (8U << 20) / sizeof(T))
      : file_(std::move(folder)), in_memory_(in_memory) {}

  std::size_t size() const { return on_disk_ + newest_.size(); }

  void push_back(const T& item) {
    if (newest_.size() == in_memory_) spill();
    newest_.reserve(in_memory_);
    newest_.push_back(item);
  }

  template <class Field, class Item>
  void set(std::size_t place, Field Item::*field, Field value) {
    if (place >= on_disk_) {
      newest_[place - on_disk_].*field = value;
      return;
    }
    const T& sample = newest_.front();
    const auto within =
        reinterpret_cast<const char*>(&(sample.*field)) - reinterpret_cast<const char*>(&sample);
    file_.write(place * sizeof(T) + within, &value, sizeof value);
    window_.clear();
  }

  /// Quick for neighbouring places, in either direction.
  T operator[](std::size_t place) const {
    if (place >= on_disk_) return newest_[place - on_disk_];
    if (place - window_begin_ >= window_.size()) {
      window_begin_ = place / kWindow * kWindow;
      window_.resize(std::min(kWindow, on_disk_ - window_begin_));
      file_.read(window_begin_ * sizeof(T), window_.data(), window_.size() * sizeof(T));
    }
    return window_[place - window_begin_];
  }

 private:
  static constexpr std::size_t kWindow = 512;

  /// Keeps the newer half, since that is what `set` mostly reaches.
  void spill() {
    const std::size_t count = newest_.size() / 2;
    file_.write(on_disk_ * sizeof(T), newest_.data(), count * sizeof(T));
    newest_.erase(newest_.begin(), newest_.begin() + static_cast<std::ptrdiff_t>(count));
    on_disk_ += count;
  }

  ScratchFile file_;
  std::size_t in_memory_;
  std::size_t on_disk_ = 0;
  std::vector<T> newest_;
  mutable std::vector<T> window_;
  mutable std::size_t window_begin_ = 0;
};

}  // namespace ascsim::traces
