// A place is memory and what works on it: the host, a GPU, or one stream's share of a GPU. Work on one place runs in
// the order of the calls. On a GPU the caller does not wait for it.
#pragma once

#include "store/base/cpu_executor.hpp"
#include "store/sharded/gpu_choice.hpp"

struct CUstream_st;

namespace clew::sharded {

struct GpuStream {
  DeviceId device;
  CUstream_st* handle;  ///< A cudaStream_t.
};

class Place {
 public:
  virtual ~Place() = default;

  /// Nothing on the host.
  virtual std::optional<GpuStream> stream() const = 0;
  virtual std::shared_ptr<std::byte> allocate_bytes(size_t size) const = 0;
  /// The host copies only within its own memory, and a GPU between any two.
  virtual void copy_bytes(std::byte* to, const std::byte* from, size_t size) const = 0;
  /// Returns once the work so far is done.
  virtual void wait() const = 0;
  /// Later work here comes after the work so far of `other`.
  virtual void follow(const Place& other) const = 0;

  /// The contents are not initialised.
  template <class T>
  Buffer<T> allocate(size_t size) const {
    return {allocate_bytes(size * sizeof(T)), size};
  }

  template <class T>
  void copy(T* to, const T* from, size_t size) const {
    if (size != 0)
      copy_bytes(reinterpret_cast<std::byte*>(to), reinterpret_cast<const std::byte*>(from), size * sizeof(T));
  }

  /// It waits.
  template <class T>
  T read(const T* value) const {
    T on_host;
    copy(&on_host, value, 1);
    wait();
    return on_host;
  }
};

class HostPlace final : public Place {
 public:
  explicit HostPlace(unsigned threads) : executor(threads) {}

  std::optional<GpuStream> stream() const override { return std::nullopt; }
  std::shared_ptr<std::byte> allocate_bytes(size_t size) const override { return allocate_host_bytes(size); }
  void copy_bytes(std::byte* to, const std::byte* from, size_t size) const override { std::memcpy(to, from, size); }
  void wait() const override {}
  void follow(const Place& other) const override { other.wait(); }

  CpuExecutor executor;
};

using PlaceRef = std::shared_ptr<const Place>;
using PlaceGroup = std::vector<PlaceRef>;

/// With every core if `threads` is 0.
PlaceRef host_place(unsigned threads = 0);
/// With a new stream, so several of them share one GPU. Throws MachineError if there is no such GPU.
PlaceRef gpu_place(DeviceId device);
/// On the caller's stream, which must outlive the place and its memory.
PlaceRef gpu_place(GpuStream borrowed);

// These two need a build with CUDA.

/// Later work on `then` comes after the work so far on `first`. The host does not wait, and a graph may capture it.
void order_streams(GpuStream first, GpuStream then);
void wait_for_stream(GpuStream stream);

/// The indexes from `offset` on that one place has.
struct Stretch {
  PlaceRef place;
  size_t offset = 0;
  size_t size = 0;
};

/// One size for each place. Throws std::invalid_argument for any other number.
std::vector<Stretch> lay_out(const PlaceGroup& places, const std::vector<size_t>& sizes);
/// In parts whose sizes differ by 1 at most.
std::vector<Stretch> lay_out_evenly(const PlaceGroup& places, size_t size);

/// One range of addresses, in which each stretch's pages lie in the memory of its place. A page that a GPU shares with
/// the host is the host's, since the GPU can read that one too.
std::shared_ptr<std::byte> allocate_range(const std::vector<Stretch>& layout, size_t element_size);

}  // namespace clew::sharded
