// The commands' way onto the GPU: a context, a frame as a texture, and the library's refusals as exceptions.
#pragma once

#include "cli/commands.h"
#include "media/frame.h"

#include "gfx/gpu_image.h"
#include "gfx/headless/headless_context.h"

#include <utility>

namespace fn::cli {

/// Throws std::runtime_error with the status's cause, after "SUBJECT: " if there is a subject.
void require(const gfx::Status& status, const std::string& subject = {});

/// The value of a call that succeeded.
template <class T>
T require(gfx::Result<T> result, const std::string& subject = {}) {
    require(result.status, subject);
    return std::move(result.value);
}

/// An object whose create call succeeded.
template <class Object>
Object created(Object object, const std::string& subject = {}) {
    require(object.status, subject);
    return object;
}

/// A context on the chosen device, with the user's program cache. Keep it for longer than the objects made on it.
gfx::HeadlessContext open_gpu(const CommonArgs& common);

/// For the commands on one picture: makes `image` the frame, as RGB of ordinary range, and warns if it may be damaged.
void upload(const media::Frame& frame, gfx::GpuImage& image);

} // namespace fn::cli
