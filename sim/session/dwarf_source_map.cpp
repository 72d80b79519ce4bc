#include "sim/session/dwarf_source_map.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>

#include <filesystem>
#include <optional>
#include <string_view>

#include "traces/text.h"

namespace ascsim {
namespace {

/// Programs carry their own debugging information: nothing is looked up elsewhere.
constexpr Dwfl_Callbacks kCallbacks{
    .find_elf = dwfl_linux_proc_find_elf,
    .find_debuginfo = [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word,
                         char**) { return -1; }};

Dwarf_Word number(Dwarf_Die* die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(die, attribute, &found), &value);
  return value;
}

std::string text(const char* maybe) { return maybe != nullptr ? maybe : ""; }

/// Appends the functions and inlined calls that hold `address`, outermost first.
bool find_scopes(Dwarf_Die* parent, Dwarf_Addr address, std::vector<Dwarf_Die>& scopes) {
  Dwarf_Die die;
  for (int none = dwarf_child(parent, &die); none == 0; none = dwarf_siblingof(&die, &die)) {
    const int tag = dwarf_tag(&die);
    const bool holds = dwarf_haspc(&die, address) > 0;
    if (holds && (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)) scopes.push_back(die);
    // A lambda's body is nested in the function that it was written in, whose code lies elsewhere.
    const bool may_nest = holds || (scopes.empty() && tag != DW_TAG_inlined_subroutine);
    if ((may_nest && find_scopes(&die, address, scopes)) || holds) return true;
  }
  return false;
}

/// Every frame at `address`, innermost first.
std::vector<Location> frames_in(Dwarf_Die* unit, Dwarf_Addr address) {
  Dwarf_Line* line = dwarf_getsrc_die(unit, address);
  Dwarf_Files* files = nullptr;
  if (line == nullptr || dwarf_getsrcfiles(unit, &files, nullptr) != 0) return {};
  std::vector<Location> frames{{text(dwarf_linesrc(line, nullptr, nullptr))}};
  dwarf_lineno(line, &frames.back().line);
  dwarf_linecol(line, &frames.back().column);

  std::vector<Dwarf_Die> scopes;
  find_scopes(unit, address, scopes);
  for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
    frames.back().function = text(dwarf_diename(&*scope));
    if (dwarf_tag(&*scope) != DW_TAG_inlined_subroutine) break;
    frames.push_back({text(dwarf_filesrc(files, number(&*scope, DW_AT_call_file), nullptr, nullptr)),
                      static_cast<int>(number(&*scope, DW_AT_call_line)),
                      static_cast<int>(number(&*scope, DW_AT_call_column))});
  }
  return frames;
}

}  // namespace

DwarfSourceMap::~DwarfSourceMap() { dwfl_end(process_); }

const std::vector<Location>& DwarfSourceMap::frames_at(const void* return_address) {
  const auto [entry, added] = by_address_.try_emplace(return_address);
  if (!added) return entry->second;
  const Dwarf_Addr address = reinterpret_cast<Dwarf_Addr>(return_address) - 1;
  if (process_ == nullptr) process_ = dwfl_begin(&kCallbacks);
  // The program may have loaded a library since the last look.
  if (dwfl_addrmodule(process_, address) == nullptr) {
    dwfl_report_begin(process_);
    dwfl_linux_proc_report(process_, getpid());
    dwfl_report_end(process_, nullptr, nullptr);
  }
  Dwfl_Module* module = dwfl_addrmodule(process_, address);
  if (module == nullptr || module == dwfl_addrmodule(process_, reinterpret_cast<Dwarf_Addr>(&frames_in)))
    return entry->second;

  // clang writes no index of address ranges, so ask each unit.
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = dwfl_module_nextcu(module, nullptr, &bias);
  while (unit != nullptr && dwarf_haspc(unit, address - bias) <= 0)
    unit = dwfl_module_nextcu(module, unit, &bias);
  if (unit == nullptr) return entry->second;

  Dwarf_Attribute attribute;
  const std::filesystem::path folder = text(dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute)));
  const bool given_relative = !text(dwarf_diename(unit)).starts_with('/');
  for (Location& frame : frames_in(unit, address - bias)) {
    const std::filesystem::path full = (folder / frame.file).lexically_normal();
    if (frame.line == 0 || !is_users_file(full.native())) continue;
    const std::filesystem::path relative = full.lexically_relative(folder);
    const bool inside = !relative.empty() && *relative.begin() != "..";
    frame.file = given_relative && inside ? relative : std::filesystem::path(frame.file).lexically_normal();
    full_paths_[frame.file] = full;
    entry->second.push_back(std::move(frame));
  }
  return entry->second;
}

const std::vector<Location>& DwarfSourceMap::locate(Site site) {
  const auto [entry, added] = by_site_.try_emplace(site);
  std::vector<Location>& chain = entry->second;
  if (!added) return chain;
  for (const void* address : frames_of(site)) {
    for (const Location& frame : frames_at(address)) {
      if (chain.empty() || !chain.back().same_line(frame)) chain.push_back(frame);
    }
  }
  return chain;
}

const std::vector<std::string>& DwarfSourceMap::lines(const std::string& file) {
  const auto [entry, added] = lines_.try_emplace(file);
  if (added) entry->second = traces::source_lines(full_paths_[file]);
  return entry->second;
}

}  // namespace ascsim
