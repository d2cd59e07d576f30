#pragma once

#include "matcher/diagnose/diagnose.hpp"
#include "tests/support/notation.hpp"

namespace clew::test {

using Texts = std::vector<std::string>;

/// Also requires that 2, 3 and 8 ranks find the same, in every detail.
diagnose::Diagnosis diagnosis_by_any_team(const Trace& trace);

/// Its errors and warnings, each as "rule pid.index ...", with a "?" after the rule of a warning.
Texts faults_in(const Trace& trace, const diagnose::Diagnosis& diagnosis);

inline Texts faults_in(const Trace& trace) { return faults_in(trace, diagnosis_by_any_team(trace)); }

inline Texts faults_of(const Texts& processes) { return faults_in(trace_of(processes)); }

}  // namespace clew::test
