// Finds the way about a match's tree. Here a copy of a chain is a node like the others.
#pragma once

#include "matcher/program/question.hpp"
#include "matcher/tree/host_chain.hpp"
#include "matcher/tree/match_tree.hpp"

namespace clew::query {

/// They are ordered as the tree is read from the top, and from the left.
struct NodeRef {
  tree::NodeId node{};
  uint32_t copy = 0;  ///< One more than a position in the tree's copies, or 0 for the node itself.

  friend std::strong_ordering operator<=>(const NodeRef&, const NodeRef&) = default;
};

class TreeReader {
 public:
  TreeReader(std::shared_ptr<const tree::MatchTree> tree, EngineOptions options)
      : tree_(std::move(tree)), options_(std::move(options)) {}

  const tree::MatchTree& tree() const { return *tree_; }
  const Trace& trace() const { return *tree_->plan->trace; }
  const EngineOptions& options() const { return options_; }

  const std::string& name(NodeRef node) const;
  /// "Find[3]": its name, and how many of that name come before it.
  std::string title(NodeRef node);
  /// The first event of its first copy; `no_event()` for a match with none.
  EventId start(NodeRef node) const;
  /// Distinct, and in no order. With a `label`, only those that carry it.
  std::vector<EventId> events(NodeRef ref, std::string_view label = {});

  std::vector<NodeRef> children(NodeRef ref) const;
  /// All of that name, in order.
  std::span<const NodeRef> named(const std::string& wanted);
  std::span<const NodeRef> named_below(const std::string& wanted, NodeRef node);
  /// How many of that name come before it.
  size_t number_among(const std::string& wanted, NodeRef node);
  /// `from` or the node above it, if one has that name; else the first below it; else the one with the same number.
  std::optional<NodeRef> choose(const NodeChoice& choice, NodeRef from);
  /// Throws PatternError if there is none.
  NodeRef follow(const Question& question);

 private:
  bool is_named(NodeRef node, const std::string& wanted) const;
  std::optional<NodeRef> sibling(NodeRef ref, bool left) const;
  std::vector<EventId> events_of_copy(const tree::Node& node, uint32_t copy, std::string_view label);

  std::shared_ptr<const tree::MatchTree> tree_;
  EngineOptions options_;
  std::map<std::string, std::vector<NodeRef>> by_name_;
  std::map<const PChainPlan*, tree::HostChain> chains_;
};

}  // namespace clew::query
