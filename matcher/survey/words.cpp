#include "matcher/survey/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "grammar/parse.hpp"
#include "matcher/compile/spelling.hpp"
#include "store/trace/counts.hpp"
#include "store/trace/notes.hpp"

namespace clew::survey {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Without debug information or symbols it is the program or the file: the site less its offset or line.
std::string function_of(const Trace& trace, const std::string& site) {
  const auto known = trace.notes().site_functions.find(site);
  if (known != trace.notes().site_functions.end()) return known->second;
  const size_t cut = site.find_last_of("+:");
  return cut != std::string::npos && cut + 1 < site.size() && is_digit(site[cut + 1]) ? site.substr(0, cut) : site;
}

/// Its letters and digits, with one `_` for each stretch of others.
std::string identifier_of(std::string_view text) {
  std::string name;
  for (const unsigned char letter : text) {
    if (std::isalnum(letter) != 0) {
      name += static_cast<char>(letter);
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

/// `Grid_swap` for `app::Grid<float>::swap(int)`.
std::string short_name(std::string_view function) {
  std::string bare;
  int depth = 0;
  for (const char letter : function) {
    depth += letter == '<' || letter == '(' ? 1 : 0;
    if (depth == 0) bare += letter;
    depth -= depth > 0 && (letter == '>' || letter == ')') ? 1 : 0;
  }
  const size_t last = bare.rfind("::");
  const size_t before = last == std::string::npos || last == 0 ? std::string::npos : bare.rfind("::", last - 1);
  const std::string name = identifier_of(before == std::string::npos ? bare : bare.substr(before + 2));
  const bool looks_like_an_atom = name.find_first_of("WRMU") == 0 && (name.size() == 1 || name[1] == '_');
  if (name.empty()) return "unnamed";
  return looks_like_an_atom || is_digit(name[0]) || is_keyword(name) ? "in_" + name : name;
}

/// What the events of one word of Detail::Site have in common.
struct Call {
  std::string function;
  std::string site;
  std::string suffix;
  Kind kind;
  bool is_named = false;  ///< The suffix is a tag's name, which does not say which way the message goes.

  /// In the order of lines or offsets within a function.
  auto key() const { return std::tuple(std::cref(function).get(), site.size(), site, suffix, kind); }
  bool operator<(const Call& other) const { return key() < other.key(); }

  std::string atom() const {
    std::string letter(1, letter_of(kind));
    if (suffix.empty()) return letter;
    const bool plain = suffix == identifier_of(suffix) && !is_digit(suffix[0]);
    return letter + '_' + (plain ? suffix : compile::pattern_for(suffix));
  }
};

/// Where the numbers begin that PyTorch gives each call of an operator, in the name of its NVTX range.
size_t start_of_counters(std::string_view text) { return std::min(text.find(", seq = "), text.find(", op_id = ")); }

/// A pattern for all calls of the operator.
std::string with_any_counters(const std::string& text) {
  const size_t start = start_of_counters(text);
  return start == std::string::npos ? text : text.substr(0, text.find('=', start)) + "= *";
}

Call call_of(const Trace& trace, const EventClass& type) {
  const std::string& site = trace.text(type.site);
  return {function_of(trace, site.substr(0, start_of_counters(site))), with_any_counters(site),
          with_any_counters(trace.text(type.name.value != 0 ? type.name : type.op)), type.kind, type.name.value != 0};
}

class UniqueNames {
 public:
  std::string take(const std::string& wanted) {
    std::string name = wanted;
    for (uint32_t& tried = tries_[wanted]; !taken_.insert(name).second;)
      name = fmt::format("{}_{}", wanted, ++tried + 1);
    return name;
  }

 private:
  std::set<std::string> taken_;
  std::map<std::string, uint32_t> tries_;
};

/// The `R` of a collective shares its site and its op with an `M` or a `W`, and ends the call.
std::string action_of(const Call& call, const std::map<Call, WordId>& calls) {
  constexpr std::array<const char*, 4> by_kind{"send", "receive", "multicast", "event"};
  std::string action = identifier_of(call.suffix);
  if (action.empty()) return by_kind[static_cast<size_t>(call.kind)];
  if (call.is_named && call.kind != Kind::User) return action + (is_send(call.kind) ? "_send" : "_recv");
  const auto also_as = [&](Kind kind) { return calls.contains({call.function, call.site, call.suffix, kind}); };
  return call.kind == Kind::Receive && (also_as(Kind::Send) || also_as(Kind::Multicast)) ? action + "_end" : action;
}

}  // namespace

Words::Words(const Trace& trace, Detail detail) : view_(&trace.view({column::classes})) {
  std::map<Call, WordId> calls;
  std::map<std::string, std::set<std::string>> tests_by_function;
  for (const EventClass& type : trace.data().classes) {
    const Call& call = calls.try_emplace(call_of(trace, type)).first->first;
    if (!call.site.empty()) tests_by_function[call.function].insert("site == " + compile::pattern_for(call.site));
  }

  UniqueNames names;
  std::map<std::string, Word> functions;
  for (const auto& [function, tests] : tests_by_function) {
    functions[function] = {names.take(short_name(function)), fmt::format("_[{}]", fmt::join(tests, " || ")), function};
  }
  for (auto& [call, word] : calls) {
    if (call.site.empty()) {
      words_.push_back({call.atom(), {}, {}});
    } else if (const Word& function = functions[call.function]; detail == Detail::Site) {
      words_.push_back({names.take(function.name + '_' + action_of(call, calls)),
                        fmt::format("{}[site == {}]", call.atom(), compile::pattern_for(call.site)), call.function});
    } else if (words_.empty() || words_.back().name != function.name) {
      words_.push_back(function);
    }
    word = {static_cast<uint32_t>(words_.size() - 1)};
  }
  for (const EventClass& type : trace.data().classes) by_class_.push_back(calls.at(call_of(trace, type)));
  add_tag_words(trace);
}

void Words::add_tag_words(const Trace& trace) {
  constexpr size_t most_tag_words = 32;
  const auto is_anonymous = [](const EventClass& type) { return type.site.value == 0 && type.name.value == 0; };
  if (std::ranges::none_of(trace.data().classes, is_anonymous)) return;
  const Counts counts = counts_of(trace);
  if (counts.tags.size() < 2 || counts.tags.size() > most_tag_words) return;
  trace.view({column::of(attribute::tag)});
  first_tag_word_ = {static_cast<uint32_t>(words_.size())};
  for (const Tally<int64_t>& tag : counts.tags) {
    if (tag.value < 0) continue;
    tags_.push_back(tag.value);
    for (const char letter : std::string_view("WRMU"))
      words_.push_back({fmt::format("{}_{}", letter, tag.value), {}, {}});
  }
}

WordId Words::of(EventId event) const {
  const EventClass& type = view_->class_of(event);
  if (!tags_.empty() && type.site.value == 0 && type.name.value == 0) {
    const auto tag = std::ranges::find(tags_, view_->recorded(event, attribute::tag));
    const auto place = static_cast<uint32_t>(tag - tags_.begin());
    if (tag != tags_.end()) return {first_tag_word_.value + 4 * place + static_cast<uint32_t>(type.kind)};
  }
  return by_class_[view_->class_id(event).value];
}

}  // namespace clew::survey
