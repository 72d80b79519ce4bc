#include "sim/process/program_run.h"

#include <fmt/core.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <utility>

#include "models/exec/store_audit.h"
#include "sim/acl/state.h"
#include "sim/check/bounds/retrace.h"
#include "sim/check/checker.h"
#include "sim/history/non_finite.h"
#include "sim/process/built_units.h"
#include "sim/process/exits.h"
#include "sim/process/fork_replayer.h"
#include "sim/process/second_look.h"
#include "sim/process/signals.h"
#include "traces/files/run_files.h"
#include "traces/findings/silencing.h"
#include "traces/terminal.h"
#include "traces/text.h"

namespace ascsim {
namespace {

using traces::ProgramEnd;
using How = ProgramEnd::How;
using To = traces::RunRecord::To;

/// How long a program that ends waits for the launch of another of its threads.
constexpr std::chrono::seconds kLaunchPatience{2};

thread_local bool inside_launch = false;
thread_local bool holds_the_chip = false;  // and is not merely waiting for its turn
thread_local bool inside_finish = false;
/// Held across a fork of the program's own.
thread_local acl::Lock* acl_for_fork = nullptr;
/// This thread has called `finish`, and keeps the right to launch.
thread_local bool has_taken_over = false;

class Raised {
 public:
  explicit Raised(bool& flag) : flag_(flag) { flag_ = true; }
  ~Raised() { flag_ = false; }
  Raised(const Raised&) = delete;
  Raised& operator=(const Raised&) = delete;

 private:
  bool& flag_;
};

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

Finding limit(Severity severity, std::string message, std::string fix = "") {
  return {.kind = Kind::limit, .severity = severity, .message = std::move(message), .fix = std::move(fix)};
}

/// Findings with no site are told apart by their words.
void add(FindingLog& log, Finding finding) {
  const std::uint64_t variant = std::hash<std::string>()(finding.message);
  log.add(std::move(finding), variant);
}

}  // namespace

ChipSpec choose_chip(const RunOptions& options, Arch arch) {
  const bool as_built = options.soc.empty() && options.chip_file.empty() && !built_soc().empty();
  ChipSpec chip = as_built ? load_soc(built_soc()) : chip_of(options, arch);
  if (chip.arch != arch) {
    throw ChipError(fmt::format("{} is a {} chip, but the program was compiled for {}", chip.soc,
                                name(chip.arch), name(arch)));
  }
  return chip;
}

ProgramRun::ProgramRun(RunOptions options, Arch arch)
    : options_(std::move(options)),
      process_(getpid()),
      simulation_(choose_chip(options_, arch), {options_.check, options_.model, [this] { quit(); }}),
      record_(options_.output, simulation_.spec(), sources_) {
  if (options_.check)
    simulation_.checker()->policy().silenced = [this](Site site) {
      return traces::is_silenced(Kind::race, site, sources_);
    };
  add_observers();
  log().info("simulating {} with {} vector cores", simulation_.spec().soc, simulation_.spec().cores);
}

void ProgramRun::add_observers() {
  simulation_.observers().add(record_.observer());
  if (options_.advise) {
    advisor_ = std::make_unique<advise::Advisor>(sources_, std::make_unique<advise::ForkReplayer>());
    simulation_.observers().add(advisor_->observer());
  }
  if (!options_.why.empty())
    simulation_.observers().add(*(historian_ = std::make_unique<history::Historian>(options_.why)));
  if (!options_.watch.lines.empty())
    simulation_.observers().add(
        *(watcher_ = std::make_unique<history::Watcher>(options_.watch, sources_, record_.files())));
}

void ProgramRun::remove_observers() {
  simulation_.observers().remove(record_.observer());
  if (advisor_) simulation_.observers().remove(advisor_->observer());
  if (historian_) simulation_.observers().remove(*historian_);
  if (watcher_) simulation_.observers().remove(*watcher_);
}

void ProgramRun::prepare_to_fork(const void* code) {
  simulation_.elaborate();
  sources_.frames_at(static_cast<const char*>(code) + 1);
}

pid_t ProgramRun::fork_run() {
  const Raised own_fork(inside_launch);
  const pid_t child = fork();
  if (child == 0) process_ = getpid();
  return child;
}

void ProgramRun::redirect(const RunOptions& options) {
  remove_observers();
  advisor_.reset();
  historian_.reset();
  watcher_.reset();
  options_.why = options.why;
  options_.watch = options.watch;
  options_.output = options.output;
  options_.advise = options.advise;
  record_ = traces::RunRecord(options_.output, simulation_.spec(), sources_);
  add_observers();
}

ProgramRun& ProgramRun::start(Arch arch) try {
  if (current_ == nullptr) {
    current_ = new ProgramRun(options_from_environment(), arch);  // it outlives the program's static objects
    install_signal_handlers();
    install_exit_handlers();
    pthread_atfork([] { current_->before_fork(); }, [] { current_->after_fork(false); },
                   [] { current_->after_fork(true); });
  }
  if (current_->simulation_.spec().arch != arch)
    throw ChipError("parts of the program were compiled for different architectures");
  return *current_;
} catch (const std::exception& problem) {
  refuse(problem.what());
}

void ProgramRun::refuse(const std::string& why) {
  try {
    traces::remove_reports(output_folder_in(environment_option_words()));
  } catch (const std::exception&) {
    // `why` is the first thing to put right.
  }
  VerdictSender().send({kUsageStatus, 0, why});
  traces::say(fmt::format("ascsim: error: {}\n", why));
  exit_now(kUsageStatus);
}

void ProgramRun::launch(const LaunchInfo& launch, const std::function<void()>& kernel) {
  while (phase_ != Phase::running && !has_taken_over) pause();  // another thread is ending the process
  {
    const Raised inside(inside_launch);
    std::unique_lock one_at_a_time(launching_, std::defer_lock);
    if (!has_taken_over) one_at_a_time.lock();
    const Raised holding(holds_the_chip);
    if (family_.is_child()) join_family();
    ++launches_;
    if (advisor_) advisor_->before_launch([&] { return replay(launch, kernel); });
    const auto began = std::chrono::steady_clock::now();
    LaunchResult result;
    {
      const Watchdog watchdog;
      result = simulation_.launch(launch, kernel);
    }
    if (advisor_) advisor_->after_launch();
    log().debug("{} ran {} blocks in {} cycles", launch.kernel, launch.blocks, result.cycles);
    elapsed_us_ += result.task_duration_us;
    cycles_ += result.cycles;
    const auto took = std::chrono::steady_clock::now() - began;
    if (const std::optional<Site> site = simulation_.doubtful_pointer())
      follow_pointers(launch, kernel, took, *site);
    if (!result.finished) quit();
    if (simulation_.audit().stored_non_finite()) explain_non_finite(launch, kernel, took);
  }
  obey_late_signal();
  // A destructor that runs after the report has been written.
  if (has_taken_over && finish(end_)) exit_now(kErrorStatus);
}

void ProgramRun::follow_pointers(const LaunchInfo& launch, const std::function<void()>& kernel,
                                 std::chrono::duration<double> took, Site doubt) {
  using check::Retrace;
  FindingLog& findings = simulation_.findings();
  const auto fatal = std::ranges::find_if(findings.all(), &Finding::fatal);
  const bool was_stopped = fatal != findings.all().end();
  if (was_stopped && fatal->kind == Kind::limit) return;
  log().debug("replaying {} to follow its pointers", launch.kernel);
  std::vector<Finding> found{Retrace::unfollowed(doubt, "the launch could not be replayed")};
  if (simulation_.audit().can_undo()) {
    found = second_look(simulation_, took, [&] {
              remove_observers();
              return simulation_.retrace(launch, kernel);
            }).value_or(found);
  }
  for (const Finding& finding : found) {
    const bool is_known = std::ranges::any_of(findings.all(), [&](const Finding& each) {
      return each.site == finding.site && each.kind == finding.kind && each.severity == finding.severity;
    });
    if (!is_known && !(was_stopped && finding.kind == Kind::limit)) findings.add(finding);
  }
}

/// A kernel that stores infinities on purpose does so in every launch, so ever fewer of them are replayed.
void ProgramRun::explain_non_finite(const LaunchInfo& launch, const std::function<void()>& kernel,
                                    std::chrono::duration<double> took) {
  constexpr std::uint64_t kAlwaysReplayed = 8;
  FindingLog& findings = simulation_.findings();
  const auto spoils_data = [&](const Finding& each) {
    return each.launch == launches_ - 1 && each.severity == Severity::error;
  };
  const std::uint64_t count = ++non_finite_launches_[launch.kernel];
  if ((count > kAlwaysReplayed && !std::has_single_bit(count)) ||
      std::ranges::any_of(findings.all(), spoils_data))
    return;
  if (!simulation_.audit().can_undo()) {
    return add(findings,
               limit(Severity::advice,
                     launch.kernel +
                         " stores a NaN or an infinity, but changes too much of its own input to be replayed",
                     "--why shows where an element came from"));
  }
  const auto found = second_look(simulation_, took, [&] {
    history::NonFinite observer;
    simulation_.observers().add(observer);
    replay(launch, kernel);
    return observer.findings;
  });
  for (const Finding& finding : found.value_or(std::vector<Finding>())) findings.add(finding);
}

advise::Replay ProgramRun::replay(const LaunchInfo& launch, const std::function<void()>& kernel) {
  remove_observers();
  simulation_.findings() = {};
  const LaunchResult result = simulation_.launch(launch, kernel);
  return {result, simulation_.findings().all()};
}

bool ProgramRun::in_launch() const { return inside_launch && !inside_finish; }
bool ProgramRun::in_kernel() const { return in_launch() && holds_the_chip && simulation_.launching(); }
bool ProgramRun::is_reporting() const { return inside_finish; }
bool ProgramRun::reports() const { return getpid() == process_; }
bool ProgramRun::is_first_process() const { return reports() && !family_.is_child(); }

bool ProgramRun::postpones(int signal) const {
  const Phase phase = phase_;
  if (!reports() || phase == Phase::running) return false;
  if (phase == Phase::waiting && !has_taken_over) pthread_kill(reporter_, signal);
  if (phase == Phase::done) return end_.how != How::exited;
  return !(phase == Phase::waiting && has_taken_over);
}

// A fork from inside a launch or the report is ascsim's own, for a replay.
void ProgramRun::before_fork() {
  if (inside_launch || has_taken_over || !reports()) return;
  // The child gets ACL and the chip at rest.
  acl_for_fork = new acl::Lock;
  launching_.lock();
  family_.before_fork();
}

void ProgramRun::after_fork(bool in_child) {
  if (in_child) reset_signals_after_fork();
  if (acl_for_fork == nullptr) {
    if (in_child) family_.leave();
    return;
  }
  launching_.unlock();
  delete std::exchange(acl_for_fork, nullptr);
  if (!in_child) return;
  process_ = getpid();
  family_.enter_child();
  inherited_launches_ = launches_;
  inherited_counts_.clear();
  for (const Finding& finding : simulation_.findings().all()) inherited_counts_.push_back(finding.count);
  if (!advisor_) return;
  // Not destroyed: its snapshots are the parent's.
  simulation_.observers().remove(advisor_.release()->observer());
}

void ProgramRun::join_family() {
  family_.show_life();
  if (family_.joined()) return;
  family_.join();
  simulation_.observers().remove(record_.observer());
  record_.restart();
  simulation_.observers().add(record_.observer());
}

void ProgramRun::take_over(const ProgramEnd& end) {
  if (has_taken_over) return;
  Phase running = Phase::running;
  if (phase_.compare_exchange_strong(running, Phase::closing)) end_ = end;
  if (!holds_the_chip && !launching_.try_lock_for(kLaunchPatience)) {
    request_stop();
    launching_.lock();
  }
  has_taken_over = true;
  reporter_ = pthread_self();
}

bool ProgramRun::finish(const ProgramEnd& given, bool crashed) {
  if (!reports()) return false;
  if (phase_ == Phase::done) {
    // Only what has happened since calls for a second report.
    const bool news = launches_ != launches_reported_ ||
                      simulation_.findings().all().size() != findings_reported_ ||
                      (given.failed() && !end_.failed());
    if (!has_taken_over || family_.is_child() || !news) return status_ == kErrorStatus;
  }
  const Raised inside(inside_finish);
  take_over(given);
  // A kernel may have been stopped because another thread was ending the program.
  if (given.how != How::stopped) end_ = given;
  if (crashed) end_.site = unwound_site();
  isa::Issuer::running = nullptr;
  set_stack_base(nullptr);
  simulation_.cut_short();
  try {
    status_ = family_.is_child() ? report_as_child(end_) : report(end_);
  } catch (const std::exception& problem) {
    traces::say(fmt::format("ascsim: error: {}\n", problem.what()));
    status_ = kErrorStatus;
  }
  launches_reported_ = launches_;
  findings_reported_ = simulation_.findings().all().size();
  phase_ = Phase::done;
  return status_ == kErrorStatus;
}

int ProgramRun::report(const ProgramEnd& end) {
  const bool at_leisure = end.how == How::exited;
  family_.leave();
  phase_ = end.how == How::killed ? Phase::writing : Phase::waiting;
  // What the program printed should not wait for the replays.
  if (at_leisure) traces::flush_program_output();
  family_.await_children(std::chrono::seconds(at_leisure ? options_.max_idle_seconds : 0));
  if (end.how != How::killed && !family_.any_joined()) add_advice();
  phase_ = Phase::writing;
  add_children();
  add_answers();

  traces::Outcome& outcome = record_.outcome();
  outcome.end = end;
  outcome.build = built_units();
  outcome.run_directly = !command_.started_by_command();
  if (command_.has_commands_arguments() && end == ProgramEnd{How::exited, kUsageStatus})
    outcome.cause = traces::ExitCause::usage;
  const int status = record_.finish(simulation_.findings());
  family_.set_reported(status != 0);
  command_.send({status, cycles_, outcome.message});
  return status;
}

void ProgramRun::add_answers() {
  if (historian_) record_.outcome().histories = historian_->answers(simulation_.findings());
  if (watcher_) traces::say(watcher_->conclude(simulation_.findings()));
}

void ProgramRun::add_children() {
  FindingLog& findings = simulation_.findings();
  const auto [parts, missing] = family_.close();
  for (const std::string& part : parts) record_.add_part(part);
  if (missing != 0) {
    add(findings, limit(Severity::error,
                        fmt::format("what {} launched is missing from this report",
                                    traces::counted(missing, "forked child", "forked children")),
                        "let each child end by itself before the program does, without exec or SIGKILL"));
  }
  if (options_.advise && family_.any_joined())
    add(findings, limit(Severity::warning, "no advice: the launches of forked children cannot be replayed"));
  for (const RunVerdict& other : command_.of_others()) {
    if (other.status == kErrorStatus)
      add(findings, limit(Severity::error, "a program that this one started had an error: " + other.message));
  }
}

int ProgramRun::report_as_child(const ProgramEnd& end) {
  phase_ = Phase::writing;
  FindingLog own;
  const std::vector<Finding>& all = simulation_.findings().all();
  for (std::size_t place = 0; place < all.size(); ++place) {
    Finding finding = all[place];
    finding.count -= place < inherited_counts_.size() ? inherited_counts_[place] : 0;
    finding.launch -= std::min(finding.launch, inherited_launches_);
    if (finding.count != 0) own.add(std::move(finding), place);
  }
  if (!family_.joined() && own.all().empty()) return 0;
  join_family();

  // A parent often ends its workers with a signal, and it decides what their failures mean.
  std::vector<Finding> findings = own.all();
  const bool error = record_.has_error(findings);
  if (!error && end.failed() && (end.how == How::exited || end.site != 0)) {
    findings.push_back({.kind = Kind::failure,
                        .severity = Severity::warning,
                        .site = end.site,
                        .message = "a forked child that launched kernels " + end.phrase()});
  }
  if (family_.hand_over(record_.pack(findings))) return error ? kErrorStatus : 0;
  record_.outcome() = {.end = end, .build = built_units(), .run_directly = true};
  return record_.finish(own, family_.may_replace_report(error) ? To::both : To::terminal);
}

void ProgramRun::add_advice() {
  // Taken out, so that a Ctrl-C during the replays writes the report without them.
  const std::unique_ptr<advise::Advisor> advisor = std::move(advisor_);
  if (!advisor) return;
  simulation_.observers().remove(advisor->observer());
  try {
    const check::Checker* const checker = simulation_.checker();
    advisor->advise(simulation_.findings(), record_, checker != nullptr ? &checker->thread_order() : nullptr);
  } catch (const std::exception& problem) {
    add(simulation_.findings(), limit(Severity::warning, fmt::format("no advice: {}", problem.what())));
  }
}

void ProgramRun::quit() {
  finish({How::stopped});
  // A replay must not print the program's output again.
  if (!reports()) _exit(kErrorStatus);
  // A baseline may know the finding that stopped the run.
  exit_now(options_.output.has_baseline() && status_ == 0 ? 0 : kErrorStatus);
}

}  // namespace ascsim
