#include "host/tools/dxvk/predictor.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/precompile/predict/predictions.hpp"
#include "host/precompile/work_list.hpp"
#include "host/vulkan/pipelines/cache_data.hpp"

#include <algorithm>

namespace preheat::dxvk {
namespace {

namespace tables = store::tables;

// Starting Wine and DXVK takes as long as compiling some dozen shaders.
constexpr size_t shaders_for_a_thread = 128;
constexpr size_t max_batch_size = 1024;
// Finding one shader that crashes takes about ten.
constexpr unsigned max_failed_runs = 100;

store::Key state_key() {
    return {tables::prepared, hash_bytes("dxvk")};
}

} // namespace

std::optional<State> stored_state(store::Store& store) {
    const auto stored = store.get(state_key());
    return stored ? std::optional{unpack<State>(*stored)} : std::nullopt;
}

Predictor::Predictor(precompile::Context context, const runtime::Setup& setup, Installation dxvk, Options options)
    : m_context(std::move(context)), m_setup(setup), m_dxvk(std::move(dxvk)), m_options(std::move(options)) {}

bool Predictor::step() try {
    require_not_stopped();
    if (!m_shaders) {
        return begin();
    }
    if (!m_is_planned && !m_shaders->list_some()) {
        return true;
    }
    const bool has_more = std::exchange(m_is_planned, true) ? create_batch() : plan();
    if (!has_more) {
        m_helper.reset();
    }
    m_state.is_done = !has_more;
    save();
    return has_more;
} catch (...) {
    m_helper.reset();
    throw;
}

void Predictor::require_not_stopped() const {
    if (m_stop.stop_requested()) {
        throw precompile::FatalError{"stopped"};
    }
}

void Predictor::save() {
    if (Bytes value = pack(m_state); m_context.store.get(state_key()) != value) {
        m_context.store.put(state_key(), std::move(value));
    }
    m_context.store.flush();
}

uint64_t Predictor::room() const {
    const auto limit = static_cast<uint64_t>(m_setup.config().number(config::host_settings().max_predictions));
    return limit - std::min(limit, m_state.guesses);
}

bool Predictor::begin() {
    if (m_context.played && measure_payoff(m_context.store, *m_context.played).guesses_do_not_pay()) {
        return false;
    }
    m_state = stored_state(m_context.store).value_or(State{});
    if (m_state.installation != m_dxvk.identity) {
        m_state = {.installation = m_dxvk.identity};
    }
    m_state.library = m_dxvk.d3d11.string();
    m_device = m_context.executor.open_device();
    m_environment = hash_of(m_device.key, m_dxvk.note.wine);
    if (m_options.retries_failed || m_state.environment != m_environment) {
        m_state.failure.clear();
    }
    if (!m_state.failure.empty()) {
        throw Error{m_state.failure};
    }
    if (m_options.retries_failed) {
        for (const Hash& shader : std::exchange(m_state.failed, {})) {
            m_state.tried.erase(shader);
        }
    }
    std::vector<std::filesystem::path> files = m_options.find_files(m_stop.get_token());
    m_state.files_version = precompile::version_of(files);
    m_state.worker_device_key = m_device.key;
    m_shaders.emplace(m_context, std::move(files), m_stop.get_token());
    return true;
}

bool Predictor::plan() {
    m_context.executor.release();
    const std::set<Hash>& all = m_shaders->all();
    if (const Hash set = hash_of(all); std::exchange(m_state.shader_set, set) != set) {
        m_state.guesses = 0;
        for (std::set<Hash>* earlier : {&m_state.tried, &m_state.failed}) {
            std::erase_if(*earlier, [&](const Hash& shader) { return !all.contains(shader); });
        }
    }
    m_state.shaders = all.size();
    const auto has_work = [&] { return m_state.tried.size() != all.size() && room() != 0; };
    // A worker has the helper's device only once the game has been played. Until then, only the helper can tell whether
    // that is still the same.
    const bool has_same_device = m_device.key == m_state.device_key || m_state.environment == m_environment;
    if (has_work() || (!all.empty() && !has_same_device)) {
        start_helper();
    }
    m_shaders_to_try = std::min<uint64_t>(all.size() - m_state.tried.size(), room());
    return has_work();
}

void Predictor::start_helper() {
    if (!m_dxvk.note.wine.empty() && !has_display()) {
        fail("Wine needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set");
    }
    HelperResult result =
        m_helper.emplace(m_setup, m_dxvk, m_options.helper, m_device.name, m_stop.get_token()).start();
    require_not_stopped();
    // These two are not remembered, since the next run may have more time or a display.
    if (result.has_stalled) {
        fail("the helper {}. It needs DXVK 2.0 or later", *result.failure);
    }
    if (result.failure && !has_display()) {
        fail("the helper {}. It may need a display", *result.failure);
    }
    const auto uses = runtime::configuration_uses(m_context.store);
    const auto has_same_model = [&](const auto& use) { return use.second.model == result.device.model; };
    if (result.failure) {
        m_state.failure = "the helper " + *result.failure;
    } else if (!result.driver_keeps_data) {
        m_state.failure = "the driver keeps no compiled data, so nothing can be compiled ahead";
    } else if (!m_options.is_named && !uses.empty() && m_device.is_games_device &&
               std::ranges::none_of(uses, has_same_model)) {
        m_state.failure = "it enables other features in the helper than in the game, so the game could use nothing";
    }
    m_state.environment = m_environment;
    if (!m_state.failure.empty()) {
        m_state.is_done = true;
        save();
        throw Error{m_state.failure};
    }
    if (std::exchange(m_state.device_key, result.device.key) != result.device.key) {
        m_state.tried.clear();
        m_state.failed.clear();
        m_state.guesses = 0;
    }
}

void Predictor::keep(HelperResult& result) {
    store::Store& store = m_context.store;
    for (CompiledUnit& compiled : result.units) {
        const store::Key key = driver_data_key(result.device, compiled.unit);
        if (store.holds(key) || std::ranges::any_of(compiled.stored_modules, &Bytes::empty)) {
            continue;
        }
        // The layer needs the code to create the library ahead. Stages::put() would offer it to the shared cache.
        for (size_t index = 0; index != compiled.unit.modules.size(); ++index) {
            store.put_if_absent({tables::modules, compiled.unit.modules[index]},
                                std::move(compiled.stored_modules[index]));
        }
        keep_driver_data(store, result.device, compiled.unit, vulkan::Basis::plan, std::move(compiled.driver_data));
        precompile::note_guess(store, key.hash, 0);
        m_context.usage.note(key.hash);
        ++m_state.guesses;
        ++m_guesses_made;
    }
}

bool Predictor::create_batch() {
    std::vector<Shader> batch;
    if (!m_suspects.empty()) {
        batch = std::move(m_suspects.front());
        m_suspects.pop_front();
    } else {
        if (m_unsent.empty()) {
            m_unsent = m_shaders->read_some(m_state.tried);
            require_not_stopped();
        }
        const auto size = std::min<uint64_t>(
            {m_unsent.size(), room(), shaders_for_a_thread * m_options.helper.threads, max_batch_size});
        const auto end = m_unsent.begin() + static_cast<ptrdiff_t>(size);
        batch.assign(std::make_move_iterator(m_unsent.begin()), std::make_move_iterator(end));
        m_unsent.erase(m_unsent.begin(), end);
    }
    if (batch.empty()) {
        return false;
    }
    HelperResult result = m_helper->create(batch);
    keep(result);
    require_not_stopped();
    if (result.failure && ((result.has_stalled && m_options.is_behind_play) || ++m_failed_runs == max_failed_runs)) {
        save();
        fail("the helper {}. The next run goes on from there", *result.failure);
    }
    if (result.failure && batch.size() > 1) {
        const auto middle = batch.begin() + std::ssize(batch) / 2;
        m_suspects.emplace_front(middle, batch.end());
        m_suspects.emplace_front(batch.begin(), middle);
        return true;
    }
    if (result.failure) {
        m_state.failed.insert(batch.front().content);
        m_context.log.warn("{}: with this shader, the helper that runs DXVK {}", batch.front().path, *result.failure);
    }
    for (const Shader& shader : batch) {
        m_state.tried.insert(shader.content);
    }
    m_shaders_tried += batch.size();
    return true;
}

} // namespace preheat::dxvk
