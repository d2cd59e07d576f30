#pragma once

#include <fmt/format.h>

#include "store/formats/trace_io.hpp"
#include "tests/support/notation.hpp"
#include "tests/support/shell.hpp"

namespace clew::test {

/// A sandbox with a trace, which is given as to `trace_of`.
struct WithTrace : Sandbox {
  explicit WithTrace(const std::vector<std::string>& processes) { save_trace(trace_of(processes), path("t.jsonl")); }

  Outcome ask(const std::string& verb, const std::string& text) const {
    write("p.chain", definitions + text);
    return run(fmt::format("clew {} t.jsonl p.chain --engine cpu", verb));
  }

  std::string definitions;
};

}  // namespace clew::test
