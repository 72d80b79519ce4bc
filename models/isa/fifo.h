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

  void push(T item) {
    if (size_++ == 0) {
      front_ = std::move(item);
      return;
    }
    if (!rest_) rest_ = std::make_unique<std::deque<T>>();
    rest_->push_back(std::move(item));
  }

  T take() {
    T item = std::move(front_);
    if (--size_ != 0) {
      front_ = std::move(rest_->front());
      rest_->pop_front();
    }
    return item;
  }

 private:
  T front_{};
  std::uint32_t size_ = 0;
  std::unique_ptr<std::deque<T>> rest_;
};

}  // namespace ascsim::isa
