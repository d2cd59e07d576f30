#include "matcher/engine/lane_values.hpp"

namespace clew::engine {
namespace {

using Action = ValueStep::Action;
using Operand = ValueStep::Operand;
using Values = PerLane<int64_t>;

class LaneEvaluator {
 public:
  LaneEvaluator(const TraceView& trace, const VocabularyView& words, const Lanes& lanes, LaneRegisters registers,
                LaneValues& result)
      : trace_(trace), words_(words), lanes_(lanes), registers_(registers), result_(result) {}

  /// Up to `end`, or to the last step.
  void run(const ValueStep* step, const ValueStep* end) {
    for (; step != end; ++step) {
      if (step->action >= Action::SkipIfFalse) {
        run_unless_skipped(*step);
        step += step->constant;
      } else if (step->action <= Action::SaveAndLoad) {
        if (step->action == Action::SaveAndLoad) copy(result_.value, saved_[saved_count_++]);
        fetch(*step, result_.value);
      } else {
        fetch(*step, operand_);
        combine(step->action);
      }
      if (step->last) return;
    }
  }

 private:
  void copy(const Values& from, Values& to) const { std::copy_n(from.begin(), lanes_.size, to.begin()); }

  /// All lanes run the steps, and those that should have skipped them then forget that they did.
  __attribute__((noinline)) void run_unless_skipped(const ValueStep& skip) {
    const LaneValues before = result_;
    run(&skip + 1, &skip + 1 + skip.constant);
    lanes_.for_each([&before, &result = result_, on_true = skip.action == Action::SkipIfTrue](size_t i) {
      const int64_t earlier = before.value[i];
      const int64_t later = result.value[i];
      const bool skips = (earlier != 0) == on_true;
      result.value[i] = skips ? earlier : later;
      result.defined[i] = static_cast<bool>(uint8_t{result.defined[i]} | (uint8_t{skips} & uint8_t{before.defined[i]}));
    });
  }

  void fetch(const ValueStep& step, Values& values) {
    int64_t* const out = values.data();
    const uint32_t* const origin = lanes_.origin.data();
    if (step.operand == Operand::Constant) {
      lanes_.for_each([out, constant = step.constant](size_t i) { out[i] = constant; });
    } else if (step.operand == Operand::Saved) {
      copy(result_.value, values);
      copy(saved_[--saved_count_], result_.value);
    } else if (step.operand == Operand::OwnField) {
      read_lanes(trace_, words_, step.field, lanes_, lanes_.event, values);
    } else if (const int64_t* const held = registers_[step.slot].values; held == nullptr) {
      std::fill_n(out, lanes_.size, 0);
      std::fill_n(result_.defined.begin(), lanes_.size, false);
    } else if (step.operand == Operand::Variable) {
      lanes_.for_each([=](size_t i) { out[i] = held[origin[i]]; });
    } else {
      PerLane<EventNumber> events;
      lanes_.for_each([=, event = events.data()](size_t i) { event[i] = static_cast<EventNumber>(held[origin[i]]); });
      read_lanes(trace_, words_, simplified(step.field, registers_[step.slot].kinds), lanes_, events, values);
    }
  }

  void combine(Action chosen) {
    specialised(chosen, [&](auto action) {
      lanes_.for_each([action, &result = result_, &operand = operand_](size_t i) {
        const Evaluation outcome = apply(action, result.value[i], operand[i]);
        result.value[i] = outcome.value;
        if (!outcome.defined) result.defined[i] = false;
      });
    });
  }

  const TraceView& trace_;
  const VocabularyView& words_;
  const Lanes& lanes_;
  LaneRegisters registers_;
  LaneValues& result_;
  Values operand_;
  std::array<Values, max_waiting_operands> saved_;
  unsigned saved_count_ = 0;
};

}  // namespace

Flags LaneValues::holding(const Lanes& lanes) const {
  Flags flags;
  // As bytes, which the compiler vectorises.
  lanes.for_each([flag = reinterpret_cast<uint8_t*>(flags.data()), values = value.data(),
                  valid = reinterpret_cast<const uint8_t*>(defined.data())](size_t i) {
    flag[i] = valid[i] & (values[i] != 0 ? 1 : 0);
  });
  return flags;
}

void evaluate_lanes(const TraceView& trace, const VocabularyView& words, CodeId code, const Lanes& lanes,
                    LaneRegisters registers, LaneValues& result) {
  std::fill_n(result.defined.begin(), lanes.size, true);
  LaneEvaluator(trace, words, lanes, registers, result).run(words.steps + code.value, nullptr);
}

}  // namespace clew::engine
