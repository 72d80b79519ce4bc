#include "sim/runtime/program_run.h"

#include <fmt/core.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <utility>

#include "sim/check/policy.h"
#include "sim/runtime/signals.h"
#include "traces/silencing.h"

namespace ascsim {
namespace {

/// Not spdlog's default logger, which the user's program may have its own plans for.
spdlog::logger& log() {
  static auto* const logger = [] {
    auto* made = new spdlog::logger("ascsim", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    const char* level = std::getenv("ASCSIM_LOG");
    made->set_pattern("ascsim: %l: %v");
    made->set_level(level != nullptr ? spdlog::level::from_str(level) : spdlog::level::warn);
    return made;
  }();
  return *logger;
}

[[noreturn]] void exit_now(int status) {
  std::cout.flush();
  std::fflush(nullptr);
  _exit(status);
}

}  // namespace

ChipSpec choose_chip(const RunOptions& options, Arch arch) {
  const std::string soc = options.soc.empty() ? default_soc(arch) : options.soc;
  ChipSpec chip = options.chip_file.empty() ? load_soc(soc) : load_chip_file(options.chip_file, soc);
  if (chip.arch != arch) {
    throw ChipError(fmt::format("{} is a {} chip, but the program was compiled for {}", chip.soc,
                                name(chip.arch), name(arch)));
  }
  return chip;
}

ProgramRun::ProgramRun(RunOptions options, Arch arch)
    : options_(std::move(options)),
      process_(getpid()),
      device_(choose_chip(options_, arch),
              {options_.check, options_.jitter, options_.max_cycles, [this] { quit(); }}),
      record_(options_.output, device_.spec(), sources_) {
  check::policy.silenced = [this](Site site) { return traces::is_silenced(Kind::race, site, sources_); };
  device_.observers().add(record_.observer());
  if (options_.advise) {
    advisor_ = std::make_unique<advise::Advisor>(sources_);
    device_.observers().add(advisor_->observer());
  }
  log().info("simulating {} with {} vector cores", device_.spec().soc, device_.spec().cores);
}

ProgramRun& ProgramRun::start(Arch arch) {
  try {
    if (current_ == nullptr) {
      current_ =
          new ProgramRun(options_from_environment(), arch);  // it outlives the program's static objects
      install_signal_handlers();
      std::atexit([] {
        if (current_->finish()) exit_now(kErrorStatus);
      });
    }
    if (current_->device_.spec().arch != arch)
      throw ChipError("parts of the program were compiled for different architectures");
  } catch (const std::exception& problem) {
    log().error(problem.what());
    exit_now(kUsageStatus);
  }
  return *current_;
}

void ProgramRun::launch(const LaunchInfo& launch, const std::function<void()>& kernel) {
  const std::lock_guard one_at_a_time(launching_);
  if (advisor_) advisor_->before_launch([&] { return replay(launch, kernel); });
  const Watchdog watchdog;
  const LaunchResult result = device_.launch(launch, kernel);
  if (advisor_) advisor_->after_launch();
  log().debug("{} ran {} blocks in {} cycles", launch.kernel, launch.blocks, result.cycles);
  elapsed_us_ += result.task_duration_us;
  if (!result.finished) quit();
}

advise::Replay ProgramRun::replay(const LaunchInfo& launch, const std::function<void()>& kernel) {
  device_.observers().remove(record_.observer());
  device_.observers().remove(advisor_->observer());
  device_.findings() = {};
  const LaunchResult result = device_.launch(launch, kernel);
  return {result, device_.findings().all()};
}

void ProgramRun::add_advice() {
  // Taken out, so that a Ctrl-C during the replays writes the report without them.
  const std::unique_ptr<advise::Advisor> advisor = std::move(advisor_);
  try {
    if (advisor) advisor->advise(device_.findings(), record_);
  } catch (const std::exception& problem) {
    device_.findings().add({.kind = Kind::limit,
                            .severity = Severity::warning,
                            .message = fmt::format("no advice: {}", problem.what())});
  }
}

bool ProgramRun::finish() {
  if (getpid() != process_ || finished_) return false;
  isa::Issuer::running = nullptr;
  set_stack_base(nullptr);
  device_.cut_short();
  // What the program printed comes before the summary.
  std::cout.flush();
  std::fflush(stdout);
  add_advice();
  finished_ = true;
  try {
    return record_.finish(device_.findings());
  } catch (const std::exception& problem) {
    log().error(problem.what());
    exit_now(kUsageStatus);
  }
}

void ProgramRun::quit() {
  finish();
  exit_now(kErrorStatus);
}

}  // namespace ascsim
