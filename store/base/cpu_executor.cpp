#include "store/base/cpu_executor.hpp"

#include <omp.h>

#include <array>
#include <functional>

#include "store/base/spare_blocks.hpp"

namespace clew {
namespace {

template <class T>
void insertion_sort(std::span<uint32_t> keys, std::span<T> values) {
  for (size_t next = 1; next < keys.size(); ++next) {
    for (size_t i = next; i > 0 && keys[i] < keys[i - 1]; --i) {
      std::swap(keys[i], keys[i - 1]);
      std::swap(values[i], values[i - 1]);
    }
  }
}

}  // namespace

CpuExecutor::CpuExecutor(unsigned threads, std::shared_ptr<MemoryAccount> account)
    : threads_(threads != 0 ? threads : omp_get_max_threads()), account_(std::move(account)) {}

CpuExecutor CpuExecutor::with_pool(unsigned threads) {
  CpuExecutor executor(threads);
  executor.pool_ = std::make_shared<SpareBlocks>();
  return executor;
}

std::shared_ptr<std::byte> CpuExecutor::allocate_bytes(size_t size) const {
  if (pool_) return pool_->allocate(size);
  return ChargedMemory::make(account_, size, [&] { return allocate_host_bytes(size); });
}

void CpuExecutor::bound_threads(unsigned threads) {
  omp_set_num_threads(static_cast<int>(std::min<unsigned>(threads, omp_get_num_procs())));
}

template <class T>
void CpuExecutor::prefix_sum(const Buffer<T>& values) const {
  inclusive_scan(values, std::plus<>());
}

// A radix sort, lowest digit first. Keys here are mostly small, so digits in which no two keys differ are left out.
template <class T>
void CpuExecutor::stable_sort(Buffer<uint32_t>& keys, Buffer<T>& values, uint32_t /*largest_key*/) const {
  constexpr size_t too_few_for_digits = 48;
  if (keys.size() <= too_few_for_digits) return insertion_sort(keys.span(), values.span());
  constexpr unsigned digit_bits = 11;
  constexpr uint32_t digit_mask = (1U << digit_bits) - 1;
  const size_t size = keys.size();
  uint64_t differing = 0;
  for_ranges(size, [&](size_t begin, size_t end) {
    uint32_t bits = 0;
    for (size_t i = begin; i < end; ++i) bits |= keys[i] ^ keys[0];
    shared_or(differing, bits);
  });
  if (differing == 0) return;

  const size_t parts = std::min<size_t>(threads_, divide_up(size, grain));
  const auto part_begin = [&](size_t part) { return size * part / parts; };
  std::vector<std::array<Index, digit_mask + 1>> positions(parts);
  Buffer<uint32_t> sorted_keys = allocate<uint32_t>(size);
  Buffer<T> sorted_values = allocate<T>(size);
  while (differing != 0) {
    const unsigned shift = lowest_one(differing);
    differing &= ~(uint64_t{digit_mask} << shift);
    run_workers(parts, [&](size_t part) {
      positions[part].fill(0);
      for (size_t i = part_begin(part), end = part_begin(part + 1); i < end; ++i) {
        ++positions[part][keys[i] >> shift & digit_mask];
      }
    });
    Index next = 0;
    for (uint32_t digit = 0; digit <= digit_mask; ++digit) {
      for (auto& part : positions) part[digit] = std::exchange(next, next + part[digit]);
    }
    run_workers(parts, [&](size_t part) {
      for (size_t i = part_begin(part), end = part_begin(part + 1); i < end; ++i) {
        const Index to = positions[part][keys[i] >> shift & digit_mask]++;
        sorted_keys[to] = keys[i];
        sorted_values[to] = values[i];
      }
    });
    std::swap(keys, sorted_keys);
    std::swap(values, sorted_values);
  }
}

template void CpuExecutor::prefix_sum(const Buffer<uint32_t>&) const;
template void CpuExecutor::stable_sort(Buffer<uint32_t>&, Buffer<uint32_t>&, uint32_t) const;
#ifdef CLEW_WIDE
template void CpuExecutor::prefix_sum(const Buffer<Index>&) const;
template void CpuExecutor::stable_sort(Buffer<uint32_t>&, Buffer<Index>&, uint32_t) const;
#endif

}  // namespace clew
