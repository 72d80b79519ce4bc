#include "sim/session/dwarf_source_map.h"

#include <dwarf.h>

#include <filesystem>
#include <optional>
#include <string_view>

#include "sim/session/debug_info.h"
#include "traces/text.h"

namespace ascsim {
namespace {

constexpr auto text = DebugInfo::text;
constexpr auto number = DebugInfo::number;

/// Every frame there, innermost first.
std::vector<Location> frames_in(DebugInfo::Scopes& found) {
  auto& [unit, address, scopes] = found;
  Dwarf_Line* line = dwarf_getsrc_die(unit, address);
  Dwarf_Files* files = nullptr;
  if (line == nullptr || dwarf_getsrcfiles(unit, &files, nullptr) != 0) return {};
  std::vector<Location> frames{{text(dwarf_linesrc(line, nullptr, nullptr))}};
  dwarf_lineno(line, &frames.back().line);
  dwarf_linecol(line, &frames.back().column);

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

DwarfSourceMap::DwarfSourceMap() : info_(std::make_unique<DebugInfo>()) {}
DwarfSourceMap::~DwarfSourceMap() = default;

const std::vector<Location>& DwarfSourceMap::frames_at(const void* return_address) {
  const auto [entry, added] = by_address_.try_emplace(return_address);
  if (!added) return entry->second;
  const Dwarf_Addr address = reinterpret_cast<Dwarf_Addr>(return_address) - 1;
  DebugInfo::Scopes found = info_->scopes_at(address);
  Dwarf_Die* const unit = found.unit;
  if (unit == nullptr) return entry->second;

  Dwarf_Attribute attribute;
  const std::filesystem::path folder = text(dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute)));
  const bool given_relative = !text(dwarf_diename(unit)).starts_with('/');
  for (Location& frame : frames_in(found)) {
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
