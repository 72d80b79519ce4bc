#include "traces/profile/activity.h"

#include <utility>

#include "models/vf/vector_function.h"

namespace ascsim::traces {
namespace {

struct Wording {
  const char* name;
  const char* phrase;
};

constexpr Wording kWordings[kCauseCount - std::size(kAwaitedPipes)] = {
    {"work", "work"},
    {"bank_conflict", "bank conflicts"},
    {"bandwidth", "sharing GM bandwidth"},
    {"local_mem_bar", "LocalMemBar"},
    {"barrier", "at a barrier"},
    {"mutex", "waiting for a mutex"},
    {"other_cores", "waiting for other cores"},
    {"full_queue", "at a full queue"},
    {"not_issued", "nothing issued yet"},
    {"finished", "finished"},
};

/// A wait for a pipe has none.
Wording wording_of(Cause cause) {
  const auto place = static_cast<std::size_t>(cause);
  return cause < Cause::wait_s     ? kWordings[place]
         : cause >= Cause::barrier ? kWordings[place - std::size(kAwaitedPipes)]
                                   : Wording{"", ""};
}

Cause cause_of(const Step& step) {
  if (step.instruction) return Cause::work;
  switch (step.sync.kind) {
    case isa::SyncKind::wait_flag: return wait_for(step.sync.from());
    case isa::SyncKind::lock: return Cause::mutex;
    case isa::SyncKind::cross_wait: return Cause::other_cores;
    case isa::SyncKind::barrier:
    case isa::SyncKind::barrier_all: return Cause::barrier;
    // A set waits only for earlier work on its own pipe, and the scalar unit has none in flight.
    default: return step.pipe == Pipe::s ? Cause::work : Cause::barrier;
  }
}

std::string name_of(const Step& step) {
  if (!step.instruction) return describe(step.sync);
  // Most VFs are called directly, so the name of the call that can launch one would mislead.
  const isa::Definition& definition = step.instruction->definition();
  return isa::VectorFunction::from(step.instruction.get()) != nullptr ? definition.mnemonic : definition.api;
}

}  // namespace

std::optional<Pipe> awaited(Cause cause) {
  const std::size_t slot = static_cast<std::size_t>(cause) - static_cast<std::size_t>(Cause::wait_s);
  return slot < std::size(kAwaitedPipes) ? std::optional(kAwaitedPipes[slot]) : std::nullopt;
}

std::string name(Cause cause) {
  const std::optional<Pipe> pipe = awaited(cause);
  return pipe ? std::string("wait_") + name(*pipe) : wording_of(cause).name;
}

std::string phrase(Cause cause) {
  const std::optional<Pipe> pipe = awaited(cause);
  return pipe ? std::string("waiting for ") + name(*pipe) : wording_of(cause).phrase;
}

ActivityTable::ActivityTable()
    : all_{Activity{.name = "scalar code"}}, recent_ops_(kRecentOps), recent_steps_(kRecentSteps) {}

ActivityId ActivityTable::add(Activity activity) {
  if (first_at_site_.size() <= activity.site) first_at_site_.resize(activity.site + 1);
  activity.next_at_site = std::exchange(first_at_site_[activity.site], size());
  all_.push_back(std::move(activity));
  return size() - 1;
}

ActivityId ActivityTable::find_step(const Step& step, Pipe pipe) {
  const void* const identity = step.instruction ? &step.instruction->definition() : nullptr;
  for (ActivityId id = first_at(step.site); id != 0; id = all_[id].next_at_site) {
    const Activity& known = all_[id];
    if (known.identity == identity && known.origin == step.origin && known.pipe == pipe &&
        same(known.sync, step.sync))
      return id;
  }
  return add({.site = step.site,
              .identity = identity,
              .sync = step.sync,
              .origin = step.origin,
              .pipe = pipe,
              .cause = cause_of(step),
              .definition = step.instruction ? &step.instruction->definition() : nullptr,
              .library_call = step.library_call,
              .name = name_of(step)});
}

ActivityId ActivityTable::of_scalar(Site site, const char* what, Cause cause, std::uint32_t block) {
  const Pipe pipe = as_reported(Pipe::s, block);
  for (ActivityId id = first_at(site); id != 0; id = all_[id].next_at_site) {
    if (all_[id].identity == what && all_[id].scalar_pipe() == pipe) return id;
  }
  return add({.site = site, .identity = what, .pipe = pipe, .cause = cause, .name = what});
}

ActivityId ActivityTable::find_op(ActivityId function, const isa::RegisterOp& op) {
  const Site site = op.caller != nullptr ? site_within(all_[function].site, op.caller) : all_[function].site;
  for (ActivityId id = first_at(site); id != 0; id = all_[id].next_at_site) {
    if (all_[id].identity == op.definition && all_[id].function == function) return id;
  }
  return add({.site = site,
              .identity = op.definition,
              .pipe = Pipe::v,
              .cause = isa::is_barrier(op) ? Cause::local_mem_bar : Cause::work,
              .function = function,
              .definition = op.definition,
              .name = op.definition->api});
}

}  // namespace ascsim::traces
