#include "sim/history/vf_trace.h"

#include <algorithm>
#include <cstring>

#include "models/memory/local_memory.h"

namespace ascsim::history {

VfTrace::VfTrace(const isa::VectorFunction& traced, std::vector<std::uint8_t> ub, isa::VectorResults results)
    : function(traced),
      ub_(std::move(ub)),
      results_(results),
      values_(traced.ops().size() * isa::kMaxResults + 1),
      loads_(traced.ops().size()),
      stores_(traced.ops().size()),
      squeezed_(traced.ops().size(), results.squeezed_bytes),
      first_squeezed_(results.squeezed_bytes) {
  values_[0].bytes.fill(LocalMemory::kFreshByte);
  isa::Memory memory{ub_.data(), static_cast<std::uint32_t>(ub_.size()), &results_, LocalMemory::kFreshByte,
                     true};
  memory.tap = this;
  function.execute(memory);
}

bool VfTrace::is_mask(std::uint32_t value) const {
  return value != 0 &&
         op(isa::producer_of(value)).result_class[(value - 1) % isa::kMaxResults] == isa::RegisterClass::mask;
}

std::optional<std::uint32_t> VfTrace::last_store(std::uint64_t offset, std::uint32_t end) const {
  const auto holds = [&](const Piece& piece) { return piece.range().covers({offset, offset + 1}); };
  while (end-- > 0) {
    if (std::ranges::any_of(stores_[end], holds)) return end;
  }
  return std::nullopt;
}

void VfTrace::loaded(std::uint32_t op, std::uint64_t offset, std::span<const std::uint8_t> bytes) {
  loads_[op].push_back({offset, {bytes.begin(), bytes.end()}});
}

void VfTrace::stored(std::uint32_t op, std::uint64_t offset, std::span<const std::uint8_t> bytes) {
  stores_[op].push_back({offset, {bytes.begin(), bytes.end()}});
}

void VfTrace::executed(std::uint32_t number, const isa::Operands& operands) {
  for (int i = 0; i < op(number).result_count; ++i)
    std::memcpy(values_[isa::value_of(number, i)].bytes.data(), operands.result[i], kVectorBytes);
  squeezed_[number] = results_.squeezed_bytes;
}

VfTrace::Again::Again(const VfTrace& trace, std::uint32_t op)
    : loads(trace.loads(op)),
      op_(trace.op(op)),
      before_{.squeezed_bytes = op == 0 ? trace.first_squeezed_ : trace.squeezed_[op - 1]},
      memory_{trace.ub_.data(), static_cast<std::uint32_t>(trace.ub_.size()), &registers_,
              LocalMemory::kFreshByte, true} {
  for (int i = 0; i < op_.source_count; ++i) sources[i] = trace.value(op_.sources[i]);
}

void VfTrace::Again::run() {
  isa::Operands operands{{}, {}, *this};
  for (int i = 0; i < isa::kMaxSources; ++i) operands.source[i] = sources[i].bytes.data();
  for (int i = 0; i < isa::kMaxResults; ++i) operands.result[i] = results[i].bytes.data();
  results = {};
  stores.clear();
  registers_ = before_;
  memory_.forget();
  op_.kernel(op_, operands);
}

/// A changed index leads to bytes that the real run did not load, and those count as zeros.
void VfTrace::Again::load(std::uint64_t offset, void* to, std::uint32_t bytes) {
  const auto piece = std::ranges::find_if(loads, [&](const Piece& each) {
    return each.range().covers({offset, offset + bytes});
  });
  piece != loads.end() ? std::memcpy(to, &piece->bytes[offset - piece->offset], bytes)
                       : std::memset(to, 0, bytes);
}

void VfTrace::Again::store(std::uint64_t offset, const void* from, std::uint32_t bytes) {
  const auto* first = static_cast<const std::uint8_t*>(from);
  stores.push_back({offset, {first, first + bytes}});
}

}  // namespace ascsim::history
