// A deployer for an engine that reads its data from one file, VERSION.pack. Put your engine's format in place of
// this one: the line "pack 1", then for each product a line "KIND SIZE PATH_SIZE", its path and its bytes.
#include <preheat/deployer.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

namespace fs = std::filesystem;
using preheat::Status;

struct Pack {
    class Job {
    public:
        explicit Job(const Pack& /*plugin*/) {}
        ~Job() {
            m_out.close();
            std::error_code ignored;
            fs::remove(m_draft, ignored);
        }

        Status begin(const preheat_deploy_target& target, bool& exists) {
            m_name = std::string{target.version} + ".pack";
            m_file = path_of(target.folder) / path_of(m_name);
            exists = fs::exists(m_file);
            if (exists) {
                return {};
            }
            m_draft = path_of(target.folder) / (".draft-" + std::to_string(std::random_device{}()));
            m_out.open(m_draft, std::ios::binary);
            m_out << heading << '\n';
            return written();
        }

        Status put(const preheat_product& product, const preheat_product_source& source) {
            const std::string_view path = product.path;
            m_out << product.kind << ' ' << product.size << ' ' << path.size() << '\n' << path;
            for (preheat_bytes piece{}; (piece = source.read(source.context)).size != 0;) {
                m_out << preheat::view(piece);
            }
            return written();
        }

        Status read_back(const preheat_product_visitor& visitor) {
            std::ifstream in{m_draft.empty() ? m_file : m_draft, std::ios::binary};
            std::string piece;
            if (!std::getline(in, piece) || piece != heading) {
                return preheat::failure(m_name + " is no pack of this version");
            }
            while (in.peek() != EOF) {
                preheat_product product{sizeof product};
                uint16_t path_size = 0;
                in >> product.kind >> product.size >> path_size;
                std::string path(path_size, '\0');
                if (!in.ignore().read(path.data(), path_size)) {
                    return preheat::failure(m_name + " is damaged");
                }
                product.path = path.c_str();
                const preheat_sink* content = visitor.visit(visitor.context, &product);
                for (uint64_t left = product.size; left != 0; left -= piece.size()) {
                    piece.resize(std::min<uint64_t>(left, 1 << 16));
                    if (!in.read(piece.data(), std::ssize(piece))) {
                        return preheat::failure(m_name + " is cut short");
                    }
                    preheat::write(*content, piece);
                }
            }
            return {};
        }

        Status commit(const preheat_sink& path) {
            if (!m_draft.empty()) {
                fs::create_hard_link(m_draft, m_file); // Unlike a rename, it never replaces a file.
            }
            preheat::write(path, m_name);
            return {};
        }

    private:
        static constexpr std::string_view heading = "pack 1";

        static fs::path path_of(std::string_view utf8) { return std::u8string{utf8.begin(), utf8.end()}; }
        Status written() { return m_out.flush() ? Status{} : preheat::failure(m_name + " cannot be written"); }

        std::string m_name;
        fs::path m_file;
        fs::path m_draft; // Empty if the version is there already.
        std::ofstream m_out;
    };
};

PREHEAT_DEPLOYER(Pack, "pack", "1.0.0")
