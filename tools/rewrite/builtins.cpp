// `min` and `max`, which the vendor's compiler has built in.
#include <algorithm>
#include <optional>
#include <set>

#include "tools/rewrite/outline.h"
#include "tools/rewrite/passes.h"

namespace ascsim::rewrite {

namespace {

/// The members of the classes that have or inherit their own `name`. Nothing if it is declared outside a
/// class.
std::optional<std::vector<Declaration>> where_declared(const Source& source, std::string_view name) {
  std::set<Index> declared;
  for (Index at = 0; at < source.size(); ++at) {
    if (!source.is(at, name) || !source.is(at + 1, "(") || source[at].in_system_header) continue;
    const bool follows_type = source.is_word(at - 1)
                                  ? !source.is(at - 1, "return") && !source.is(at - 1, "else")
                                  : source.is(at - 1, "&") && !source.is(at - 2, "&");
    if (follows_type) declared.insert(at);
  }
  std::vector<Declaration> members =
      declared.empty() ? std::vector<Declaration>() : outline(source, 0, source.size());
  std::set<std::string_view> classes;
  for (const Declaration& each : members) {
    if (each.owner.empty()) continue;
    if (declared.erase(each.name) != 0) classes.insert(each.owner);
    for (Index at = each.begin; each.parameters == kNone && !each.in_class && at <= each.end; ++at) {
      if (classes.contains(source[at].text)) classes.insert(each.owner);
    }
  }
  if (!declared.empty()) return std::nullopt;
  std::erase_if(members, [&](const Declaration& each) { return !classes.contains(each.owner); });
  return members;
}

}  // namespace

// Declaring these at global scope would collide with the many programs that have their own.
void supply_builtins(Source& source, const DeviceFunctions& functions) {
  for (const std::string name : {"min", "max"}) {
    const auto hidden = where_declared(source, name);
    if (!hidden) continue;
    for (const DeviceFunction& function : functions) {
      if (std::ranges::any_of(*hidden, [&](const Declaration& member) {
            return member.begin <= function.body && function.body <= member.end;
          }))
        continue;
      for (Index at = function.body; at < source[function.body].partner; ++at) {
        const bool is_qualified =
            source.is(at - 1, "::") || source.is(at - 1, ".") || source.is(at - 1, "->");
        if (source.is(at, name) && source.is(at + 1, "(") && !is_qualified)
          source.replace(at, " ::ascsim::api::" + name);
      }
    }
  }
}

}  // namespace ascsim::rewrite
