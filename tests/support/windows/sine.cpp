#include "support/sine.h"

#include <windows.h>

namespace test {

SineAndCosine sine_and_cosine(double angle) {
    static const HMODULE library = LoadLibraryW(L"ucrtbase.dll");
    const auto call = [&](const char* name) {
        const auto function = reinterpret_cast<void (*)()>(GetProcAddress(library, name));
        return reinterpret_cast<double (*)(double)>(function)(angle);
    };
    return {call("sin"), call("cos")};
}

} // namespace test
