// A cache that needs no database. Each batch is a file, cache.journal1.N, and every process replays them in order into
// memory. So it suits a small game, and erasing gives no room back. Put your own store in place of `append` and
// `catch_up`. An entry in a file is a line "ACTION TABLE SIZE", the key's hash and the value.
#include <preheat/cache.hpp>

#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <random>

namespace fs = std::filesystem;
using preheat::Status;

class Journal {
public:
    Status open(const preheat_cache_place& place) {
        const std::string_view folder = place.folder;
        m_folder = std::u8string{folder.begin(), folder.end()};
        if (fs::create_directories(m_folder)) {
            fs::permissions(m_folder, fs::perms::owner_all);
        }
        return {};
    }

    Status get(std::span<const preheat_key> keys, const preheat_cache_reader& reader) {
        const auto lock = catch_up();
        for (uint32_t index = 0; index != keys.size(); ++index) {
            const Table& table = m_tables[keys[index].table.name];
            if (const auto entry = table.find(std::to_array(keys[index].hash)); entry != table.end()) {
                reader.found(reader.context, index, preheat::bytes_of(entry->second));
            }
        }
        return {};
    }

    Status put(std::span<const preheat_cache_entry> entries) {
        std::string batch;
        for (const preheat_cache_entry& entry : entries) {
            batch += encoded(entry.keep_existing != 0 ? "add" : "set", entry.key, preheat::view(entry.value));
        }
        return append(batch);
    }

    Status erase(std::span<const preheat_key> keys) {
        std::string batch;
        for (const preheat_key& key : keys) {
            batch += encoded("erase", key, {});
        }
        return append(batch);
    }

    Status iterate(const preheat_table& table, const preheat_cache_visitor& visitor) {
        const auto lock = catch_up();
        preheat_key key{.table = table};
        for (const auto& [hash, value] : m_tables[table.name]) {
            std::copy(hash.begin(), hash.end(), key.hash);
            if (visitor.visit(visitor.context, &key, preheat::bytes_of(value)) == 0) {
                break;
            }
        }
        return {};
    }

private:
    using Hash = std::array<uint8_t, PREHEAT_KEY_SIZE>;
    using Table = std::map<Hash, std::string>;

    static std::string encoded(const std::string& action, const preheat_key& key, std::string_view value) {
        const std::string line = action + ' ' + key.table.name + ' ' + std::to_string(value.size()) + '\n';
        return line + std::string{key.hash, key.hash + PREHEAT_KEY_SIZE}.append(value);
    }

    fs::path next_file() const { return m_folder / ("cache.journal1." + std::to_string(m_replayed)); }

    // A link appears whole, and fails if another process has taken the number. So processes need no lock.
    Status append(const std::string& batch) {
        const fs::path draft = m_folder / ("cache.draft." + std::to_string(std::random_device{}()));
        std::error_code error = std::make_error_code(std::errc::io_error);
        if ((std::ofstream{draft, std::ios::binary} << batch).flush()) {
            do {
                const auto lock = catch_up();
                fs::create_hard_link(draft, next_file(), error);
            } while (error == std::errc::file_exists);
        }
        fs::remove(draft);
        return error ? preheat::failure("a batch cannot be written: " + error.message()) : Status{};
    }

    [[nodiscard]] std::unique_lock<std::mutex> catch_up() {
        std::unique_lock lock{m_mutex};
        for (; fs::exists(next_file()); ++m_replayed) {
            replay(next_file());
        }
        return lock;
    }

    // What is damaged is passed over: the host checks every value, and makes a lost one again.
    void replay(const fs::path& file) {
        const uint64_t file_size = fs::file_size(file);
        std::ifstream batch{file, std::ios::binary};
        std::string action, table;
        for (uint64_t size = 0; batch >> action >> table >> size && size <= file_size;) {
            Hash hash{};
            std::string value(size, '\0');
            batch.ignore().read(reinterpret_cast<char*>(hash.data()), hash.size());
            batch.read(value.data(), std::ssize(value));
            if (action == "erase") {
                m_tables[table].erase(hash);
            } else if (action == "set" || !m_tables[table].contains(hash)) {
                m_tables[table][hash] = std::move(value);
            }
        }
    }

    fs::path m_folder;
    std::mutex m_mutex;
    uint64_t m_replayed = 0;
    std::map<std::string, Table> m_tables;
};

PREHEAT_CACHE(Journal, "journal", "1.0.0")
