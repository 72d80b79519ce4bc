// Works round a crash of g++ 12.
#pragma once

#include "tools/rewrite/source.h"

namespace ascsim::rewrite {

/// g++ 12 forgets that the address of a class template's static member depends on the template, and crashes
/// when one is the trait of a call such as `Reg::Cast`. This spells the member's type so that it does depend.
void make_member_traits_dependent(Source& source);

}  // namespace ascsim::rewrite
