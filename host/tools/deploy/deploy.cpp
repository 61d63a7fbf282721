#include "host/tools/deploy/deploy.hpp"

#include "host/core/base/c_text.hpp"
#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/plugins/abi.hpp"
#include "host/core/plugins/deferred_exception.hpp"
#include "host/core/plugins/instance.hpp"
#include "host/tools/files/publication.hpp"

#include <preheat/deployer.hpp>

#include <algorithm>

namespace preheat::deploy {
namespace {

namespace fs = std::filesystem;
using config::host_settings;
using files::Kind;

// In the order of preheat_product_kind, which starts at 1.
constexpr std::array product_kinds{Kind::file, Kind::executable, Kind::folder};

const plugins::Plugin& find_deployer(const plugins::PluginList& plugin_list, const std::string& name) {
    if (const plugins::Plugin* plugin = plugin_list.find(PREHEAT_KIND_DEPLOYER, name)) {
        return *plugin;
    }
    refuse("no deployer is named \"{}\". `preheat plugins list` shows those that are loaded.", config::excerpt(name));
}

// Hands a plugin a file in pieces. A folder has none.
struct ProductSource {
    std::optional<platform::InputFile> file;
    uint64_t offset = 0;
    Bytes piece = Bytes(64 << 10, '\0');
    plugins::DeferredException exception;

    static preheat_bytes read(void* context) {
        auto& self = *static_cast<ProductSource*>(context);
        size_t got = 0;
        self.exception.callback(
            [&] { got = self.file ? self.file->read_at(self.offset, self.piece.data(), self.piece.size()) : 0; });
        self.offset += got;
        return {self.piece.data(), got};
    }
};

// Makes a manifest of what a plugin reports.
class Readback {
public:
    [[nodiscard]] preheat_product_visitor visitor() { return {this, visit}; }

    files::Manifest take() {
        m_exception.rethrow();
        end_product();
        return std::move(m_found);
    }

private:
    static const preheat_sink* visit(void* context, const preheat_product* product) {
        auto& self = *static_cast<Readback*>(context);
        self.m_exception.callback([&] { self.start_product(*product); });
        return &self.m_content;
    }

    static void add_piece(void* context, preheat_bytes piece) {
        auto& self = *static_cast<Readback*>(context);
        self.m_exception.callback([&] { self.m_stream.add(view(piece)); });
    }

    void start_product(const preheat_product& product) {
        end_product();
        const auto [place, added] = m_found.try_emplace(text_of(product.path));
        if (!added || m_found.size() > files::max_manifest_entries) {
            fail("{} is {}", place->first, added ? "one file too many" : "there twice");
        }
        m_product = &place->second;
        m_product->kind = product.kind - 1 < product_kinds.size() ? product_kinds[product.kind - 1] : Kind::other;
        m_stream = {};
    }

    void end_product() {
        if (m_product != nullptr && m_product->is_file()) {
            *m_product = files::entry_of_stream(m_stream, m_product->kind);
        }
    }

    files::Manifest m_found;
    files::Entry* m_product = nullptr;
    files::Sha256Stream m_stream;
    plugins::DeferredException m_exception;
    preheat_sink m_content{this, add_piece};
};

// Removes from `found` the differences that are expected in a game's folder.
void ignore_run_time_changes(files::Manifest& found, const files::Stamp& stamp) {
    for (auto& [path, entry] : files::Manifest{found}) {
        if (stamp.is_run_time_file(path)) {
            stamp.erase_with_game_folders(found, path);
        } else if (const auto product = stamp.products.find(path);
                   product != stamp.products.end() && product->second.kind == Kind::file && entry.is_file()) {
            found[path].kind = Kind::file; // On a Windows drive every file seems executable.
        }
    }
}

// One deployment. The plugin moves the bytes, and this verifies them. The destructor aborts it unless it was committed.
class Job {
public:
    Job(const plugins::Instance& plugin, const fs::path& runtime, const files::Stamp& stamp)
        : m_table(plugin.table<preheat_deployer>()), m_stamp(stamp), m_place(runtime / files::version_name(stamp)) {
        const std::string folder = runtime.string();
        const std::string version = files::version_name(stamp);
        const preheat_deploy_target target{sizeof target, folder.c_str(), version.c_str()};
        require(m_table.begin(plugin.self(), &target, &m_exists, &m_job, &m_error));
    }
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job() {
        if (!m_ended) {
            m_table.abort(m_job);
        }
    }

    [[nodiscard]] bool version_exists() const { return m_exists != 0; }

    void put(const fs::path& output, const std::string& path, const files::Entry& entry) {
        ProductSource source;
        if (entry.is_file()) {
            source.file.emplace(output / path);
        }
        const auto kind = std::ranges::find(product_kinds, entry.kind) - product_kinds.begin() + 1;
        const preheat_product product{sizeof product, static_cast<uint32_t>(kind), path.c_str(), entry.size};
        const preheat_product_source pieces{&source, ProductSource::read};
        const preheat_status status = m_table.put(m_job, &product, &pieces, &m_error);
        source.exception.rethrow();
        require(status);
    }

    void verify() {
        Readback readback;
        const preheat_product_visitor visitor = readback.visitor();
        require(m_table.read_back(m_job, &visitor, &m_error));
        files::Manifest found = readback.take();
        ignore_run_time_changes(found, m_stamp);
        if (const auto difference = files::difference(m_stamp.products, found)) {
            fail("{}: {}. {}", m_place.string(), *difference,
                 version_exists() ? "A version is never replaced: remove it, and deploy it again."
                                  : "The copy was not kept.");
        }
    }

    std::string commit() {
        std::string path;
        const preheat_sink sink = sink_into(path);
        m_ended = true;
        require(m_table.commit(m_job, &sink, &m_error));
        return path;
    }

private:
    void require(preheat_status status) const {
        if (status != PREHEAT_OK) {
            const Error error = plugins::error_from(status, m_message);
            throw Error{format("{}: {}", m_place.filename().string(), error.what()), error.code()};
        }
    }

    const preheat_deployer& m_table;
    const files::Stamp& m_stamp;
    fs::path m_place;
    std::string m_message;
    preheat_sink m_error = sink_into(m_message);
    uint32_t m_exists = 0;
    void* m_job = nullptr;
    bool m_ended = false;
};

fs::path backup_folder(const config::Config& config) {
    const fs::path named = config.text(host_settings().backup_dir);
    const fs::path state = platform::user_folder(platform::UserFolder::state);
    return !named.empty() || state.empty() ? named : state / "backups";
}

// The output only names the recipe. It is not verified, because a broken one is a reason to roll back.
Deployment roll_back(const fs::path& output, const fs::path& runtime, const config::Config& config,
                     const plugins::PluginList& plugin_list) {
    const files::Stamp stamp = files::read_stamp(output);
    const GameIni ini{runtime, stamp, backup_folder(config)};
    std::string version;
    const IniChange ini_change = ini.roll_back([&](const EnabledVersion& before) {
        const plugins::Instance deployer{find_deployer(plugin_list, before.deployer), config};
        Job job{deployer, runtime, before.stamp};
        if (job.version_exists()) {
            job.verify();
        }
        if (!job.version_exists() || job.commit() != before.path) {
            fail("{}: is no longer there, or was deployed with other settings of deployer.{}.",
                 (runtime / before.path).string(), deployer.plugin().name);
        }
        version = files::version_name(before.stamp);
    });
    return {version, runtime / ini_change.path, false, ini.file(), ini_change};
}

} // namespace

Deployment deploy(const DeployRequest& request, const config::Config& config, const plugins::PluginList& plugin_list) {
    if (std::error_code ignored; !is_directory(request.runtime, ignored)) {
        refuse("--runtime: {} is not a folder.", request.runtime.string());
    }
    const fs::path runtime = files::real_path(request.runtime);
    if (files::lies_in(runtime, request.output)) {
        refuse("--runtime: {} lies in the build's output, which holds only products.", request.runtime.string());
    }
    if (request.then == DeployRequest::Then::roll_back) {
        return roll_back(request.output, runtime, config, plugin_list);
    }

    const files::Stamp stamp = files::verified_output(request.output);
    std::optional<GameIni> ini;
    if (request.then == DeployRequest::Then::enable) {
        ini.emplace(runtime, stamp, backup_folder(config));
    }
    const plugins::Instance deployer{find_deployer(plugin_list, config.text(host_settings().deployer)), config};
    Job job{deployer, runtime, stamp};
    if (!job.version_exists()) {
        for (const auto& [path, entry] : stamp.products) {
            job.put(request.output, path, entry);
        }
    }
    job.verify();
    const std::string path = job.commit();
    Deployment deployment{files::version_name(stamp), runtime / path, !job.version_exists()};
    if (ini) {
        deployment.ini = ini->file();
        deployment.ini_change = ini->enable(deployer.plugin().name, path);
    }
    return deployment;
}

} // namespace preheat::deploy
