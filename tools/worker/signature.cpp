#include "tools/worker/signature.h"

#include <dwarf.h>
#include <fmt/core.h>

#include <boost/json/object.hpp>
#include <boost/json/value.hpp>
#include <map>
#include <optional>

#include "sim/session/debug_info.h"

namespace ascsim::worker {
namespace {

namespace json = boost::json;
using Type = std::optional<Dwarf_Die>;  // none for void

std::vector<Dwarf_Die> children_of(Dwarf_Die parent) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die die;
  for (int none = dwarf_child(&parent, &die); none == 0; none = dwarf_siblingof(&die, &die))
    children.push_back(die);
  return children;
}

std::string name_of(Dwarf_Die die) { return DebugInfo::text(dwarf_diename(&die)); }

Type type_of(Dwarf_Die die) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &type) == nullptr) return {};
  return type;
}

/// Without its aliases and qualifiers. A reference is passed like the value.
Type plain(Type type) {
  if (!type || dwarf_peel_type(&*type, &*type) != 0) return {};
  return dwarf_tag(&*type) == DW_TAG_reference_type ? plain(type_of(*type)) : type;
}

std::vector<Dwarf_Die> parameters_in(Dwarf_Die parent) {
  std::vector<Dwarf_Die> parameters;
  for (Dwarf_Die& child : children_of(parent)) {
    if (dwarf_tag(&child) == DW_TAG_formal_parameter) parameters.push_back(child);
    if (dwarf_tag(&child) != DW_TAG_GNU_formal_parameter_pack) continue;
    for (const Dwarf_Die& packed : parameters_in(child)) parameters.push_back(packed);
  }
  return parameters;
}

class Describer {
 public:
  explicit Describer(Function numbers) {
    for (const Dwarf_Die& parameter : parameters_of(numbers))
      numbers_[plain(type_of(type_of(parameter).value())).value().addr] = name_of(parameter);
  }

  json::array signature(Function function) {
    json::array list;
    for (const Dwarf_Die& parameter : parameters_of(function))
      list.push_back(
          json::object{{"name", name_of(parameter)}, {"type", describe(type_of(parameter), true)}});
    return list;
  }

 private:
  std::vector<Dwarf_Die> parameters_of(Function function) {
    const std::vector<Dwarf_Die> scopes = info_.scopes_at(reinterpret_cast<Dwarf_Addr>(function)).functions;
    if (scopes.empty()) throw std::runtime_error("the compiler left no description of a kernel");
    // An optimised copy may lack parameters that the original has.
    Dwarf_Die die = scopes.front();
    Dwarf_Attribute origin;
    dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &origin), &die);
    return parameters_in(die);
  }

  static std::string dtype_of(Dwarf_Die number) {
    const int bits = 8 * dwarf_bytesize(&number);
    switch (DebugInfo::number(&number, DW_AT_encoding)) {
      case DW_ATE_boolean: return "bool";
      case DW_ATE_float: return fmt::format("float{}", bits);
      case DW_ATE_signed:
      case DW_ATE_signed_char: return fmt::format("int{}", bits);
      default: return fmt::format("uint{}", bits);
    }
  }

  static json::object enumeration(Dwarf_Die type) {
    json::object values;
    for (Dwarf_Die& value : children_of(type))
      values[name_of(value)] = static_cast<std::int64_t>(DebugInfo::number(&value, DW_AT_const_value));
    return {{"kind", "number"}, {"dtype", dtype_of(plain(type_of(type)).value_or(type))}, {"values", values}};
  }

  json::object array(Dwarf_Die type) {
    json::object element = describe(type_of(type), false);
    std::vector<Dwarf_Die> axes = children_of(type);
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
      const std::uint64_t count = dwarf_hasattr(&*axis, DW_AT_upper_bound) != 0
                                      ? DebugInfo::number(&*axis, DW_AT_upper_bound) + 1
                                      : DebugInfo::number(&*axis, DW_AT_count);
      const std::uint64_t bytes = count * element["bytes"].to_number<std::uint64_t>();
      element = json::object{{"kind", "array"}, {"count", count}, {"of", element}, {"bytes", bytes}};
    }
    return element;
  }

  /// The members of its bases, and of its members that have no name, count as its own.
  void add_fields(Dwarf_Die type, std::uint64_t base, bool shared, json::array& fields) {
    shared |= dwarf_tag(&type) == DW_TAG_union_type;
    for (Dwarf_Die& child : children_of(type)) {
      const int tag = dwarf_tag(&child);
      if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
          dwarf_hasattr(&child, DW_AT_declaration) != 0)
        continue;
      const std::uint64_t offset = base + DebugInfo::number(&child, DW_AT_data_member_location);
      if (name_of(child).empty()) {
        add_fields(plain(type_of(child)).value(), offset, shared, fields);
        continue;
      }
      json::object field = describe(type_of(child), false);
      if (dwarf_hasattr(&child, DW_AT_bit_size) != 0) field["kind"] = "bit-field";
      fields.push_back(
          json::object{{"name", name_of(child)}, {"offset", offset}, {"shared", shared}, {"type", field}});
    }
  }

  /// A structure may point to itself, so only the `outermost` pointer leads to one.
  json::object describe(Type declared, bool outermost) {
    Type type = plain(declared);
    if (!type) return {{"kind", "void"}, {"bytes", 0}};
    json::object facts{{"kind", "unknown"}};
    const int tag = dwarf_tag(&*type);
    if (const auto number = numbers_.find(type->addr); number != numbers_.end()) {
      facts = {{"kind", "number"}, {"dtype", number->second}};
    } else if (tag == DW_TAG_base_type) {
      facts = {{"kind", "number"}, {"dtype", dtype_of(*type)}};
    } else if (tag == DW_TAG_enumeration_type) {
      facts = enumeration(*type);
    } else if (tag == DW_TAG_array_type) {
      return array(*type);
    } else if (tag == DW_TAG_pointer_type) {
      Type to = plain(type_of(*type));
      if (!outermost && to && dwarf_tag(&*to) != DW_TAG_base_type && !numbers_.contains(to->addr)) to.reset();
      return {{"kind", "pointer"}, {"to", describe(to, false)}, {"bytes", sizeof(void*)}};
    } else if (dwarf_hasattr(&*type, DW_AT_byte_size) != 0) {
      json::array fields;
      add_fields(*type, 0, false, fields);
      facts = {{"kind", "struct"}, {"fields", fields}};
    }
    facts["name"] = name_of(name_of(*type).empty() ? *declared : *type);
    facts["bytes"] = std::max(dwarf_bytesize(&*type), 0);
    return facts;
  }

  DebugInfo info_;
  std::map<const void*, std::string> numbers_;  // the dtypes, by the entry of their class
};

}  // namespace

json::array signatures_of(std::span<const Entry> entries) {
  Describer describer(entries.front().function);
  json::array signatures;
  for (const Entry& entry : entries.subspan(1)) signatures.push_back(describer.signature(entry.function));
  return signatures;
}

}  // namespace ascsim::worker
