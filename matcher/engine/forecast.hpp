// Waking a GPU takes longer than most chains do on the CPU. For a program that asks once and ends, this guesses which
// engine will end first.
#pragma once

#include "matcher/program/program.hpp"
#include "store/trace/trace.hpp"

namespace clew {

/// `columns` are those that the conditions and blocks read.
bool gpu_would_be_quicker(const Trace& trace, const std::vector<std::shared_ptr<const Program>>& chains,
                          const std::vector<ColumnId>& columns, size_t threads);

}  // namespace clew
