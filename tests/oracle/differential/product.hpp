// The product, asked in the oracle's terms.
#pragma once

#include <limits>

#include "matcher/engine/engine.hpp"
#include "tests/oracle/matcher.hpp"
#include "tests/oracle/verdicts.hpp"

namespace clew::oracle {

Trace build_trace(const Log& log);
/// As a .clew file has it.
TraceData packed_data(const Trace& trace);

/// One thread and several, with the sweep and without, and the way of a GPU.
std::vector<EngineOptions> cpu_engines();
/// With the sweep and without, and on three places.
std::vector<EngineOptions> cuda_engines();
std::string engine_text(const EngineOptions& options);

std::vector<Place> places_of(const Trace& trace, std::span<const EventId> events);

/// In the order in which the engine hands them over.
std::vector<Match> list_matches(Engine& engine, const Trace& trace, const Program& chain,
                                uint64_t limit = std::numeric_limits<uint64_t>::max());

}  // namespace clew::oracle
