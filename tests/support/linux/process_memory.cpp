#include "support/process_memory.h"

#include <malloc.h>
#include <unistd.h>

#include <fstream>

namespace test {

std::int64_t heap_bytes() {
    const auto heap = mallinfo2();
    return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

std::int64_t resident_bytes() {
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * getpagesize();
}

} // namespace test
