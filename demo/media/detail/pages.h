// The pictures that FFmpeg reads wrongly, in part or not at all: TIFF, HEIF, AVIF and animated WebP.
#pragma once

#include "media/detail/ffmpeg.h"
#include "media/source.h"

#include <string_view>

namespace fn::media::detail {

/// So many of a file's first bytes tell its kind.
constexpr int k_signature_bytes = 32;

// Each gives null, with nothing read from `file`, if a file that begins with `head` is of another kind. Otherwise its
// pages are the source's frames. They throw Error.
std::unique_ptr<Source> open_tiff_or_heif(const std::string& path, std::string_view head, AVIOContext& file,
                                          const FileDesc& desc);
std::unique_ptr<Source> open_webp_animation(const std::string& path, std::string_view head, AVIOContext& file);

} // namespace fn::media::detail
