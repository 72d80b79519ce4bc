#include "tools/rewrite/member_traits.h"

#include <fmt/core.h>

#include <set>

#include "tools/rewrite/outline.h"

namespace ascsim::rewrite {
namespace {

bool is_trait(std::string_view type) {
  return type.ends_with("CastTrait") || type.ends_with("Config") || type.ends_with("SpecificMode");
}

}  // namespace

void make_member_traits_dependent(Source& source) {
  // A definition outside the class would no longer match its declaration.
  std::set<std::string_view> defined_outside;
  const std::vector<Declaration> declarations = outline(source, 0, source.size());
  for (const Declaration& each : declarations) {
    if (!each.in_class && source.is(each.end - 2, "::")) defined_outside.insert(source[each.end - 1].text);
  }
  for (const Declaration& member : declarations) {
    if (!member.in_class || member.owner.empty() || member.parameters != kNone) continue;
    Index type = member.begin;
    while (is_one_of(source[type].text, {"static", "constexpr", "const", "inline"})) ++type;
    if (!holds(source, member.begin, type, {"static"}) || !holds(source, member.begin, type, {"constexpr"}))
      continue;
    Index last = source.is(type, "::") ? type + 1 : type;
    while (source.is(last + 1, "::")) last += 2;
    if (!is_trait(source[last].text) || !source.is_word(last + 1) ||
        !is_one_of(source[last + 2].text, {"=", "{"}) || defined_outside.contains(source[last + 1].text)) {
      continue;
    }
    source.insert_before(type, "::std::conditional_t<true, ");
    source.insert_after(last, fmt::format(", {}>", member.owner));
  }
}

}  // namespace ascsim::rewrite
