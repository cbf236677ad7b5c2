// A locale that writes 1234.5 as "1.234,5". On Linux it is made on the spot, so that none has to be installed.
#pragma once

#include "support/test.h"

namespace test {

/// While it lives, it is the C and C++ locale of this process, and on Linux that of child processes.
class CommaLocale {
public:
    CommaLocale();
    ~CommaLocale();
    CommaLocale(const CommaLocale&) = delete;
    CommaLocale& operator=(const CommaLocale&) = delete;

private:
    TempDir m_folder;
};

} // namespace test
