#include "models/memory/l2_cache.h"

#include <bit>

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

std::uint32_t L2Cache::evict_oldest() {
  const std::uint32_t entry = pages_[0].newer;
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

  Outcome outcome{.missed = bytes_in(sectors & ~page.valid)};
  lines_ += lines_in(page.valid | sectors) - lines_in(page.valid);
  page.valid |= sectors;
  if (write) page.dirty |= sectors;
  while (lines_ > capacity_) outcome.written_back += evict_oldest();
  return outcome;
}

}  // namespace ascsim
