#pragma once

#include "matcher/engine/border.hpp"
#include "matcher/engine/bundle_values.hpp"
#include "matcher/program/columns.hpp"
#include "store/base/cpu_executor.hpp"
#include "store/trace/resident.hpp"

namespace clew::engine {

/// A processor, with the vocabulary of the current chain and the columns that are needed so far in its memory.
template <class Executor>
class Site {
 public:
  static constexpr bool on_host = std::is_same_v<Executor, CpuExecutor>;

  Site(Executor processor, const Trace& trace) : executor(std::move(processor)), host_trace(trace) {
    if constexpr (on_host) {
      view_ = &trace.view({column::classes});
    } else {
      resident_ = std::make_shared<Resident<Executor>>(executor.for_columns(), trace.data());
      view_ = &resident_->view();
      // Here they cost little time, and it is better to learn early that they do not fit.
      bring({column::links});
    }
  }

  /// For one rank's share of the trace.
  Site(Executor processor, const Trace& trace, Border& share)
      : executor(std::move(processor)), host_trace(trace), border(&share), view_(&share.view()) {}

  /// Adds these to `trace()`, but not to copies of it.
  void bring(const std::vector<ColumnId>& columns) const {
    if (border != nullptr) {
      border->bring(columns);
    } else if constexpr (on_host) {
      host_trace.view(columns);
    } else {
      for (const ColumnId id : columns) resident_->bring(id);
    }
  }

  void load(const std::shared_ptr<const Vocabulary>& vocabulary) {
    if (vocabulary == vocabulary_) return;
    bring(columns_read(host_trace, *vocabulary));
    class_sets_ = executor.upload(vocabulary->class_sets);
    steps_ = executor.upload(vocabulary->steps);
    vocabulary_ = vocabulary;
  }

  /// The sum over all ranks. They must take the same steps, so they choose by the same numbers.
  uint64_t everywhere(uint64_t here) const { return border != nullptr ? border->sum(here) : here; }

  const TraceView& trace() const { return *view_; }
  VocabularyView words() const { return {class_sets_.data(), steps_.data()}; }
  ClassSet classes(ClassSetId id) const { return vocabulary_->classes(id); }
  bool values_suit_bundles() const { return suit_bundles(vocabulary_->steps); }
  /// Of a bitmap with a bit for each event.
  size_t word_count() const { return words_for(view_->event_count); }

  Executor executor;
  const Trace& host_trace;
  Border* border = nullptr;  ///< Null where all events are here.

 private:
  std::shared_ptr<Resident<Executor>> resident_;
  const TraceView* view_;
  std::shared_ptr<const Vocabulary> vocabulary_;
  Buffer<uint64_t> class_sets_;
  Buffer<ValueStep> steps_;
};

}  // namespace clew::engine
