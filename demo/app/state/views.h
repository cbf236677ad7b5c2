// What is made of the picture on show for the eye alone: its effect and its tone, histograms, feature maps, and the
// selected track's template. Each is made again only when it is out of date.
#pragma once

#include "app/state/feature_maps.h"
#include "app/state/levels.h"
#include "app/state/pipeline.h"

namespace fn::app {

class Views {
public:
    FeatureMaps features;

    /// On a `software` renderer, histograms and feature maps skip frames during playback. The rest are borrowed.
    Views(bool software, Pipeline& pipeline, Networks& networks, Timings& timings);

    // These say what is out of date.
    void take(const Pipeline::News& news);
    void source_changed();
    void detector_changed();
    void effect_changed();

    /// Between the pipeline's passes. Says whether anything was made.
    bool refresh(bool playing);
    /// Takes the counts that have arrived, and says whether there were any.
    bool collect() { return m_levels.collect(); }
    bool busy(bool playing) const;

    /// The picture on show, after its effect and the correction of tone.
    unsigned texture() const;
    const Levels& levels() const { return m_levels; }
    Tone tone() const { return m_tone; }
    void set_tone(Tone tone);

    /// Null if no track is selected.
    const gfx::Track* selected() const { return m_pipeline.tracking().find(m_selected); }
    /// 0 selects none.
    void select(gfx::TrackId id);
    const gfx::TrackPictures& selected_pictures() const { return m_selected_pictures; }

private:
    struct Freshness {
        bool stale = false;
        std::int64_t made_at = 0; ///< How many frames had been shown then; 0 lets it be made at once.

        /// Whether to make it now, in which case it counts as made. `interval` frames must have passed.
        bool take_turn(std::int64_t frames_shown, int interval);
    };

    const gfx::GpuImage& untoned() const;

    bool m_software;
    Pipeline& m_pipeline;
    Detector& m_detector;
    PictureEffect& m_effect;
    Timings& m_timings;

    Levels m_levels;
    Tone m_tone = Tone::unchanged;
    unsigned m_toned = 0; ///< The corrected picture, if there is one.
    gfx::TrackId m_selected = 0;
    gfx::TrackPictures m_selected_pictures;

    /// The effect runs once for each frame and no more, since a model may have state.
    Freshness m_of_effect;
    Freshness m_of_display; ///< The tone and the selected track's pictures.
    Freshness m_of_levels, m_of_features;
};

} // namespace fn::app
