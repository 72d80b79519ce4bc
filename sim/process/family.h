// The processes that a program forks. Each hands what it launched to the first, which reports for them all.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace ascsim {

class Family {
 public:
  // Around a fork of the program's own.
  void before_fork();
  void enter_child();
  /// In a process that will never report, so that nobody waits for it.
  void leave();

  bool is_child() const { return !lineage_.empty(); }

  // In a child.
  /// Promises a part.
  void join();
  bool joined() const { return joined_; }
  /// Shows that a launch is going on. Safe in a signal handler.
  void show_life() const;
  /// False if the first process has reported already. The child then has to speak for itself.
  bool hand_over(const std::string& part) const;
  /// For such a child, whose own report may have an `error`: a report of an error is never replaced.
  bool may_replace_report(bool error) const;

  // In the first process.
  /// Returns when all children have ended, or none has shown life for `patience`. Without a child that has
  /// promised a part, it waits only briefly.
  void await_children(std::chrono::seconds patience) const;
  struct Parts {
    std::vector<std::string> parts;  // in the order of the forks
    std::size_t missing = 0;         // promised, but never handed over
  };
  /// Takes no more after this.
  Parts close();
  void set_reported(bool error) const;
  bool any_joined() const;

 private:
  struct Board;

  Board* board_ = nullptr;   // shared
  int parts_ = -1;           // a file in memory
  int alive_[2] = {-1, -1};  // a pipe that every child holds open
  std::vector<std::uint32_t> lineage_;
  std::uint32_t forks_ = 0;
  bool joined_ = false;
};

}  // namespace ascsim
