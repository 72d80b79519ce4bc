// The parameters of a function of the running program, with the layout that the compiler gave their types.
#pragma once

#include <boost/json/array.hpp>
#include <span>

#include "ascsim/worker.h"

namespace ascsim::worker {

/// A list of {name, type} for each entry but the first. tools/python/ascsim/_arguments.py reads them.
boost::json::array signatures_of(std::span<const Entry> entries);

}  // namespace ascsim::worker
