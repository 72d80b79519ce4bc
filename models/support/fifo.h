// A queue that seldom holds more than one item.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <utility>

namespace ascsim::isa {

/// The oldest item lies in the queue itself: a run visits so many queues that each pointer is a cache miss.
template <class T>
class Fifo {
 public:
  bool empty() const { return size_ == 0; }
  const T& front() const { return front_; }

  /// Returns the new item, for the caller to overwrite.
  T& push() { return size_++ == 0 ? front_ : push_behind(); }
  void pop() {
    if (--size_ != 0) move_up();
  }

 private:
  [[gnu::noinline]] T& push_behind() {
    if (!rest_) rest_ = std::make_unique<std::deque<T>>();
    return rest_->emplace_back();
  }
  [[gnu::noinline]] void move_up() {
    front_ = std::move(rest_->front());
    rest_->pop_front();
  }

  T front_{};
  std::uint32_t size_ = 0;
  std::unique_ptr<std::deque<T>> rest_;
};

}  // namespace ascsim::isa
