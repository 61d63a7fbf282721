#include "host/tools/catalog/added_catalogs.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/store/envelope.hpp"
#include "host/tools/download/url.hpp"
#include "host/tools/files/manifest_json.hpp"
#include "host/tools/files/relative_path.hpp"

#include <boost/json/value.hpp>

#include <algorithm>

namespace preheat::catalog {
namespace {

namespace fs = std::filesystem;

constexpr int64_t file_format = 1;
constexpr uint64_t max_file_bytes = 64 << 10;
constexpr const char* stored_index_name = "index";

struct StoredIndex {
    std::string signature;
    Bytes text;
};

fs::path catalogs_in(platform::UserFolder kind) {
    const fs::path folder = platform::user_folder(kind);
    if (folder.empty()) {
        refuse("there is no folder for catalogs, because HOME is not set");
    }
    return folder / "catalogs";
}

std::string checked_name(const std::string& name) {
    if (!files::is_plain_name(name) || !platform::is_possible_name(name)) {
        refuse("\"{}\" cannot be a catalog's name. Use 1 to 64 letters, digits, '_', '-', '+' and '.', and do not "
               "start with '.'.",
               name);
    }
    return config::lower(name);
}

fs::path file_of(const std::string& name) {
    return catalogs_in(platform::UserFolder::config) / (name + ".json");
}

} // namespace

SignedIndex SignedIndex::verify(const signature::Signature& signature, Bytes text, const signature::PublicKey& key,
                                const std::string& source) {
    signature::verify(signature, key, signature::digest_of(text), source);
    CatalogIndex index = parse_index(text, source);
    return {signature, std::move(text), std::move(index)};
}

fs::path AddedCatalog::state_folder() const {
    return catalogs_in(platform::UserFolder::state) / name;
}

std::optional<SignedIndex> AddedCatalog::last_index() const try {
    const fs::path file = state_folder() / stored_index_name;
    const Bytes sealed = platform::read_file(file, 2 * max_index_bytes);
    if (store::inspect({}, sealed) != store::Condition::whole) {
        return std::nullopt;
    }
    auto stored = unpack<StoredIndex>(store::unseal(sealed));
    return SignedIndex::verify(signature::Signature::parse(stored.signature, file.string()), std::move(stored.text),
                               key, file.string());
} catch (const Error&) {
    return std::nullopt;
}

void AddedCatalog::store_index(const SignedIndex& index) const {
    platform::write_file_atomically(state_folder() / stored_index_name,
                                    store::seal({}, pack(StoredIndex{index.signature.file_text(), index.text})));
}

std::vector<std::string> added_catalog_names() try {
    std::vector<std::string> names;
    std::error_code missing;
    for (const fs::path& file : fs::directory_iterator{catalogs_in(platform::UserFolder::config), missing}) {
        if (std::string name = file.stem().string(); file.extension() == ".json" && files::is_plain_name(name)) {
            names.push_back(std::move(name));
        }
    }
    std::ranges::sort(names);
    return names;
} catch (const std::exception&) {
    return {};
}

AddedCatalog read_added_catalog(const std::string& name) {
    const fs::path file = file_of(name);
    const Bytes bytes = platform::read_file(file, max_file_bytes);
    try {
        constexpr ByteView byte_order_mark = "\xEF\xBB\xBF";
        const ByteView text = ByteView{bytes}.substr(bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
        const boost::json::value object = files::read_document(text, file_format);
        return {name, download::checked_url(files::text_at(object, "url")),
                signature::PublicKey::parse(files::text_at(object, "key"), "\"key\"")};
    } catch (const Error& error) {
        fail("{}: cannot be used: {}", file.string(), error.what());
    }
}

AddedCatalog add_catalog(AddedCatalog catalog) {
    catalog.name = checked_name(catalog.name);
    catalog.url = download::checked_url(catalog.url);
    if (download::shown_url(catalog.url).ends_with(format("/{}", index_name))) {
        refuse("{}: give the URL of the catalog's folder, without {}", download::shown_url(catalog.url), index_name);
    }
    platform::FileReplacement file{file_of(catalog.name)};
    const std::vector<std::string> names = added_catalog_names();
    if (std::ranges::count(names, catalog.name) != 0) {
        if (const AddedCatalog added = read_added_catalog(catalog.name);
            added.url != catalog.url || added.key != catalog.key) {
            refuse("the catalog \"{0}\" exists with another {1}. To replace it, first run: preheat catalog remove {0}",
                   catalog.name, added.key != catalog.key ? "key" : "URL");
        }
        return catalog;
    }
    if (names.size() >= max_added_catalogs) {
        refuse("at most {} catalogs can be added", max_added_catalogs);
    }
    platform::remove_tree(catalog.state_folder());
    file.commit(files::write_document(
        boost::json::object{{"format", file_format}, {"url", catalog.url}, {"key", catalog.key.text()}}));
    return catalog;
}

void remove_catalog(const std::string& name) {
    const std::vector<std::string> names = added_catalog_names();
    const auto added = std::ranges::find(names, checked_name(name), config::lower);
    if (added == names.end()) {
        refuse("no catalog is named \"{}\". `preheat catalog list` shows their names.", name);
    }
    platform::remove_tree(file_of(*added));
    platform::remove_tree(AddedCatalog{*added}.state_folder());
}

} // namespace preheat::catalog
