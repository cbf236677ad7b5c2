// What a handle names. Handles are numbers in a table, so a stale or made-up one is found out and never followed.
#pragma once

#include "c/detail/boundary.h"
#include "gfx/gpu_boxes.h"

#include <memory>

namespace fn::gfx::c {

/// The virtual functions serve the calls that take several kinds of handle, and refuse unless a kind has them.
class Object {
public:
    explicit Object(const char* kind) : m_kind(kind) {}
    virtual ~Object() = default;

    [[nodiscard]] virtual std::vector<BufferView> buffers() const;
    [[nodiscard]] virtual BoxBuffer boxes() const;
    virtual fngfx_result fetch(bool wait);
    /// Of the result that was fetched.
    [[nodiscard]] virtual std::vector<float> points() const;
    [[nodiscard]] virtual std::vector<fngfx_crop> crops() const;

    /// "the handle is a tracker, `complaint`".
    [[noreturn]] void refuse_kind(std::string_view complaint) const;

private:
    const char* m_kind;
};

/// What a kind of handle is called, with its article.
template <class T>
inline constexpr const char* k_kind = nullptr;

/// Holds one object of the C++ API.
template <class T>
struct Holder : Object {
    static_assert(k_kind<T> != nullptr);
    using Value = T;

    explicit Holder(T made) : Object(k_kind<T>), value(pass_on(std::move(made))) {}

    T value;
};

/// The result of an object's last fetch.
template <class R>
class Fetched {
public:
    /// Gives the fields that every kind of result has.
    fngfx_result keep(Result<R> result) {
        m_result = pass_on(std::move(result)).value;
        return {.frame = m_result->frame, .dropped = m_result->dropped};
    }
    const R* operator->() const {
        if (!m_result) refuse(StatusCode::invalid_argument, "there is no result yet; call fngfx_fetch first");
        return &*m_result;
    }

private:
    std::optional<R> m_result;
};

fngfx_handle add_object(std::shared_ptr<Object> object);
/// The pointer keeps the object alive through a call, even if another thread destroys its handle.
std::shared_ptr<Object> find_object(fngfx_handle handle, const char* wanted = "an object");

template <class H>
std::shared_ptr<H> find(fngfx_handle handle) {
    const char* kind = k_kind<typename H::Value>;
    const std::shared_ptr<Object> object = find_object(handle, kind);
    auto holder = std::dynamic_pointer_cast<H>(object);
    if (!holder) object->refuse_kind(detail::text("not ", kind));
    return holder;
}

/// The whole of a create call. `make` gives the argument of H's constructor, or an H.
template <class H, class Make>
fngfx_status create(const char* function, fngfx_handle* handle, Make make) {
    return answer(function, [&] {
        given(handle, "the pointer for the new handle") = 0;
        *handle = add_object(std::make_shared<H>(make()));
    });
}

/// The whole of a call on one object, whose `body` takes the H.
template <class H, class Body>
fngfx_status with(const char* function, fngfx_handle handle, Body body) {
    return answer(function, [&] { body(*find<H>(handle)); });
}

/// Runs `make`, which throws its refusals, at once or as a step of `loading`. Refuses with `not_ready` until it ends.
void run_or_load(fngfx_loading loading, detail::Callback<> make);

/// The same for a `make` that gives one object of the C++ API.
template <class Make>
auto load(fngfx_loading loading, Make make) {
    decltype(make()) made;
    run_or_load(loading, [&] { made = pass_on(make()); });
    return made;
}

} // namespace fn::gfx::c
