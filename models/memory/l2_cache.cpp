#include "models/memory/l2_cache.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "models/machine/machine.h"

namespace ascsim {
namespace {

static_assert(L2Cache::kPageBytes / L2Cache::kSectorBytes == 32 &&
              L2Cache::kLineBytes / L2Cache::kSectorBytes == 4);

std::uint32_t bytes_in(std::uint32_t sectors) { return std::popcount(sectors) * L2Cache::kSectorBytes; }

/// The product sums one bit for each line in its top four bits.
std::uint32_t lines_in(std::uint32_t sectors) {
  constexpr std::uint32_t kFirstSectors = 0x1111'1111;
  return ((sectors | sectors >> 1 | sectors >> 2 | sectors >> 3) & kFirstSectors) * kFirstSectors >> 28;
}

}  // namespace

void L2Cache::clear() {
  lines_ = 0;
  pages_.assign(1, {});
  unused_.clear();
  index_.clear();
}

inline std::uint32_t& L2Cache::entry_of(std::uint64_t page) {
  constexpr std::size_t kChunkPages = std::tuple_size_v<Chunk>;
  if (page / kChunkPages >= index_.size()) index_.resize(page / kChunkPages + 1);
  std::unique_ptr<Chunk>& chunk = index_[page / kChunkPages];
  if (!chunk) chunk = std::make_unique<Chunk>();
  return (*chunk)[page % kChunkPages];
}

void L2Cache::unlink(std::uint32_t entry) {
  const Page& page = pages_[entry];
  pages_[page.older].newer = page.newer;
  pages_[page.newer].older = page.older;
}

void L2Cache::begin_launch() {
  ++launch_;
  first_reads_ = inherited_ = 0;
}

std::optional<double> L2Cache::inherited_share() const {
  return first_reads_ != 0 ? std::optional(double(inherited_) / double(first_reads_)) : std::nullopt;
}

void L2Cache::evict(Range bytes) {
  for (std::uint64_t page = bytes.begin / kPageBytes; page * kPageBytes < bytes.end && lines_ != 0; ++page) {
    if (const std::uint32_t entry = entry_of(page)) evict(entry);
  }
}

void L2Cache::fill(Range bytes) {
  bytes.begin = bytes.end - std::min(bytes.size(), capacity_ * kLineBytes);
  for (Range piece{0, bytes.begin}; piece.end < bytes.end; access(piece, false))
    piece = {piece.end, std::min(bytes.end, round_up(piece.end + 1, kPageBytes))};
}

std::uint32_t L2Cache::evict(std::uint32_t entry) {
  const Page& page = pages_[entry];
  unlink(entry);
  unused_.push_back(entry);
  entry_of(page.number) = 0;
  lines_ -= lines_in(page.valid);
  return bytes_in(page.dirty);
}

L2Cache::Outcome L2Cache::access(Range bytes, bool write) {
  const auto number = static_cast<std::uint32_t>(bytes.begin / kPageBytes);
  const std::uint32_t sectors = (~0U << bytes.begin % kPageBytes / kSectorBytes) &
                                (~0U >> (31 - (bytes.end - 1) % kPageBytes / kSectorBytes));
  std::uint32_t& entry = entry_of(number);
  if (entry != 0) {
    unlink(entry);
  } else if (unused_.empty()) {
    entry = static_cast<std::uint32_t>(pages_.size());
    pages_.push_back({number});
  } else {
    entry = unused_.back();
    unused_.pop_back();
    pages_[entry] = {number};
  }
  Page& page = pages_[entry];
  page.older = pages_[0].older;
  page.newer = 0;
  pages_[page.older].newer = pages_[0].older = entry;

  const std::uint32_t absent = sectors & ~page.valid;
  Outcome outcome{.missed = absent != 0 ? bytes_in(absent) : 0};
  if (std::exchange(page.launch, launch_) != launch_ && !write) {
    ++first_reads_;
    inherited_ += outcome.missed == 0 ? 1 : 0;
  }
  if (write) page.dirty |= sectors;
  if (absent == 0) return outcome;
  lines_ += lines_in(page.valid | sectors) - lines_in(page.valid);
  page.valid |= sectors;
  while (lines_ > capacity_) outcome.written_back += evict(pages_[0].newer);
  return outcome;
}

}  // namespace ascsim
