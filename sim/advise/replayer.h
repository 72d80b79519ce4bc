// Runs launches again with edited synchronisation, from snapshots that are taken just before them. Snapshots
// take memory, so only a batch of them is held at a time.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "models/events/finding.h"
#include "models/events/observer.h"
#include "sim/advise/edit.h"

namespace ascsim::advise {

struct Replay {
  LaunchResult result;
  std::vector<Finding> findings;
};

/// A finding of a replay, without its words.
struct Problem {
  Kind kind = Kind::race;
  Site site = 0;
  std::uint64_t count = 0;
  std::optional<Race> race;
  std::uint64_t launch = 0;  // its signature
};

/// Of one launch of each signature.
using CyclesBySignature = std::map<std::uint64_t, std::int64_t>;

/// Of the launches of the batch.
struct Outcome {
  bool finished = true;
  CyclesBySignature each;
  std::int64_t cycles = 0;    // in all
  std::uint64_t results = 0;  // a hash of what they leave in GM
  std::uint64_t issued = 0;   // see Editor
  std::uint64_t inserted = 0;
  std::vector<Problem> problems;
};

using Trial = std::vector<Edit>;

/// By which rules a replay looks for races.
enum class Rules : std::uint8_t { all, documented };

class Replayer {
 public:
  static constexpr std::size_t kMaxEdits = 8192;

  virtual ~Replayer() = default;

  /// Just before the real launch. `launch` is called only in a snapshot.
  virtual void snapshot(const std::function<Replay()>& launch) = 0;
  /// Just after it. Of launches with one signature only the first is kept, and counted for them all.
  virtual void keep(std::uint64_t signature) = 0;

  virtual std::size_t held() const = 0;
  /// Whether the batch must be released before the next snapshot.
  virtual bool full() const = 0;
  virtual void release() = 0;
  /// The different launches of earlier batches.
  virtual std::size_t released() const = 0;

  /// Over all launches so far.
  virtual std::int64_t total(const CyclesBySignature& cycles) const = 0;

  virtual std::vector<Outcome> run(const std::vector<Trial>& trials, const std::set<std::uint64_t>& automatic,
                                   Rules rules) = 0;
};

}  // namespace ascsim::advise
