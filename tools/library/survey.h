// Runs the operators of a library, each in a process of its own, and tells how far each came.
#pragma once

#include <optional>

#include "tools/compare/saved_run.h"
#include "tools/library/cmake_file.h"

namespace ascsim::library {

struct Candidate {
  fs::path folder;
  std::string op;
  Arch arch;
  fs::path out;  // counted from the survey's folder
};

/// Without `arch`, each operator is taken on the newest architecture that it is defined for. With it, those
/// that are not defined for it are left out.
std::vector<Candidate> operators_to_survey(const Words& roots, std::optional<Arch> arch);

struct Surveyed {
  /// The step at which it stopped.
  enum class Stage { host, tiling, kernel, launched };

  std::size_t count(const char* severity) const;
  /// Why it did not run to its end, or else its first finding.
  std::string remark() const;

  Candidate candidate;
  Stage stage = Stage::host;
  int status = 0;
  std::string failure;
  std::vector<compare::SavedFinding> findings;
  bool known = false;  // the baseline says that it fails so
};

const char* name(Surveyed::Stage stage);

/// `options` go to `ascsim op`. A `timeout` of 0 is none.
Surveyed survey_operator(const Candidate& candidate, const fs::path& out, const Words& options, int timeout);

}  // namespace ascsim::library
