#pragma once

#include "bindings.h"
#include "io/export.h"

namespace kote::python {

struct Result {
  size_t rows = 0;
  size_t bytes_read = 0;
  std::vector<ExportedColumn> columns;
  std::vector<bool> is_taken = std::vector<bool>(columns.size());

  ExportedColumn take(size_t index, bool is_string) {
    if (is_taken.at(index) || columns[index].type.is_string() != is_string)
      fail("cannot take column ", index, " like this");
    is_taken[index] = true;
    return std::move(columns[index]);
  }
};

}  // namespace kote::python
