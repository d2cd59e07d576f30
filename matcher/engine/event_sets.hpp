// Sets of events. One stays a mere set of classes for as long as it can, since those combine without touching the
// trace.
#pragma once

#include "matcher/engine/class_scan.hpp"
#include "matcher/engine/lockstep.hpp"

namespace clew::engine {

/// The events whose class is in `classes`, and whose bit is set if there are `bits`. Bitmaps are shared, so none is
/// changed once it is in a set.
struct EventSet {
  ClassSet classes;
  std::optional<Bitmap> bits;
  bool trimmed = false;  ///< The bits are all of those classes already.
};

template <class Executor>
Bitmap copy_of(const Executor& executor, const Bitmap& bitmap) {
  return combine(executor, bitmap, BitOp::Or, bitmap);
}

/// Clears the bits of the events for which a condition does not hold.
template <class Executor>
void apply_condition(const Site<Executor>& site, const Bitmap& bitmap, CodeId condition) {
  const TraceView trace = site.trace();
  const VocabularyView words = site.words();
  if (site.values_suit_bundles()) {
    site.executor.sift_bits(bitmap, [=] CLEW_HD(const Bundle<EventNumber>& events, Items /*all are events*/) {
      return evaluate_bundle(trace, words, condition, events, {}).holding();
    });
  } else {
    site.executor.filter_bits(
        bitmap, [=] CLEW_HD(EventNumber event) { return condition_holds(trace, words, condition, {event}); });
  }
}

inline void apply_condition(const Site<CpuExecutor>& site, const Bitmap& bitmap, CodeId condition) {
  filter_in_lockstep(site.executor, site.trace(), site.words(), condition, bitmap);
}

template <class Executor>
Bitmap all_events(const Site<Executor>& site) {
  const size_t events = site.trace().event_count;
  return make_bitmap(site.executor, site.word_count(), [=] CLEW_HD(size_t word) { return bits_below(events, word); });
}

template <class Executor>
class EventSets {
 public:
  explicit EventSets(const Site<Executor>& site)
      : site_(site), every_class_(ClassSet::where(site.host_trace, [](const EventClass&) { return true; })) {}

  EventSet everything() const { return {every_class_, {}}; }
  EventSet nothing() const { return {every_class_ - every_class_, {}}; }
  EventSet of(const Bitmap& bits) const { return {every_class_, bits, true}; }
  EventSet within(const std::optional<Within>& part) const {
    return part ? of(site_.executor.mirror(part->events)) : everything();
  }
  bool is_everything(const EventSet& set) const { return !set.bits && set.classes == every_class_; }

  /// The caller must not change it.
  Bitmap bits(const EventSet& set) {
    if (!set.bits) return class_bits(set.classes);
    return set.trimmed ? *set.bits : combine(site_.executor, *set.bits, BitOp::And, class_bits(set.classes));
  }

  /// On all ranks together.
  uint64_t count(const EventSet& set) {
    return set.classes.empty() ? 0 : site_.everywhere(count_bits(site_.executor, bits(set)));
  }

  /// The caller may change it.
  Bitmap own_bits(const EventSet& set) {
    return set.bits && !set.trimmed ? bits(set) : copy_of(site_.executor, bits(set));
  }

  /// What is left of `set` once `clear(bitmap)` has cleared some of its bits.
  template <class Clear>
  EventSet narrowed(const EventSet& set, Clear clear) {
    const Bitmap kept = own_bits(set);
    clear(kept);
    return {set.classes, kept, true};
  }

  EventSet both(const EventSet& a, const EventSet& b) const {
    const ClassSet classes = a.classes & b.classes;
    if (classes.empty()) return nothing();
    const bool trimmed = (a.trimmed && a.classes == classes) || (b.trimmed && b.classes == classes);
    if (a.bits && b.bits) return {classes, combine(site_.executor, *a.bits, BitOp::And, *b.bits), trimmed};
    return {classes, a.bits ? a.bits : b.bits, trimmed};
  }

  EventSet either(const EventSet& a, const EventSet& b) {
    if (!a.bits && !b.bits) return {a.classes | b.classes, {}};
    if (a.classes.empty() || is_everything(b)) return b;
    if (b.classes.empty() || is_everything(a)) return a;
    return {a.classes | b.classes, combine(site_.executor, bits(a), BitOp::Or, bits(b)), true};
  }

  EventSet without(const EventSet& a, const EventSet& b) {
    if (!b.bits) return both(a, {every_class_ - b.classes, {}});
    return {a.classes, combine(site_.executor, bits(a), BitOp::AndNot, bits(b)), true};
  }

  /// The events of `among` that fit an atom.
  EventSet fitting(AtomTest atom, const EventSet& among) {
    EventSet set = both({site_.classes(atom.classes), {}}, among);
    if (atom.condition.value == 0 || set.classes.empty()) return set;
    return narrowed(set, [&](const Bitmap& kept) { apply_condition(site_, kept, atom.condition); });
  }

  EventSet fitting(AtomTest atom) { return fitting(atom, everything()); }

 private:
  Bitmap class_bits(const ClassSet& classes) {
    for (const auto& [known, bitmap] : recent_) {
      if (known == classes) return bitmap;
    }
    const Bitmap bitmap = make_class_bits(classes);
    if (recent_.size() == most_recent) recent_.erase(recent_.begin());
    return recent_.emplace_back(classes, bitmap).second;
  }

  /// Two bitmaps are a quarter as much to read as the class ids.
  Bitmap make_class_bits(const ClassSet& classes) const {
    if (classes == every_class_) return all_events(site_);
    for (const auto& [a, a_bits] : recent_) {
      for (const auto& [b, b_bits] : recent_) {
        if (a - b == classes) return combine(site_.executor, a_bits, BitOp::AndNot, b_bits);
        if ((a | b) == classes) return combine(site_.executor, a_bits, BitOp::Or, b_bits);
      }
    }
    return events_of_classes(site_, classes);
  }

  static constexpr size_t most_recent = 8;

  const Site<Executor>& site_;
  ClassSet every_class_;
  std::vector<std::pair<ClassSet, Bitmap>> recent_;
};

}  // namespace clew::engine
