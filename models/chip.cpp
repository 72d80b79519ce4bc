#include "models/chip.h"

#include <fmt/core.h>

#include <algorithm>
#include <systemc>
#include <utility>
#include <vector>

#include "models/core/core.h"
#include "models/core/deadlock.h"
#include "models/memory/address_space.h"
#include "models/memory/global_memory.h"

namespace ascsim {
namespace {

/// SystemC works on whichever context two globals name.
class InContext {
 public:
  explicit InContext(sc_core::sc_simcontext* context)
      : current_(std::exchange(sc_core::sc_curr_simcontext, context)),
        default_(std::exchange(sc_core::sc_default_global_context, context)) {}
  ~InContext() {
    sc_core::sc_curr_simcontext = current_;
    sc_core::sc_default_global_context = default_;
  }
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;

 private:
  sc_core::sc_simcontext* current_;
  sc_core::sc_simcontext* default_;
};

}  // namespace

class Chip::Top final : public sc_core::sc_module {
 public:
  Top(const sc_core::sc_module_name& name, Environment& environment, Observers& observers,
      const ModelOptions& options)
      : sc_module(name),
        gm_("gm", environment.chip, isa::GmSpace::make()),
        context_(environment, observers, options),
        dispatcher_("dispatcher", context_),
        cross_core_("cross_core", context_),
        caches_(options.caches) {
    environment.gm = &gm_.bytes();
  }

  void elaborate() {
    if (!cores_.empty()) return;
    // Room for the checker and the reports too, which have no way to go on without it.
    constexpr std::uint64_t kWorkingBytes = 192 << 20;
    const ChipSpec& spec = context_.spec;
    const std::string advice = isa::address_space_advice(
        spec.all_cores() * (ScalarUnit::kStackBytes + 4ULL * spec.ub.bytes) + kWorkingBytes);
    if (!advice.empty())
      stop(Kind::limit,
           fmt::format("there is no address space for the {} cores of the chip", spec.all_cores()), advice);
    sc_core::sc_report_handler::set_actions(sc_core::SC_ID_NO_SC_START_ACTIVITY_, sc_core::SC_DO_NOTHING);
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
  }

  LaunchResult launch(const LaunchInfo& launch, const std::function<void()>& kernel) {
    if (context_.spec.room_for(launch.mix) == 0)
      stop(Kind::bad_argument,
           fmt::format("{} needs a cube core, and a chip with one vector core has none", launch.kernel));
    elaborate();
    gm_.begin_launch(caches_);
    cross_core_.begin_launch(launch);
    launching = true;
    dispatcher_.start(launch, kernel);
    const Cycles limit = std::min(context_.max_cycles, context_.cycles_left()) + 1;
    sc_core::sc_start(context_.duration(limit), sc_core::SC_EXIT_ON_STARVATION);
    context_.backlog.settle();

    LaunchResult result = so_far();
    if (!result.finished && !dispatcher_.abandoned()) {
      if (sc_core::sc_pending_activity()) {
        result.cycles = context_.max_cycles;
        report(over_limit());
      } else {
        report(explain_deadlock(cores_, cross_core_, context_));
      }
    }
    context_.observer.on_launch_end(result);
    launching = false;
    if (!result.finished) {
      for (const auto& core : cores_) core->drop();
      run_delta_cycles();
    }
    gm_.bytes().end_launch();
    return result;
  }

  LaunchResult so_far() const {
    const bool finished = dispatcher_.finished();
    Cycles cycles = finished ? dispatcher_.last_end() : context_.now();
    for (const auto& core : cores_) {
      if (core->scalar.in_block())
        cycles = std::min(std::max(cycles, core->scalar.time()), context_.max_cycles);
    }
    const ChipSpec& spec = context_.spec;
    const std::uint32_t cores = std::min(context_.launch.blocks, spec.room_for(context_.launch.mix));
    return {finished,
            cycles,
            spec.microseconds(as_double(cycles)) + spec.launch_us + spec.launch_us_per_core * cores,
            gm_.traffic(),
            {context_.cold_start.warm_share(), gm_.l2().inherited_share()},
            context_.costs.assumptions(as_double(cycles) * cores)};
  }

  void host_wrote(Range bytes) { gm_.l2().evict(bytes); }

  void rewind_caches() {
    context_.cold_start.rewind();
    if (gm_.l2().inherited_share().value_or(0) < 0.5) gm_.l2().clear();
  }

  void cut_short() {
    if (std::exchange(launching, false)) context_.observer.on_launch_end(so_far());
  }

  /// SystemC frees the stack of a thread only if it has returned.
  void end_threads() {
    for (const auto& core : cores_) core->scalar.quit();
    run_delta_cycles();
  }

  const StoreAudit& audit() const { return context_.audit; }

  bool launching = false;

 private:
  /// A program that launches nothing pays for no cores.
  void before_end_of_elaboration() override {
    for (std::uint32_t i = 0; i < context_.spec.all_cores(); ++i) {
      cores_.push_back(std::make_unique<Core>(fmt::format("core{}", i).c_str(), context_, i));
      cores_.back()->bind(dispatcher_, cross_core_, gm_.socket);
      if (i < context_.spec.cores) continue;
      const std::size_t first = std::size_t{2} * (i - context_.spec.cores);
      cores_.back()->pair_with(*cores_[first], Space::ub);
      cores_.back()->pair_with(*cores_[first + 1], Space::second_ub);
    }
  }

  void run_delta_cycles() {
    while (!cores_.empty() && sc_core::sc_pending_activity_at_current_time())
      sc_core::sc_start(sc_core::SC_ZERO_TIME);
  }

  Finding over_limit() const {
    const auto core = std::ranges::find_if(cores_, [](const auto& each) { return each->scalar.in_block(); });
    const Site site = core == cores_.end() ? 0 : (*core)->scalar.last_site();
    return {.kind = Kind::limit,
            .site = site != 0 ? site : context_.launch.site,
            .message = fmt::format("{} was still running after {} cycles", context_.launch.kernel,
                                   context_.max_cycles),
            .fix = "if it is not stuck in a loop, raise --max-cycles",
            .fatal = true};
  }

  GlobalMemory gm_;
  RunContext context_;
  Dispatcher dispatcher_;
  CrossCoreUnit cross_core_;
  const Caches caches_;
  std::vector<std::unique_ptr<Core>> cores_;
};

Chip::Chip(Environment& environment, Observers& observers, const ModelOptions& options)
    : simulator_(std::make_unique<sc_core::sc_simcontext>()) {
  const InContext in(simulator_.get());
  top_ = std::make_unique<Top>("chip", environment, observers, options);
}

Chip::~Chip() {
  const InContext in(simulator_.get());
  top_->end_threads();
  top_.reset();
  simulator_.reset();
}

LaunchResult Chip::launch(const LaunchInfo& launch, const std::function<void()>& kernel) {
  const InContext in(simulator_.get());
  return top_->launch(launch, kernel);
}

void Chip::elaborate() {
  const InContext in(simulator_.get());
  top_->elaborate();
}

void Chip::host_wrote(Range bytes) { top_->host_wrote(bytes); }
void Chip::rewind_caches() { top_->rewind_caches(); }
const StoreAudit& Chip::audit() const { return top_->audit(); }
bool Chip::launching() const { return top_->launching; }
void Chip::cut_short() { top_->cut_short(); }

}  // namespace ascsim
