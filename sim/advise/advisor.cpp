#include "sim/advise/advisor.h"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <utility>

#include "models/events/observers.h"
#include "sim/advise/fingerprint.h"
#include "sim/advise/judge.h"
#include "sim/advise/thread_barriers.h"
#include "sim/advise/wording.h"
#include "sim/check/bounds/unseen_code.h"
#include "traces/findings/findings.h"

namespace ascsim::advise {

struct Advisor::Parts {
  static inline Parts* current = nullptr;

  Parts(SourceMap& map, std::unique_ptr<Replayer> snapshots);
  ~Parts() {
    if (current == this) current = nullptr;
  }

  /// What goes wrong ends the advice, and never the user's program.
  void guarded(const std::function<void()>& work);
  void judge_batch();
  void dismiss_snapshots();
  void add_verdicts(FindingLog& findings, traces::RunRecord& record);
  void add_thread_verdicts(const check::ThreadOrder& threads, FindingLog& findings,
                           traces::RunRecord& record);
  void propose(const Finding& finding, Repair repair);

  SourceMap& sources;
  const pid_t process = getpid();
  const char* const results_file = std::getenv(kResultsVariable);
  Census census;
  Signature signature;
  Results results;
  Observers observers;
  const std::unique_ptr<Replayer> replayer;
  Judge judge;
  std::vector<Repair> repairs;
  std::string failure;
  std::recursive_mutex working;  // any thread may fork
  bool launching = false;
  bool judging = false;
};

Advisor::Parts::Parts(SourceMap& map, std::unique_ptr<Replayer> snapshots)
    : sources(map), replayer(std::move(snapshots)) {
  observers.add(census);
  observers.add(signature);
  if (results_file != nullptr) observers.add(results);
  current = this;
  [[maybe_unused]] static const int registered = pthread_atfork(Advisor::leave_no_children, nullptr, nullptr);
}

void Advisor::Parts::guarded(const std::function<void()>& work) {
  if (getpid() != process) return;
  const std::lock_guard one_at_a_time(working);
  try {
    if (failure.empty()) work();
  } catch (const std::exception& problem) {
    failure = problem.what();
    replayer->release();
  }
}

void Advisor::Parts::judge_batch() {
  if (replayer->held() == 0) return;
  if (std::exchange(judging, true)) throw std::runtime_error("the replays were interrupted");
  if (census.all_finished()) judge.review(census.units(sources), census, *replayer);
  judging = false;
  census.begin_batch();
  replayer->release();
}

void Advisor::Parts::dismiss_snapshots() {
  guarded([&] {
    if (!launching) judge_batch();
  });
}

void Advisor::Parts::propose(const Finding& finding, Repair repair) {
  const traces::Findings placed = traces::place_findings({finding}, sources, false);
  if (placed.standing.empty() || placed.standing.front().locations.empty()) return;
  repair.what = fmt::format("{} at {}", name(finding.kind),
                            traces::file_and_line(placed.standing.front().locations.front()));
  repairs.push_back(std::move(repair));
}

void Advisor::Parts::add_verdicts(FindingLog& findings, traces::RunRecord& record) {
  std::vector<Note> undecided;
  std::vector<Note> withheld;
  for (std::size_t i = 0; i < judge.units().size(); ++i) {
    const SyncGroup& unit = judge.units()[i];
    const Judgement& judgement = judge.judgements()[i];
    if (judgement.verdict == Judgement::Verdict::undecided) {
      undecided.push_back({unit.first().site, describe_call(unit.first()) + " gets no verdict"});
      continue;
    }
    if (judgement.proposes_change() && !check::unseen_code().empty()) {
      withheld.push_back({unit.first().site, describe_call(unit.first()) + " gets no verdict"});
      continue;
    }
    const std::int64_t saved = replayer->total(judgement.saved);
    const std::int64_t cycles = judgement.proposes_change() ? saved : std::max<std::int64_t>(0, saved);
    for (const SyncGroup::Written& written : unit.written)
      record.add_verdict(verdict_for(written.calls.front(), unit, judgement, cycles));
    if (!judgement.proposes_change()) continue;
    const Finding finding = finding_for(unit, judgement, cycles);
    findings.add(finding, i);
    propose(finding, repair_for(unit, judgement, sources));
  }
  if (!withheld.empty()) {
    const Site site = withheld.front().site;
    withheld.insert(withheld.end(), check::unseen_code().begin(), check::unseen_code().end());
    findings.add(
        {.kind = Kind::limit,
         .severity = Severity::advice,
         .site = site,
         .message = "a kernel runs code whose accesses are not seen, and that code may need this",
         .notes = withheld,
         .fix = "take that code out of the kernel, or write it as an __aicore__ function, and ask again"});
  }
  if (!undecided.empty()) {
    findings.add({.kind = Kind::limit,
                  .severity = Severity::advice,
                  .site = undecided.front().site,
                  .message = "a later launch ruled out a change that other verdicts were built on",
                  .notes = undecided,
                  .fix = "make the proposed changes, or start with the largest launch, and ask again"});
  }
}

void Advisor::Parts::add_thread_verdicts(const check::ThreadOrder& threads, FindingLog& findings,
                                         traces::RunRecord& record) {
  const bool raced =
      std::ranges::any_of(findings.all(), [](const Finding& each) { return each.race.has_value(); });
  for (const traces::SyncVerdict& verdict :
       judge_thread_barriers(threads.uses(), sources, !raced && check::unseen_code().empty())) {
    record.add_verdict(verdict);
    if (verdict.kind != traces::SyncVerdict::Kind::redundant) continue;
    const Finding finding{.kind = Kind::redundant_sync,
                          .severity = Severity::advice,
                          .site = verdict.site,
                          .message = "this " + verdict.call + " is redundant for the inputs that were run",
                          .fix = "remove it"};
    findings.add(finding);
    propose(finding, removal_of(verdict, sources));
  }
}

Advisor::Advisor(SourceMap& sources, std::unique_ptr<Replayer> replayer)
    : parts_(std::make_unique<Parts>(sources, std::move(replayer))) {}
Advisor::~Advisor() = default;

void Advisor::leave_no_children() {
  if (Parts::current != nullptr) Parts::current->dismiss_snapshots();
}

Observer& Advisor::observer() { return parts_->observers; }

void Advisor::before_launch(const std::function<Replay()>& launch) {
  Parts& parts = *parts_;
  parts.guarded([&] {
    parts.launching = true;
    if (parts.replayer->full()) parts.judge_batch();
    parts.replayer->snapshot(launch);
  });
}

void Advisor::after_launch() {
  Parts& parts = *parts_;
  if (parts.results_file != nullptr)
    std::ofstream(parts.results_file, std::ios::app) << parts.results.value() << '\n';
  parts.guarded([&] {
    parts.replayer->keep(parts.signature.value());
    parts.launching = false;
  });
}

void Advisor::advise(FindingLog& findings, traces::RunRecord& record, const check::ThreadOrder* threads) {
  Parts& parts = *parts_;
  for (const Finding& finding : findings.all()) {
    if (finding.race) parts.propose(finding, repair_for(finding, parts.sources));
  }

  parts.guarded([&] {
    parts.judge_batch();
    if (!parts.census.all_finished() || parts.launching) return;
    if (threads != nullptr) parts.add_thread_verdicts(*threads, findings, record);
    parts.add_verdicts(findings, record);
  });
  if (!parts.failure.empty())
    findings.add(
        {.kind = Kind::limit, .severity = Severity::warning, .message = "no advice: " + parts.failure});

  for (const Site site : parts.census.left_open()) {
    findings.add({.kind = Kind::flag_misuse,
                  .severity = Severity::advice,
                  .site = site,
                  .message = "the kernel can end while this instruction is still running",
                  .fix = "a kernel without a TPipe should end with",
                  .fix_code = check::statement(isa::Sync::barrier_all())});
  }
  if (const char* path = std::getenv(kEditsVariable)) std::ofstream(path) << to_json(parts.repairs);
}

}  // namespace ascsim::advise
