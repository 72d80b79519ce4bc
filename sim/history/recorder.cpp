#include "sim/history/recorder.h"

#include <cstring>
#include <utility>

#include "models/machine/chip_spec.h"
#include "models/memory/gm_space.h"

namespace ascsim::history {
namespace {

constexpr std::size_t kScalarReadsKept = 3;

}  // namespace

std::uint8_t* gm_bytes(Range bytes) {
  const auto* allocation = isa::GmSpace::current().allocation_near(bytes.begin);
  const bool usable = allocation != nullptr && allocation->open && allocation->with_padding().covers(bytes);
  return usable ? allocation->at(bytes.begin) : nullptr;
}

void Recorder::on_launch_begin(const LaunchInfo& launch) {
  launch_ = launch;
  recording_ = true;
  Environment::current->keeper = this;
}

void Recorder::end_recording() {
  if (std::exchange(recording_, false)) Environment::current->keeper = nullptr;
  executing_.reset();
  cores_.clear();
  gm_.clear();
  scalars_.clear();
}

void Recorder::on_launch_end(const LaunchResult& /*result*/) {
  if (recording_) conclude();
  end_recording();
}

void Recorder::on_block_begin(Place place, Cycles /*time*/) { cores_.erase(place.core); }

bool Recorder::has_constant_scalar(Site site) const {
  const auto found = scalars_.find(site);
  return found != scalars_.end() && found->second.reads_varied && !found->second.varied;
}

std::uint64_t Recorder::call_of(Core& core, const char* library_call, Site site) {
  const Site call_site = library_call != nullptr ? site_of({outside_caller(site)}) : 0;
  if (std::exchange(core.call_site, call_site) != call_site || library_call == nullptr) core.call = ++calls_;
  return core.call;
}

void Recorder::on_issue(Place place, const Step& step) {
  if (!recording_ || !step.instruction || step.instruction->is_simt()) return;
  Core& core = cores_[place.core];
  core.reading = false;
  Issued& issued = core.issued[step.index] = {call_of(core, step.library_call, step.site)};
  const auto scalar = step.instruction->scalar_operand();
  if (scalar || step.instruction->is_vector_function()) issued.scalar_reads = core.scalar_reads;
  if (!scalar) return;
  std::vector<std::uint8_t> read;
  for (const NodeRef& node : core.scalar_reads) {
    for (const Slice& slice : node->reads) read.insert(read.end(), slice.data.begin(), slice.data.end());
  }
  const auto known = scalars_.try_emplace(step.site, Scalars{scalar->bits, read}).first;
  known->second.reads_varied |= known->second.first_read != read;
  known->second.varied |= known->second.first != scalar->bits;
}

Writers& Recorder::writers_of(Place place, Space space) {
  if (space == Space::gm) return gm_;
  const Home home = Layout{Environment::current->chip.cores, launch_.mix}.home_of(place, space);
  return cores_[home.place.core].memories[home.space];
}

void Recorder::add_slice(Node& node, const isa::Access& access, DType type, Range run,
                         const std::uint8_t* local) {
  if (access.space == Space::ub)
    run.end = std::min<std::uint64_t>(run.end, Environment::current->chip.ub.bytes);
  const std::uint8_t* const bytes = access.space == Space::gm ? gm_bytes(run) : local + run.begin;
  if (bytes == nullptr || run.begin >= run.end) return;
  node.reads.push_back({access.operand,
                        access.space,
                        type,
                        run,
                        {bytes, bytes + run.size()},
                        writers_of(node.place, access.space).within(run)});
}

void Recorder::before_execute(Place place, const Step& step, const isa::Memory& memory) {
  if (!recording_) return;
  Core& core = cores_[place.core];
  const isa::Instruction& instruction = *step.instruction;
  Issued issued = std::move(core.issued.extract(step.index).mapped());
  Node& node = *(executing_ = std::make_shared<Node>(live_bytes_));
  node.place = place;
  node.site = step.site;
  node.start = step.start;
  node.end = step.end;
  node.api = instruction.definition().api;
  node.library_call = step.origin == Origin::library ? step.library_call : nullptr;
  node.call = issued.call;
  node.scalar_reads = std::move(issued.scalar_reads);
  node.results = *memory.results;
  node.results_writer = core.results_writer;
  for (const isa::Access& access : instruction.footprint()) {
    if (access.mode == Mode::write) continue;
    access.region.for_each_run([&](Range run) {
      add_slice(node, access, instruction.type_of(access), run, (*memory.local)[access.space]);
    });
  }
  node.weigh();
}

void Recorder::note_write(const NodeRef& node, const isa::Access& access, DType type, bool& wanted) {
  access.region.for_each_run([&](Range run) {
    writers_of(node->place, access.space).assign({run, node, access.space});
    if (access.space == Space::gm) wanted |= on_store(node, run, type);
  });
}

void Recorder::after_execute(Place place, const Step& step, const isa::Memory& memory) {
  if (!recording_) return;
  bool wanted = false;
  bool writes = false;
  for (const isa::Access& access : step.instruction->footprint()) {
    if (access.mode == Mode::read) continue;
    writes = true;
    note_write(executing_, access, step.instruction->type(), wanted);
  }
  if (!writes || std::memcmp(&executing_->results, memory.results, sizeof(isa::VectorResults)) != 0) {
    cores_[place.core].results_writer = executing_;
    executing_->results_writer.reset();
  }
  if (!wanted && live_bytes_ > (step.instruction->stores_gm() ? 1 : 2) * kBudgetBytes) executing_->forget();
}

void Recorder::keep(std::unique_ptr<isa::Instruction> instruction) {
  if (executing_ && !executing_->forgotten) executing_->instruction = std::move(instruction);
  executing_.reset();
}

/// A thread is followed as scalar code is.
void Recorder::on_thread_access(Place place, const ThreadAccess& access) {
  if (!recording_) return;
  Core& core = cores_[place.core];
  if (std::exchange(core.thread, access.thread) != access.thread) core.scalar_reads.clear();
  const Cycles time = isa::Issuer::running->time();
  on_scalar_access(
      place,
      {{access.space, access.mode(), isa::ScalarPath::pointer, access.bytes}, access.site, 0, time, time});
}

void Recorder::on_scalar_access(Place place, const ScalarEvent& event) {
  if (!recording_) return;
  Core& core = cores_[place.core];
  const isa::Issuer& issuer = *isa::Issuer::running;
  const isa::Access access{
      {event.access.bytes.begin, event.access.bytes.size()}, "", event.access.space, event.access.mode};
  const NodeRef node = std::make_shared<Node>(live_bytes_);
  node->kind = access.mode == Mode::read ? Node::Kind::scalar_read : Node::Kind::scalar_write;
  node->place = place;
  node->site = event.site;
  node->start = event.start;
  node->end = event.end;
  node->api = issuer.threads != nullptr ? "a thread" : "scalar code";
  node->library_call = issuer.library_call;
  node->call = call_of(core, issuer.library_call, event.site);
  if (access.mode != Mode::write) add_slice(*node, access, DType::none, event.access.bytes, issuer.state.ub);
  if (access.mode == Mode::read) {
    if (!std::exchange(core.reading, true)) core.scalar_reads.clear();
    if (core.scalar_reads.size() == kScalarReadsKept) core.scalar_reads.erase(core.scalar_reads.begin());
    if (!node->reads.empty()) core.scalar_reads.push_back(node);
    return node->weigh();
  }
  core.reading = false;
  node->scalar_reads = core.scalar_reads;
  node->results_writer = core.results_writer;
  node->weigh();
  bool wanted = false;
  note_write(node, access, DType::none, wanted);
  if (!wanted && live_bytes_ > (access.space == Space::gm ? 1 : 2) * kBudgetBytes) node->forget();
}

}  // namespace ascsim::history
