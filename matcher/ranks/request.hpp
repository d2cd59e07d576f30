// What the leader asks of every rank.
#pragma once

#include "matcher/program/expectation.hpp"
#include "matcher/ranks/parcel.hpp"

namespace clew::ranks {

enum class Request : uint8_t {
  Open,  ///< An Opening.
  Join,  ///< An Opening, for work that all ranks do alike.
  Stop,
  Bring,  ///< A list of columns.
  // A Query and a chain.
  Starts,
  Openings,
  NotStarting,
  NotCovered,
  List,
  // The same, and the share's part of a bitmap of starts.
  ListFrom,
  CoveredFrom,
  Unpaired,  ///< A pairing.
};

struct Opening {
  uint64_t fingerprint;  ///< Of the trace's tables, so that no rank works on another file.
  std::optional<uint64_t> budget;
  bool sweep;
};

struct Query {
  AtomTest subject = {};
  uint64_t limit = 0;
  bool wants_bits = false;  ///< And not only the first events.
};

/// A run of events: a share, in the numbers of the trace.
struct Stretch {
  EventId first;
  EventNumber size;
};

uint64_t fingerprint_of(const TraceData& trace);

// Of a bitmap, and so of `within`, only the stretch travels. It arrives in near numbers.

void put_bits(Parcel& parcel, const Bitmap& bits, Stretch stretch);
Bitmap take_bits(Parcel& parcel);
/// Sets the bits of `whole` from `first` on that are set in `part`.
void merge_bits(const Bitmap& part, EventId first, const Bitmap& whole);

/// Without what only messages need.
void put_program(Parcel& parcel, const Program& program, Stretch stretch);
Program take_program(Parcel& parcel);

void put_pairing(Parcel& parcel, const Pairing& pairing, Stretch stretch);
Pairing take_pairing(Parcel& parcel);

}  // namespace clew::ranks
