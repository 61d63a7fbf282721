#include "host/tools/catalog/index.hpp"

#include "host/core/base/error.hpp"
#include "host/precompile/usage/list_format.hpp"
#include "host/tools/files/manifest_json.hpp"
#include "host/tools/files/relative_path.hpp"

#include <boost/json/value.hpp>

#include <algorithm>
#include <chrono>

namespace preheat::catalog {
namespace {

namespace json = boost::json;
using files::list_at;
using files::member_at;

constexpr int64_t index_format = 1;
constexpr uint64_t end_of_year_9999 = 253'402'300'799;

uint64_t number_at(const json::value& object, const char* key, uint64_t max = end_of_year_9999) {
    const int64_t* number = member_at(object, key).if_int64();
    if (number == nullptr || *number < 0 || static_cast<uint64_t>(*number) > max) {
        fail("\"{}\" is not a number from 0 to {}", key, max);
    }
    return static_cast<uint64_t>(*number);
}

const json::array& bounded_list_at(const json::value& object, const char* key, size_t max) {
    const json::array& list = list_at(object, key).get_array();
    if (list.size() > max) {
        fail("\"{}\" has more than {} elements", key, max);
    }
    return list;
}

json::object json_of(const CatalogFile& file, json::object more = {}) {
    more["sha256"] = file.sha256.hex();
    more["size"] = file.size;
    return more;
}

CatalogFile read_file_name(const json::value& object) {
    const auto sha256 = files::Sha256::from_hex(files::text_at(object, "sha256"));
    if (!sha256) {
        fail("\"sha256\" is not 64 hexadecimal digits");
    }
    return {*sha256, number_at(object, "size", precompile::max_list_bytes)};
}

json::object json_of(const EngineVersion& engine, const CatalogEntry& entry) {
    json::array updates;
    for (const CatalogUpdate& update : entry.updates) {
        updates.emplace_back(json_of(update.list, {{"after", update.after}}));
    }
    return {{"engine", engine.name},      {"engine_major", engine.major},  {"series", entry.series},
            {"revision", entry.revision}, {"whole", json_of(entry.whole)}, {"updates", std::move(updates)}};
}

CatalogEntry read_entry(const json::value& object) {
    CatalogEntry entry{files::text_at(object, "series"), number_at(object, "revision"),
                       read_file_name(member_at(object, "whole"))};
    if (!files::is_plain_name(entry.series)) {
        fail("\"series\" is not one word");
    }
    uint64_t update_bytes = 0;
    for (const json::value& update : bounded_list_at(object, "updates", max_updates_of_entry)) {
        const uint64_t after = number_at(update, "after");
        if (after >= entry.revision || (!entry.updates.empty() && after <= entry.updates.back().after)) {
            fail("the updates are not in the order of their revisions");
        }
        entry.updates.push_back({after, read_file_name(update)});
        update_bytes += entry.updates.back().list.size;
    }
    if (update_bytes > entry.whole.size) {
        fail("the updates are larger than the whole list");
    }
    return entry;
}

CatalogGame read_game(const json::value& object) {
    CatalogGame game{read_file_name(member_at(object, "history"))};
    for (const json::value& entry : bounded_list_at(object, "entries", max_entries_of_game)) {
        const EngineVersion engine{files::one_line(member_at(entry, "engine"), "engine"),
                                   static_cast<uint32_t>(number_at(entry, "engine_major", UINT32_MAX))};
        if (!game.entries.emplace(engine, read_entry(entry)).second) {
            fail("there are two entries for {}", engine.text());
        }
    }
    return game;
}

} // namespace

uint64_t current_time() {
    const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    return static_cast<uint64_t>(std::max<int64_t>(now.time_since_epoch().count(), 0));
}

std::string date_text(uint64_t time) {
    const std::chrono::sys_seconds moment{std::chrono::seconds{time}};
    const auto midnight = std::chrono::floor<std::chrono::days>(moment);
    const std::chrono::year_month_day date{midnight};
    const std::chrono::hh_mm_ss clock{moment - midnight};
    return format("{}-{:02}-{:02} {:02}:{:02} UTC", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                  static_cast<unsigned>(date.day()), clock.hours().count(), clock.minutes().count());
}

std::string CatalogFile::path() const {
    return format("{}/{}", files_folder, sha256.hex());
}

std::vector<CatalogFile> CatalogEntry::lists_after(std::optional<uint64_t> imported_revision) const {
    if (imported_revision && *imported_revision >= revision) {
        return {};
    }
    if (!imported_revision || updates.empty() || *imported_revision < updates.front().after) {
        return {whole};
    }
    std::vector<CatalogFile> lists;
    for (const CatalogUpdate& update : updates) {
        if (update.after <= *imported_revision) {
            lists.clear();
        }
        lists.push_back(update.list);
    }
    return lists;
}

std::string EngineVersion::text() const {
    return name.empty() && major == 0 ? "any engine"
                                      : format("{} {}", name.empty() ? "an unnamed engine" : name, major);
}

std::map<files::Sha256, CatalogFile> CatalogIndex::current_files() const {
    std::map<files::Sha256, CatalogFile> all;
    for (const auto& [name, game] : games) {
        all[game.history.sha256] = game.history;
        for (const auto& [engine, entry] : game.entries) {
            all[entry.whole.sha256] = entry.whole;
            for (const CatalogUpdate& update : entry.updates) {
                all[update.list.sha256] = update.list;
            }
        }
    }
    return all;
}

Bytes index_text(const CatalogIndex& index) {
    json::array games;
    for (const auto& [name, game] : index.games) {
        json::array entries;
        for (const auto& [engine, entry] : game.entries) {
            entries.emplace_back(json_of(engine, entry));
        }
        games.emplace_back(
            json::object{{"name", name}, {"history", json_of(game.history)}, {"entries", std::move(entries)}});
    }
    json::array retired;
    for (const RetiredFile& one : index.retired) {
        retired.emplace_back(json_of(one.file, {{"until", one.until}}));
    }
    return files::write_document(json::object{{"format", index_format},
                                              {"version", index.version},
                                              {"expires", index.expires},
                                              {"games", std::move(games)},
                                              {"retired", std::move(retired)}});
}

CatalogIndex parse_index(ByteView text, const std::string& source) try {
    if (text.size() > max_index_bytes) {
        fail("it is larger than {} MiB", max_index_bytes >> 20);
    }
    const json::value root = files::read_document(text, index_format);
    CatalogIndex index{number_at(root, "version"), number_at(root, "expires")};
    for (const json::value& game : list_at(root, "games").get_array()) {
        const std::string name = files::one_line(member_at(game, "name"), "name");
        try {
            if (!index.games.emplace(name, read_game(game)).second) {
                fail("it is there twice");
            }
        } catch (const Error& error) {
            fail("the game \"{}\": {}", name, error.what());
        }
    }
    for (const json::value& file : list_at(root, "retired").get_array()) {
        index.retired.push_back({read_file_name(file), number_at(file, "until")});
    }
    return index;
} catch (const Error& error) {
    fail("{}: cannot be used as a catalog's index: {}", source, error.what());
}

} // namespace preheat::catalog
