// Code that has no device keyword but runs in kernels: it must be compiled as device code, or its accesses to
// UB and GM go unseen. Such code is slow, so the host keeps its own copy of a body wherever there can be two.
#include <fmt/core.h>

#include <algorithm>

#include "tools/rewrite/operands.h"
#include "tools/rewrite/passes.h"
#include "tools/rewrite/reach.h"
#include "tools/rewrite/unseen.h"

namespace ascsim::rewrite {
namespace {

/// What ascsim/device_library.h compiles as device code.
constexpr std::string_view kLibrary =
    " accumulate adjacent_difference adjacent_find all_of any_of binary_search clamp copy copy_backward "
    "copy_if"
    " copy_n count count_if divides equal equal_range equal_to exchange exclusive_scan fill fill_n find "
    "find_end"
    " find_first_of find_if find_if_not for_each for_each_n generate generate_n greater greater_equal "
    "includes"
    " inclusive_scan inner_product inplace_merge iota is_heap is_heap_until is_partitioned is_permutation"
    " is_sorted is_sorted_until iter_swap less less_equal lexicographical_compare lower_bound make_heap "
    "make_pair"
    " make_tuple max max_element merge min min_element minmax minmax_element minus mismatch move_backward"
    " multiplies negate next_permutation none_of not_equal_to nth_element pair partial_sort partial_sort_copy"
    " partial_sum partition partition_copy partition_point plus pop_heap prev_permutation push_heap ranges"
    " reduce remove remove_copy remove_copy_if remove_if replace replace_copy replace_copy_if replace_if "
    "reverse"
    " reverse_copy rotate rotate_copy sample search search_n set_difference set_intersection"
    " set_symmetric_difference set_union shuffle sort sort_heap stable_partition stable_sort swap "
    "swap_ranges tie"
    " transform transform_exclusive_scan transform_inclusive_scan transform_reduce tuple uninitialized_copy"
    " uninitialized_copy_n uninitialized_fill uninitialized_fill_n unique unique_copy upper_bound vector"
    " basic_string deque forward_list list map multimap multiset priority_queue queue set stack string"
    " string_view unordered_map unordered_set valarray ";

/// Of the call whose name is at `name`; 0 if it is no call.
std::size_t count_arguments(const Source& source, Index name) {
  const Index open = source.is(name + 1, "<") ? after_angles(source, name + 1) : name + 1;
  if (!source.is(open, "(") || !source.opens(open)) return 0;
  std::size_t count = 1;
  for (Index at = open + 1; at < source[open].partner; at = source.skip(at))
    count += source.is(at, ",") ? 1 : 0;
  return count;
}

class Helpers {
 public:
  Helpers(Source& source, const std::vector<Declaration>& declarations, PointerTracer& tracer,
          const Attribute& attribute)
      : source_(source),
        attribute_(attribute),
        declarations_(declarations),
        tracer_(tracer),
        operands_(source, declarations),
        reached_(reach(source, declarations)),
        unseen_(source, declarations, reached_.declarations) {
    for (Index at = 0; at < source.size() && !opens_std_; ++at) {
      const Index name = source.is(at + 1, "namespace") ? at + 2 : at + 1;
      opens_std_ = source.is(at, "using") && source.is(name, "std") && !source[at].in_system_header;
    }
  }

  MarkedHelpers run(const DeviceFunctions& functions) {
    Index done = 0;
    for (const DeviceFunction& function : functions) {
      if (function.body < done) continue;
      follow_calls(function.body, done = source_[function.body].partner);
      if (!is_constant(source_, function.start, function.body)) unseen_.mark(function.body, opens_std_);
      if (function.parameters != kNone) seen_.insert(source_[function.parameters - 1].text);
    }
    for (const Declaration& declaration : reached_.declarations) {
      declaration.body != kNone ? mark_function(declaration) : mark_code(declaration.begin, declaration.end);
    }
    for (const Index lambda : reached_.lambdas) {
      Index body = lambda;
      while (body < source_.size() && !source_.is(body, "{")) body = source_.skip(body);
      mark_code(lambda, source_.skip(body));
    }
    announce_seen(source_, declarations_, [&](std::string_view name) { return seen_.contains(name); });
    return marked_;
  }

 private:
  void mark_code(Index begin, Index end) {
    expose_accesses(source_, begin, end, attribute_);
    follow_calls(begin, end);
  }

  /// Into local classes, and into the standard library.
  void follow_calls(Index begin, Index end) {
    operands_.expose(begin, end);
    for (Index at = begin, classes_end = begin; at < end; ++at) {
      if (!source_.is_word(at) || source_[at].in_system_header) continue;
      if (at >= classes_end && is_one_of(source_[at].text, {"struct", "class"})) {
        for (classes_end = at;
             classes_end < end && !source_.is(classes_end, ";") && !source_.closes(classes_end);)
          classes_end = source_.skip(classes_end);
        for (const Declaration& member : outline(source_, at, classes_end)) {
          if (member.body != kNone && member.in_class) mark_in_place(member);
        }
      }
      const bool qualified = source_.is(at - 1, "::") && source_.is(at - 2, "std");
      const bool bare = opens_std_ && !is_one_of(source_[at - 1].text, {"::", ".", "->"}) &&
                        source_.edited(at) == source_[at].text;
      if (!qualified && !bare) continue;
      const std::string_view name = source_[at].text;
      const std::size_t arguments = count_arguments(source_, at);
      if (qualified && is_one_of(name, {"min", "max"}) && arguments == 2) {
        source_.replace(at - 2, "ascsim::helpers");
      } else if (qualified || arguments != 0 || source_.is(at + 1, "<") || name == "string") {
        marked_.calls_library |= kLibrary.find(fmt::format(" {} ", name)) != std::string_view::npos ||
                                 (name == "move" && arguments > 1);
      }
    }
  }

  void add_attribute(const Declaration& function, const std::string& attribute) {
    Index at = function.begin;
    while (source_.is(at, "[") || source_.is(at, "extern") || source_[at].kind == Token::Kind::literal)
      at = source_.skip(at);
    source_.insert_before(at, " " + attribute + " ");
  }

  void mark_in_place(const Declaration& function) { add_attribute(function, attribute_.text); }

  /// Empty if a lambda cannot simply repeat it.
  std::string return_type(const Declaration& function) const {
    std::string type;
    for (Index at = function.begin; at < function.qualified_name; at = source_.skip(at)) {
      const std::string_view text = source_[at].text;
      if (is_one_of(text, {"auto", "decltype", "<", "constexpr", "consteval", "std"})) return "";
      if (source_[at].kind != Token::Kind::literal &&
          !is_one_of(text, {"static", "inline", "__inline", "__inline__", "extern", "virtual", "friend",
                            "explicit", "__attribute__", "(", "["}))
        type += source_.edited(at) + ' ';
    }
    return type;
  }

  /// Numbers and pointers go by value: once their address is taken, the host's loops reload them.
  std::string captures(const Declaration& function) const {
    std::string list = "&";
    const Index close = source_[function.parameters].partner;
    for (Index first = function.parameters + 1, end = first; first < close; first = ++end) {
      while (end < close && !source_.is(end, ",")) end = source_.skip(end);
      const std::string_view name = source_[end - 1].text;
      if (end < first + 2 || !source_.is_word(end - 1) || is_number_type(name) || name.starts_with("__") ||
          holds(source_, first, end, {"=", "<", ">"}) || !holds(source_, function.body, function.end, {name}))
        continue;
      const bool is_number = is_number_type(source_[end - 2].text) && !source_.is(end - 2, "const");
      if (is_number || source_.is(end - 2, "*") ||
          (source_[end - 2].text.starts_with("__restrict") && source_.is(end - 3, "*")))
        list += fmt::format(", {}", name);
    }
    return list;
  }

  /// Another file may have a copy of an inline function too. One that is instantiated explicitly is for them.
  void keep_from_other_files(const Declaration& function) {
    const std::string_view name = function.name != kNone ? source_[function.name].text : function.owner;
    const bool is_inline = function.in_class || function.is_private_to_file ||
                           holds(source_, function.begin, function.parameters, {"inline", "constexpr"});
    const bool is_exported = std::ranges::any_of(declarations_, [&](const Declaration& other) {
      return source_.is(other.begin, "template") &&
             holds(source_, other.begin, other.end, {name, function.owner});
    });
    if (!is_inline || is_exported) return;
    marked_.inline_names.emplace(name);
    if (holds(source_, function.begin, function.body, {"virtual", "override", "final"}))
      marked_.inline_names.emplace(function.owner);
    // A free operator is known by the classes that it takes.
    for (Index at = function.parameters; name.empty() && at < source_.skip(function.parameters); ++at) {
      const auto is_it = [&](const Declaration& other) { return source_.is(at, other.owner); };
      if (std::ranges::any_of(declarations_, is_it)) marked_.inline_names.emplace(source_[at].text);
    }
    marked_.inline_names.erase("");
  }

  void mark_body(const Declaration& function, Index begin) {
    mark_code(begin, function.end);
    if (is_constant(source_, function.begin, function.body)) return;
    unseen_.mark(function.body, opens_std_);
    tracer_.trace(function.parameters, function.body, true);
  }

  void mark_function(const Declaration& function) {
    seen_.insert(source_[function.name].text);
    if (is_constant(source_, function.begin, function.parameters) && function.owner.empty() &&
        !holds(source_, function.begin, function.end, {"*", "[", "&", "->", "std"}))
      return;
    // What the API's macros define is inlined into its caller.
    if (holds(source_, function.begin, function.parameters, {"artificial"})) return;
    const std::string type = return_type(function);
    keep_from_other_files(function);
    const bool is_one_of_a_kind =
        holds(source_, function.parameters, function.end,
              {"static", "thread_local", "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__",
               "__builtin_va_start", "asm", "__asm__", "try"});
    const bool is_device_only =
        holds(source_, function.begin, function.end,
              {"__ubuf__", "AscendC", "LocalTensor", "GlobalTensor", "HardEvent", "PipeBarrier"});
    const bool never_returns = std::ranges::any_of(declarations_, [&](const Declaration& other) {
      return other.name != kNone && source_.is(other.name, source_[function.name].text) &&
             holds(source_, other.begin, other.name, {"noreturn", "__noreturn__"});
    });
    if (type.empty() || never_returns || is_one_of_a_kind || is_device_only ||
        source_[function.body].file != source_[function.end].file) {
      mark_in_place(function);
      return mark_body(function, function.parameters);
    }
    const std::string for_the_host = source_.copy(function.body, function.end);
    mark_body(function, function.body);
    source_.insert_before(function.body,
                          fmt::format("{{ if (::ascsim::helpers::on_device()) return [{}]() {} -> {}",
                                      captures(function), attribute_.with_mutable(), type));
    source_.insert_after(function.end, fmt::format("(); {} }}", for_the_host));
  }

  Source& source_;
  const Attribute& attribute_;
  const std::vector<Declaration>& declarations_;
  PointerTracer& tracer_;
  CallOperands operands_;
  const Reached reached_;
  UnseenCalls unseen_;
  bool opens_std_ = false;
  std::set<std::string_view> seen_;
  MarkedHelpers marked_;
};

}  // namespace

MarkedHelpers mark_helpers(Source& source, const std::vector<Declaration>& declarations,
                           const DeviceFunctions& functions, PointerTracer& tracer, const Options& options) {
  if (!options.device_attribute.text.empty())
    return Helpers(source, declarations, tracer, options.device_attribute).run(functions);
  CallOperands operands(source, declarations);
  for (const Declaration& declaration : declarations) {
    if (declaration.body != kNone && !functions.empty() && !source[declaration.body].in_system_header)
      operands.expose(declaration.body, declaration.end);
  }
  announce_seen(source, declarations, [](std::string_view) { return true; });
  return {};
}

}  // namespace ascsim::rewrite
