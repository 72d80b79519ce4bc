#include "sim/advise/fingerprint.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <string_view>

#include "models/memory/gm_space.h"
#include "models/vf/vector_function.h"

namespace ascsim::advise {
namespace {

template <class... Values>
void mix(std::uint64_t& hash, Values... values) {
  (boost::hash_combine(hash, values), ...);
}

std::uint64_t hash_of(const std::uint8_t* memory, Range bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(memory + bytes.begin), bytes.size()});
}

/// Where an allocation lies can differ from run to run.
Range allocation_of(std::uint64_t offset) {
  const auto* allocation = isa::GmSpace::current().allocation_near(offset);
  return allocation != nullptr && allocation->open ? allocation->offsets : Range{offset, offset};
}

const isa::Access* atomic_store(const Step& step) {
  const auto footprint = step.instruction->footprint();
  const auto found = std::ranges::find(footprint, Mode::atomic, &isa::Access::mode);
  return found == footprint.end() ? nullptr : &*found;
}

}  // namespace

void Signature::on_launch_begin(const LaunchInfo& launch) { value_ = launch.blocks; }

// A change saves other cycles in a kernel's first launch than in its later ones.
void Signature::on_launch_end(const LaunchResult& result) { mix(value_, result.warmth.code > 0); }

void Signature::on_block_begin(Place place, Cycles /*time*/) {
  cores_.resize(std::max<std::size_t>(cores_.size(), place.core + 1));
  cores_[place.core] = {};
}

void Signature::on_block_end(Place place, Cycles /*scalar_end*/, Cycles /*time*/) {
  std::uint64_t block = place.block;
  for (const std::uint64_t pipe : cores_[place.core].items) mix(block, pipe);
  value_ += block;
}

void Signature::on_retire(Place place, const Step& step) {
  std::uint64_t& hash = cores_[place.core][step.pipe];
  mix(hash, step.site, step.index, step.sync.kind, step.sync.peer, step.sync.mode, step.sync.id);
  if (!step.instruction) return;
  for (const isa::Access& access : step.instruction->footprint()) {
    const Region& region = access.region;
    mix(hash, access.space, access.mode, region.offset, region.bytes, region.rows, region.row_stride,
        region.planes, region.plane_stride);
  }
  const auto* function = isa::VectorFunction::from(step.instruction.get());
  if (function == nullptr) return;
  for (const isa::RegisterOp& op : function->ops()) {
    mix(hash, op.caller, op.variable, op.options);
    for (int i = 0; i < op.source_count; ++i) mix(hash, op.sources[i]);
  }
  for (const isa::LoopMark& mark : function->marks()) mix(hash, mark.op, mark.kind, mark.caller);
  for (const isa::Touch& touch : function->touched()) mix(hash, touch.op, touch.offset, touch.bytes);
}

void Signature::on_compiled_away(Place place, const isa::Sync& /*sync*/, Site site) {
  mix(cores_[place.core][Pipe::s], site);
}

void Signature::on_scalar_access(Place place, const ScalarEvent& event) {
  const isa::ScalarAccess& access = event.access;
  mix(cores_[place.core][Pipe::s], event.site, event.index, access.space, access.mode, access.path,
      access.bytes.begin, access.bytes.end);
}

void Signature::on_thread_access(Place place, const ThreadAccess& access) {
  std::uint64_t hash = access.site;
  mix(hash, access.thread, access.space, access.bytes.begin);
  cores_[place.core][Pipe::v] += hash;
}

void Signature::on_cache_clean(Place place, std::optional<std::uint64_t> gm_offset, Site site) {
  mix(cores_[place.core][Pipe::s], site, gm_offset.value_or(UINT64_MAX));
}

void Results::Ranges::add(Range bytes) {
  if (!ranges_.empty() && ranges_.back().end == bytes.begin) {
    ranges_.back().end = bytes.end;
    return;
  }
  ranges_.push_back(bytes);
  if (ranges_.size() > 2 * when_merged_ + 1024) merged();
}

const std::vector<Range>& Results::Ranges::merged() {
  std::ranges::sort(ranges_, {}, &Range::begin);
  when_merged_ = 0;
  for (const Range next : ranges_) {
    if (when_merged_ != 0 && next.begin <= ranges_[when_merged_ - 1].end) {
      ranges_[when_merged_ - 1].end = std::max(ranges_[when_merged_ - 1].end, next.end);
    } else {
      ranges_[when_merged_++] = next;
    }
  }
  ranges_.resize(when_merged_);
  return ranges_;
}

void Results::on_launch_begin(const LaunchInfo& /*launch*/) {
  stored_ = summed_ = {};
  value_ = 0;
}

void Results::on_launch_end(const LaunchResult& result) {
  if (!result.finished) return;
  const auto count = [&](Range bytes) {
    const Range allocation = allocation_of(bytes.begin);
    bytes.end = std::min(bytes.end, allocation.end);
    if (bytes.begin >= bytes.end) return;
    std::uint64_t hash =
        hash_of(isa::GmSpace::current().allocation_near(bytes.begin)->at(bytes.begin), {0, bytes.size()});
    mix(hash, bytes.begin - allocation.begin, allocation.size());
    value_ += hash;
  };
  const std::vector<Range>& summed = summed_.merged();
  for (Range rest : stored_.merged()) {
    for (auto sum = std::ranges::upper_bound(summed, rest.begin, {}, &Range::end);
         sum != summed.end() && sum->begin < rest.end; ++sum) {
      count({rest.begin, sum->begin});
      rest.begin = sum->end;
    }
    count(rest);
  }
}

bool Results::watches(Place /*place*/, const Step& step) { return atomic_store(step) != nullptr; }

void Results::before_execute(Place /*place*/, const Step& step, const isa::Memory& memory) {
  const isa::Access* store = atomic_store(step);
  if (store == nullptr) return;
  std::uint64_t hash = store->region.offset - allocation_of(store->region.offset).begin;
  for (const isa::Access& access : step.instruction->footprint()) {
    if (access.space != Space::gm)
      access.region.for_each_run(
          [&](Range run) { mix(hash, hash_of(memory.at(isa::UbRef::base_of(access.space)), run)); });
  }
  value_ += hash;
}

void Results::on_retire(Place /*place*/, const Step& step) {
  if (!step.instruction) return;
  for (const isa::Access& access : step.instruction->footprint()) {
    if (access.space == Space::gm && access.mode != Mode::read)
      access.region.for_each_run([&](Range run) { add(access.mode, run); });
  }
}

void Results::on_scalar_access(Place /*place*/, const ScalarEvent& event) {
  if (event.access.space == Space::gm && event.access.mode != Mode::read)
    add(event.access.mode, event.access.bytes);
}

}  // namespace ascsim::advise
