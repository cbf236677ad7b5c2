// The names of classes: reading them from a file, and finding the classes that a user lists.
#pragma once

#include "tables/csv.h"

namespace fn::tables {

/// One name a line, from class 0 on. `classes` is how many there must be, or 0 if that is not known. Throws Error.
std::vector<std::string> labels_read(const std::string& path, int classes);

/// The numbers of a list such as "person, 16". A name is in any letter case, and "#16" is never a name. `classes` is as
/// above. Throws Error.
std::vector<int> classes_parse(const std::string& list, const std::vector<std::string>& labels, int classes);

} // namespace fn::tables
