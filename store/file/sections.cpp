#include "store/file/sections.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include "store/base/cpu_executor.hpp"

namespace clew {
namespace {

// The high bit and the line ending show up a file that was copied as text.
constexpr std::string_view magic =
    "\x89"
    "CLEW\r\n\x1a";
constexpr size_t word_size = sizeof(uint64_t);
constexpr size_t header_size = 24;

uint32_t checksum_of_bytes(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace

uint32_t checksum(std::span<const uint64_t> words) {
  constexpr size_t piece_size = size_t{1} << 20;
  const std::string_view bytes = bytes_of(words);
  if (bytes.size() <= piece_size) return checksum_of_bytes(bytes);
  std::vector<uint32_t> sums(divide_up(bytes.size(), piece_size));
  const auto piece = [&](size_t number) { return bytes.substr(number * piece_size, piece_size); };
  CpuExecutor().run_workers(sums.size(), [&](size_t number) { sums[number] = checksum_of_bytes(piece(number)); });
  uLong sum = 0;
  for (size_t number = 0; number < sums.size(); ++number) sum = crc32_combine(sum, sums[number], piece(number).size());
  return sum;
}

Words deflate_table(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  const Words room = CpuExecutor().zeroed<uint64_t>(1 + divide_up(size, word_size));
  room[0] = bytes.size();
  if (compress(reinterpret_cast<Bytef*>(&room[1]), &size, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  return {room.memory(), 1 + divide_up(size, word_size)};
}

std::string frame_of(uint32_t version, const std::vector<Words>& sections) {
  FieldWriter list;
  for (const Words& section : sections) {
    if (section.size() > UINT32_MAX) throw LimitError("a column of a .clew file takes at most 32 GiB");
    list.put<uint32_t>(section.size());
    list.put<uint32_t>(checksum(section.span()));
  }
  FieldWriter header;
  for (const char byte : magic) header.put(byte);
  header.put<uint32_t>(version);
  header.put<uint32_t>(sections.size());
  header.put<uint32_t>(checksum_of_bytes(list.bytes()));
  header.put<uint32_t>(checksum_of_bytes(header.bytes()));
  return header.bytes() + list.bytes();
}

void write_sections(OutputFile& file, uint32_t version, const std::vector<Words>& sections) {
  file.write(frame_of(version, sections));
  for (const Words& section : sections) file.write(bytes_of(section.span()));
}

SectionFile::SectionFile(const NamedPath& source, uint32_t newest_version) : name_(source.name) {
  const InputFile file(source.path);
  if (!file.size()) throw InputError(complaint("a .clew trace cannot be read from a pipe"));
  if (file.size() == 0U) throw InputError(complaint("the file is empty"));
  bytes_ = file.map();
  const std::string_view bytes(reinterpret_cast<const char*>(bytes_.data()), bytes_.size());
  if (!magic.starts_with(bytes.substr(0, magic.size()))) {
    throw InputError(complaint("this is no .clew file, or its header is damaged"));
  }
  require_bytes("header", 0, header_size);

  FieldReader header(std::string(bytes.substr(magic.size(), header_size - magic.size())), damaged("header"));
  const auto version = header.get<uint32_t>();
  const uint64_t list_size = header.get<uint32_t>() * word_size;
  const auto list_checksum = header.get<uint32_t>();
  if (header.get<uint32_t>() != checksum_of_bytes(bytes.substr(0, header_size - sizeof(uint32_t))) || version == 0) {
    throw InputError(damaged("header"));
  }
  if (version > newest_version) {
    throw InputError(complaint(fmt::format("a newer clew wrote this file (format version {}; this clew reads up to {})",
                                           version, newest_version)));
  }

  require_bytes("section list", header_size, list_size);
  const std::string_view list_bytes = bytes.substr(header_size, list_size);
  if (checksum_of_bytes(list_bytes) != list_checksum) throw InputError(damaged("section list"));
  end_word_ = (header_size + list_size) / word_size;
  for (FieldReader list{std::string(list_bytes), {}}; !list.at_end();) {
    entries_.push_back({end_word_, list.get<uint32_t>(), list.get<uint32_t>()});
    end_word_ += entries_.back().word_count;
  }
}

std::span<const uint64_t> SectionFile::file_words() const {
  return {reinterpret_cast<const uint64_t*>(bytes_.data()), bytes_.size() / word_size};
}

Words SectionFile::words(SectionId section) const {
  const Entry& entry = entries_[section.value];
  const uint64_t first = std::min<uint64_t>(entry.first_word, file_words().size());
  return {{bytes_.memory(), bytes_.data() + first * word_size}, entry.word_count};
}

uint64_t SectionFile::words_present(SectionId section) const {
  const Entry& entry = entries_[section.value];
  return std::min<uint64_t>(entry.word_count, file_words().size() - std::min(entry.first_word, file_words().size()));
}

void SectionFile::require_present(SectionId section, std::string_view name) const {
  if (section.value >= entries_.size()) throw InputError(damaged("section list"));
  const Entry& entry = entries_[section.value];
  require_bytes(name, entry.first_word * word_size, entry.word_count * word_size);
}

void SectionFile::require_whole(SectionId section, std::string_view name) const {
  require_present(section, name);
  if (checksum(words(section).span()) != entries_[section.value].checksum) throw InputError(damaged(name));
}

FieldReader SectionFile::table(SectionId section, std::string_view name) const {
  require_whole(section, name);
  const Words deflated = words(section);
  if (deflated.empty()) throw InputError(damaged(name));
  const uint64_t claimed = deflated[0];
  const std::string_view stream = bytes_of(deflated.span().subspan(1));
  // The room grows only once the stream has filled it, so that a false size allocates nothing.
  std::string bytes;
  uLongf size = 0;
  int status = Z_OK;
  do {
    bytes.resize(std::min<uint64_t>(claimed, std::max(16 * stream.size(), 4 * bytes.size())));
    size = bytes.size();
    status = uncompress(reinterpret_cast<Bytef*>(bytes.data()), &size, reinterpret_cast<const Bytef*>(stream.data()),
                        stream.size());
  } while (status == Z_BUF_ERROR && size != 0 && size < claimed);
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_OK || size != claimed) throw InputError(damaged(name));
  return {std::move(bytes), damaged(name)};
}

void SectionFile::require_end() const {
  if (bytes_.size() <= end_word_ * word_size) return;
  throw InputError(complaint(
      fmt::format("the trace ends at byte {}, and the file goes on to byte {}", end_word_ * word_size, bytes_.size())));
}

void SectionFile::require_bytes(std::string_view name, uint64_t begin, uint64_t size) const {
  const uint64_t left = bytes_.size() - std::min(begin, bytes_.size());
  if (size <= left) return;
  throw InputError(
      complaint(fmt::format("the file is truncated: its {} has only {} of {} bytes{}", name, left, size, advice_)));
}

std::string SectionFile::complaint(std::string_view text) const { return fmt::format("{}: {}", name_, text); }

std::string SectionFile::damaged(std::string_view name) const {
  return complaint(fmt::format("the file's {} is damaged{}", name, advice_));
}

}  // namespace clew
