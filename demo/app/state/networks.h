// The networks that the user can choose, each of which is loaded while playback goes on.
#pragma once

#include "app/state/detector.h"
#include "app/state/landmarks.h"
#include "app/state/messages.h"
#include "app/state/method_choice.h"
#include "app/state/picture_effect.h"

#include <set>

namespace fn::app {

class Networks {
public:
    /// What a step of the loads has changed.
    struct News {
        bool detector = false, effect = false; ///< The one in use was replaced.
        std::optional<TrackingMethod> method = {};
        bool progress = false; ///< A panel that shows a load is out of date.
    };

    Detector detector;
    Landmarks landmarks;
    PictureEffect effect;
    MethodChoice methods;

    explicit Networks(gfx::Precision precision);

    /// Takes each load one step further; a shorter one if a picture is `moving`. A failure is posted to `messages`.
    News advance(bool moving, Messages& messages);
    bool loading() const;
    bool compiling() const;

    /// The models in which a half has overflowed, each once. On a `still` picture it waits for the effect's run, as no
    /// later frame would tell.
    std::vector<std::string> take_overflowed(const Tracking& tracking, bool still);

private:
    static auto loaders_of(auto& self) {
        return std::array{&self.detector.loader, &self.landmarks.loader, &self.effect.loader, &self.methods.loader};
    }

    std::set<std::string> m_overflowed;
};

} // namespace fn::app
