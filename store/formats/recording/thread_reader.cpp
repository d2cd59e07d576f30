#include "store/formats/recording/thread_reader.hpp"

namespace clew::recording {
namespace {

using wire::Outcome;

/// More are left by exceptions that pass through MPI.
constexpr size_t deepest_calls = 64;
constexpr size_t most_polls = 64;
constexpr int64_t latest_time = int64_t{1} << 61;

int64_t checked_time(int64_t time) {
  require(time >= 0 && time < latest_time);
  return time;
}

int32_t checked_number(uint64_t value) {
  require(value <= INT32_MAX);
  return static_cast<int32_t>(value);
}

bool needs_communicator(wire::Role role) { return role >= wire::Role::Send && role != wire::Role::Resume; }

bool is_declared(const Rank& rank, const wire::Signature& call) {
  const auto has_type = [&](wire::TypeId type) {
    return type % wire::derived_type == 0 || rank.datatypes.find(type % wire::derived_type) != nullptr;
  };
  const bool has_no_comm = call.comm >= wire::LocalComm::Absent && !needs_communicator(call.role);
  return rank.sites.find(call.site) != nullptr && has_type(call.given_type) && has_type(call.taken_type) &&
         (has_no_comm || rank.memberships.find(call.comm) != nullptr);
}

void check_signature(const Rank& rank, const wire::Signature& call) {
  const Membership* member = rank.memberships.find(call.comm);
  require(call.role <= wire::Role::Pairwise && call.reduction <= wire::reduction_names.size());
  require(call.peer >= (wire::is_collective(call.role) ? wire::own_root : wire::none));
  require(std::cmp_less(call.peer, member == nullptr ? 0 : member->peers.size()));
  require(call.role != wire::Role::Send || call.peer >= 0);
  require(call.tag >= 0 || (call.role != wire::Role::Send && !wire::is_collective(call.role)));
}

}  // namespace

ThreadReader::ThreadReader(ImportContext& context, RankFile& file, RankFile::Thread& thread, OpenRequests& requests,
                           Lane lane)
    : context_(context), file_(file), thread_(thread), requests_(requests), lane_(lane) {}

const wire::Word* ThreadReader::next_record() {
  const Words words = damaged_ ? Words{} : file_.unread(thread_);
  return words.empty() ? nullptr : words.data();
}

size_t ThreadReader::read(int64_t until, size_t least, size_t most) {
  size_t count = 0;
  for (bool goes_on = true; goes_on && next_record() != nullptr;) {
    const Words words = file_.unread(thread_);
    size_t at = 0;
    try {
      while (at < words.size()) {
        const Record record = first_record(words[at], words.subspan(at));
        goes_on = count < most && (count < least || time() <= until) && take(record);
        if (!goes_on) break;
        at += record.size;
        ++count;
      }
    } catch (const Damage&) {
      damaged_ = true;
      file_.note_damage(&words[at]);
    }
    file_.skip(thread_, at);
  }
  return count;
}

bool ThreadReader::take(const Record& record) {
  switch (record.type) {
    case wire::Type::Enter:
    case wire::Type::Also: return enter(record);
    case wire::Type::Leave: return leave(record);
    case wire::Type::End: return end(record);
    case wire::Type::Want: return want(record);
    case wire::Type::Poll: return poll(record);
    case wire::Type::Change: change(record); break;
    case wire::Type::Skip: next_turn_ += static_cast<wire::Turn>(record.value); break;
    case wire::Type::Overlap: overlap_ = static_cast<uint32_t>(record.value); break;
    case wire::Type::Source: status_.source = checked_number(record.value); break;
    case wire::Type::Tag: status_.tag = checked_number(record.value); break;
    case wire::Type::Size: status_.bytes = static_cast<int64_t>(record.value); break;
    default: return take_entry(record);
  }
  return true;
}

bool ThreadReader::take_entry(const Record& record) {
  Content content(record.following);
  if (record.entry() == wire::Entry::UserEvent) {
    const auto site = content.next<wire::SiteId>();
    if (lane_.rank.sites.find(site) == nullptr) return false;
    latest_ = checked_time(content.next<int64_t>());
    const std::string_view name = content.text();
    if (!calls_.empty()) begin(calls_.back(), {calls_.back().first.began});
    context_.writer.catch_up(lane_, latest_);
    context_.writer.add_user_event(lane_, site, latest_, name, content);
  } else if (record.entry() == wire::Entry::Shares) {
    shares_.clear();
    for (uint32_t count = content.next<wire::Shares>().count; count > 0; --count) {
      shares_.push_back(content.next<wire::Share>());
    }
  } else if (record.entry() == wire::Entry::Time) {
    time_ = checked_time(content.next<int64_t>());
  } else if (record.entry() == wire::Entry::Loss) {
    context_.sink.omit(std::string(content.text()));
  } else if (record.entry() == wire::Entry::Exit) {
    has_exited_ = true;
  }
  return true;
}

void ThreadReader::change(const Record& record) {
  Slot& slot = slots_[record.low(wire::slot_bits)];
  uint64_t changed = record.value >> wire::slot_bits;
  require(changed >> slot.words.size() == 0);
  slot.checked = false;
  for (const wire::Word word : record.following) {
    slot.words[std::countr_zero(changed)] = word;
    changed &= changed - 1;
  }
}

std::optional<wire::Signature> ThreadReader::signature_in(const Record& record) {
  Slot& slot = slots_[record.low(wire::slot_bits)];
  const auto call = std::bit_cast<wire::Signature>(slot.words);
  if (slot.checked) return call;
  if (!is_declared(lane_.rank, call)) return std::nullopt;
  check_signature(lane_.rank, call);
  slot.checked = true;
  return call;
}

void ThreadReader::advance(uint64_t passed) { latest_ = time_ = checked_time(time_ + static_cast<int64_t>(passed)); }

void ThreadReader::open(Operation& operation, const wire::Signature& call) {
  if (next_turn_ >= UINT32_MAX) throw LimitError("a rank's record has at most 4,294,967,295 MPI calls");
  operation.call = call;
  operation.turn = static_cast<wire::Turn>(next_turn_++);
  operation.began = time_;
  if (call.role == wire::Role::Pairwise) {
    const size_t peers = lane_.rank.memberships.find(call.comm)->peers.size();
    for (const wire::Share& share : shares_) {
      require(share.first >= 0 && share.count > 0 && std::cmp_less_equal(int64_t{share.first} + share.count, peers));
    }
    operation.shares = std::exchange(shares_, {});
  }
  if (call.role == wire::Role::Match) operation.events_before_probe = lane_.events;
  if (call.role == wire::Role::Receive) operation.capacity = call.taken.bytes;
  if (call.role == wire::Role::Receive || call.role == wire::Role::Match) probed_.hand_over(operation);
}

bool ThreadReader::enter(const Record& record) {
  const std::optional<wire::Signature> call = signature_in(record);
  if (!call) return false;
  if (record.type == wire::Type::Also) {
    require(!calls_.empty() && call->role <= wire::Role::Receive);
    open(calls_.back().second.emplace(), *call);
    return true;
  }
  // A callback's events come after what the call around it gives.
  if (!calls_.empty()) begin(calls_.back(), {calls_.back().first.began});
  if (calls_.size() == deepest_calls) calls_.erase(calls_.begin());
  advance(record.value >> wire::slot_bits);
  open(calls_.emplace_back().first, *call);
  polls_.clear();
  wanting_site_ = call->site;
  return true;
}

void ThreadReader::begin(Call& call, const Moment& moment) {
  if (std::exchange(call.begun, true)) return;
  context_.writer.catch_up(lane_, call.first.began);
  context_.writer.begin(lane_, call.first, moment);
}

void ThreadReader::apply_status(Operation& operation) {
  wire::Signature& call = operation.call;
  const Status status = std::exchange(status_, {});
  if (!wire::asks_for_message(call.role)) return;
  require(std::cmp_less(status.source.value_or(0), lane_.rank.memberships.find(call.comm)->peers.size()));
  call.peer = status.source.value_or(call.peer);
  call.tag = status.tag.value_or(call.tag);
  call.taken.bytes = status.bytes.value_or(call.taken.bytes);
}

bool ThreadReader::leave(const Record& record) {
  require(!calls_.empty());
  Call& call = calls_.back();
  const wire::Signature& signature = call.first.call;
  if (signature.role == wire::Role::Pairwise && !context_.writers_ended &&
      !context_.job.is_dense(*lane_.rank.memberships.find(signature.comm), signature.tag).has_value()) {
    return false;
  }
  const Outcome outcome = record.outcome();
  advance(record.value >> wire::outcome_bits);
  left_ = {time_, time_ - call.first.began, outcome == Outcome::Truncated};
  left_site_ = signature.site;
  const Moment start{call.first.began, left_.duration};
  Operation& last = call.second ? *call.second : call.first;
  if (overlap_ != 0) call.first.overlapped_until = last.overlapped_until = last.turn + std::exchange(overlap_, 0);
  apply_status(last);
  call.first.announced = outcome == Outcome::Pending && context_.job.options().requests;

  if (outcome == Outcome::Failed) {
    context_.writer.catch_up(lane_, time_);
    context_.writer.withdraw(lane_, call.first, left_);
  } else if (outcome != Outcome::Pending) {
    begin(call, start);
    context_.writer.catch_up(lane_, time_);
    if (signature.role == wire::Role::Probe) probed_.add(signature, lane_.events);
    context_.writer.finish(lane_, last, left_);
  } else if (signature.role != wire::Role::Resume) {
    begin(call, start);
    post(std::move(call.first), start);
  } else if (Request* matched = requests_.find(last_wanted_)) {
    context_.writer.catch_up(lane_, start.time);
    announce(*matched, start);
  }
  calls_.pop_back();
  return true;
}

void ThreadReader::announce(Request& request, const Moment& moment) {
  Operation& operation = request.operation;
  const wire::Signature& call = operation.call;
  const bool takes = call.role == wire::Role::Receive || (wire::is_collective(call.role) && call.taken.bytes > 0);
  if (!takes || !context_.job.options().requests) return;
  operation.announced = true;
  context_.writer.mark(lane_, operation, "post", Side::Targets, call.site, moment);
}

void ThreadReader::post(Operation&& operation, const Moment& moment) {
  Request request{std::move(operation), &lane_};
  if (request.operation.call.role == wire::Role::Match) request.operation.announced = false;
  announce(request, moment);
  request.events_before = lane_.events;
  requests_.add(std::move(request));
}

bool ThreadReader::want(const Record& record) {
  const auto turn = static_cast<wire::Turn>(next_turn_ - record.value);
  Request* request = requests_.find(turn);
  if (request == nullptr) return false;
  last_wanted_ = turn;
  request->wanted_by = &lane_;
  request->wanted_at = wanting_site_;
  if (calls_.empty() || calls_.back().first.call.role != wire::Role::Resume) return true;
  const wire::Signature& resume = calls_.back().first.call;
  Operation& matched = request->operation;
  require(matched.call.role == wire::Role::Match);
  matched.call.role = wire::Role::Receive;
  matched.call.site = resume.site;
  matched.call.taken = resume.taken;
  matched.call.taken_type = resume.taken_type;
  matched.capacity = resume.taken.bytes;
  matched.probed = true;
  return true;
}

bool ThreadReader::end(const Record& record) {
  Request* request = requests_.find(static_cast<wire::Turn>(next_turn_ - (record.value >> wire::outcome_bits)));
  if (request == nullptr) return false;
  require(lane_.rank.sites.find(left_site_) != nullptr);
  Operation& operation = request->operation;
  EventWriter& writer = context_.writer;
  const Outcome outcome = record.outcome();
  const int64_t between = request->poster == &lane_ ? lane_.events - request->events_before : absent;
  if (request->poster != &lane_) operation.events_before_probe = absent;
  apply_status(operation);
  if (outcome == Outcome::Pending && request->receives()) {
    request->freed = true;
    return true;
  }
  if (outcome == Outcome::Failed) {
    writer.withdraw(lane_, operation, left_);
    if (operation.announced && operation.call.role != wire::Role::Quiet) {
      writer.mark(lane_, operation, "cancel", main_side(operation.call), left_site_, left_);
    }
  } else if (outcome != Outcome::Pending) {
    if (context_.rehearsal != nullptr && (operation.call.flags & wire::flag::synchronous) != 0) {
      context_.rehearsal->completed(lane_.rank.number(), operation.turn, between);
    }
    writer.finish(lane_, operation,
                  {left_.time, left_.duration, outcome == Outcome::Truncated,
                   std::max<int64_t>(left_.time - operation.began, 0), between});
    if (operation.announced && operation.gave)
      writer.mark(lane_, operation, "complete", Side::Sources, left_site_, left_);
  }
  requests_.erase(*request);
  return true;
}

bool ThreadReader::poll(const Record& record) {
  const std::optional<wire::Signature> call = signature_in(record);
  if (!call) return false;
  wanting_site_ = call->site;
  const bool is_new = std::ranges::find(polls_, *call) == polls_.end();
  if (record.value >> wire::slot_bits != 0 && is_new && polls_.size() < most_polls) {
    polls_.push_back(*call);
  }
  return true;
}

void ThreadReader::finish() {
  try {
    if (!calls_.empty()) begin(calls_.back(), {calls_.back().first.began});
  } catch (const Damage&) {
    file_.note_damage(file_.unread(thread_).data());
  }
  context_.writer.catch_up(lane_, INT64_MAX);
}

}  // namespace clew::recording
