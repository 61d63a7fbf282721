#include "compiler.hpp"
#include "container.hpp"
#include "interpolation.hpp"

namespace preheat::translator {
namespace {

// A stage's own bytes say which binding each register got.
class Dxbc {
public:
    static constexpr const char* formats = "dxbc";

    Status find(const preheat_file_piece& piece, const Finds& finds, uint64_t& resume) const {
        return find_containers(piece, finds, resume);
    }

    Status translate(const preheat_program& program, const Questions&, const preheat_stage_sinks& stage) const {
        Container container;
        if (Status status = read_container(view(program.bytes), container); !status.ok()) {
            return status;
        }
        if (container.is_dxil) {
            return failure(
                "it is DXIL (shader model 6), and the dxbc translator reads only shader models 4 and 5. Compile its "
                "source with dxc -spirv, or play under `preheat run`, which records what vkd3d-proton makes of it.");
        }
        if (!container.has_shader || container.stage == PREHEAT_STAGE_UNKNOWN ||
            container.stage > PREHEAT_STAGE_COMPUTE) {
            return failure("this DXBC container holds no shader for a stage of a pipeline");
        }
        Words module;
        std::string bindings;
        Status status = compile_dxbc(view(program.bytes), container.stage, module, bindings);
        if (status.ok()) {
            status = complete_interpolation(container.code, module);
        }
        if (status.ok()) {
            status = validate(module);
        }
        if (status.ok()) {
            write(stage.spirv, bytes_in(module));
            write(stage.own, bindings);
        }
        return status;
    }
};

} // namespace
} // namespace preheat::translator

PREHEAT_TRANSLATOR(preheat::translator::Dxbc, "dxbc", PREHEAT_VERSION)
