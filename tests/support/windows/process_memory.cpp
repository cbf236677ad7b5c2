#include "support/process_memory.h"

#include <doctest/doctest.h>
#include <malloc.h>
#include <windows.h>
// After windows.h.
#include <psapi.h>

namespace test {

std::int64_t heap_bytes() {
    std::int64_t bytes = 0;
    for (_HEAPINFO block{}; _heapwalk(&block) == _HEAPOK;)
        if (block._useflag == _USEDENTRY) bytes += static_cast<std::int64_t>(block._size);
    REQUIRE(bytes > 0);
    return bytes;
}

std::int64_t resident_bytes() {
    PROCESS_MEMORY_COUNTERS counters{};
    REQUIRE(GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters));
    return static_cast<std::int64_t>(counters.WorkingSetSize);
}

} // namespace test
