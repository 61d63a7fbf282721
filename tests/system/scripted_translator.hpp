// libpreheat with a translator linked in whose every step a test can script.
#pragma once
#include "tests/system/sandbox.hpp"

#include <preheat/game.h>
#include <preheat/translator.hpp>

namespace preheat::test {

// Starts as SPIR-V does, which is all that the host looks at before a driver is involved.
std::string module_with(std::string text);

struct Translation {
    std::string spirv;
    std::string own;

    bool operator==(const Translation&) const = default;
};

// Takes the formats "one" and "two", and has the setting translator.scripted.salt.
struct ScriptedTranslator {
    std::string code_id = "first";
    std::function<Translation(const preheat_program&, const std::string& salt, const Questions&)> translate;
    std::function<std::string(const preheat_finish_inputs&)> finish; // Optional.
};

using Surroundings = std::function<Questions::Answer(const preheat_question&)>;
// `surroundings` outlives the result.
preheat_answerer answerer_for(const Surroundings& surroundings);

class ScriptedGame : public Sandbox {
public:
    using Stage = std::shared_ptr<preheat_stage>;

    ScriptedGame();
    ~ScriptedGame();

    // Ends the run before, if there is one.
    void start(std::vector<const char*> overrides = {});
    void end();

    [[nodiscard]] Stage resolve(const preheat_program& program, const Surroundings& surroundings) const;
    [[nodiscard]] Stage finish(const Stage& stage, const Stage& previous, std::string_view state) const;
    [[nodiscard]] static Translation content(const Stage& stage);
    [[nodiscard]] preheat_figures figures() const;

    ScriptedTranslator translator;
    std::vector<std::string> log;

private:
    struct Tables;
    std::unique_ptr<Tables> m_tables;
    preheat_game* m_game = nullptr;
};

} // namespace preheat::test
