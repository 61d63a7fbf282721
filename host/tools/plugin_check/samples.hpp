#pragma once
#include "host/tools/plugin_check/translator_calls.hpp"

namespace preheat::plugin_check {

struct SampleFile {
    std::string name; // Without folders.
    std::string path; // Empty for a built-in sample.
    Bytes bytes;
};

// The first of the user's files that are not too large to hold, and a small shader in GLSL, in HLSL and in SPIR-V.
std::vector<SampleFile> sample_files(const Subject& subject);

// The containers of this install, which unpack the samples for a translator.
plugins::PluginList installed_containers();

// What the translator finds in the user's files, in archives too. If it finds nothing, each is taken whole as a
// program, as the built-in samples always are.
std::vector<Sample> sample_programs(const Subject& subject, const std::vector<SampleFile>& files);

// These bytes in each format that the translator takes, as the stage that the name's suffix tells, or as each usual
// one.
std::vector<Sample> as_programs(const Subject& subject, const SampleFile& file);

} // namespace preheat::plugin_check
