#include "tools/op/cases/search.h"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "tools/op/cases/case_text.h"
#include "tools/op/cases/coverage.h"
#include "tools/op/cases/variations.h"

namespace ascsim::op {
namespace {

/// In elements. This fills every core and several tiles, and still runs in a moment.
constexpr double kBestSize = 1 << 16;
constexpr double kLargestSize = 1 << 20;
constexpr std::size_t kMostFoundCases = 200;
constexpr char kVaried[] = ", with other attributes";
constexpr int kAttributeTries = 150;
constexpr int kVariedTries = 4000;
constexpr unsigned kMostSeconds = 5;

template <class Found, class Visit>
void each_shape(Found& found, Visit visit) {
  for (auto* side : {&found.inputs, &found.outputs}) {
    for (auto& tensors : *side) {
      for (auto& tensor : tensors) visit(tensor.shape);
    }
  }
}

double count_of(const Shape& shape) {
  double count = 1;
  for (const std::int64_t extent : shape) count *= static_cast<double>(extent);
  return count;
}

double size_of(const Case& found) {
  double size = 1;
  each_shape(found, [&](const Shape& shape) { size += count_of(shape); });
  return size;
}

/// Equal extents stay equal, which is what most relations between tensors come to.
Case scaled_down(Case found) {
  while (size_of(found) > kLargestSize) {
    std::int64_t largest = 1;
    each_shape(found, [&](const Shape& shape) {
      for (const std::int64_t extent : shape) largest = std::max(largest, extent);
    });
    each_shape(found, [&](Shape& shape) { std::ranges::replace(shape, largest, largest / 2); });
  }
  found.source += ", scaled down";
  return found;
}

/// The C++ of a Markdown page, on its own lines.
std::string code_in(std::string page) {
  bool inside = false;
  for (std::size_t at = 0; at < page.size(); ++at) {
    if (page.compare(at, 3, "```") == 0) inside = !inside;
    if (!inside && page[at] != '\n') page[at] = ' ';
  }
  return page;
}

Cases cases_in(const Subject& subject, const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code missing;
  for (const char* part : {"tests", "examples", "docs"}) {
    for (const auto& entry : fs::recursive_directory_iterator(folder / part, missing)) files.insert(entry);
  }
  files.insert(folder / "README.md");
  Cases cases;
  const auto add = [&](const Cases& more) { cases.insert(cases.end(), more.begin(), more.end()); };
  for (const fs::path& file : files) {
    const std::string name = file.lexically_relative(folder);
    if (!fs::is_regular_file(file)) continue;
    if (file.extension() == ".csv") add(cases_in_table(subject, name, tools::read_text(file)));
    if (file.extension() == ".md") add(cases_in_example(subject, name, code_in(tools::read_file(file))));
    if (file.extension() != ".cpp") continue;
    const std::string text = tools::read_file(file);
    const bool has_context =
        text.find("ContextPara") != std::string::npos || text.find("ContextFaker") != std::string::npos;
    add(has_context ? cases_in_unit_test(subject, name, text) : cases_in_example(subject, name, text));
  }
  return cases;
}

/// Lower is tried first.
auto rank_of(const Subject& subject, const Case& found) {
  std::set<Shape> shapes;
  each_shape(found, [&](const Shape& shape) { shapes.insert(shape); });
  const bool scaled = found.source.ends_with("scaled down");
  // A host test need not give its tensors shapes that fit together, but equal shapes do.
  const Case::Trust trust =
      shapes.size() == 1 && found.trust <= Case::Trust::host_test ? Case::Trust::kernel_test : found.trust;
  const double size = size_of(found);
  const bool unsure = (scaled && shapes.size() > 1) || size > kLargestSize;
  return std::tuple(size > 16 * kLargestSize, lacks_indices(subject, found), unsure, trust, scaled,
                    std::abs(std::log(size / kBestSize)));
}

Cases candidates(const Subject& subject, const fs::path& folder) {
  Cases cases;
  const auto add = [&](Case found) {
    if (fit_to_definition(subject, found)) cases.push_back(std::move(found));
  };
  for (const Case& found : cases_in(subject, folder)) {
    add(found);
    // Indices that suit the full size would point outside the smaller tensors.
    if (size_of(found) <= kLargestSize) continue;
    Case smaller = scaled_down(found);
    for (std::vector<CaseTensor>& tensors : smaller.inputs) {
      for (CaseTensor& tensor : tensors) tensor.range.clear();
    }
    add(smaller);
  }
  std::vector<std::pair<decltype(rank_of(subject, {})), std::size_t>> order;
  for (const Case& found : cases) order.emplace_back(rank_of(subject, found), order.size());
  std::ranges::sort(order);
  Cases all = std::move(cases);
  cases.clear();
  for (const auto& [rank, index] : order) {
    if (cases.size() < kMostFoundCases && !std::get<0>(rank)) cases.push_back(std::move(all[index]));
  }
  for (const Case& guess : guessed_cases(subject)) add(guess);
  return cases;
}

class Finder {
 public:
  Finder(const Subject& subject, const Search& search, std::vector<std::string> overrides)
      : subject_(subject),
        search_(search),
        overrides_(std::move(overrides)),
        variations_(subject, search.folder) {}

  std::optional<std::string> find(const Cases& cases) {
    for (const bool guesses : {false, true}) {
      for (const auto step : {&Finder::as_given, &Finder::despite_inference}) {
        for (const Case& found : cases) {
          if ((found.trust == Case::Trust::guess) != guesses) continue;
          if (std::optional<std::string> text = try_case(found, step)) return text;
        }
      }
      if (std::optional<std::string> text = guesses
                                                ? vary(kVariedTries, &Variations::with_any_change)
                                                : vary(kAttributeTries, &Variations::with_other_attribute))
        return text;
    }
    return std::nullopt;
  }

  std::string first_text;
  std::string first_refusal;

 private:
  enum class Outputs { inferred, given, overruled };
  using Step = std::optional<std::string> (Finder::*)(const Case&);

  std::optional<std::string> try_case(const Case& found, Step step) {
    const std::uint64_t before = coverage_.blocks();
    std::optional<std::string> text = (this->*step)(found);
    if (coverage_.blocks() != before) promising_.push_back(found);
    return text;
  }

  /// A case that ran code which none before it did has passed one more check, so the latest of those is
  /// changed most.
  std::optional<std::string> vary(int tries, Case (Variations::*change)(Case)) {
    for (int tried = 0; tried < tries && !promising_.empty(); ++tried) {
      const std::size_t back = std::countr_zero(static_cast<unsigned>(tried) + 1) % promising_.size();
      Case found = (variations_.*change)(promising_[promising_.size() - 1 - back]);
      if (tried % 3 == 0) found = (variations_.*change)(std::move(found));
      if (!found.source.ends_with(kVaried)) found.source += kVaried;
      if (size_of(found) > kLargestSize || !fit_to_definition(subject_, found)) continue;
      if (try_case(found, &Finder::as_given)) return as_given(with_defaults(std::move(found)));
    }
    return std::nullopt;
  }

  /// Takes back the changes of attributes that the host functions did not ask for.
  Case with_defaults(Case found) {
    for (const auto& [name, value] : decltype(found.attributes)(found.attributes)) {
      Case plainer = found;
      plainer.attributes.erase(name);
      if (fit_to_definition(subject_, plainer) && as_given(plainer)) found = std::move(plainer);
    }
    return found;
  }

  std::string text_of(const Case& found, Outputs outputs) const {
    const bool guessed = found.trust == Case::Trust::guess;
    const char* remark =
        outputs == Outputs::inferred ? ""
        : found.outputs.empty()
            ? " The operator infers no shape, so its outputs are taken to be like its first input."
        : outputs == Outputs::given
            ? " The operator infers no shape, so those of the outputs are from there too."
            : " The outputs' shapes are from there too, since the operator's inference disagrees.";
    return fmt::format("# The inputs are {}.{}\n{}{}{}",
                       guessed ? "a guess that the host functions accept" : "from " + found.source, remark,
                       search_.head, outputs == Outputs::overruled ? "infer_shapes = false\n" : "",
                       case_text(subject_, found, outputs != Outputs::inferred));
  }

  /// Host functions crash or spin on inputs that they do not expect, so each try has its own process.
  const std::optional<Plan>& attempt(const std::string& text) {
    const auto [known, is_new] = tried_.try_emplace(text.substr(text.find('\n')));
    if (!is_new) return known->second;
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) plan_in_child(text);
    int status = 1;
    waitpid(child, &status, 0);
    if (status == 0) return known->second = load_plan(scratch_ / "plan");
    // The first try of a case may fail only because the outputs need shapes.
    const std::string log = tools::read_file(scratch_ / "log");
    if (first_text.empty() && log.find("needs a shape") == std::string::npos) {
      first_text = text;
      first_refusal = log + (WIFSIGNALED(status)
                                 ? fmt::format("the host code ended with: {}\n", strsignal(WTERMSIG(status)))
                                 : "");
    }
    return known->second;
  }

  [[noreturn]] void plan_in_child(const std::string& text) const {
    alarm(kMostSeconds);
    if (std::freopen((scratch_ / "log").c_str(), "w", stderr) != nullptr) dup2(STDERR_FILENO, STDOUT_FILENO);
    std::setvbuf(stderr, nullptr, _IONBF, 0);
    try {
      save_plan(scratch_ / "plan", make_plan(parse_description(text, search_.path, overrides_)));
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}\n", error.what());
      _exit(EXIT_FAILURE);
    }
    _exit(EXIT_SUCCESS);
  }

  static bool agrees(const Case& found, const Plan& plan) {
    for (std::size_t index = 0; index < found.outputs.size(); ++index) {
      const std::vector<PlannedTensor>& planned = plan.outputs[index].tensors;
      for (std::size_t member = 0; member < std::min(planned.size(), found.outputs[index].size()); ++member) {
        if (count_of(planned[member].shape) != count_of(found.outputs[index][member].shape)) return false;
      }
    }
    return true;
  }

  std::optional<std::string> accepted(const Case& found, Outputs outputs) {
    std::string text = text_of(found, outputs);
    return attempt(text) ? std::optional(text) : std::nullopt;
  }

  std::optional<std::string> as_given(const Case& found) {
    const std::optional<Plan>& plan = attempt(text_of(found, Outputs::inferred));
    if (plan) return agrees(found, *plan) ? accepted(found, Outputs::inferred) : std::nullopt;
    return accepted(found, Outputs::given);
  }

  /// One of the test and the inference is careless. Inference that only copies its input is the likelier.
  std::optional<std::string> despite_inference(const Case& found) {
    const auto in_place = [&](const framework::Parameter& output) {
      return std::ranges::count(subject_.signature.inputs, output.name, &framework::Parameter::name) != 0;
    };
    if (found.outputs.empty() && !std::ranges::all_of(subject_.signature.outputs, in_place))
      return std::nullopt;
    const std::optional<Plan>& plan = attempt(text_of(found, Outputs::inferred));
    const auto copies = [&](const Argument& output) {
      return output.tensors.empty() || (!found.inputs.empty() && !found.inputs[0].empty() &&
                                        output.tensors[0].shape == found.inputs[0][0].shape);
    };
    return accepted(
        found, plan && !std::ranges::all_of(plan->outputs, copies) ? Outputs::inferred : Outputs::overruled);
  }

  const Subject& subject_;
  const Search& search_;
  const std::vector<std::string> overrides_;
  const tools::ScratchFolder scratch_;
  const Coverage coverage_;
  Variations variations_;
  Cases promising_;
  std::map<std::string, std::optional<Plan>> tried_;
};

}  // namespace

std::string find_description(const Subject& subject, const Search& search) {
  const Cases cases = candidates(subject, search.folder);
  // Every value of a sweep gets the same case, unless only the user's settings make one acceptable.
  std::optional<Finder> last(std::in_place, subject, search, std::vector<std::string>{});
  if (const auto text = last->find(cases)) return *text;
  if (!search.overrides.empty()) {
    if (const auto text = last.emplace(subject, search, search.overrides).find(cases)) return *text;
  }

  if (cases.empty())
    throw Refusal(fmt::format("{} has no combination of types that ascsim can describe", subject.op));
  fmt::print(stderr, "This was the likeliest description:\n\n{}\n{}", last->first_text, last->first_refusal);
  throw Refusal(
      fmt::format("the host functions of {} accept none of the inputs that were tried; change those "
                  "above with --set, or save and edit them",
                  subject.op));
}

}  // namespace ascsim::op
