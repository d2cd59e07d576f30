// Ways to move lists of plain values between ranks. Every rank makes each call, and a team of one copies nothing.
#pragma once

#include <span>
#include <utility>

#include "matcher/ranks/team.hpp"
#include "store/base/cpu_executor.hpp"

namespace clew::ranks {

/// How many values a rank sends in one exchange, where there may be very many.
inline constexpr size_t batch_size = size_t{1} << 16;

/// The lists in these parcels, one after the other.
template <Plain T>
std::vector<T> joined(Parcels parcels) {
  std::vector<T> all;
  for (Parcel& parcel : parcels) {
    if (parcel.exhausted()) continue;
    const std::vector<T> part = std::exchange(parcel, {}).template take_list<T>();
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

/// All ranks' lists, in the order of the ranks.
template <Plain T>
std::vector<T> gather_on_all(Team& team, std::vector<T> own) {
  if (team.is_alone()) return own;
  return joined<T>(team.tell_all(Parcel().put_list(own)));
}

/// The same for the leader. The others get nothing.
template <Plain T>
std::vector<T> gather_on_leader(Team& team, std::vector<T> own) {
  if (team.is_alone()) return own;
  Parcel parcel;
  parcel.put_list(std::exchange(own, {}));
  return joined<T>(team.tell_leader(std::move(parcel)));
}

template <Plain T>
T largest_of(Team& team, T own) {
  return std::ranges::max(gather_on_all(team, std::vector{own}));
}

/// Sends each rank its list, and gives those that came for this one.
template <Plain T>
std::vector<T> deliver(Team& team, std::vector<std::vector<T>> by_rank) {
  if (team.is_alone()) return std::move(by_rank.front());
  Parcels outgoing = team.blank();
  for (size_t rank = 0; rank < outgoing.size(); ++rank) outgoing[rank].put_list(std::exchange(by_rank[rank], {}));
  return joined<T>(team.exchange(std::move(outgoing)));
}

/// Gives a reply for each question, from the rank `addressee(question)`. Every rank calls `answer_all` once, with all
/// that it is asked.
template <Plain Question, class Addressee, class AnswerAll>
auto ask_at_once(Team& team, std::span<const Question> questions, Addressee addressee, AnswerAll answer_all) {
  if (team.is_alone()) return answer_all(questions);
  Parcels asked = team.blank();
  for (const Question& question : questions) asked[addressee(question).value].put(question);
  std::vector<Question> heard;
  std::vector<size_t> ends;
  for (Parcel& parcel : team.exchange(std::move(asked))) {
    while (!parcel.exhausted()) heard.push_back(parcel.take<Question>());
    ends.push_back(heard.size());
  }
  auto replies = answer_all(std::span<const Question>(heard));
  using Reply = decltype(replies)::value_type;
  Parcels answers = team.blank();
  for (size_t asker = 0, next = 0; asker < ends.size(); ++asker) {
    while (next < ends[asker]) answers[asker].put(replies[next++]);
  }
  answers = team.exchange(std::move(answers));
  replies.clear();
  for (const Question& question : questions)
    replies.push_back(answers[addressee(question).value].template take<Reply>());
  return replies;
}

/// The same in batches, where `answer(question)` needs no other rank. It runs on all threads.
template <Plain Question, class Addressee, class Answer>
auto ask(Team& team, const std::vector<Question>& questions, Addressee addressee, Answer answer) {
  using Reply = std::invoke_result_t<Answer, const Question&>;
  static_assert(!std::is_same_v<Reply, bool>, "threads cannot share a vector<bool>");
  const auto answer_all = [&](std::span<const Question> heard) {
    std::vector<Reply> replies(heard.size());
    CpuExecutor().for_each(heard.size(), [&](size_t index) { replies[index] = answer(heard[index]); });
    return replies;
  };
  if (team.is_alone()) return answer_all(questions);
  std::vector<Reply> replies;
  replies.reserve(questions.size());
  for (uint64_t rounds = largest_of(team, divide_up(questions.size(), batch_size)); rounds != 0; --rounds) {
    const std::span<const Question> rest = std::span(questions).subspan(replies.size());
    const std::vector<Reply> part =
        ask_at_once(team, rest.first(std::min(rest.size(), batch_size)), addressee, answer_all);
    replies.insert(replies.end(), part.begin(), part.end());
  }
  return replies;
}

/// Carries any number of values to the ranks that `take` them, in no fixed order. Between its making and `finish`, the
/// team does nothing else.
template <Plain T, class Take>
class Courier {
 public:
  Courier(Team& team, Take take) : team_(team), own_(team.rank()), take_(std::move(take)), outgoing_(team.blank()) {}

  void send(Rank to, const T& value) {
    if (to == own_) return take_(value);
    outgoing_[to.value].put(value);
    if (++waiting_ == batch_size) flush(true);
  }

  void finish() {
    while (flush(false)) {
    }
  }

 private:
  /// Returns whether any rank has more.
  bool flush(bool has_more) {
    for (Parcel& parcel : outgoing_) parcel.put(has_more);
    waiting_ = 0;
    for (Parcel& parcel : team_.exchange(std::exchange(outgoing_, team_.blank()))) {
      has_more = parcel.take_last<bool>() || has_more;
      while (!parcel.exhausted()) take_(parcel.take<T>());
    }
    return has_more;
  }

  Team& team_;
  Rank own_;
  Take take_;
  Parcels outgoing_;
  size_t waiting_ = 0;
};

}  // namespace clew::ranks
