// An executor is where an algorithm's memory lives and how its steps are launched. CpuExecutor and CudaExecutor have
// the same members, so an algorithm that is a template over one is written once. Steps run in the order of the calls.
#pragma once

#include <algorithm>
#include <cstring>
#include <exception>
#include <vector>

#include "store/base/buffer.hpp"
#include "store/base/bundle.hpp"
#include "store/base/interrupt.hpp"
#include "store/base/memory_account.hpp"
#include "store/base/portable.hpp"

namespace clew {

class SpareBlocks;

class CpuExecutor {
 public:
  /// How many neighbouring tasks a worker should take in a row, and how many words of a bitmap to work on at a time.
  static constexpr size_t longest_run = 256;
  static constexpr size_t stretch_words = size_t{1} << 16;

  /// Uses every core if `threads` is 0.
  explicit CpuExecutor(unsigned threads = 0, std::shared_ptr<MemoryAccount> account = nullptr);

  /// One that, like the GPU's, keeps memory that it is given back for as long as it lives.
  static CpuExecutor with_pool(unsigned threads);

  /// Bounds the threads of every executor made from now on.
  static void bound_threads(unsigned threads);

  /// How many calls `run_workers` can have running at once.
  size_t worker_count() const { return threads_; }

  /// The contents are not initialised.
  template <class T>
  Buffer<T> allocate(size_t size) const {
    return {allocate_bytes(size * sizeof(T)), size};
  }

  template <class T>
  Buffer<T> zeroed(size_t size) const {
    const Buffer<T> buffer = allocate<T>(size);
    for_ranges(size, [&](size_t begin, size_t end) { std::fill(buffer.data() + begin, buffer.data() + end, T{}); });
    return buffer;
  }

  /// A copy of host data in this executor's memory.
  template <class T>
  Buffer<T> upload(const std::vector<T>& values) const {
    const Buffer<T> buffer = allocate<T>(values.size());
    std::copy(values.begin(), values.end(), buffer.data());
    return buffer;
  }

  /// A host buffer that nobody will change, made readable for this executor's steps.
  template <class T>
  Buffer<T> mirror(const Buffer<T>& host) const {
    return host;
  }

  /// The opposite of `mirror`.
  template <class T>
  Buffer<T> on_host(const Buffer<T>& buffer) const {
    return buffer;
  }

  template <class T>
  std::vector<T> download(const T* values, size_t size) const {
    return {values, values + size};
  }

  /// Calls `step(i)` for each i below `size`, in any order.
  template <class Step>
  void for_each(size_t size, Step step) const {
    for_ranges(size, [&](size_t begin, size_t end) {
      const Step local = step;  // A private copy keeps its captures in registers.
      for (size_t i = begin; i < end; ++i) local(i);
    });
  }

  /// Like `for_each`, for a few long calls. If some throw, one of their exceptions comes out once all have ended.
  /// After an interrupt no more begin, and those that run may end early, for their results are never seen.
  template <class Step>
  void run_workers(size_t size, Step step) const {
    if (size == 1) {
      step(0);
      return throw_if_interrupted();
    }
    std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic, 1) num_threads(threads_)
    for (size_t i = 0; i < size; ++i) {
      try {
        if (!is_interrupted()) step(i);
      } catch (...) {
#pragma omp critical(clew_worker_failure)
        failure = std::current_exception();
      }
    }
    throw_if_interrupted();
    if (failure) std::rethrow_exception(failure);
  }

  template <class Term>
  uint64_t sum(size_t size, Term term) const {
    uint64_t total = 0;
    for_ranges(size, [&](size_t begin, size_t end) {
      uint64_t part = 0;
      for (size_t i = begin; i < end; ++i) part += term(i);
      shared_add(total, part);
    });
    return total;
  }

  /// Clears each set bit i of `words` for which `keep(i)` is false.
  template <class Keep>
  void filter_bits(const Buffer<uint64_t>& words, Keep keep) const {
    const auto filter = [&](size_t begin, size_t end) {
      const Keep local = keep;
      uint64_t* const bits = words.data();
      for (size_t word = begin; word < end; ++word) {
        uint64_t kept = 0;
        for (uint64_t rest = bits[word]; rest != 0; rest &= rest - 1) {
          const unsigned bit = lowest_one(rest);
          kept |= static_cast<uint64_t>(local(static_cast<Index>(word * 64 + bit))) << bit;
        }
        bits[word] = kept;
      }
    };
    for_ranges(words.size(), filter, grain / 16);
  }

  /// The same for a test that takes long: `keep(bits, items)` says which of those items of a bundle stay. Its other
  /// items repeat a set bit.
  template <class Keep>
  void sift_bits(const Buffer<uint64_t>& words, Keep keep) const {
    for_each(words.size(), [&](size_t word) {
      uint64_t rest = std::exchange(words[word], 0);
      while (rest != 0) {
        Bundle<Index> bits{};
        const Items items = items_where([&](unsigned item) {
          bits[item] = rest == 0 ? bits[0] : static_cast<Index>(word * 64 + lowest_one(rest));
          return std::exchange(rest, rest & (rest - 1)) != 0;
        });
        const Items kept = keep(bits, items) & items;
        for_items([&](unsigned item) { words[word] |= uint64_t{has_item(kept, item)} << bits[item] % 64; });
      }
    });
  }

  /// How many i below `size` have each `bin_of(i)` from 0 to below `bins`. A bin of -1 is none.
  template <class BinOf>
  std::vector<uint64_t> histogram(size_t size, int bins, BinOf bin_of) const {
    std::vector<uint64_t> counts(bins);
    const auto count = [&](size_t begin, size_t end) {
      std::vector<uint64_t> own(bins + 1);
      for (size_t i = begin; i < end; ++i) ++own[bin_of(i) + 1];
      for (int bin = 0; bin < bins; ++bin) shared_add(counts[bin], own[bin + 1]);
    };
    for_ranges(size, count, 16 * (grain + bins));
    return counts;
  }

  /// Replaces each value by the combination of all up to and including it.
  template <class T, class Combine>
  void inclusive_scan(const Buffer<T>& values, Combine combine) const {
    for_ranges(values.size(), [&](size_t begin, size_t end) {
      for (size_t i = begin + 1; i < end; ++i) values[i] = combine(values[i - 1], values[i]);
    });
    if (values.size() <= grain) return;
    std::vector<T> before{values[grain - 1]};
    for (size_t end = 2 * grain; end < values.size(); end += grain) {
      before.push_back(combine(before.back(), values[end - 1]));
    }
    for_each(values.size() - grain,
             [&](size_t i) { values[grain + i] = combine(before[i / grain], values[grain + i]); });
  }

  /// Of uint32_t or Index, like the values of a sort.
  template <class T>
  void prefix_sum(const Buffer<T>& values) const;

  /// Sorts both by `keys`, and keeps the order of equal keys. Either buffer may be replaced by another. No key is
  /// above `largest_key`.
  template <class T>
  void stable_sort(Buffer<uint32_t>& keys, Buffer<T>& values, uint32_t largest_key = UINT32_MAX) const;

  /// Calls `step(begin, end)` on consecutive ranges that cover [0, size). For code that runs on the host alone.
  template <class Step>
  void for_ranges(size_t size, Step step, size_t length = grain) const {
    if (size == 0) return;
    run_workers(divide_up(size, length),
                [&](size_t range) { step(range * length, std::min(size, (range + 1) * length)); });
  }

 private:
  static constexpr size_t grain = 16384;

  std::shared_ptr<std::byte> allocate_bytes(size_t size) const;

  unsigned threads_;
  std::shared_ptr<MemoryAccount> account_;
  std::shared_ptr<SpareBlocks> pool_;
};

}  // namespace clew
