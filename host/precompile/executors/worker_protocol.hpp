// What the command and a worker process say to each other on a channel. Both are of one version of Preheat, so this
// has no version of its own. The command sends a Request and its arguments. The worker sends any number of questions,
// each of which gets a reply, and then a result or a failure. The bytes are the same for 32-bit and 64-bit processes.
#pragma once
#include "host/core/base/packing.hpp"
#include "host/core/plugins/translator.hpp"

namespace preheat::precompile {

enum class Request {
    identify,    // -> identity_of, or identity_of_32_bit_worker
    open_device, // DeviceRequest, Options -> DeviceProfile
    list,        // paths -> a Listing of the first, and of as many more as a moment allows
    translate,   // Program -> Stage; it asks a Question for an Answer
    finish,      // FinishJob -> Stage
    reflect,     // SPIR-V -> ShaderReflection
    build,       // description, modules, libraries -> the driver's data
    build_batch, // BuildUnits -> the driver's data of the first ones; it asks modules' hashes for their SPIR-V
};

enum class Response { result, question, failure };

// A worker reads the INI and loads the plugins for itself. Results are stored under the command's, so they must match.
inline Hash identity_of(const plugins::Translators& translators) {
    Hash all;
    for (const auto& translator : translators.all()) {
        all = hash_after(all, translator->identity().view());
    }
    return all;
}

} // namespace preheat::precompile
