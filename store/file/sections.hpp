// The frame of a .clew file: a header, a list of sections, and the sections. It knows nothing of what they hold.
#pragma once

#include <vector>

#include "store/base/buffer.hpp"
#include "store/base/id.hpp"
#include "store/file/fields.hpp"
#include "store/file/input_file.hpp"
#include "store/file/output_file.hpp"

namespace clew {

/// A section is whole words, so that it can be used where it is mapped.
using Words = Buffer<uint64_t>;
using SectionId = Id<struct SectionTag>;

inline std::string_view bytes_of(std::span<const uint64_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

uint32_t checksum(std::span<const uint64_t> words);

/// A table's section: the number of its bytes, and their zlib stream.
Words deflate_table(std::string_view bytes);

/// What stands before the sections: the header and their list.
std::string frame_of(uint32_t version, const std::vector<Words>& sections);

void write_sections(OutputFile& file, uint32_t version, const std::vector<Words>& sections);

/// A mapped file. Calls that take a `name` throw InputError, and call the section by it.
class SectionFile {
 public:
  /// Checks the header and the list of sections. Refuses a version after `newest_version`.
  SectionFile(const NamedPath& source, uint32_t newest_version);

  uint32_t section_count() const { return entries_.size(); }
  uint64_t byte_count() const { return bytes_.size(); }

  /// All its words, not checked. If the file is cut, only the first `words_present` may be read.
  Words words(SectionId section) const;
  uint64_t words_present(SectionId section) const;

  void require_present(SectionId section, std::string_view name) const;
  void require_whole(SectionId section, std::string_view name) const;
  FieldReader table(SectionId section, std::string_view name) const;
  /// Refuses a file that goes on after its last section.
  void require_end() const;

  /// From now on, complaints of damage end with this.
  void advise(std::string advice) { advice_ = std::move(advice); }
  /// "FILE: " and the complaint.
  std::string complaint(std::string_view text) const;
  std::string damaged(std::string_view name) const;

 private:
  struct Entry {
    uint64_t first_word;
    uint32_t word_count;
    uint32_t checksum;
  };

  void require_bytes(std::string_view name, uint64_t begin, uint64_t size) const;
  std::span<const uint64_t> file_words() const;

  std::string name_;
  std::string advice_;
  Buffer<std::byte> bytes_;
  std::vector<Entry> entries_;
  uint64_t end_word_ = 0;
};

}  // namespace clew
