#include "tools/rewrite/kernel_types.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace ascsim::rewrite {
namespace {

bool is_cube_work(std::string_view word) {
  return is_one_of(
      word, {"Mmad", "MmadMx", "MmadWithSparse", "Fixpipe", "LoadData", "LoadDataWithTranspose",
             "LoadDataWithStride", "MatmulImpl", "register_matmuls", "copy_matrix_cc_to_gm", "asc_mmad"});
}

bool names_l1(const Source& source, Index at) {
  return is_one_of(source[at].text, {"A1", "B1", "C1", "L1"}) && source.is(at - 1, "::") &&
         is_one_of(source[at - 2].text, {"TPosition", "QuePosition", "Hardware"});
}

/// REGIST_MATMUL_OBJ leaves the name of ASCENDC_CUBE_ONLY as a string unless that macro is defined.
bool is_vector_work(std::string_view word) {
  return is_one_of(word, {"VECIN", "VECOUT", "VECCALC", "__ubuf__", "g_coreType", "\"ASCENDC_CUBE_ONLY\"",
                          "CrossCoreSetFlag"});
}

std::string text_of(const Source& source, Index begin, Index end) {
  std::string text;
  for (Index at = begin; at < end; ++at)
    text += std::string(source[at].text) + (source.touches_next(at) ? "" : " ");
  return text;
}

/// The token after a block that `if` leads to for another tiling key than the one that is compiled, or else
/// `at`.
Index past_dead_branch(const Source& source, Index at) {
  const Index open = at + (source.is(at + 1, "constexpr") ? 2 : 1);
  if (!source.is(at, "if") || !source.opens(open) || source[open].partner != open + 9 ||
      !source.is(open + 3, "=") || !source.is(open + 10, "{"))
    return at;
  const auto number = [&](Index token) {
    return std::strtoull(std::string(source[token].text).c_str(), nullptr, 0);
  };
  const bool literal =
      source[open + 2].kind == Token::Kind::literal && source[open + 6].kind == Token::Kind::literal;
  return literal && number(open + 2) != number(open + 6) ? source.skip(open + 10) : at;
}

}  // namespace

KernelTypes::KernelTypes(Source& source, const Options& options)
    : source_(source), options_(options), ratios_(take_attribute(source, "__mix__")) {
  for (Index at = 0; at < source.size(); ++at) {
    if (source.is(at, "__cube__") || source.is(at, "__vector__")) source.replace(at, "");
    if (source[at].in_system_header && !source.is(at, "register_matmuls") &&
        !source[at].text.starts_with("KERNEL_TASK_TYPE"))
      continue;
    has_cube_words_ |= is_cube_work(source[at].text) || names_l1(source, at);
    if (!is_one_of(source[at].text,
                   {"KERNEL_TASK_TYPE", "KERNEL_TASK_TYPE_DEFAULT", "KERNEL_TASK_TYPE_OF_FILE"}) ||
        !source.opens(at + 1))
      continue;
    const Index close = source[at + 1].partner;
    const Index type = source.is(at, "KERNEL_TASK_TYPE") ? source.skip(at + 2) + 1 : at + 2;
    if (source.is(at, "KERNEL_TASK_TYPE_OF_FILE")) {
      type_of_file_ = text_of(source, type, close);
    } else {
      statements_.push_back({at, text_of(source, at + 2, type - 1), text_of(source, type, close)});
    }
    for (Index token = at; token <= close; ++token) source.erase_with_edits(token);
  }
  if (has_cube_words_ || !statements_.empty()) declarations_ = outline(source, 0, source.size());
}

/// By names alone. A member counts only once its class has been named too.
KernelTypes::Reached KernelTypes::reach(std::vector<Range> from) const {
  Reached reached{.ranges = std::move(from)};
  std::vector<const Declaration*> left;
  for (const Declaration& each : declarations_) left.push_back(&each);
  const auto is_named = [&](const Declaration* each) {
    if (!each->owner.empty() && !reached.words.contains(each->owner)) return false;
    if (each->name != kNone)
      return reached.words.contains(source_[each->name].text) &&
             !holds(source_, each->begin, each->name, {"__global__"});
    if (!each->owner.empty()) return true;
    // An alias.
    const Index name = source_.is(each->begin, "using")     ? each->begin + 1
                       : source_.is(each->begin, "typedef") ? each->end - 1
                                                            : kNone;
    return name != kNone && reached.words.contains(source_[name].text);
  };
  for (std::size_t done = 0; done < reached.ranges.size();) {
    for (; done < reached.ranges.size(); ++done) {
      for (Index at = reached.ranges[done].begin; at <= reached.ranges[done].end; ++at) {
        reached.words.insert(source_[at = past_dead_branch(source_, at)].text);
        reached.uses_l1 |= names_l1(source_, at);
      }
    }
    std::erase_if(left, [&](const Declaration* each) {
      const bool named = is_named(each);
      if (named) reached.ranges.push_back({each->begin, each->end});
      return named;
    });
  }
  return reached;
}

/// The template arguments at `at`, with the local aliases that they name. Deduced ones may come from anywhere
/// in the caller.
void KernelTypes::add_use(const Declaration& caller, Index at, std::vector<Range>& to) const {
  if (!source_.is(at + 1, "<") || source_.is(at + 2, "<")) return to.push_back({caller.begin, caller.end});
  std::set<std::string_view> words;
  const auto add = [&](Index begin, Index end) {
    to.push_back({begin, end});
    for (; begin <= end; ++begin) words.insert(source_[begin].text);
  };
  add(at + 1, after_angles(source_, at + 1) - 1);
  for (Index end = at; at > caller.body; --at) {
    if (source_.is(at, ";")) end = at;
    if ((source_.is(at, "using") && words.contains(source_[at + 1].text)) ||
        (source_.is(at, "typedef") && words.contains(source_[end - 1].text)))
      add(at, end);
  }
}

/// Where a template gets its arguments, directly or through other templates.
std::vector<KernelTypes::Range> KernelTypes::uses_of(std::string_view name) const {
  std::vector<Range> uses;
  std::set<std::string_view> templates{name};
  for (std::size_t known = 0; std::exchange(known, templates.size()) != templates.size();) {
    uses.clear();
    for (const Declaration& each : declarations_) {
      for (Index at = each.body; each.body != kNone && at < each.end; ++at) {
        if (!templates.contains(source_[at].text)) continue;
        add_use(each, at, uses);
        if (each.is_private_to_file && each.name != kNone)
          templates.insert(each.owner.empty() ? source_[each.name].text : each.owner);
      }
    }
  }
  return uses;
}

/// A template that does no work of its own gets it from a class, which the functions of the main file name.
KernelTypes::Reached KernelTypes::reach(const DeviceFunction& kernel, Index name) const {
  std::vector<Range> from{{kernel.parameters, source_[kernel.body].partner}};
  if (!holds(source_, kernel.start, kernel.parameters, {"class", "typename"})) return reach(std::move(from));
  const auto is_work = [](std::string_view word) {
    return is_cube_work(word) || word.starts_with("DataCopy") || word == "GlobalTensor";
  };
  if (std::ranges::any_of(reach(from).words, is_work)) {
    std::ranges::copy(uses_of(source_[name].text), std::back_inserter(from));
    return reach(std::move(from));
  }
  for (const Declaration& each : declarations_) {
    if (each.body != kNone && source_[each.end].file == source_[source_.size() - 1].file &&
        !holds(source_, each.begin, each.body, {"__global__"}))
      from.push_back({each.begin, each.end});
  }
  return reach(std::move(from));
}

KernelTypes::Type KernelTypes::of(const DeviceFunction& kernel, Index name) const {
  if (!type_of_file_.empty()) return {type_of_file_, type_of_file_.find("AIV") == std::string::npos};
  if (const std::string* ratio = find_attribute(ratios_, source_, kernel)) {
    const std::string arguments = ratio->substr(1, ratio->rfind(')') - 1);
    return {"::ascsim::api::mixed_type<" + arguments + ">()",
            arguments[arguments.find_first_not_of(' ')] != '0'};
  }
  const bool is_cube = holds(source_, kernel.start, name, {"__cube__"});
  const bool is_vector = holds(source_, kernel.start, name, {"__vector__"});
  if (is_cube || is_vector) return {is_cube ? "KERNEL_TYPE_AIC_ONLY" : "KERNEL_TYPE_AIV_ONLY", is_cube};
  const Reached reached = declarations_.empty() ? Reached{} : reach(kernel, name);
  const bool hides_cube_work = options_.cube_kernels.contains(std::string(source_[name].text));
  // A branch for the cube core may do nothing but copy.
  const bool copies_on_cube = reached.uses_l1 && reached.words.contains("g_coreType");
  Type type{"KERNEL_TYPE_MAX",
            hides_cube_work || copies_on_cube || std::ranges::any_of(reached.words, is_cube_work)};
  if (type.may_start_cubes) {
    const bool is_mixed = (hides_cube_work && !std::ranges::any_of(reached.words, is_cube_work)) ||
                          std::ranges::any_of(reached.words, is_vector_work);
    type.expression = is_mixed ? "KERNEL_TYPE_MIX_AIC_1_2" : "KERNEL_TYPE_AIC_ONLY";
  }
  for (const bool keyed : {false, true}) {
    for (const Statement& each : statements_) {
      const bool is_own = std::ranges::any_of(
          reached.ranges, [&](Range range) { return range.begin <= each.at && each.at <= range.end; });
      if (!is_own || each.condition.empty() == keyed) continue;
      const bool has_cubes = each.type.find("AIV") == std::string::npos;
      type = keyed ? Type{fmt::format("{} ? {} : {}", each.condition, each.type, type.expression),
                          has_cubes || type.may_start_cubes}
                   : Type{each.type, has_cubes};
    }
  }
  return type;
}

}  // namespace ascsim::rewrite
