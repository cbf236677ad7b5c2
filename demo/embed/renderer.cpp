#include "renderer.h"

#include "program.h"

#include <gfx/gpu_state_scope.h>
#include <glad/gl.h>

#include <cstddef>

using namespace fn::gfx;

namespace embed {

constexpr int k_boxes = 4;

Renderer::Renderer()
    : m_exposure_program(link_program(screen_vert(), exposure_frag())),
      m_box_program(link_program(box_vert(), box_frag())) {
    m_histogram = gpu_image_histogram_create(
        {.channels = {Channel::log_luminance}, .bins = 128, .min = -12, .max = 12, .frames_in_flight = 0});
    m_stats = gpu_histogram_stats_create(gpu_image_histogram_view(m_histogram));
    m_tracker = gpu_tracker_create({.max_tracks = k_boxes, .frames_in_flight = 0, .rules = TrackerRules::identities});

    const BufferView tracks = gpu_tracker_buffer(m_tracker);
    glGenVertexArrays(1, &m_box_attributes);
    glBindVertexArray(m_box_attributes);
    glBindVertexBuffer(0, tracks.id, tracks.offset + k_tracks_offset, sizeof(Track));
    glVertexBindingDivisor(0, 1);
    glVertexAttribFormat(0, 4, GL_FLOAT, GL_FALSE, offsetof(Track, box));
    glVertexAttribIFormat(1, 1, GL_UNSIGNED_INT, offsetof(Track, state));
    for (const GLuint attribute : {0, 1}) {
        glVertexAttribBinding(attribute, 0);
        glEnableVertexAttribArray(attribute);
    }
}

void Renderer::draw(unsigned framebuffer, glm::ivec2 size, float seconds) {
    const GLuint hdr_texture = scene.draw(size, seconds);
    analyse(hdr_texture);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    expose(hdr_texture);
    draw_boxes(size);
}

void Renderer::analyse(unsigned hdr_texture) {
    const StateScope scope; // the host's bindings are saved and restored once, not in each call
    const ImageView picture{.texture = hdr_texture, .origin = Origin::bottom_left};
    gpu_image_histogram_update(m_histogram, picture);
    gpu_histogram_stats_update(m_stats, gpu_image_histogram_view(m_histogram));
    if (!m_tracking) {
        for (const glm::vec4& ball : scene.ball_bounds())
            gpu_tracker_add(m_tracker, picture, {ball[0], ball[1], ball[2], ball[3]});
        m_tracking = true;
    }
    gpu_tracker_update(m_tracker, picture);
}

void Renderer::expose(unsigned hdr_texture) const {
    const BufferView stats = gpu_histogram_stats_buffer(m_stats);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, stats.id, stats.offset, stats.bytes);
    glBindTexture(GL_TEXTURE_2D, hdr_texture);
    glUseProgram(m_exposure_program);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

void Renderer::draw_boxes(glm::ivec2 size) const {
    glUseProgram(m_box_program);
    glUniform2f(0, size.x, size.y);
    glBindVertexArray(m_box_attributes);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 10, k_boxes);
}

} // namespace embed
