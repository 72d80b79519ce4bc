#include "tools/patch/patcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <span>
#include <utility>

#include "models/events/site.h"
#include "tools/patch/sandbox.h"
#include "tools/patch/statement_editor.h"
#include "traces/text.h"

namespace ascsim::tools {
namespace {

using advise::Repair;
using advise::SourceEdit;

/// Each round repairs every race that it sees; a repair can change the data, and so bring out more.
constexpr int kMaxRounds = 6;

/// By the absolute path of the user's file.
using Texts = std::map<fs::path, std::string>;

fs::path normal(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

/// Leaves in `folder` what `read_advised` needs.
Status run_into(const fs::path& folder, const fs::path& program, RunRequest request) {
  request.environment[advise::kEditsVariable] = folder / "edits.json";
  request.environment[advise::kResultsVariable] = folder / "results";
  request.option_words.emplace_back("--advise");
  const RunResult result = run_program(program, request);
  write_file(folder / "cycles", std::to_string(result.cycles));
  return result.status;
}

Advised read_advised(const fs::path& folder, Status status) {
  Advised advised{status};
  if (fs::exists(folder / "edits.json"))
    advised.repairs = advise::repairs_from_json(read_file(folder / "edits.json"));
  std::ifstream results(folder / "results");
  for (std::uint64_t hash = 0; results >> hash;) advised.results.insert(hash);
  std::ifstream(folder / "cycles") >> advised.cycles;
  return advised;
}

class Patcher {
 public:
  Patcher(const Words& inputs, const BuildOptions& options, const RunRequest& request)
      : options_(options), request_(request) {
    for (const std::string& input : inputs) {
      inputs_.push_back(is_source(input) ? copy_of(input).string() : input);
      if (!is_source(input)) continue;
      for (const std::string& file : compile(input, options).files) {
        if (is_users_file(normal(file).native())) original_.emplace(normal(file), read_file(file));
      }
    }
    options_.include_folders.clear();
    for (const std::string& folder : options.include_folders)
      options_.include_folders += {copy_of(folder), folder};
    texts_ = original_;
  }

  Patch make(Advised run) {
    const std::uint64_t cycles_before = run.cycles;
    for (int round = 0; round < kMaxRounds && std::ranges::any_of(run.repairs, &Repair::for_race); ++round) {
      std::erase_if(run.repairs, [](const Repair& repair) { return !repair.for_race; });
      const std::vector<Repair> possible = those_possible(run.repairs);
      const std::optional<Advised> next =
          possible.size() == run.repairs.size() ? attempt(possible) : std::nullopt;
      if (!next) return none("the races could not all be repaired");
      keep(possible);
      run = *next;
    }
    if (run.status != kClean) {
      return none(run.status == kFoundError ? "errors remain that added synchronisation does not repair"
                                            : "the program fails its own checks");
    }

    // The changes were judged together. Only if the source disagrees are they tried one at a time.
    std::erase_if(run.repairs, [&](const Repair& repair) {
      if (repair.rests_on_our_reading)
        patch_.remarks.push_back("no edit is made for the " + label(repair) +
                                 ": that rests on our own reading (†)");
      return repair.rests_on_our_reading;
    });
    const std::vector<Repair> wanted = those_possible(run.repairs);
    std::vector<Repair> proven;
    bool has_run_again = false;
    const auto prove = [&](const std::vector<Repair>& repairs) {
      const std::optional<Advised> next = attempt(repairs);
      if (!next || next->status != kClean) return false;
      // The first run may have changed the files that the program reads, and later runs cannot.
      if (next->results != run.results && !std::exchange(has_run_again, true)) {
        if (const std::optional<Advised> again = attempt({}); again && again->status == kClean) run = *again;
      }
      if (next->results != run.results) {
        remark("with a change the launches left other bytes in GM, or their inputs differ from run to run");
        return false;
      }
      if (next->cycles > run.cycles) return false;
      run.cycles = next->cycles;
      proven = repairs;
      return true;
    };
    if (!wanted.empty() && !prove(wanted)) {
      for (const Repair& repair : wanted) {
        std::vector<Repair> more = proven;
        more.push_back(repair);
        if (wanted.size() == 1 || !prove(more))
          patch_.remarks.push_back("no safe edit was found for the " + label(repair));
      }
    }
    keep(proven);

    patch_.diff = diff();
    if (patch_.diff.empty())
      return none(wanted.empty() ? "there is nothing to change" : "no change could be proven safe");
    patch_.remarks.push_back(
        fmt::format("the patched program compiled and ran clean, in {} cycles instead of {}",
                    traces::grouped(run.cycles), traces::grouped(cycles_before)));
    return patch_;
  }

 private:
  fs::path mirror() const { return scratch_ / "source"; }
  fs::path copy_of(const fs::path& file) const { return mirror() / normal(file).relative_path(); }

  /// Later rounds name the copies.
  fs::path original_of(const std::string& file) const {
    return file.starts_with(mirror().native()) ? fs::path(file.substr(mirror().native().size()))
                                               : normal(file);
  }

  /// Lines of the copies are not the user's lines, once a round has changed them.
  std::string label(const Repair& repair) const {
    const std::size_t at = repair.what.find(mirror().native());
    return at == std::string::npos ? repair.what
                                   : repair.what.substr(0, repair.what.find(' ')) +
                                         " findings of the program with its races repaired";
  }

  void remark(const std::string& text) {
    if (std::ranges::count(patch_.remarks, text) == 0) patch_.remarks.push_back(text);
  }

  Patch none(const std::string& why) {
    std::erase_if(patch_.remarks, [](const std::string& remark) { return remark.starts_with("the patch"); });
    patch_.remarks.push_back("no patch: " + why);
    return {"", patch_.remarks};
  }

  std::optional<Texts> edited(std::span<const Repair> repairs) const {
    std::map<fs::path, StatementEditor> editors;
    for (const Repair& repair : repairs) {
      if (repair.edits.empty()) return std::nullopt;
      for (const SourceEdit& edit : repair.edits) {
        // What must precede a call may as well precede its caller, but nothing else can move.
        const std::size_t usable = edit.action == SourceEdit::Action::replace ? 1 : edit.frames.size();
        const bool done =
            std::ranges::any_of(std::span(edit.frames).first(usable), [&](const advise::SourcePlace& place) {
              const auto text = texts_.find(original_of(place.file));
              return text != texts_.end() && editors.try_emplace(text->first, text->second)
                                                 .first->second.apply(edit.action, place, edit.statements);
            });
        if (!done) return std::nullopt;
      }
    }
    Texts texts = texts_;
    for (const auto& [file, editor] : editors) texts[file] = editor.str();
    return texts;
  }

  std::vector<Repair> those_possible(std::vector<Repair> repairs) {
    std::erase_if(repairs, [&](const Repair& repair) {
      const bool impossible = !edited({&repair, 1});
      if (impossible) patch_.remarks.push_back("no safe edit was found for the " + label(repair));
      return impossible;
    });
    return repairs;
  }

  /// Nothing if it does not compile.
  std::optional<Advised> attempt(const std::vector<Repair>& repairs) const {
    const Texts texts = edited(repairs).value();
    for (const auto& [file, text] : texts) write_file(copy_of(file), text);
    try {
      const fs::path program = build_program(inputs_, options_);
      const ScratchFolder folder;
      RunRequest request = request_;
      request.log = folder / "log";
      request.option_words += {"--out=" + (folder / "out").string(), "--trace=none"};
      const int status = in_sandbox(folder.path(), [&] { return run_into(folder.path(), program, request); });
      return read_advised(folder.path(), static_cast<Status>(status));
    } catch (const CompileError&) {
      return std::nullopt;
    }
  }

  void keep(const std::vector<Repair>& repairs) {
    texts_ = edited(repairs).value();
    for (const Repair& repair : repairs) remark("the patch deals with the " + label(repair));
  }

  std::string diff() {
    std::string all;
    for (const auto& [file, text] : texts_) {
      if (text == original_.at(file)) continue;
      const std::string name = file.lexically_relative(fs::current_path());
      if (name.starts_with("../"))
        patch_.remarks.push_back(name + " is outside this folder, where patch will not write");
      write_file(scratch_ / "before", original_.at(file));
      write_file(scratch_ / "after", text);
      // The tab ends a name that may hold spaces.
      const char* end = name.find(' ') == std::string::npos ? "" : "\t";
      const Process process{.words = {find_program("diff"), "-a", "-u", "--label", "a/" + name + end,
                                      "--label", "b/" + name + end, scratch_ / "before", scratch_ / "after"},
                            .environment = {{"LC_ALL", "C"}},
                            .log = scratch_ / "diff"};
      execute(process);
      all += read_file(process.log);
    }
    return all;
  }

  const ScratchFolder scratch_;
  Words inputs_;
  BuildOptions options_;
  const RunRequest request_;
  Texts original_;
  Texts texts_;
  Patch patch_;
};

}  // namespace

Advised run_advised(const fs::path& program, RunRequest request, bool for_patch) {
  if (!for_patch) {
    request.option_words.emplace_back("--advise");
    return {run_program(program, request).status};
  }
  const ScratchFolder scratch;
  return read_advised(scratch.path(), run_into(scratch.path(), program, request));
}

Patch make_patch(const Words& inputs, const BuildOptions& options, const RunRequest& request,
                 const Advised& first) {
  try {
    return Patcher(inputs, options, request).make(first);
  } catch (const NoSandbox& problem) {
    return {"", {std::string("no patch: ") + problem.what()}};
  }
}

}  // namespace ascsim::tools
