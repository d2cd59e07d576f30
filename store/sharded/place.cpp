#include "store/sharded/place.hpp"

#include <fmt/format.h>

#include "store/sharded/address_range.hpp"

namespace clew::sharded {

PlaceRef host_place(unsigned threads) { return std::make_shared<HostPlace>(threads); }

std::vector<Stretch> lay_out(const PlaceGroup& places, const std::vector<size_t>& sizes) {
  if (places.empty() || places.size() != sizes.size()) {
    throw std::invalid_argument(fmt::format("{} places cannot take {} shards", places.size(), sizes.size()));
  }
  std::vector<Stretch> layout;
  for (size_t i = 0, offset = 0; i < places.size(); offset += sizes[i++])
    layout.push_back({places[i], offset, sizes[i]});
  return layout;
}

std::vector<Stretch> lay_out_evenly(const PlaceGroup& places, size_t size) {
  std::vector<size_t> sizes(places.size());
  for (size_t i = 0; i < sizes.size(); ++i) sizes[i] = size / sizes.size() + (i < size % sizes.size() ? 1 : 0);
  return lay_out(places, sizes);
}

std::shared_ptr<std::byte> allocate_range(const std::vector<Stretch>& layout, size_t element_size) {
  std::vector<Piece> pieces;
  std::vector<DeviceId> readers;
  for (const Stretch& stretch : layout) {
    const std::optional<GpuStream> stream = stretch.place->stream();
    pieces.push_back({stream ? std::optional(stream->device) : std::nullopt, stretch.size * element_size});
    if (stream) readers.push_back(stream->device);
  }
  const size_t bytes = (layout.back().offset + layout.back().size) * element_size;
  if (readers.empty() || bytes == 0) return allocate_host_bytes(bytes);
  const std::shared_ptr<std::byte> range = map_pieces(pieces, readers);
  return {range.get(), [range, layout](std::byte* /*unmapped with the range*/) {
            try {
              for (const Stretch& stretch : layout) stretch.place->wait();
            } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a GPU that failed has no work left.
            }
          }};
}

}  // namespace clew::sharded
