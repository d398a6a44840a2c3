// A group's values as a packed list, in order of a rank and then of position.
#include <algorithm>

#include "column/growing_array.h"
#include "column/stopping.h"
#include "exec/aggregate/accumulator.h"
#include "expr/sql/packed_nested.h"

namespace kote {
namespace {

/// Each group is a tree of links into memory that never moves, so merging copies no element.
class ListOfValues final : public Accumulator {
 public:
  void grow_to(size_t num_groups) override { heads_.grow_to(num_groups, nullptr); }

  void add(std::span<const uint32_t> groups, Arguments arguments) override {
    Link* links = allocate_links(groups.size());
    std::string packed;
    for (size_t row = 0; row < groups.size(); ++row) {
      packed.clear();
      sql::append_element(packed, arguments[1], row);
      links[row] = {.next = std::exchange(heads_[groups[row]], links + row),
                    .order = {arguments[0].data<int64_t>()[row], arguments[2].data<int64_t>()[row]},
                    .element = memory_->text.keep(StringRef(packed))};
    }
  }

  void merge(const Accumulator& other, std::span<const uint32_t> from,
             const uint32_t* to) override {
    const auto& theirs = static_cast<const ListOfValues&>(other);
    borrowed_.push_back(theirs.memory_);
    borrowed_.insert(borrowed_.end(), theirs.borrowed_.begin(), theirs.borrowed_.end());
    std::ranges::sort(borrowed_);
    borrowed_.erase(std::ranges::unique(borrowed_).begin(), borrowed_.end());
    Link* links = allocate_links(from.size());
    for (size_t i = 0; i < from.size(); ++i) {
      if (const Link* branch = theirs.heads_[from[i]])
        links[i] = {.next = std::exchange(heads_[to[i]], links + i), .branch = branch};
    }
  }

  std::vector<Vector> finish(Run& run) override {
    const size_t size = heads_.size();
    const Buffer lists = Buffer::of<StringRef>(size);
    const Buffer is_empty = Buffer::allocate(size);
    TextArena arena;
    GrowingArray<const Link*> members;
    std::string packed;
    for (size_t group = 0; group < size; ++group) {
      run.check_stop();
      packed.clear();
      const std::span links = in_order(heads_[group], members);
      for_each_stoppably(0, links.size(), [&](size_t i) { packed += links[i]->element.view(); });
      if (packed.size() > UINT32_MAX) fail<RangeError>("a list is larger than 4 GiB");
      lists.as<StringRef>()[group] = arena.keep(StringRef(packed));
      is_empty.as()[group] = packed.empty() ? 1 : 0;
    }
    return {Vector::flat(sql::kBytesType, size, lists, is_empty, arena.owner())};
  }

 private:
  /// An element, or else a branch to another accumulator's links.
  struct Link {
    const Link* next = nullptr;
    const Link* branch = nullptr;
    std::array<int64_t, 2> order = {};
    StringRef element = StringRef("");
  };
  struct Memory {
    std::vector<Buffer> links;
    TextArena text;
  };

  Link* allocate_links(size_t count) {
    return memory_->links.emplace_back(Buffer::of<Link>(count)).as<Link>();
  }

  static void gather_links(const Link* link, GrowingArray<const Link*>& members) {
    for (StopCounter counter; link != nullptr; link = link->next) {
      counter.count();
      if (link->branch != nullptr) {
        gather_links(link->branch, members);
      } else {
        members.push_back(link);
      }
    }
  }

  static std::span<const Link*> in_order(const Link* head, GrowingArray<const Link*>& members) {
    members.clear();
    gather_links(head, members);
    const std::span all(members.data(), members.size());
    std::ranges::reverse(all);
    StopCounter counter;
    const auto less = counter.counting(std::less());
    if (!std::ranges::is_sorted(all, less, &Link::order))
      std::ranges::sort(all, less, &Link::order);
    return all;
  }

  GrowingArray<const Link*> heads_;
  std::shared_ptr<Memory> memory_ = std::make_shared<Memory>();
  std::vector<std::shared_ptr<const Memory>> borrowed_;
};

}  // namespace

std::unique_ptr<Accumulator> make_list() { return std::make_unique<ListOfValues>(); }

}  // namespace kote
