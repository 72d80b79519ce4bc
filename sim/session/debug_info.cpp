#include "sim/session/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>

namespace ascsim {
namespace {

/// Programs carry their own debugging information: nothing is looked up elsewhere.
constexpr Dwfl_Callbacks kCallbacks{
    .find_elf = dwfl_linux_proc_find_elf,
    .find_debuginfo = [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word,
                         char**) { return -1; }};

/// A lambda's body is nested in the function that it was written in, whose code lies elsewhere.
void add_functions(Dwarf_Die* parent, std::map<Dwarf_Addr, Dwarf_Die>& functions) {
  Dwarf_Die die;
  for (int none = dwarf_child(parent, &die); none == 0; none = dwarf_siblingof(&die, &die)) {
    const int tag = dwarf_tag(&die);
    Dwarf_Addr base = 0, begin = 0, end = 0;
    for (ptrdiff_t next = 0;
         tag == DW_TAG_subprogram && (next = dwarf_ranges(&die, next, &base, &begin, &end)) > 0;) {
      if (begin != 0 && begin < end)
        functions.try_emplace(end, die);  // the linker leaves a dropped copy at 0
    }
    if (tag != DW_TAG_inlined_subroutine) add_functions(&die, functions);
  }
}

/// Appends `die` and the inlined calls within it, as far as they hold `address`, outermost first.
bool find_scopes(Dwarf_Die die, Dwarf_Addr address, std::vector<Dwarf_Die>& scopes) {
  if (dwarf_haspc(&die, address) <= 0) return false;
  const int tag = dwarf_tag(&die);
  if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) scopes.push_back(die);
  Dwarf_Die child;
  int none = dwarf_child(&die, &child);
  while (none == 0 && !find_scopes(child, address, scopes)) none = dwarf_siblingof(&child, &child);
  return true;
}

}  // namespace

DebugInfo::~DebugInfo() { dwfl_end(process_); }

Dwarf_Word DebugInfo::number(Dwarf_Die* die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(die, attribute, &found), &value);
  return value;
}

DebugInfo::Scopes DebugInfo::scopes_at(Dwarf_Addr address) {
  if (process_ == nullptr) process_ = dwfl_begin(&kCallbacks);
  // The program may have loaded a library since the last look.
  if (dwfl_addrmodule(process_, address) == nullptr) {
    units_.clear();
    dwfl_report_begin(process_);
    dwfl_linux_proc_report(process_, getpid());
    dwfl_report_end(process_, nullptr, nullptr);
  }
  Dwfl_Module* module = dwfl_addrmodule(process_, address);
  if (module == nullptr || module == dwfl_addrmodule(process_, reinterpret_cast<Dwarf_Addr>(&find_scopes)))
    return {};

  // clang writes no index of address ranges, so ask each unit.
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = dwfl_module_nextcu(module, nullptr, &bias);
  while (unit != nullptr && dwarf_haspc(unit, address - bias) <= 0)
    unit = dwfl_module_nextcu(module, unit, &bias);
  if (unit == nullptr) return {};
  Scopes scopes{unit, address - bias};
  const auto [known, is_new] = units_.try_emplace(unit->addr);
  if (is_new) add_functions(unit, known->second);
  if (const auto function = known->second.upper_bound(scopes.address); function != known->second.end())
    find_scopes(function->second, scopes.address, scopes.functions);
  return scopes;
}

}  // namespace ascsim
