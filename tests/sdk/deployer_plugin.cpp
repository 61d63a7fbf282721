#include <preheat/deployer.hpp>

// Keeps one product of each job in memory.
class OneProduct {
public:
    class Job {
    public:
        explicit Job(const OneProduct& /*plugin*/) {}

        preheat::Status begin(const preheat_deploy_target& target, bool& exists) {
            m_version = target.version;
            exists = m_version == "old";
            return m_version.empty() ? preheat::failure("no version", PREHEAT_INVALID) : preheat::Status{};
        }

        preheat::Status put(const preheat_product& product, const preheat_product_source& source) {
            m_path = product.path;
            for (preheat_bytes bytes{}; (bytes = source.read(source.context)).size != 0;) {
                m_content += preheat::view(bytes);
            }
            return {};
        }

        preheat::Status read_back(const preheat_product_visitor& visitor) {
            const preheat_product product{sizeof product, PREHEAT_PRODUCT_FILE, m_path.c_str(), m_content.size()};
            preheat::write(*visitor.visit(visitor.context, &product), m_content);
            return {};
        }

        preheat::Status commit(const preheat_sink& path) {
            preheat::write(path, m_version);
            return {};
        }

    private:
        std::string m_version;
        std::string m_path;
        std::string m_content;
    };
};

PREHEAT_DEPLOYER(OneProduct, "one_product", "1.0")
