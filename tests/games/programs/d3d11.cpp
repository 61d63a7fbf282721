// A Direct3D 11 program that draws off screen with a real game's shaders. It builds for DXVK Native and with MinGW.
// Usage: games_d3d11 FOLDER_OF_DXBC_FILES [--at-first-draw]
// It creates all shaders, as a game does while it loads, or with the flag each one just before its first draw. It shows
// two new pairs in each frame. Then it prints "frames MICROSECONDS", the time that those frames took, and "route done",
// and waits for the end of its input, so that DXVK can finish what it compiles in the background. Last it draws every
// pair into a tile of its own, and prints "picture HASH COUNT_OF_DISTINCT_COLOURS".
#include "dxbc.hpp"

#include <d3d11.h>
#ifndef _WIN32
#include <dlfcn.h>
#endif

#include <algorithm>
#include <iostream>
#include <random>
#include <set>
#include <span>
#include <stdexcept>
#include <thread>

namespace games {
namespace {

constexpr UINT tile_size = 32;
constexpr UINT tiles_in_row = 16;
constexpr UINT target_size = tile_size * tiles_in_row;
constexpr UINT vertex_count = 48;
constexpr UINT vertex_stride = 256;

void check(HRESULT result, const char* what) {
    if (FAILED(result)) {
        throw std::runtime_error{std::string{"could not create or use "} + what};
    }
}

PFN_D3D11_CREATE_DEVICE load_direct3d() {
#ifdef _WIN32
    return D3D11CreateDevice;
#else
    const auto find = [](const char* library, const char* name) {
        void* handle = dlopen(library, RTLD_NOW);
        if (!handle) {
            throw std::runtime_error{dlerror()};
        }
        return dlsym(handle, name);
    };
    constexpr uint32_t sdl_init_video = 0x20;
    reinterpret_cast<bool (*)(uint32_t)>(find("libSDL3.so.0", "SDL_Init"))(sdl_init_video);
    return reinterpret_cast<PFN_D3D11_CREATE_DEVICE>(find("libdxvk_d3d11.so.0", "D3D11CreateDevice"));
#endif
}

// The same in every run and with every standard library.
std::vector<float> random_numbers(size_t count, float least, float most) {
    std::minstd_rand generator;
    std::vector<float> numbers(count);
    for (float& number : numbers) {
        number = least + (most - least) * static_cast<float>(generator() % 1024) / 1024;
    }
    return numbers;
}

struct Shader {
    Dxbc dxbc;
    ID3D11VertexShader* vertex;
    ID3D11InputLayout* layout;
    ID3D11PixelShader* pixel;
};

struct Pair {
    Shader* vertex;
    Shader* pixel;
};

class Renderer {
public:
    Renderer() {
        check(load_direct3d()(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION, &m_device,
                              nullptr, &m_context),
              "a device");
        create_targets();
        create_resources();
    }

    Renderer(const Renderer&) = delete;
    Renderer& operator=(const Renderer&) = delete;

    // While a device is left, DXVK's threads run, and would call a validation layer that exit() has destroyed.
    ~Renderer() {
        m_context->ClearState();
        for (IUnknown* object : m_objects) {
            object->Release();
        }
        m_context->Release();
        m_device->Release();
    }

    void create_once(Shader& shader) {
        const std::string& code = shader.dxbc.bytes;
        if (shader.dxbc.stage == Dxbc::Stage::pixel && !shader.pixel) {
            keep(m_device->CreatePixelShader(code.data(), code.size(), nullptr, &shader.pixel), shader.pixel,
                 "a pixel shader");
        } else if (shader.dxbc.stage == Dxbc::Stage::vertex && !shader.vertex) {
            keep(m_device->CreateVertexShader(code.data(), code.size(), nullptr, &shader.vertex), shader.vertex,
                 "a vertex shader");
            shader.layout = create_layout(shader.dxbc);
        }
    }

    void begin_frame() {
        const float grey[] = {0.2F, 0.2F, 0.2F, 1};
        m_context->ClearRenderTargetView(m_colour_view, grey);
        m_context->ClearDepthStencilView(m_depth_view, D3D11_CLEAR_DEPTH | D3D11_CLEAR_STENCIL, 1, 0);
    }

    void draw(const Pair& pair, size_t number) {
        create_once(*pair.vertex);
        create_once(*pair.pixel);
        const size_t row = number / tiles_in_row % tiles_in_row;
        const D3D11_VIEWPORT tile{static_cast<float>(number % tiles_in_row * tile_size),
                                  static_cast<float>(row * tile_size),
                                  tile_size,
                                  tile_size,
                                  0,
                                  1};
        m_context->RSSetViewports(1, &tile);
        m_context->OMSetBlendState(number % 3 == 0 ? m_alpha_blend : nullptr, nullptr, ~0U);
        m_context->IASetInputLayout(pair.vertex->layout);
        m_context->VSSetShader(pair.vertex->vertex, nullptr, 0);
        m_context->PSSetShader(pair.pixel->pixel, nullptr, 0);
        // A loop that took its count from the bits of a float would hardly end. An unbound buffer reads as zero.
        const auto constants = [&](const Shader* shader) {
            return std::vector(8, shader->dxbc.has_loop ? nullptr : m_constants);
        };
        m_context->VSSetConstantBuffers(0, 8, constants(pair.vertex).data());
        m_context->PSSetConstantBuffers(0, 8, constants(pair.pixel).data());
        m_context->Draw(vertex_count, 0);
    }

    std::vector<uint32_t> end_frame() {
        m_context->CopyResource(m_readback, m_colour);
        D3D11_MAPPED_SUBRESOURCE mapped{};
        check(m_context->Map(m_readback, 0, D3D11_MAP_READ, 0, &mapped), "the picture");
        std::vector<uint32_t> pixels;
        const size_t pitch_in_pixels = mapped.RowPitch / 4;
        for (size_t row = 0; row < target_size; ++row) {
            const auto* first = static_cast<const uint32_t*>(mapped.pData) + row * pitch_in_pixels;
            pixels.insert(pixels.end(), first, first + target_size);
        }
        m_context->Unmap(m_readback, 0);
        return pixels;
    }

private:
    template <typename Object> void keep(HRESULT result, Object*& created, const char* what) {
        check(result, what);
        m_objects.push_back(created);
    }

    ID3D11Texture2D* create_texture(UINT size, DXGI_FORMAT format, UINT uses, const D3D11_SUBRESOURCE_DATA* data) {
        const D3D11_TEXTURE2D_DESC description{.Width = size,
                                               .Height = size,
                                               .MipLevels = 1,
                                               .ArraySize = 1,
                                               .Format = format,
                                               .SampleDesc = {1, 0},
                                               .Usage = uses ? D3D11_USAGE_DEFAULT : D3D11_USAGE_STAGING,
                                               .BindFlags = uses,
                                               .CPUAccessFlags = uses ? 0U : UINT{D3D11_CPU_ACCESS_READ}};
        ID3D11Texture2D* texture = nullptr;
        keep(m_device->CreateTexture2D(&description, data, &texture), texture, "a texture");
        return texture;
    }

    ID3D11Buffer* create_buffer(std::span<const float> numbers, UINT uses) {
        const auto size = static_cast<UINT>(numbers.size_bytes());
        const D3D11_BUFFER_DESC description{.ByteWidth = size, .Usage = D3D11_USAGE_IMMUTABLE, .BindFlags = uses};
        const D3D11_SUBRESOURCE_DATA data{numbers.data()};
        ID3D11Buffer* buffer = nullptr;
        keep(m_device->CreateBuffer(&description, &data, &buffer), buffer, "a buffer");
        return buffer;
    }

    ID3D11InputLayout* create_layout(const Dxbc& shader) {
        constexpr DXGI_FORMAT by_component_type[] = {DXGI_FORMAT_UNKNOWN, DXGI_FORMAT_R32G32B32A32_UINT,
                                                     DXGI_FORMAT_R32G32B32A32_SINT, DXGI_FORMAT_R32G32B32A32_FLOAT};
        std::vector<D3D11_INPUT_ELEMENT_DESC> elements;
        for (const SignatureElement& input : shader.inputs) {
            if (input.system_value == 0) {
                elements.push_back({input.semantic.c_str(), input.semantic_index,
                                    by_component_type[input.component_type % 4], 0, D3D11_APPEND_ALIGNED_ELEMENT});
            }
        }
        ID3D11InputLayout* layout = nullptr;
        if (!elements.empty()) {
            keep(m_device->CreateInputLayout(elements.data(), elements.size(), shader.bytes.data(), shader.bytes.size(),
                                             &layout),
                 layout, "an input layout");
        }
        return layout;
    }

    void create_targets() {
        m_colour = create_texture(target_size, DXGI_FORMAT_R8G8B8A8_UNORM, D3D11_BIND_RENDER_TARGET, nullptr);
        m_readback = create_texture(target_size, DXGI_FORMAT_R8G8B8A8_UNORM, 0, nullptr);
        auto* depth = create_texture(target_size, DXGI_FORMAT_D24_UNORM_S8_UINT, D3D11_BIND_DEPTH_STENCIL, nullptr);
        keep(m_device->CreateRenderTargetView(m_colour, nullptr, &m_colour_view), m_colour_view, "a render target");
        keep(m_device->CreateDepthStencilView(depth, nullptr, &m_depth_view), m_depth_view, "a depth buffer");
        m_context->OMSetRenderTargets(1, &m_colour_view, m_depth_view);

        D3D11_BLEND_DESC blend{};
        blend.RenderTarget[0] = {TRUE,
                                 D3D11_BLEND_SRC_ALPHA,
                                 D3D11_BLEND_INV_SRC_ALPHA,
                                 D3D11_BLEND_OP_ADD,
                                 D3D11_BLEND_ONE,
                                 D3D11_BLEND_ZERO,
                                 D3D11_BLEND_OP_ADD,
                                 D3D11_COLOR_WRITE_ENABLE_ALL};
        keep(m_device->CreateBlendState(&blend, &m_alpha_blend), m_alpha_blend, "a blend state");
        const D3D11_RASTERIZER_DESC rasteriser{.FillMode = D3D11_FILL_SOLID, .CullMode = D3D11_CULL_NONE};
        ID3D11RasterizerState* state = nullptr;
        keep(m_device->CreateRasterizerState(&rasteriser, &state), state, "a rasteriser state");
        m_context->RSSetState(state);
        const D3D11_DEPTH_STENCIL_DESC depth_test{TRUE, D3D11_DEPTH_WRITE_MASK_ALL, D3D11_COMPARISON_LESS_EQUAL};
        ID3D11DepthStencilState* depth_state = nullptr;
        keep(m_device->CreateDepthStencilState(&depth_test, &depth_state), depth_state, "a depth state");
        m_context->OMSetDepthStencilState(depth_state, 0);
    }

    void create_resources() {
        // Wherever a shader expects a matrix, it finds one that nearly just exchanges the axes, and keeps triangles in
        // view.
        std::vector<float> constants = random_numbers(size_t{4} * D3D11_REQ_CONSTANT_BUFFER_ELEMENT_COUNT, 0, 0.1F);
        for (size_t row = 0; row < constants.size() / 4; ++row) {
            constants[4 * row + row % 4] = 1;
        }
        m_constants = create_buffer(constants, D3D11_BIND_CONSTANT_BUFFER);
        const std::vector<float> attributes = random_numbers(size_t{vertex_count} * vertex_stride / 4, -0.6F, 1);
        ID3D11Buffer* vertices = create_buffer(attributes, D3D11_BIND_VERTEX_BUFFER);
        const UINT offset = 0;
        m_context->IASetVertexBuffers(0, 1, &vertices, &vertex_stride, &offset);
        m_context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);

        const std::vector<float> texels = random_numbers(size_t{8} * 8 * 4, 0, 1);
        const D3D11_SUBRESOURCE_DATA data{texels.data(), sizeof(float) * 8 * 4};
        auto* texture = create_texture(8, DXGI_FORMAT_R32G32B32A32_FLOAT, D3D11_BIND_SHADER_RESOURCE, &data);
        ID3D11ShaderResourceView* view = nullptr;
        keep(m_device->CreateShaderResourceView(texture, nullptr, &view), view, "a texture's view");
        m_context->PSSetShaderResources(0, 16, std::vector(16, view).data());
    }

    ID3D11Device* m_device{};
    ID3D11DeviceContext* m_context{};
    std::vector<IUnknown*> m_objects;
    ID3D11Texture2D* m_colour{};
    ID3D11Texture2D* m_readback{};
    ID3D11RenderTargetView* m_colour_view{};
    ID3D11DepthStencilView* m_depth_view{};
    ID3D11BlendState* m_alpha_blend{};
    ID3D11Buffer* m_constants{};
};

// Each pixel shader gets a vertex shader that fits it, and those that fit take turns.
std::vector<Pair> pair_up(std::vector<Shader>& shaders) {
    std::vector<Pair> pairs;
    for (Shader& pixel : shaders) {
        std::vector<Shader*> fitting;
        for (Shader& vertex : shaders) {
            if (pixel.dxbc.stage == Dxbc::Stage::pixel && vertex.dxbc.stage == Dxbc::Stage::vertex &&
                can_be_paired(vertex.dxbc, pixel.dxbc)) {
                fitting.push_back(&vertex);
            }
        }
        if (!fitting.empty()) {
            pairs.push_back({fitting[pairs.size() % fitting.size()], &pixel});
        }
    }
    return pairs;
}

void play(const std::filesystem::path& folder, bool creates_at_first_draw) {
    Renderer renderer;
    const std::set<std::filesystem::path> files(std::filesystem::directory_iterator{folder}, {});
    std::vector<Shader> shaders;
    shaders.reserve(files.size());
    for (const auto& file : files) {
        shaders.push_back({read_dxbc(file)});
        if (!creates_at_first_draw) {
            renderer.create_once(shaders.back());
        }
    }
    const std::vector<Pair> pairs = pair_up(shaders);
    const auto draw_frame = [&](size_t first, size_t count) {
        renderer.begin_frame();
        for (size_t number = first; number < std::min(first + count, pairs.size()); ++number) {
            renderer.draw(pairs[number], number);
        }
        return renderer.end_frame();
    };

    std::chrono::steady_clock::duration busy{};
    for (size_t first = 0; first < pairs.size(); first += 2) {
        const auto start = std::chrono::steady_clock::now();
        draw_frame(first, 2);
        busy += std::chrono::steady_clock::now() - start;
        std::this_thread::sleep_until(start + std::chrono::microseconds{16'667});
    }
    std::cout << "frames " << busy / std::chrono::microseconds{1} << '\n';
    std::cout << shaders.size() << " shaders, " << pairs.size() << " pairs, route done" << std::endl;
    std::cin.ignore(std::numeric_limits<std::streamsize>::max());

    const std::vector<uint32_t> pixels = draw_frame(0, pairs.size());
    const std::string_view bytes{reinterpret_cast<const char*>(pixels.data()), std::span{pixels}.size_bytes()};
    std::cout << "picture " << std::hash<std::string_view>{}(bytes) << ' '
              << std::set(pixels.begin(), pixels.end()).size() << std::endl;
}

} // namespace
} // namespace games

int main(int count, char** arguments) {
    try {
        const bool creates_at_first_draw = count == 3 && std::string_view{arguments[2]} == "--at-first-draw";
        if (count != 2 && !creates_at_first_draw) {
            throw std::runtime_error{"name a folder of DXBC files"};
        }
        games::play(arguments[1], creates_at_first_draw);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "games_d3d11: " << error.what() << '\n';
        return 1;
    }
}
