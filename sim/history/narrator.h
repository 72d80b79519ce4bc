// Puts the way from a value back to the launch's inputs into words.
#pragma once

#include "sim/history/tracer.h"
#include "traces/history.h"

namespace ascsim::history {

/// "src0 = 1.5, src1 = 2", "scalar 0.5", or a summary of a reduction's.
std::string operands_text(const Tracer& tracer, const Derivation& step);

std::vector<traces::HistoryStep> narrate(Tracer& tracer, const Value& value);

}  // namespace ascsim::history
