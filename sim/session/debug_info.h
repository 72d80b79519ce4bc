// The debugging information of the running program.
#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <string>
#include <vector>

struct Dwfl;

namespace ascsim {

class DebugInfo {
 public:
  DebugInfo() = default;
  ~DebugInfo();
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;

  struct Scopes {
    Dwarf_Die* unit = nullptr;           // null for ascsim's own code, and where nothing is known
    Dwarf_Addr address = 0;              // as the unit counts
    std::vector<Dwarf_Die> functions{};  // and inlined calls, outermost first
  };
  Scopes scopes_at(Dwarf_Addr address);

  /// 0 if the entry lacks the attribute.
  static Dwarf_Word number(Dwarf_Die* die, unsigned attribute);
  static std::string text(const char* maybe) { return maybe != nullptr ? maybe : ""; }

 private:
  /// The stretches of a unit's code, by where they end.
  using Functions = std::map<Dwarf_Addr, Dwarf_Die>;

  std::map<const void*, Functions> units_;
  Dwfl* process_ = nullptr;
};

}  // namespace ascsim
