#include "matcher/program/columns.hpp"

#include <set>

namespace clew {
namespace {

ColumnId column_holding(const Trace& trace, Field field) {
  switch (field.source) {
    case FieldSource::Recorded:
      // A growing trace may not have the attribute yet.
      return field.id < trace.data().attributes.size() ? column::of({field.id}) : column::classes;
    case FieldSource::SenderPid:
    case FieldSource::ReceiverPid:
    case FieldSource::Peer:
    case FieldSource::PeerRank: return column::peers;
    case FieldSource::Fanout:
    case FieldSource::Fanin: return column::links;
    case FieldSource::OwnPid:
    case FieldSource::OwnIndex:
    case FieldSource::Rank:
    case FieldSource::Name:
    case FieldSource::Op:
    case FieldSource::Site:
    case FieldSource::InClassSet: break;
  }
  return column::classes;
}

}  // namespace

std::vector<ColumnId> columns_read(const Trace& trace, const std::vector<Field>& fields) {
  std::set<ColumnId> columns{column::classes};
  for (const Field field : fields) columns.insert(column_holding(trace, field));
  return {columns.begin(), columns.end()};
}

std::vector<ColumnId> columns_read(const Trace& trace, const Vocabulary& vocabulary) {
  using Operand = ValueStep::Operand;
  std::vector<Field> fields;
  for (const ValueStep& step : vocabulary.steps) {
    if (step.operand == Operand::OwnField || step.operand == Operand::CapturedField) fields.push_back(step.field);
  }
  return columns_read(trace, fields);
}

}  // namespace clew
