#include "host/tools/catalog/catalog_folder.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/files.hpp"
#include "host/precompile/usage/list_format.hpp"

namespace preheat::catalog {
namespace {

namespace fs = std::filesystem;

constexpr const char* lock_name = ".preheat-lock";
constexpr uint64_t retirement_s = uint64_t{24} * 60 * 60;

// Returns the hash in the name of a catalog's file, or of the draft of one.
std::optional<files::Sha256> hash_in_name(const fs::path& file) {
    const std::string name = file.filename().string();
    const bool is_draft = name.starts_with('.') && file.extension() == platform::FileReplacement::draft_extension;
    return files::Sha256::from_hex(is_draft ? file.stem().string().substr(1) : name);
}

} // namespace

CatalogFolder::CatalogFolder(fs::path folder, const signature::SecretKey& key,
                             const std::function<void()>& before_waiting)
    : m_folder(std::move(folder)), m_key(key), m_is_new(!exists(m_folder)) {
    platform::make_folders(m_folder);
    m_lock.emplace(m_folder / lock_name, before_waiting);
    read_index();
}

CatalogFolder::~CatalogFolder() {
    try {
        remove_unnamed_files();
    } catch (const std::exception&) {
        // The next publisher removes them.
    }
    m_lock.reset();
    if (std::error_code not_empty; m_is_new) {
        fs::remove(m_folder / files_folder, not_empty);
        fs::remove(m_folder, not_empty);
    }
}

void CatalogFolder::read_index() {
    const fs::path signature_file = m_folder / signature_name;
    const fs::path index_file = m_folder / index_name;
    const fs::path next_file = m_folder / next_index_name;
    if (!exists(signature_file)) {
        if (exists(index_file)) {
            refuse("{}: this file has no signature beside it, so it is not replaced. Publish to another folder.",
                   index_file.string());
        }
        return;
    }
    const auto signed_by = signature::Signature::parse(platform::read_file(signature_file, signature::max_file_bytes),
                                                       signature_file.string());
    const auto read_signed = [&](const fs::path& file) {
        return SignedIndex::verify(signed_by, platform::read_file(file, max_index_bytes), m_key.public_key(),
                                   file.string())
            .index;
    };
    try {
        m_index = read_signed(next_file);
    } catch (const Error&) {
        m_index = read_signed(index_file);
        return;
    }
    platform::rename_path(next_file, index_file);
    platform::sync_path(m_folder);
}

Bytes CatalogFolder::read(const CatalogFile& file) const {
    Bytes content = platform::read_file(path_of(file), precompile::max_list_bytes);
    if (files::sha256_of(content) != file.sha256) {
        fail("{}: has changed since it was published. Restore it, or publish to a new folder.", path_of(file).string());
    }
    return content;
}

CatalogFile CatalogFolder::write(ByteView content) const {
    const CatalogFile file{files::sha256_of(content), content.size()};
    const fs::path path = path_of(file);
    if (!exists(path) || platform::hash_file(path) != hash_bytes(content)) {
        platform::write_file_atomically(path, content);
    }
    return file;
}

void CatalogFolder::publish(CatalogIndex next) {
    const uint64_t now = current_time();
    const auto current = next.current_files();
    next.retired = m_index.retired;
    for (const auto& [hash, file] : m_index.current_files()) {
        next.retired.push_back({file, now + retirement_s});
    }
    std::erase_if(next.retired,
                  [&](const RetiredFile& one) { return one.until < now || current.contains(one.file.sha256); });

    const Bytes text = index_text(next);
    // An index that is past a limit would lock every reader out.
    std::ignore = parse_index(text, (m_folder / index_name).string());
    const std::string comment =
        format("Preheat catalog, version {}, expires {}", next.version, date_text(next.expires));
    platform::write_file_atomically(m_folder / next_index_name, text);
    platform::write_file_atomically(m_folder / signature_name,
                                    signature::sign(m_key, signature::digest_of(text), comment).file_text());
    m_index = std::move(next);
    platform::rename_path(m_folder / next_index_name, m_folder / index_name);
    platform::sync_path(m_folder);
}

void CatalogFolder::remove_unnamed_files() const {
    auto named = m_index.current_files();
    for (const RetiredFile& one : m_index.retired) {
        named[one.file.sha256] = one.file;
    }
    std::error_code ignored;
    for (const fs::path& file : fs::directory_iterator{m_folder / files_folder, ignored}) {
        if (const auto hash = hash_in_name(file); hash && (file.has_extension() || !named.contains(*hash))) {
            fs::remove(file, ignored);
        }
    }
}

} // namespace preheat::catalog
