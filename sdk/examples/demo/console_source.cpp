#include "console_source.hpp"

#include "console_state.hpp"
#include "looks.hpp"

#include <console/assembler.hpp>
#include <console/pack.hpp>

namespace demo {
namespace {

using namespace console;

// Rows of the frame's buffer, as in frame.glsl.
enum Row : uint32_t { world_to_screen = 0, world_to_shadow = 4, eye_and_seconds = 12, sun_direction = 13 };
// From the vertex program to the fragment program.
enum Location : uint8_t { world_position, world_normal, local_position, shadow_position, glow };

class Writer : public Assembler {
public:
    Writer(uint32_t index, uint32_t seed) {
        std::seed_seq seeds{index, seed};
        m_random.seed(seeds);
    }

    void bake() {
        const Value thread = result(Op::thread_id);
        const Value angle = thread * (6.2831853F / 256);
        const Value x = shuffle(angle, "xxxx");
        const Value y = shuffle(angle, "yyyy");
        const Value coarse = sine(x * 2 + sine(y * 3) * 1.5F) * sine(y * 2 + sine(x * 3 + y));
        const Value fine = sine(y * 11 + sine(x * 7) * 2) * sine(x * 13 + coarse * 3);
        const Value mottling = coarse * 0.2F + fine * 0.06F + 0.47F;
        const Value veins = sharpened(sine(x + y * 2 + mottling * 11), 24);
        const Value colour = shuffle(shuffle(mottling, veins, "xXxx"), fine * 0.1F + 0.5F, "xyXX");
        run({.op = Op::store, .a = thread.index, .b = colour.index});
    }

    void vertex(bool glows) {
        const Value point = input(0);
        const Value facing = direction(input(1));
        unless_null(place::swell_pointer, [&] {
            const Value phase = shuffle(uniform(frame_buffer, eye_and_seconds), "wwww") * between(1, 4);
            // Only outwards, to stay outside the plain shape that casts the shadow.
            assign(point, point + facing * ((sine(shuffle(point, "yyyy") * between(4, 12) + phase) + 2) * 0.012F));
        });
        const Value world = transformed(draw_buffer, 0, point);
        const Value normal = apply(Op::normalize, transformed(draw_buffer, 0, facing));
        const Value from_sun = transformed(frame_buffer, world_to_shadow, world + normal * between(0.1F, 0.12F));
        output(world_position, world);
        output(world_normal, normal);
        output(local_position, point);
        output(shadow_position, shuffle(from_sun * 0.5F + 0.5F, from_sun + -0.001F, "xyZW"));
        if (glows) {
            output(glow, colour(0, 0.06F));
        }
        run({.op = Op::position, .a = transformed(frame_buffer, world_to_screen, world).index});
    }

    void fragment(const Look& look, const ConsoleMaterial& material) {
        const Value point = input(local_position);
        const Value normal = apply(Op::normalize, input(world_normal));
        const Value stripes = sine(apply(Op::dot, point, colour(4, 18))) * 0.5F + 0.5F;
        Value surface = (look.resources & palette) != 0 ? uniform(material_buffer, m_random() % 8) : colour(0.1F, 0.8F);
        surface = surface * (stripes * 0.5F + 0.6F);
        if ((look.resources & baked_texture) != 0) {
            const float scale = between(0.6F, 1.2F) * (material.stone_is_rectangle ? 256.0F : 1.0F);
            const Value stone = sample(Op::sample, 1, place::stone_handle, point * scale);
            surface = surface * (shuffle(stone, "xxxx") + 0.5F) + shuffle(stone, "yyyy") * 0.4F;
        }

        const Value sun = direction(uniform(frame_buffer, sun_direction));
        const Value sunlight = sample(Op::sample_depth, 0, place::shadow_map_handle, input(shadow_position)) *
                               sharpened(apply(Op::dot, normal, sun), 1) * vector(3.3F, 2.45F, 1.55F);
        const Value light = surface * (sunlight + vector(0.3F, 0.3F, 0.36F)) + input(glow);
        unless_null(place::coat_pointer, [&] { assign(light, light + coat(normal, sun, sunlight)); });
        const Value alpha = look.blend != Blend::opaque || material.tests_alpha ? stripes * 0.7F + 0.2F : number(1);
        output(0, shuffle(light, alpha, "xyzW"));
    }

private:
    // Only a material with a coat is asked about its kind and its rim.
    Value coat(Value normal, Value sun, Value sunlight) {
        const Value to_eye =
            apply(Op::normalize, direction(uniform(frame_buffer, eye_and_seconds) - input(world_position)));
        const Value mirrored = apply(Op::dot, normal, apply(Op::normalize, to_eye + sun));
        const Value shine = sunlight * sharpened(mirrored, between(30, 120));
        if_word_is(place::coat_kind, 1, [&] { assign(shine, shine * 3 + colour(0.2F, 0.7F)); });
        unless_null(place::rim_pointer, [&] {
            assign(shine, shine + sharpened(number(1) - apply(Op::dot, normal, to_eye), 3) * colour(0.2F, 1.5F));
        });
        return shine;
    }

    float between(float low, float high) { return low + (high - low) * static_cast<float>(m_random() >> 8) * 0x1p-24F; }

    Value vector(float x, float y, float z) {
        return shuffle(shuffle(number(x), number(y), "xXxx"), number(z), "xyXX");
    }
    Value colour(float low, float high) {
        const std::array parts{between(low, high), between(low, high), between(low, high)};
        return vector(parts[0], parts[1], parts[2]);
    }
    Value direction(Value value) { return shuffle(value, number(0), "xyzW"); }
    static Value sine(Value angle) { return apply(Op::sine, angle); }
    Value sharpened(Value value, float exponent) {
        return apply(Op::power, apply(Op::maximum, value, number(1e-4F)), number(exponent));
    }

    Value transformed(Buffer buffer, uint32_t row, Value point) {
        Value sum = uniform(buffer, row) * shuffle(point, "xxxx");
        for (const char* component : {"yyyy", "zzzz", "wwww"}) {
            sum = sum + uniform(buffer, ++row) * shuffle(point, component);
        }
        return sum;
    }

    std::mt19937 m_random;
};

} // namespace

std::string generate_pack(uint32_t material_count, uint32_t seed) {
    std::string pack{pack_signature};
    Writer compute{0, seed};
    compute.bake();
    append_entry(pack, {PREHEAT_STAGE_COMPUTE, compute.bytes()});
    for (uint32_t index = 0; index < material_count; ++index) {
        // Some vertex programs leave out an output that their fragment program reads.
        Writer vertex{2 * index, seed};
        vertex.vertex(index % 12 != 7);
        append_entry(pack, {PREHEAT_STAGE_VERTEX, vertex.bytes()});
        Writer fragment{2 * index + 1, seed};
        fragment.fragment(look_of_material(index), console_material(index));
        append_entry(pack, {PREHEAT_STAGE_FRAGMENT, fragment.bytes()});
    }
    return pack;
}

} // namespace demo
