#include "sim/check/buffers.h"

#include <fmt/core.h>

#include <algorithm>

namespace ascsim::check {

void Buffers::begin_block(Place place) {
  cores_[place.core].buffers.clear();
  cores_[place.core].scalar_writers.clear();
}

void Buffers::declare(Place place, Range bytes, Site site) {
  Core& core = cores_[place.core];
  std::erase_if(core.buffers, [&](const Buffer& old) { return bytes.covers(old.bytes); });
  core.buffers.push_back({bytes, site});
  core.scalar_writers.clear();
}

Site Buffers::site_of(Place place, std::uint64_t offset) const {
  const std::vector<Buffer>& buffers = cores_[place.core].buffers;
  const auto newest = std::find_if(buffers.rbegin(), buffers.rend(), [&](const Buffer& each) {
    return each.bytes.covers({offset, offset + 1});
  });
  return newest == buffers.rend() ? 0 : newest->site;
}

Buffers::Buffer Buffers::holding(Place place, std::uint64_t offset) const {
  Buffer found;
  for (const Buffer& buffer : cores_[place.core].buffers) {
    if (buffer.bytes.covers({offset, offset + 1}) && buffer.bytes.end > found.bytes.end) found = buffer;
  }
  return found;
}

const Buffers::Buffer* Buffers::overrun(Place place, std::vector<Writer>& writers, std::uint64_t key,
                                        Range bytes) const {
  auto writer = std::ranges::find(writers, key, &Writer::key);
  if (writer == writers.end()) writer = writers.insert(writer, {key});
  // It takes two writes to show a run: one helper may fill two small buffers that happen to be neighbours.
  const bool carries_on = writer->end == bytes.begin;
  if (!carries_on || !writer->is_run) writer->buffer = holding(place, bytes.begin);
  writer->is_run = carries_on && (writer->is_run || writer->buffer.bytes.begin != bytes.begin);
  writer->end = bytes.end;
  return writer->buffer.bytes.size() != 0 && bytes.end > writer->buffer.bytes.end ? &writer->buffer : nullptr;
}

void Buffers::report(Site site, const char* call, Range bytes, const Buffer& buffer) {
  if (findings_.repeat(Kind::out_of_bounds, Severity::error, site)) return;
  findings_.add(
      {.kind = Kind::out_of_bounds,
       .site = site,
       .message = fmt::format(
           "{} writes UB [{:#x}, {:#x}), past the end of its buffer of {} bytes at [{:#x}, {:#x})", call,
           bytes.begin, bytes.end, buffer.bytes.size(), buffer.bytes.begin, buffer.bytes.end),
       .notes = {{buffer.site, "the buffer is allocated here"}},
       .fix = "check the loop's bound and mask off the tail (UpdateMask), or make the buffer larger"});
}

void Buffers::check_stores(Place place, const Step& step, const isa::VectorFunction& function) {
  const auto inside = [&](const isa::Access& access) {
    return access.mode == Mode::read ||
           holding(place, access.region.offset).bytes.covers(access.region.hull());
  };
  if (cores_[place.core].buffers.empty() || std::ranges::all_of(function.footprint(), inside)) return;
  std::vector<Writer> writers;
  auto mark = function.marks().begin();
  for (const isa::Touch& touch : function.touched()) {
    for (; mark != function.marks().end() && mark->op <= touch.op; ++mark) {
      if (mark->kind == isa::LoopMark::Kind::begin) writers.clear();
    }
    if (touch.mode == Mode::read) continue;
    const isa::RegisterOp& op = function.ops()[touch.op];
    const Range bytes{touch.offset, std::uint64_t{touch.offset} + touch.bytes};
    if (const Buffer* buffer = overrun(place, writers, reinterpret_cast<std::uintptr_t>(op.caller), bytes)) {
      report(site_within(step.site, op.caller), op.definition->api, bytes, *buffer);
    }
  }
}

void Buffers::check_scalar_write(Place place, const ScalarEvent& event) {
  const Buffer* buffer = overrun(place, cores_[place.core].scalar_writers, event.site, event.access.bytes);
  if (buffer != nullptr) report(event.site, "scalar code", event.access.bytes, *buffer);
}

}  // namespace ascsim::check
