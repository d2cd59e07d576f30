// A diagnosis on standard output, for the command and the REPL.
#pragma once

#include "matcher/diagnose/diagnose.hpp"

namespace clew::cli {

struct DiagnosisOptions {
  std::vector<diagnose::Silence> silences;
  std::optional<uint64_t> limit;  ///< The findings that are shown of each rule.
  bool json = false;
};

/// Returns whether it found an error.
bool print_diagnosis(const Trace& trace, const DiagnosisOptions& options = {}, ranks::Leader* leader = nullptr);

}  // namespace clew::cli
