#include "matcher/compile/names.hpp"

#include <fmt/format.h>

#include "matcher/compile/spelling.hpp"
#include "matcher/compile/values.hpp"

namespace clew::compile {
namespace {

std::optional<Kind> kind_of_letter(char letter) {
  for (const Kind kind : {Kind::Send, Kind::Receive, Kind::Multicast, Kind::User}) {
    if (letter_of(kind) == letter) return kind;
  }
  return std::nullopt;
}

}  // namespace

Names::Names(Context& context, const syntax::Script& script) : context_(context), texts_(context) {
  for (const syntax::Item& item : script.items) {
    if (const auto* chain = std::get_if<syntax::ChainDefinition>(&item)) all_defined_.insert(chain->name.text);
    if (const auto* event = std::get_if<syntax::EventDefinition>(&item)) all_defined_.insert(event->name.text);
    if (const auto* optional = std::get_if<syntax::OptionalAtoms>(&item)) {
      for (const syntax::Atom& atom : optional->atoms) optional_words_.insert(atom.word.text);
    }
  }
}

void Names::define(const syntax::Name& name, Meaning meaning) {
  meaning.span = name.span;
  const auto [entry, added] = meanings_.try_emplace(name.text, std::move(meaning));
  if (added) return;
  context_.refuse(name.span,
                  fmt::format("'{}' is defined twice; the first definition is {}", name.text,
                              entry->second.span.begin < context_.source.own_begin()
                                  ? "imported, at " + context_.source.location(entry->second.span)
                                  : fmt::format("on line {}", context_.source.position(entry->second.span).line)));
}

void Names::define_event(const syntax::EventDefinition& definition) {
  Meaning meaning = resolve(definition.atom);
  note(meaning.misses);
  define(definition.name, std::move(meaning));
}

void Names::define_chain(const syntax::Name& name, const Definition& definition) { define(name, {{}, &definition}); }

void Names::define_other(const syntax::Name& name, std::string_view what) { define(name, {.span = {}, .other = what}); }

std::string_view Names::what_is(const std::string& name) const {
  const auto known = meanings_.find(name);
  if (known == meanings_.end()) return {};
  if (!known->second.other.empty()) return known->second.other;
  return known->second.chain != nullptr ? "a chain" : "an event";
}

void Names::declare_optional(const syntax::Atom& atom) {
  for (const Miss& miss : resolve(atom).misses) optional_subjects_.insert(miss.subject);
}

const Definition* Names::chain(const syntax::Atom& atom) const {
  const auto known = meanings_.find(atom.word.text);
  if (known == meanings_.end() || atom.quoted || !atom.conditions.empty()) return nullptr;
  return known->second.chain;
}

Atom Names::atom(const syntax::Atom& atom) {
  const Meaning meaning = resolve(atom);
  note(meaning.misses);
  return meaning.atom;
}

void Names::warn_about_misses() {
  for (const Miss& miss : misses_) {
    if (optional_subjects_.contains(miss.subject)) continue;
    context_.warn(
        miss.span,
        fmt::format("{} fits no event of the trace{}{}", miss.subject, miss.advice.empty() ? "" : "; ", miss.advice),
        true);
  }
}

Names::Meaning Names::resolve(const syntax::Atom& atom) {
  Meaning meaning = resolve_word(atom);
  if (atom.conditions.empty()) return meaning;
  std::vector<ValueStep> steps = context_.steps_of(meaning.atom.test.condition);
  for (const syntax::Value& condition : atom.conditions) {
    const CompiledValue value = compile_condition(context_, texts_, condition);
    meaning.misses.insert(meaning.misses.end(), value.misses.begin(), value.misses.end());
    const Field field = value.steps.front().field;
    if (value.steps.size() == 1 && field.source == FieldSource::InClassSet) {
      // A test of text alone narrows the classes, and costs nothing an event.
      const Vocabulary& vocabulary = *context_.vocabulary;
      ClassSetId& classes = meaning.atom.test.classes;
      classes = context_.intern(vocabulary.classes(classes) & vocabulary.classes({field.id}));
    } else {
      append_logical(steps, syntax::Operator::And, value.steps);
    }
  }
  for (ValueStep& step : steps) step.field = simplified(step.field, meaning.atom.kinds);
  meaning.atom.test.condition = context_.intern(steps, atom.span);
  return meaning;
}

Names::Meaning Names::resolve_word(const syntax::Atom& atom) {
  const std::string& word = atom.word.text;
  const std::optional<Kind> kind = kind_of_letter(word.front());
  if (atom.quoted) {
    if (!kind || word.size() != 2) context_.refuse(atom.span, "a quoted pattern follows W_, R_, M_ or U_");
    return with_suffix(*kind, *atom.quoted, true, atom.span);
  }
  if (const auto known = meanings_.find(word); known != meanings_.end()) {
    if (!known->second.other.empty()) {
      context_.refuse(atom.word.span,
                      fmt::format("'{}' is {}, but an event or a chain is needed here", word, known->second.other));
    }
    if (known->second.chain == nullptr) return known->second;
    context_.refuse(atom.word.span, fmt::format("'{}' is a chain, but a single event is needed here; name one with "
                                                "'event NAME = ATOM;'",
                                                word));
  }
  if (word == "_") return of_kinds(Kinds::all(), atom.span);
  if (kind && word.size() == 1) return of_kinds(Kinds::only(*kind), atom.span);
  if (kind && word.size() > 2 && word[1] == '_') return with_suffix(*kind, word.substr(2), false, atom.word.span);

  Meaning user_event = with_suffix(Kind::User, word, false, atom.word.span);
  if (!user_event.misses.empty() && !optional_words_.contains(word) && !optional_words_.contains("U_" + word)) {
    refuse_unknown(atom.word);
  }
  return user_event;
}

Names::Meaning Names::of_kinds(Kinds kinds, Span span) {
  const auto of_kind = [&](const EventClass& type) { return kinds.has(type.kind); };
  return {span, nullptr, {kinds, {context_.intern(ClassSet::where(context_.trace, of_kind))}}};
}

Names::Meaning Names::with_suffix(Kind kind, const std::string& suffix, bool quoted, Span span) {
  const TextTest test = texts_.suffix(kind, suffix, quoted, span);
  Meaning meaning = of_kinds(Kinds::only(kind), span);
  if (test.miss) meaning.misses.push_back(*test.miss);
  if (!test.tag) {
    meaning.atom.test.classes = test.classes;
    return meaning;
  }
  using Operand = ValueStep::Operand;
  std::vector<ValueStep> steps{{.operand = Operand::OwnField, .field = {FieldSource::Recorded, attribute::tag.value}},
                               {.action = ValueStep::Action::Equal, .constant = *test.tag}};
  if (!context_.vocabulary->classes(test.classes).empty()) {
    append_logical(steps, syntax::Operator::Or,
                   {{.operand = Operand::OwnField, .field = {FieldSource::InClassSet, test.classes.value}}});
  }
  meaning.atom.test.condition = context_.intern(steps, span);
  return meaning;
}

void Names::refuse_unknown(const syntax::Name& name) const {
  if (all_defined_.contains(name.text)) {
    context_.refuse(name.span, fmt::format("'{}' is used before its definition ends; a name is defined first, and a "
                                           "chain cannot use itself",
                                           name.text));
  }
  std::vector<std::string> known = texts_.suffixes_of(Kind::User);
  for (const auto& entry : meanings_) known.push_back(entry.first);
  context_.refuse_unless_it_may_come(
      name.span, fmt::format("'{}' is not defined, and the trace has no user event of that name{}", name.text,
                             did_you_mean(name.text, known)));
}

}  // namespace clew::compile
