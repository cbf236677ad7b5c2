#include "gfx/version.h"

namespace fn::gfx {

Version library_version() {
    return {};
}

} // namespace fn::gfx
