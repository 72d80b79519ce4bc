#include "sim/history/node.h"

#include <algorithm>
#include <utility>

namespace ascsim::history {

void Writers::assign(const Span& span) {
  const Range bytes = span.bytes;
  if (bytes.size() == 0) return;
  for (const Span& old : within(bytes)) {
    spans_.erase(old.bytes.begin);
    if (old.bytes.begin < bytes.begin)
      spans_[old.bytes.begin] = {{old.bytes.begin, bytes.begin}, old.node, old.space};
    if (old.bytes.end > bytes.end) spans_[bytes.end] = {{bytes.end, old.bytes.end}, old.node, old.space};
  }
  spans_[bytes.begin] = span;
}

std::vector<Writers::Span> Writers::within(Range bytes) const {
  auto next = spans_.upper_bound(bytes.begin);
  if (next != spans_.begin() && std::prev(next)->second.bytes.end > bytes.begin) --next;
  std::vector<Span> found;
  for (; next != spans_.end() && next->first < bytes.end; ++next) found.push_back(next->second);
  return found;
}

std::vector<Writers::Span> Writers::around(std::uint64_t offset, Range bounds) const {
  const auto above = spans_.upper_bound(offset);
  std::vector<Span> found;
  if (above != spans_.begin()) found.push_back(std::prev(above)->second);
  if (above != spans_.end()) found.push_back(above->second);
  std::erase_if(found, [&](const Span& span) { return !span.bytes.overlaps(bounds); });
  return found;
}

Writers::Span Slice::writer_at(std::uint64_t offset) const {
  const auto found =
      std::ranges::upper_bound(writers, offset, {}, [](const auto& span) { return span.bytes.end; });
  return found != writers.end() && found->bytes.begin <= offset ? *found : Writers::Span{{}, nullptr, space};
}

Node::~Node() {
  forget();
  live_bytes_ -= weight_;
}

void Node::weigh() {
  constexpr std::uint64_t kInstructionBytes = 600;
  live_bytes_ -= weight_;
  weight_ = forgotten ? 0 : sizeof(Node) + kInstructionBytes;
  for (const Slice& slice : reads)
    weight_ += sizeof slice + slice.data.size() + slice.writers.size() * sizeof(Writers::Span);
  live_bytes_ += weight_;
}

/// An accumulator makes a chain as long as its loop, so the outermost call frees them all, one after another.
void Node::forget() {
  static std::vector<NodeRef> released;
  static bool releasing = false;
  for (Slice& slice : reads) {
    for (Writers::Span& span : slice.writers) released.push_back(std::move(span.node));
  }
  std::ranges::move(scalar_reads, std::back_inserter(released));
  released.push_back(std::move(results_writer));
  reads = {};
  scalar_reads = {};
  instruction.reset();
  forgotten = true;
  weigh();
  if (std::exchange(releasing, true)) return;
  while (!released.empty()) {
    const NodeRef last = std::move(released.back());
    released.pop_back();
  }
  releasing = false;
}

}  // namespace ascsim::history
