#include "sim/process/family.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <new>
#include <utility>

namespace ascsim {
namespace {

using Clock = std::chrono::steady_clock;

/// For a child that is about to launch, or may never.
constexpr std::chrono::seconds kBriefly{2};

/// Its lineage and its part follow.
struct Heading {
  std::uint64_t generations;
  std::uint64_t bytes;
};

}  // namespace

struct Family::Board {
  std::atomic<std::uint32_t> promised;
  std::atomic<std::uint32_t> handed;
  std::atomic<std::uint64_t> life;
  std::atomic<bool> closed;
  std::atomic<bool> replaceable;
  ino_t parts_inode;
};

void Family::before_fork() {
  ++forks_;
  if (board_ != nullptr) return;
  void* shared = mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return;
  board_ = new (shared) Board{};
  parts_ = memfd_create("ascsim-parts", MFD_CLOEXEC);
  fcntl(parts_, F_SETFL, O_APPEND);
  struct stat status {};
  fstat(parts_, &status);
  board_->parts_inode = status.st_ino;
  if (pipe2(alive_, O_CLOEXEC) != 0) alive_[0] = alive_[1] = -1;
}

void Family::enter_child() {
  lineage_.push_back(std::exchange(forks_, 0));
  joined_ = false;
}

void Family::leave() { ::close(std::exchange(alive_[1], -1)); }

void Family::join() {
  if (!std::exchange(joined_, true) && board_ != nullptr) ++board_->promised;
}

void Family::show_life() const {
  if (board_ != nullptr) ++board_->life;
}

bool Family::hand_over(const std::string& part) const {
  // The child may have closed our descriptor, and opened a file of its own under that number.
  struct stat status {};
  if (board_ == nullptr || fstat(parts_, &status) != 0 || status.st_ino != board_->parts_inode) return false;
  const Heading heading{lineage_.size(), part.size()};
  std::string record(reinterpret_cast<const char*>(&heading), sizeof heading);
  record.append(reinterpret_cast<const char*>(lineage_.data()), lineage_.size() * sizeof lineage_[0]) += part;
  // One write, so that the records of several children do not mix.
  if (write(parts_, record.data(), record.size()) != std::ssize(record)) return false;
  ++board_->handed;
  return !board_->closed;
}

bool Family::may_replace_report(bool error) const {
  return board_ != nullptr && (error ? board_->replaceable.exchange(false) : board_->replaceable.load());
}

void Family::set_reported(bool error) const {
  if (board_ != nullptr) board_->replaceable = !error;
}

bool Family::any_joined() const { return board_ != nullptr && board_->promised != 0; }

void Family::await_children(std::chrono::seconds patience) const {
  std::uint64_t life = 0;
  for (Clock::time_point seen = Clock::now(); alive_[0] >= 0;) {
    pollfd children{alive_[0], POLLIN, 0};
    if (poll(&children, 1, 100) > 0) return;
    if (patience.count() != 0 && life != board_->life) {
      life = board_->life;
      seen = Clock::now();
    }
    if (Clock::now() - seen > (board_->promised == board_->handed ? kBriefly : std::max(patience, kBriefly)))
      return;
  }
}

Family::Parts Family::close() {
  if (board_ == nullptr || board_->closed.exchange(true)) return {};
  std::vector<std::pair<std::vector<std::uint32_t>, std::string>> records;
  off_t at = 0;
  const auto take = [&](void* to, std::size_t bytes) {
    return pread(parts_, to, bytes, std::exchange(at, at + off_t(bytes))) == ssize_t(bytes);
  };
  for (Heading heading{}; records.size() < board_->handed && take(&heading, sizeof heading);) {
    std::vector<std::uint32_t> lineage(heading.generations);
    std::string part(heading.bytes, '\0');
    if (!take(lineage.data(), lineage.size() * sizeof lineage[0]) || !take(part.data(), part.size())) break;
    records.emplace_back(std::move(lineage), std::move(part));
  }
  std::ranges::sort(records);
  Parts result{.missing = board_->promised - records.size()};
  for (auto& [lineage, part] : records) result.parts.push_back(std::move(part));
  return result;
}

}  // namespace ascsim
