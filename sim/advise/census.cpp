#include "sim/advise/census.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <boost/pending/disjoint_sets.hpp>
#include <string_view>

#include "models/simt/function.h"
#include "models/vf/vector_function.h"

namespace ascsim::advise {
namespace {

using isa::SyncKind;

std::string function_of(const Location& frame) { return frame.file + ':' + frame.function; }

}  // namespace

std::uint64_t Census::automatic_key(const isa::Sync& sync, Site site) {
  std::uint64_t key = key_of(site);
  boost::hash_combine(key, sync.from());
  boost::hash_combine(key, sync.to());
  return key;
}

void Census::begin_batch() {
  for (Call& call : calls_) call.in_batch = false;
}

void Census::on_launch_end(const LaunchResult& result) { all_finished_ = all_finished_ && result.finished; }

void Census::on_block_begin(Place place, Cycles /*time*/) {
  blocks_.resize(std::max<std::size_t>(blocks_.size(), place.core + 1));
  blocks_[place.core] = {};
}

void Census::on_block_end(Place place, Cycles /*scalar_end*/, Cycles /*time*/) {
  const Block& block = blocks_[place.core];
  // A loop of one trip pairs its wait with the priming set and its set with the draining wait: still one
  // unit.
  for (const auto& [flag, use] : block.uses) {
    const bool drained = use.sets > 1 && use.held && use.waiter_work == block.work_of[flag.second];
    if (!use.primed_early && !drained) continue;
    for (const std::size_t call : use.calls) links_.emplace(*use.calls.begin(), call);
  }
  if (block.last_instruction != 0) left_open_.insert(block.last_instruction);
}

std::size_t Census::call_for(const Call& call) {
  const Pipe peer = call.sync.kind == SyncKind::lock ? call.sync.pipe : call.sync.peer;
  const auto [entry, added] =
      call_numbers_.try_emplace({call.site, call.sync.kind, call.sync.pipe, peer}, calls_.size());
  if (added) calls_.emplace_back(call).number = entry->second;
  calls_[entry->second].in_batch = true;
  return entry->second;
}

void Census::on_work(Block& block, Pipe pipe, Site site) {
  work_sites_.insert(site);
  for (const std::size_t call : std::exchange(block.trailing, {})) calls_[call].precedes_work = true;
  ++block.work_of[pipe];
  block.scalar_read_since_work[pipe] = false;
  ++block.work;
}

void Census::on_scalar_access(Place place, const ScalarEvent& event) {
  Block& block = blocks_[place.core];
  on_work(block, Pipe::s, event.site);
  if (event.access.mode == Mode::read) std::ranges::fill(block.scalar_read_since_work.items, true);
}

void Census::on_compiled_away(Place /*place*/, const isa::Sync& sync, Site site) {
  call_for({.site = site, .sync = sync, .compiled_away = true});
}

void Census::on_issue(Place place, const Step& step) {
  Block& block = blocks_[place.core];
  if (!step.instruction) return on_sync(block, step);
  on_work(block, step.pipe, step.site);
  const simt::Function* const threads = simt::Function::from(step.instruction.get());
  if (threads == nullptr || !threads->is_whole_kernel()) block.last_instruction = step.site;
  if (step.instruction->is_vector_function() && step.origin == Origin::user) on_function(step);
}

void Census::on_function(const Step& step) {
  const isa::VectorFunction& function = *isa::VectorFunction::from(step.instruction.get());
  std::vector<const void*> loops;
  auto mark = function.marks().begin();
  for (std::uint32_t number = 0; number < function.ops().size(); ++number) {
    for (; mark != function.marks().end() && mark->op == number; ++mark) {
      if (mark->kind == isa::LoopMark::Kind::begin) loops.push_back(mark->caller);
      if (mark->kind == isa::LoopMark::Kind::end) loops.pop_back();
    }
    const isa::RegisterOp& op = function.ops()[number];
    if (!isa::is_barrier(op)) continue;
    Call& call = calls_[call_for({.site = site_within(step.site, op.caller),
                                  .earlier = isa::barrier_earlier(op),
                                  .later = isa::barrier_later(op),
                                  .caller = op.caller,
                                  .precedes_work = true})];
    if (!call.loops.empty()) continue;
    for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop)
      call.loops.push_back(site_within(step.site, *loop));
  }
}

bool Census::pair(Block& block, const Step& step, std::size_t call) {
  const bool is_set = step.sync.kind == SyncKind::set_flag;
  if (is_set ? step.lead > 0 : step.lead < 0) {
    block.open[step] = {call, block.work, step.index};
    return false;
  }
  const Open other = block.open[step];
  links_.insert(std::minmax(call, other.call));
  const std::size_t wait = is_set ? other.call : call;
  if (wait != kLibrary && (is_set || other.work != block.work)) calls_[wait].split = true;
  return step.index != other.step + 1;
}

void Census::on_flag(Block& block, const Step& step, std::size_t call) {
  const isa::Sync& sync = step.sync;
  Use& use = block.uses[{flag_index(sync), sync.to()}];
  use.held |= pair(block, step, call);
  use.calls.insert(call);
  if (sync.kind == SyncKind::wait_flag) {
    use.waiter_work = block.work_of[sync.to()];
  } else if (use.sets++ == 0) {
    use.primed_early = block.work_of[sync.from()] == 0;
  } else {
    calls_[call].reopens = true;
  }
}

void Census::on_sync(Block& block, const Step& step) {
  const isa::Sync& sync = step.sync;
  if (sync.kind == SyncKind::set_flag) used_flags_.add(step);
  if (sync.kind == SyncKind::barrier_all) block.last_instruction = 0;
  if (step.origin == Origin::automatic) {
    automatic_.insert(automatic_key(sync, step.site));
    return;
  }
  const bool in_sync_all = step.origin == Origin::library && step.library_call == std::string_view("SyncAll");
  const bool is_flag = sync.kind == SyncKind::set_flag || sync.kind == SyncKind::wait_flag;
  if (step.origin == Origin::library && !in_sync_all) {
    work_sites_.insert(step.site);
    if (is_flag) pair(block, step, kLibrary);
    return;
  }

  const std::size_t number = call_for({.site = step.site, .sync = sync, .in_sync_all = in_sync_all});
  Call& call = calls_[number];
  call.follows_work = call.follows_work || block.work_of[sync.pipe] != 0;
  call.after_scalar_read = call.after_scalar_read || block.scalar_read_since_work[sync.to()];
  if (sync.kind == SyncKind::barrier_all && !in_sync_all) {
    for (const std::size_t earlier : std::exchange(block.trailing, {})) calls_[earlier].precedes_work = true;
  }
  block.trailing.insert(number);

  if (is_flag) on_flag(block, step, number);
  if (sync.kind == SyncKind::lock) block.locks[sync.id] = number;
  if (sync.kind == SyncKind::unlock) links_.emplace(block.locks[sync.id], number);
  if ((sync.kind == SyncKind::cross_set || sync.kind == SyncKind::cross_wait) && !in_sync_all) {
    links_.emplace(cross_core_calls_.try_emplace(sync.id % isa::kCrossCoreIds, number).first->second, number);
  }
}

std::vector<SyncGroup> Census::units(SourceMap& sources) const {
  // A function that only synchronises is a wrapper, and the user's statement is the call of it.
  std::set<std::string> working;
  for (const Site site : work_sites_) {
    for (const Location& frame : sources.locate(site)) working.insert(function_of(frame));
  }

  const std::size_t library = calls_.size();
  boost::disjoint_sets_with_storage<> together(calls_.size() + 1);
  for (const auto& [a, b] : links_) together.union_set(std::min(a, library), std::min(b, library));
  std::vector<std::pair<std::string, std::size_t>> statements;  // of each call, with its depth
  std::map<std::string, std::size_t> first_at;
  for (std::size_t number = 0; number < calls_.size(); ++number) {
    const Call& call = calls_[number];
    const std::vector<Location>& frames = sources.locate(call.site);
    if (frames.empty()) together.union_set(number, library);
    std::size_t depth = 0;
    while (call.caller == nullptr && depth + 1 < frames.size() &&
           !working.contains(function_of(frames[depth])))
      ++depth;
    const std::string line =
        frames.empty() ? "" : fmt::format("{}:{}", frames[depth].file, frames[depth].line);
    const std::string what =
        call.in_sync_all
            ? "SyncAll"
            : fmt::format("{} {} {} {} {}", static_cast<int>(call.sync.kind), name(call.sync.pipe),
                          call.sync.kind == SyncKind::lock ? "" : name(call.sync.peer),
                          isa::name(call.earlier), isa::name(call.later));
    statements.emplace_back(line + what, depth);
    together.union_set(number, first_at.try_emplace(depth > 0 ? line : line + what, number).first->second);
  }

  std::vector<SyncGroup> units;
  std::map<std::size_t, std::size_t> unit_of;
  std::map<std::string, std::size_t> place_in_unit;
  for (std::size_t number = 0; number < calls_.size(); ++number) {
    if (sources.locate(calls_[number].site).empty()) continue;
    const std::size_t root = together.find_set(number);
    const auto [unit, is_new] = unit_of.try_emplace(root, units.size());
    if (is_new) units.push_back({{}, root == together.find_set(library)});
    std::vector<SyncGroup::Written>& written = units[unit->second].written;
    const auto [place, first] = place_in_unit.try_emplace(statements[number].first, written.size());
    if (first) written.push_back({{}, statements[number].second});
    written[place->second].calls.push_back(calls_[number]);
  }
  return units;
}

}  // namespace ascsim::advise
