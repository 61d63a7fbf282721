#include "host/tools/recipe/build.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/threads/parallel.hpp"
#include "host/tools/files/manifest_json.hpp"
#include "host/tools/files/publication.hpp"
#include "host/tools/recipe/logs.hpp"
#include "host/tools/recipe/output_guards.hpp"
#include "host/tools/recipe/step_order.hpp"

namespace preheat::recipe {
namespace {

namespace fs = std::filesystem;

bool is_forced() {
    const std::string word = config::lower(config::trim(platform::exact_variable("PREHEAT_FORCE_BUILD").value_or("")));
    return !word.empty() && word != "0" && word != "false" && word != "off" && word != "no";
}

class Builder {
public:
    Builder(const BuildOptions& options, const BuildContext& context)
        : m_options(options), m_context(context), m_recipe(load_recipe(options.recipe)),
          m_plan(make_plan(m_recipe, options.preset, options.parameters)),
          m_inputs(find_inputs(m_recipe, options.inputs)), m_output(files::real_path(options.output)) {
        require_apart(m_output, m_recipe, m_inputs, context.cache_folder);
        for (const Input& input : m_recipe.inputs) {
            const auto path = m_inputs.find(input.name);
            if (std::error_code unreadable; input.optional && path != m_inputs.end() &&
                                            path->second != m_recipe.folder() / input.default_path &&
                                            !exists(path->second, unreadable) && !unreadable) {
                context.log.warn("{}: is not there, so the input {} is absent", path->second.string(), input.name);
            }
        }
        for (const Step& step : m_plan.steps) {
            if (step.translation) {
                m_translators[step.translation->format] = context.translator_identity(step.translation->format).hex();
            }
        }
        m_built.logs = logs_folder(context.cache_folder) /
                       format("{}-{}", m_recipe.name, hash_bytes(m_output.string()).hex().substr(0, 8));
        find_downloads(m_recipe, context.downloads_folder, context.download);
    }

    Built reuse() {
        m_built.stamp = files::read_stamp(m_output);
        // Nothing may be written beside the output, so a probe gets a temporary folder.
        std::optional<platform::TemporaryFolder> folder;
        std::once_flag made;
        const auto scratch = [&] {
            std::call_once(made, [&] { folder.emplace(); });
            return folder->path();
        };
        if (const auto reason = why_out_of_date(m_built.stamp, scratch)) {
            fail("{}: cannot be reused: {}", m_output.string(), *reason);
        }
        if (files::is_unfinished(m_output)) {
            m_context.log.warn("{}: is current, but its last rebuild failed. Run --update before you deploy it.",
                               m_output.string());
        }
        m_built.reused = true;
        return std::move(m_built);
    }

    Built make() {
        files::Publication publication{
            m_output, [&] { m_context.tell(format("waiting for another build into {}", m_output.string())); }};
        const bool updating = m_options.mode == BuildOptions::Mode::update;
        const bool forced = is_forced();
        const std::optional<files::Stamp> old = old_stamp();
        if (updating && old) {
            m_built.reason = why_not_kept(*old, publication, forced);
            if (m_built.reason.empty()) {
                files::clear_unfinished(m_output);
                m_built.stamp = *old;
                m_built.reused = true;
                return std::move(m_built);
            }
        }
        require_replaceable(m_output, old, m_plan);
        if (updating) {
            m_context.tell(format("building {}: {}", m_recipe.name, m_built.reason));
        } else {
            m_built.reason.clear();
        }
        if (old && !m_recipe.keeps_last_output) {
            save_users_files(old, {});
            publication.withdraw();
        } else if (old) {
            files::mark_unfinished(m_output);
        }
        // Opening and closing the cache mostly wait for the disk, so other work goes on meanwhile.
        const auto hash_unless_done = [&] {
            if (!m_input_hashes) {
                m_input_hashes.emplace(m_recipe, m_plan, m_inputs, m_translators, scratch_in(publication, "before"));
            }
        };
        threads::parallel_invoke({hash_unless_done, [this] { m_cache.emplace(open_cache(), m_context.log); },
                                  [this] { trim_logs(m_built.logs.parent_path()); }});
        run_steps(publication, updating && !forced);
        threads::parallel_invoke({[&] { publish(publication, old); }, [this] { m_cache.reset(); }});
        files::clear_unfinished(m_output);
        return std::move(m_built);
    }

private:
    using Scratch = std::function<fs::path()>;

    static Scratch scratch_in(const files::Publication& publication, const char* name) {
        return [&publication, name] { return publication.scratch_folder() / name; };
    }

    // If the output has no usable stamp, that becomes the reason for the build.
    std::optional<files::Stamp> old_stamp() {
        try {
            return files::read_stamp(m_output);
        } catch (const Error& error) {
            if (error.code() == PREHEAT_INVALID) {
                throw;
            }
            m_built.reason = error.what();
            return std::nullopt;
        }
    }

    // A file that cannot be read also makes the output out of date.
    std::optional<std::string> why_out_of_date(const files::Stamp& old, const Scratch& scratch) {
        if (old.name != m_plan.stamp.name) {
            return format("it is the output of the recipe {}", old.name);
        }
        if (old.preset != m_plan.stamp.preset) {
            return format("it was built with the preset {}, and not {}", old.preset, m_plan.stamp.preset);
        }
        std::optional<std::string> changed_input;
        std::optional<std::string> changed_product;
        const auto compare_inputs = [&] {
            m_input_hashes.emplace(m_recipe, m_plan, m_inputs, m_translators, scratch);
            changed_input = difference(old.made_from, m_input_hashes->facts);
        };
        try {
            threads::parallel_invoke(
                {compare_inputs, [&] { changed_product = files::products_difference(m_output, old); }});
        } catch (const Error& error) {
            return changed_input.value_or(error.what());
        }
        return changed_input ? changed_input : changed_product;
    }

    // Empty if an update has nothing to build.
    std::string why_not_kept(const files::Stamp& old, const files::Publication& publication, bool forced) {
        try {
            files::clear_run_time_files(m_output, old);
        } catch (const std::runtime_error& error) {
            return format("what the game made cannot be cleared: {}", error.what());
        }
        return forced ? "PREHEAT_FORCE_BUILD is set"
                      : why_out_of_date(old, scratch_in(publication, "first")).value_or("");
    }

    std::unique_ptr<store::Backend> open_cache() const {
        try {
            return m_context.open_cache();
        } catch (const Error& error) {
            m_context.log.warn("building without the cache: {}", error.what());
            return nullptr;
        }
    }

    void run_steps(const files::Publication& publication, bool takes_cached) {
        StepRunner runner{
            {publication.scratch_folder(), m_built.logs, takes_cached, m_context.translate}, *m_input_hashes, *m_cache};
        std::mutex counting;
        run_in_parallel(m_plan.steps, m_options.jobs, [&](size_t place) {
            const StepRunner::Outcome outcome = runner.run(m_plan.steps[place], place);
            const bool ran = outcome == StepRunner::Outcome::ran;
            const bool cached = outcome == StepRunner::Outcome::cached;
            m_context.log.info("the step {} {}", m_plan.steps[place].name,
                               ran      ? "ran"
                               : cached ? "was in the cache"
                                        : "was skipped");
            const std::lock_guard lock{counting};
            ++(ran ? m_built.ran : cached ? m_built.cached : m_built.skipped);
            m_context.progress(m_built.ran + m_built.cached + m_built.skipped, m_plan.steps.size());
        });
    }

    void require_same_inputs(const files::Publication& publication) const {
        m_input_hashes->tools.verify_copies();
        const InputHashes after{m_recipe, m_plan, m_inputs, m_translators, scratch_in(publication, "after")};
        if (const auto change = difference(m_input_hashes->facts, after.facts)) {
            fail("nothing is published, because during the build {}", *change);
        }
    }

    void save_users_files(const std::optional<files::Stamp>& old, const files::Manifest& products) const {
        if (const fs::path folder = save_from_loss(m_output, old, products); !folder.empty()) {
            m_context.tell(format("{}: products that were edited are moved to {}", m_output.string(), folder.string()));
        }
    }

    void publish(files::Publication& publication, const std::optional<files::Stamp>& old) {
        files::Manifest expected;
        threads::parallel_invoke(
            {[&] { expected = write_products(publication); }, [&] { require_same_inputs(publication); }});
        save_users_files(old, m_built.stamp.products);
        publication.replace(expected);
    }

    // Fills the fresh folder with the products and their stamp, and returns what it must hold.
    files::Manifest write_products(files::Publication& publication) {
        files::Stamp& stamp = m_built.stamp = m_plan.stamp;
        stamp.made_from = m_input_hashes->facts;
        for (const Read& product : m_plan.products) {
            if (!m_input_hashes->tree.choose(product.path, stamp.products) &&
                product.if_absent == Read::IfAbsent::fail) {
                fail("the product {} was not made", product.path);
            }
        }
        const std::string text = files::stamp_text(stamp);
        if (text.size() > files::max_document_bytes) {
            fail("the stamp would be past the limit of {} MiB", files::max_document_bytes >> 20);
        }
        files::Manifest expected{{files::stamp_file_name, files::entry_of_bytes(text)}};
        for (const auto& [path, entry] : stamp.products) {
            files::add_entry(expected, path, entry);
        }
        m_input_hashes->tree.copy(stamp.products, publication.fresh_folder());
        platform::write_new_file(publication.fresh_folder() / files::stamp_file_name, text);
        publication.sync();
        return expected;
    }

    const BuildOptions& m_options;
    const BuildContext& m_context;
    Recipe m_recipe;
    const Plan m_plan;
    const InputPaths m_inputs;
    const fs::path m_output;
    files::Facts m_translators;
    std::optional<InputHashes> m_input_hashes;
    std::optional<StepCache> m_cache;
    Built m_built;
};

} // namespace

fs::path logs_folder(const fs::path& cache_folder) {
    return fs::absolute(cache_folder) / "build-logs";
}

Built build(const BuildOptions& options, const BuildContext& context) {
    Builder builder{options, context};
    return options.mode == BuildOptions::Mode::reuse ? builder.reuse() : builder.make();
}

} // namespace preheat::recipe
