// Functions that only move elements, and so work on them as they are packed. Where a function
// compares elements it is given their keys too, as a list of the same shape.
#include <numeric>
#include <unordered_set>

#include "expr/sql/packed_nested.h"
#include "expr/sql/scalar.h"

namespace kote::sql {
namespace {

using Packed = std::string_view;
using Elements = std::vector<Packed>;

size_t element_width(const SqlType& list) {
  return ElementCursor::width_of(list.children[0].engine);
}

/// Splits the lists of one argument, a row at a time.
class ListSplitter {
 public:
  explicit ListSplitter(const SqlType& list) : width_(element_width(list)) {}

  /// Good until the next call.
  Elements& operator()(Packed list) {
    elements_.clear();
    for (ElementCursor cursor(list); !cursor.is_done();) elements_.push_back(cursor.next(width_));
    return elements_;
  }

 private:
  size_t width_;
  Elements elements_;
};

int64_t count_elements(Packed list, size_t width) {
  int64_t count = 0;
  for (ElementCursor cursor(list); !cursor.is_done(); ++count) cursor.next(width);
  return count;
}

/// From 1, or from the end if negative. NULL if there is none.
Packed element_at(Packed list, size_t width, int64_t position) {
  if (position < 0) position += count_elements(list, width) + 1;
  ElementCursor cursor(list);
  for (; position > 1 && !cursor.is_done(); --position) cursor.next(width);
  return position == 1 ? cursor.next(width) : kNullElement;
}

Vector list_elements(Arguments in, const Signature& types) {
  const RowReader<Packed> lists(in[0]);
  const RowReader<int64_t> positions(in[1]);
  const size_t width = element_width(types.arguments[0]);
  ElementDecoder decoder(types.result.engine);
  // UNNEST asks for each element of a list in turn, so go on from the row before where possible.
  Packed previous_list;
  int64_t reached = 0;
  ElementCursor cursor("");
  for (size_t row = 0; row < in[0].size(); ++row) {
    const Packed list = lists[row];
    const int64_t position = positions[row];
    if (position <= 0) {
      decoder.add(element_at(list, width, position));
      continue;
    }
    if (list.data() != previous_list.data() || list.size() != previous_list.size() ||
        position <= reached) {
      previous_list = list;
      reached = 0;
      cursor = ElementCursor(list);
    }
    for (; reached + 1 < position && !cursor.is_done(); ++reached) cursor.next(width);
    decoder.add(cursor.next(width));
    ++reached;
  }
  return decoder.finish();
}

Vector struct_fields(Arguments in, const Signature& types) {
  std::vector<size_t> widths;
  for (const SqlType& field :
       std::span(types.arguments[0].children).first(std::stoul(types.options[0]))) {
    widths.push_back(ElementCursor::width_of(field.engine));
  }
  ElementDecoder decoder(types.result.engine);
  for (size_t row = 0; row < in[0].size(); ++row) {
    ElementCursor cursor(in[0].data<StringRef>()[row].view());
    Packed field;
    for (const size_t width : widths) field = cursor.next(width);
    decoder.add(field);
  }
  return decoder.finish();
}

Vector slice_lists(Arguments in, const Signature& types) {
  ListSplitter split(types.arguments[0]);
  return map_values(
      kBytesType, in,
      [&](std::string& out, Packed list, int64_t first, int64_t last, int64_t step) {
        if (step == 0) fail<DataError>("A slice's step cannot be zero");
        if (step < 0) std::swap(first, last);
        const Elements& elements = split(list);
        const int64_t size = std::ssize(elements);
        const int64_t start = std::max<int64_t>(first < 0 ? size + first : first - 1, 0);
        const int64_t stop = std::min(last < 0 ? size + last + 1 : last, size);
        for (Wide i = step > 0 ? Wide{start} : Wide{stop} - 1; i >= start && i < stop; i += step) {
          out += elements[static_cast<size_t>(i)];
        }
      });
}

Vector sort_lists(Arguments in, const Signature& types) {
  ListSplitter split(types.arguments[0]);
  ListSplitter split_keys(types.arguments[0]);
  const bool descends = types.options[0] == "DESC";
  const bool has_nulls_first = types.options[1] == "NULLS FIRST";
  std::vector<size_t> order;
  return map_values(kBytesType, in, [&](std::string& out, Packed list, Packed list_of_keys) {
    const Elements& elements = split(list);
    const Elements& keys = split_keys(list_of_keys);
    order.resize(keys.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](size_t a, size_t b) {
      if (keys[a] == keys[b]) return a < b;
      if (keys[a] == kNullElement || keys[b] == kNullElement)
        return (keys[a] == kNullElement) == has_nulls_first;
      return (keys[a] < keys[b]) != descends;
    });
    for (const size_t i : order) out += elements[i];
  });
}

/// The option is "min" or "max". NULLs are skipped.
Vector extreme_elements(Arguments in, const Signature& types) {
  const RowReader<Packed> lists(in[0]);
  const RowReader<Packed> lists_of_keys(in[1]);
  const size_t width = element_width(types.arguments[0]);
  const bool wants_least = types.options[0] == "min";
  ElementDecoder decoder(types.result.engine);
  for (size_t row = 0; row < in[0].size(); ++row) {
    Packed best = kNullElement;
    Packed best_key;
    for (ElementCursor elements(lists[row]), keys(lists_of_keys[row]); !elements.is_done();) {
      const Packed element = elements.next(width);
      const Packed key = keys.next(width);
      if (key != kNullElement &&
          (best_key.empty() || (wants_least ? key < best_key : key > best_key))) {
        best = element;
        best_key = key;
      }
    }
    decoder.add(best);
  }
  return decoder.finish();
}

/// The first of each element other than NULL, among those whose key is in the third list.
Vector shared_elements(Arguments in, const Signature& types) {
  ListSplitter split(types.arguments[0]);
  const size_t width = element_width(types.arguments[0]);
  return map_values(kBytesType, in, [&](std::string& out, Packed list, Packed keys, Packed others) {
    const Elements& allowed = split(others);
    std::unordered_set<Packed> wanted(allowed.begin(), allowed.end());
    wanted.erase(kNullElement);
    ElementCursor cursor(keys);
    for (const Packed element : split(list)) {
      if (wanted.erase(cursor.next(width)) != 0) out += element;
    }
  });
}

}  // namespace

void add_lists(ScalarTable& table) {
  table.add("pack", kSeesNulls, [](Arguments in, const Signature&) { return pack_structs(in); });
  table.add("field", kTotal, struct_fields);
  table.add("list_element", kTotal, list_elements);
  table.add("list_slice", kFails, slice_lists);
  table.add("list_sort", kTotal, sort_lists);
  table.add("list_extreme", kTotal, extreme_elements);
  table.add("list_shared", kTotal, shared_elements);
  table.add("list_length", kTotal, [](Arguments in, const Signature& types) {
    const size_t width = element_width(types.arguments[0]);
    return map_values(kInt64Type, in, [=](Packed list) { return count_elements(list, width); });
  });
  // The second argument is a list of the one element that is wanted.
  table.add("list_position", kTotal, [](Arguments in, const Signature& types) {
    const size_t width = element_width(types.arguments[0]);
    return map_values(types.result.engine, in,
                      [=](Packed list, Packed wanted) -> std::optional<int32_t> {
                        ElementCursor cursor(list);
                        for (int32_t position = 1; !cursor.is_done(); ++position) {
                          if (cursor.next(width) == wanted) return position;
                        }
                        return std::nullopt;
                      });
  });
  table.add("list_without_nulls", kTotal, [](Arguments in, const Signature& types) {
    ListSplitter split(types.arguments[0]);
    return map_values(kBytesType, in, [&](std::string& out, Packed list) {
      for (const Packed element : split(list)) out += element == kNullElement ? "" : element;
    });
  });
  // Keeps the elements for which the second list has true.
  table.add("list_where", kTotal, [](Arguments in, const Signature& types) {
    const size_t width = element_width(types.arguments[0]);
    return map_values(kBytesType, in, [=](std::string& out, Packed list, Packed flags) {
      ElementCursor elements(list);
      for (ElementCursor cursor(flags); !cursor.is_done();) {
        const Packed element = elements.next(width);
        if (cursor.next(1) == "\1\1") out += element;
      }
    });
  });
}

}  // namespace kote::sql
