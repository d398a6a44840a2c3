#pragma once

#include "plan/table.h"

namespace kote::stored {

/// The rows of each table in turn. All have the types of these fields.
TablePtr chained_table(std::vector<Field> fields, std::vector<TablePtr> tables);

}  // namespace kote::stored
