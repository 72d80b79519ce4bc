#include "models/chip.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <systemc>
#include <vector>

#include "models/core/deadlock.h"
#include "models/core/vector_core.h"
#include "models/memory/address_space.h"

// SystemC's own main() wants this; the user's program has the real one.
extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

namespace ascsim {

class Chip::Top final : public sc_core::sc_module, private BlockSource {
 public:
  Top(const sc_core::sc_module_name& name, const ChipSpec& spec, Observers& observers,
      std::optional<std::uint64_t> jitter)
      : sc_module(name),
        context_{spec, observers, Jitter(jitter)},
        gm_("gm", context_),
        vector_timing_(spec),
        cross_core_("cross_core", context_) {
    BlockSource& blocks = *this;
    for (std::uint32_t i = 0; i < spec.cores; ++i) {
      const std::string core_name = fmt::format("core{}", i);
      cores_.push_back(std::make_unique<VectorCore>(core_name.c_str(), i, context_, gm_, vector_timing_,
                                                    cross_core_, blocks));
    }
  }

  LaunchResult launch(const LaunchInfo& launch, const std::function<void()>& kernel, Cycles max_cycles) {
    context_.launch = launch;
    context_.max_cycles = max_cycles;
    context_.origin = sc_core::sc_time_stamp().value();
    kernel_ = &kernel;
    ended_ = 0;
    last_end_ = 0;
    gm_.begin_launch();
    cross_core_.begin_launch();
    context_.observer.on_launch_begin(launch);

    started_ = std::min<std::uint32_t>(launch.blocks, context_.spec.cores);
    for (std::uint32_t i = 0; i < started_; ++i) cores_[i]->scalar.start(i);
    const Cycles limit = std::min(max_cycles, Cycles{1} << 60) + 1;
    sc_core::sc_start(sc_core::sc_time::from_value(limit), sc_core::SC_EXIT_ON_STARVATION);
    context_.backlog.settle();

    LaunchResult result = so_far();
    if (!result.finished && !abandoned_) {
      if (sc_core::sc_pending_activity()) {
        result.cycles = max_cycles;
        FaultSink::active->report(over_limit(max_cycles));
      } else {
        FaultSink::active->report(explain_deadlock(cores_, cross_core_, context_));
      }
    }
    context_.observer.on_launch_end(result);
    return result;
  }

  LaunchResult so_far() const {
    const bool finished = ended_ == context_.launch.blocks;
    Cycles cycles = finished ? last_end_ : context_.now();
    for (const auto& core : cores_) {
      if (core->scalar.in_block())
        cycles = std::min(std::max(cycles, core->scalar.time()), context_.max_cycles);
    }
    const ChipSpec& spec = context_.spec;
    const double overhead =
        spec.launch_us + spec.launch_us_per_core * std::min(context_.launch.blocks, spec.cores);
    return {finished, cycles, spec.microseconds(static_cast<double>(cycles)) + overhead, gm_.traffic()};
  }

  [[noreturn]] void abandon() {
    abandoned_ = true;
    static_cast<ScalarUnit&>(*isa::Issuer::running).abandon();
  }

 private:
  void run_kernel() override {
    // An exception that left this thread would lose its type.
    std::string what;
    try {
      return (*kernel_)();
    } catch (const std::exception& exception) {
      what = exception.what();
    }
    FaultSink::active->report(
        {.kind = Kind::crash,
         .site = context_.launch.site,
         .message = fmt::format("{} threw an exception: {}", context_.launch.kernel, what),
         .fatal = true});
    abandon();
  }

  std::optional<std::uint32_t> next_block(Cycles time) override {
    ++ended_;
    last_end_ = std::max(last_end_, time);
    return started_ < context_.launch.blocks ? std::optional(started_++) : std::nullopt;
  }

  Finding over_limit(Cycles max_cycles) const {
    const auto core = std::ranges::find_if(cores_, [](const auto& each) { return each->scalar.in_block(); });
    const Site site = core == cores_.end() ? 0 : (*core)->scalar.last_site();
    return {
        .kind = Kind::limit,
        .site = site != 0 ? site : context_.launch.site,
        .message = fmt::format("{} was still running after {} cycles", context_.launch.kernel, max_cycles),
        .fix = "if it is not stuck in a loop, raise --max-cycles",
        .fatal = true};
  }

  RunContext context_;
  GlobalMemory gm_;
  VectorTiming vector_timing_;
  CrossCoreUnit cross_core_;
  std::vector<std::unique_ptr<VectorCore>> cores_;
  const std::function<void()>* kernel_ = nullptr;
  std::uint32_t started_ = 0;
  std::uint32_t ended_ = 0;
  Cycles last_end_ = 0;
  bool abandoned_ = false;
};

Chip::Chip(const ChipSpec& spec, Observers& observers, std::optional<std::uint64_t> jitter) {
  // Room for the checker and the reports too, which have no way to go on without it.
  constexpr std::uint64_t kWorkingBytes = 192 << 20;
  const std::string advice = isa::address_space_advice(
      spec.cores * (ScalarUnit::kStackBytes + 4ULL * spec.ub.bytes) + kWorkingBytes);
  if (!advice.empty())
    stop(Kind::limit, fmt::format("there is no address space for the {} cores of the chip", spec.cores),
         advice);
  // A context takes no modules once it has run. Old ones stay allocated: their threads may be in a kernel.
  sc_core::sc_default_global_context = sc_core::sc_curr_simcontext = new sc_core::sc_simcontext;
  sc_core::sc_report_handler::set_actions(sc_core::SC_ID_NO_SC_START_ACTIVITY_, sc_core::SC_DO_NOTHING);
  top_ = std::make_unique<Top>("chip", spec, observers, jitter);
}

Chip::~Chip() = default;

LaunchResult Chip::launch(const LaunchInfo& launch, const std::function<void()>& kernel, Cycles max_cycles) {
  return top_->launch(launch, kernel, max_cycles);
}

void Chip::abandon() { top_->abandon(); }
LaunchResult Chip::so_far() const { return top_->so_far(); }

}  // namespace ascsim
