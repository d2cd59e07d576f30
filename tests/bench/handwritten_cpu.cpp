#include "tests/bench/handwritten.hpp"

namespace clew::bench {
namespace {

template <class Chain>
std::function<uint64_t()> loop(const BareColumns& halo) {
  return [halo] {
    uint64_t matches = 0;
#pragma omp parallel for reduction(+ : matches) firstprivate(halo)
    for (Index event = 0; event < halo.events; ++event) matches += Chain::at(halo, event) ? 1 : 0;
    return matches;
  };
}

}  // namespace

HandwrittenCounters handwritten_loops(const BareColumns& halo) {
  return {loop<Delivered>(halo), loop<ThreeHops>(halo), loop<Atomic>(halo), loop<Answered>(halo)};
}

}  // namespace clew::bench
