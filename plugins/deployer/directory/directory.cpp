// A version is a folder.
#include "../shared/draft.hpp"

#include <fstream>
#include <optional>

namespace preheat::deployer {
namespace {

namespace fs = std::filesystem;

preheat_product_kind kind_of(fs::file_status status) {
    if (!is_regular_file(status)) {
        return is_directory(status) ? PREHEAT_PRODUCT_FOLDER : PREHEAT_PRODUCT_OTHER;
    }
    const bool is_executable = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
    return is_executable ? PREHEAT_PRODUCT_EXECUTABLE : PREHEAT_PRODUCT_FILE;
}

void read_into(const fs::path& path, const preheat_sink& content) {
    std::ifstream file{path, std::ios::binary};
    std::string piece(64 << 10, '\0');
    while (file.read(piece.data(), std::ssize(piece)).gcount() != 0) {
        write(content, {piece.data(), static_cast<size_t>(file.gcount())});
    }
    if (!file.eof()) {
        fail_on(path, "read");
    }
}

class Directory {
public:
    class Job {
    public:
        explicit Job(const Directory& /*plugin*/) {}

        Status begin(const preheat_deploy_target& target, bool& exists) {
            const Draft& draft = m_draft.emplace(fs::path{target.folder} / target.version);
            exists = draft.version_exists();
            if (!exists) {
                create_directory(draft.path());
            }
            return is_directory(symlink_status(draft.path())) ? Status{}
                                                              : failure(draft.path().string() + " is not a folder");
        }

        Status put(const preheat_product& product, const preheat_product_source& source) {
            const fs::path path = m_draft->path() / product.path;
            if (product.kind == PREHEAT_PRODUCT_FOLDER) {
                create_directory(path);
                return {};
            }
            std::ofstream file{path, std::ios::binary};
            for (preheat_bytes piece{}; file && (piece = source.read(source.context)).size != 0;) {
                file << view(piece);
            }
            if (file.close(); !file) {
                fail_on(path, "written");
            }
            if (product.kind == PREHEAT_PRODUCT_EXECUTABLE) {
                // For those who may read it, which the user's umask has decided.
                const auto readers = static_cast<unsigned>(status(path).permissions()) & 0444U;
                permissions(path, static_cast<fs::perms>(readers >> 2), fs::perm_options::add);
            }
            return {};
        }

        Status read_back(const preheat_product_visitor& visitor) {
            for (const fs::directory_entry& entry : fs::recursive_directory_iterator{m_draft->path()}) {
                const std::string path = entry.path().lexically_relative(m_draft->path()).generic_string();
                const fs::file_status status = entry.symlink_status();
                const preheat_product product{sizeof product, kind_of(status), path.c_str(),
                                              is_regular_file(status) ? entry.file_size() : 0};
                const preheat_sink* content = visitor.visit(visitor.context, &product);
                if (is_regular_file(status)) {
                    read_into(entry.path(), *content);
                }
            }
            return {};
        }

        Status commit(const preheat_sink& path) {
            m_draft->publish(path);
            return {};
        }

    private:
        std::optional<Draft> m_draft;
    };
};

} // namespace
} // namespace preheat::deployer

PREHEAT_DEPLOYER(preheat::deployer::Directory, "directory", PREHEAT_VERSION)
