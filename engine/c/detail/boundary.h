// The edge between C and C++: statuses, the caller's pointers, and structs of another version's size.
//
// To add to fngfx.h, raise FNGFX_API_VERSION and put a field last, with no padding. Its zero must mean what the library
// did without it, since that is what an older library takes a zero for.
#pragma once

#include "fngfx.h"
#include "gfx/detail/error.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

namespace fn::gfx::c {

using detail::pass_on;
using detail::refuse;
using detail::require;

/// Runs the body of the C function `name`. Whatever it throws becomes a status and this thread's message.
fngfx_status answer(const char* name, detail::Callback<> body) noexcept;

/// Refuses a null pointer.
template <class T>
T& given(T* pointer, const char* name) {
    require(pointer != nullptr, name, " is null");
    return *pointer;
}

inline std::string given_text(const char* text, const char* name) {
    return &given(text, name);
}

/// An empty array may be null.
template <class T>
std::span<T> given_array(T* values, std::size_t count, const char* name) {
    require(values != nullptr || count == 0, name, " is null");
    return {values, count};
}

/// The C++ value of a C constant. `values` are in the order of the constants, which need not be that of the enum.
template <class T>
T choose(std::int32_t constant, const char* name, std::initializer_list<T> values) {
    require(constant >= 0 && static_cast<std::size_t>(constant) < values.size(), name, " is ", constant,
            "; it must be from 0 to ", values.size() - 1);
    return values.begin()[constant];
}

inline bool flag(std::int32_t value, const char* name) {
    return choose(value, name, {false, true});
}

inline std::optional<float> unless_nan(float value) {
    return std::isnan(value) ? std::nullopt : std::optional(value);
}

template <class Pair>
std::optional<Pair> unless_both_nan(const float (&values)[2]) {
    return std::isnan(values[0]) && std::isnan(values[1]) ? std::nullopt : std::optional(Pair{values[0], values[1]});
}

inline std::optional<int> unless_minus_one(std::int32_t value) {
    return value == -1 ? std::nullopt : std::optional(value);
}

/// Refuses a size that no version of a struct or a record can have, as when it was never set.
void check_size(std::uint32_t size, const char* name);
/// Fields that the caller's struct lacks keep their values. Those that ours lacks must be zero.
void copy_in(void* ours, std::size_t our_size, const void* theirs, std::uint32_t their_size, const char* name);
/// Fields that the caller's struct lacks are not written. Those that ours lacks become zero.
void copy_out(const void* ours, std::size_t our_size, void* theirs, std::uint32_t their_size);
/// The first field of a struct of the caller's, checked.
std::uint32_t size_of(const void* theirs, const char* name);
void check_capacity(std::size_t count, std::uint32_t capacity, const void* array, const char* name);

/// The caller's struct in this version's layout.
template <class T>
T read_struct(const T* theirs, const char* name, T ours = {}) {
    copy_in(&ours, sizeof ours, theirs, size_of(theirs, name), name);
    return ours;
}

/// The same where null stands for `defaults`.
template <class T>
T read_or(const T* theirs, const char* name, const T& defaults) {
    return theirs != nullptr ? read_struct(theirs, name, defaults) : defaults;
}

template <class T>
void write_struct(T* theirs, const char* name, T ours) {
    ours.size = size_of(theirs, name);
    copy_out(&ours, sizeof ours, theirs, ours.size);
}

/// The whole of a `_defaults` call.
template <class T>
fngfx_status write_defaults(const char* function, T* desc, std::uint32_t size, T (*defaults)()) {
    return answer(function, [&] {
        check_size(size, "desc");
        T ours = defaults();
        ours.size = size;
        copy_out(&ours, sizeof ours, &given(desc, "desc"), size);
    });
}

/// Writes `record(i)` for each of `count` records.
template <class T, class Make>
void write_records(T* theirs, std::uint32_t capacity, std::uint32_t record_size, const char* name, std::size_t count,
                   Make record) {
    check_size(record_size, "a record");
    check_capacity(count, capacity, theirs, name);
    for (std::size_t i = 0; i < count; ++i) {
        const T ours = record(i);
        copy_out(&ours, sizeof ours, reinterpret_cast<std::byte*>(theirs) + i * record_size, record_size);
    }
}

template <class T>
void write_values(T* theirs, std::uint32_t capacity, const char* name, const std::vector<T>& values) {
    check_capacity(values.size(), capacity, theirs, name);
    std::copy(values.begin(), values.end(), theirs);
}

/// Refuses an index past the end.
template <class List>
auto& element(List& list, std::uint32_t index, const char* name) {
    require(index < list.size(), name, " is ", index, "; it must be below ", list.size());
    return list[index];
}

} // namespace fn::gfx::c
