// A judgement in the user's words, and as edits of the source.
#pragma once

#include "sim/advise/judge.h"
#include "sim/advise/source_edit.h"
#include "traces/findings/sync_verdict.h"

namespace ascsim::advise {

/// "SetFlag<MTE2_V>".
std::string describe_call(const Call& call);

/// The row of the table for one of the unit's calls.
traces::SyncVerdict verdict_for(const Call& call, const SyncGroup& unit, const Judgement& judgement,
                                std::int64_t cycles);

// These two are for a judgement that proposes a change.
Finding finding_for(const SyncGroup& unit, const Judgement& judgement, std::int64_t cycles);
Repair repair_for(const SyncGroup& unit, const Judgement& judgement, SourceMap& sources);

Repair repair_for(const Finding& race, SourceMap& sources);

}  // namespace ascsim::advise
