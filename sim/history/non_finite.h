// Traces the NaNs and infinities that a launch stores back to where they began.
#pragma once

#include "models/events/finding.h"
#include "sim/history/tracer.h"

namespace ascsim::history {

class NonFinite final : public Recorder {
 public:
  ~NonFinite() override {
    suspects_.clear();
    end_recording();
  }

  /// After the launch: a warning for each line that made one out of finite values.
  std::vector<Finding> findings;

 private:
  bool on_store(const NodeRef& node, Range bytes, DType type) override;
  void conclude() override;
  void judge(Tracer& tracer, const Value& stored);

  std::vector<Value> suspects_;
  std::map<std::pair<Site, std::string>, std::uint64_t> stores_;  // by line, and which of the three it stores
};

}  // namespace ascsim::history
