#include "sim/check/bounds/unseen_code.h"

#include <fmt/core.h>

#include <set>
#include <sstream>

#include "ascsim/helpers.h"
#include "models/isa/scalar.h"

namespace ascsim {
namespace {

struct Registry {
  std::set<std::string> instrumented;
  std::set<const char*> asked;
  std::vector<Note> unseen;
};

Registry& registry() {
  static auto* const registry = new Registry;  // static objects of the program may launch, early and late
  return *registry;
}

bool is_new_in_kernel(const char* name) { return isa::in_kernel() && registry().asked.insert(name).second; }

}  // namespace

const std::vector<Note>& check::unseen_code() { return registry().unseen; }

bool helpers::announce(const char* names) noexcept {
  std::istringstream words(names);
  for (std::string name; words >> name;) registry().instrumented.insert(name);
  return true;
}

void helpers::calls(const char* name) noexcept {
  if (!is_new_in_kernel(name) || registry().instrumented.contains(name)) return;
  registry().unseen.push_back({current_site(), fmt::format("{} was not compiled as device code", name)});
  warn(Kind::limit,
       fmt::format(
           "the kernel calls {}, which was not compiled as device code, so what it does to UB and GM is "
           "not checked",
           name),
       "mark its definition __aicore__, and compile that file with ascsim");
}

void helpers::uses(const char* name) noexcept {
  if (is_new_in_kernel(name))
    registry().unseen.push_back(
        {current_site(), fmt::format("this function uses {}, which may read memory unseen", name)});
}

}  // namespace ascsim
