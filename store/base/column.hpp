// One signed integer an event, in as few bytes as the values need.
#pragma once

#include <cstdint>
#include <vector>

#include "store/base/buffer.hpp"
#include "store/base/portable.hpp"

namespace clew {

/// The value of an attribute that an event lacks.
inline constexpr int64_t absent = -1;

struct ColumnView {
  std::byte* bytes = nullptr;
  uint32_t width = 0;  ///< 1, 2, 4 or 8 bytes a value; 0 if every value is absent.

  CLEW_INLINE int64_t operator[](size_t row) const {
    if (width == 1) return reinterpret_cast<const int8_t*>(bytes)[row];
    if (width == 2) return reinterpret_cast<const int16_t*>(bytes)[row];
    if (width == 4) return reinterpret_cast<const int32_t*>(bytes)[row];
    return width == 0 ? absent : reinterpret_cast<const int64_t*>(bytes)[row];
  }

  /// `value` must fit the width.
  CLEW_INLINE void set(size_t row, int64_t value) const {
    if (width == 1) reinterpret_cast<int8_t*>(bytes)[row] = static_cast<int8_t>(value);
    if (width == 2) reinterpret_cast<int16_t*>(bytes)[row] = static_cast<int16_t>(value);
    if (width == 4) reinterpret_cast<int32_t*>(bytes)[row] = static_cast<int32_t>(value);
    if (width == 8) reinterpret_cast<int64_t*>(bytes)[row] = value;
  }
};

struct Column {
  Buffer<std::byte> bytes;
  uint32_t width = 0;

  /// A column on the host, not initialised.
  static Column allocate(size_t rows, uint32_t width) { return {host_buffer<std::byte>(rows * width), width}; }
  /// Shares the values, whose highest bits are clear.
  static Column of(const Buffer<Index>& values) {
    return {{values.memory(), values.size() * sizeof(Index)}, sizeof(Index)};
  }
  ColumnView view() const { return {bytes.data(), width}; }
};

/// The same values in a width that holds them.
template <class Executor>
Column with_width(const Executor& executor, const Column& values, uint32_t width) {
  if (values.width == width || values.width == 0) return values;
  const size_t rows = values.bytes.size() / values.width;
  const Column other{executor.template allocate<std::byte>(rows * width), width};
  const ColumnView from = values.view();
  const ColumnView to = other.view();
  executor.for_each(rows, [=] CLEW_HD(size_t row) { to.set(row, from[row]); });
  return other;
}

/// The least width that holds `value`.
constexpr uint32_t width_of(int64_t value) {
  if (value == static_cast<int8_t>(value)) return value == absent ? 0 : 1;
  if (value == static_cast<int16_t>(value)) return 2;
  return value == static_cast<int32_t>(value) ? 4 : 8;
}

/// A column that lengthens and widens as values arrive. A row that was never set is absent.
class GrowingColumn {
 public:
  void set(size_t row, int64_t value) {
    if (row == rows_ && row < capacity_ && width_of(value) <= column_.width) return column_.view().set(rows_++, value);
    set_anywhere(row, value);
  }
  int64_t operator[](size_t row) const { return row < rows_ ? column_.view()[row] : absent; }
  uint32_t width() const { return column_.width; }

 private:
  void set_anywhere(size_t row, int64_t value);

  Column column_;
  size_t rows_ = 0;
  size_t capacity_ = 0;
};

}  // namespace clew
