// What this process holds, in bytes.
#pragma once

#include <cstdint>

namespace test {

std::int64_t heap_bytes();
std::int64_t resident_bytes();

} // namespace test
