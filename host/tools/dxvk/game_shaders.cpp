#include "host/tools/dxvk/game_shaders.hpp"

#include "host/precompile/listing_cache.hpp"

#include <algorithm>

namespace preheat::dxvk {
namespace {

constexpr std::chrono::seconds listing_time{5};
// An archive can only be read from its start, so a pack is read once for each such amount.
constexpr size_t bytes_read_at_once = 64 << 20;

bool is_compiled_at_creation(const ProgramId& program) {
    return program.format == "dxbc" &&
           (program.stage == PREHEAT_STAGE_VERTEX || program.stage == PREHEAT_STAGE_FRAGMENT ||
            program.stage == PREHEAT_STAGE_COMPUTE);
}

} // namespace

GameShaders::GameShaders(const precompile::Context& context, std::vector<std::filesystem::path> files,
                         std::stop_token stop)
    : m_context(context), m_files(std::move(files)), m_stop(std::move(stop)) {}

bool GameShaders::list_some() {
    precompile::ListingCache listings{m_context.executor, m_context.store,
                                      scan::Scanner{m_context.translators}.identity(), false};
    const auto deadline = std::chrono::steady_clock::now() + listing_time;
    while (m_unread.size() != m_files.size() && std::chrono::steady_clock::now() < deadline &&
           !m_stop.stop_requested()) {
        Members members;
        for (scan::Find& find : listings.of(m_files[m_unread.size()]).finds) {
            if (is_compiled_at_creation(find.program) && m_all.insert(find.program.content).second) {
                members.emplace(find.program.content, std::move(find.place.member));
            }
        }
        m_unread.push_back(std::move(members));
    }
    return m_unread.size() == m_files.size();
}

// The executor has survived these bytes with the same translators, so they are safe to read in this process.
std::vector<Shader> GameShaders::read_some(const std::set<Hash>& passed_over) {
    const scan::Scanner scanner{m_context.translators, {}, m_stop};
    std::vector<Shader> shaders;
    size_t bytes = 0;
    for (size_t file = 0; file != m_files.size() && bytes < bytes_read_at_once; ++file) {
        Members& unread = m_unread[file];
        std::erase_if(unread, [&](const auto& one) { return passed_over.contains(one.first); });
        if (unread.empty()) {
            continue;
        }
        std::vector<std::string> members(unread.size());
        std::ranges::transform(unread, members.begin(), &Members::value_type::second);
        const auto take = [&](const scan::Place& place, const Program& program) {
            if (is_compiled_at_creation(program.id) && unread.erase(program.id.content) != 0) {
                shaders.push_back(
                    {program.id.stage, program.id.content, scan::path_of(m_files[file], place), Bytes{program.bytes}});
                bytes += program.bytes.size();
            }
            return !unread.empty() && bytes < bytes_read_at_once;
        };
        for (const std::string& problem : scanner.read(m_files[file], members, take)) {
            m_context.log.debug("{}", problem);
        }
        if (bytes < bytes_read_at_once) {
            unread.clear(); // Any that are left are no longer in the file.
        }
    }
    return shaders;
}

} // namespace preheat::dxvk
