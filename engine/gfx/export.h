// Marks what a shared library exports. The libraries are compiled with hidden visibility, so all else is private.
#pragma once

#if defined(_WIN32) && defined(FNGFX_BUILDING_DLL)
#define FNGFX_EXPORT __declspec(dllexport)
#elif defined(_WIN32)
// Only functions are exported, and those need no dllimport. So users of either kind of library define nothing.
#define FNGFX_EXPORT
#else
// Also in the static libraries, so that a program and a plugin that both carry them can share one current context.
#define FNGFX_EXPORT __attribute__((visibility("default")))
#endif
