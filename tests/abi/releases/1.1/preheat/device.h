// The embedding API: pipelines on the game's own Vulkan device.
//
// libpreheat does not link the Vulkan loader; it calls what the game's `get_proc_addr` gives.
#ifndef PREHEAT_DEVICE_H
#define PREHEAT_DEVICE_H

#include <preheat/game.h>
#include <vulkan/vulkan_core.h>

typedef struct preheat_device preheat_device;
typedef struct preheat_pipeline preheat_pipeline;

typedef struct preheat_gpu {
    uint32_t struct_size;
    PFN_vkGetInstanceProcAddr get_proc_addr;
    const VkApplicationInfo* application; // As the instance was created with. Vulkan 1.1 at least.
    VkInstance instance;
    VkPhysicalDevice physical_device;
} preheat_gpu;

// Call it just before vkCreateDevice. It adds to `info` the features and extensions with which `preheat precompile`
// builds: pipeline libraries (these need Vulkan 1.3) and what shaders may need. A feature is set in a struct that
// `info` already chains, if one has it, so those must be writable. What is added lasts until preheat_close.
// Without this call everything still works, but stages built before the game's first run may not fit. [control thread]
PREHEAT_API preheat_status preheat_complete_device_info(preheat_game* game, const preheat_gpu* gpu,
                                                        VkDeviceCreateInfo* info);

// `info` is what `handle` was created with. It is stored, so that later runs of `preheat precompile` open the
// device in the same way. [control thread]
PREHEAT_API preheat_status preheat_attach(preheat_game* game, const preheat_gpu* gpu, const VkDeviceCreateInfo* info,
                                          VkDevice handle, preheat_device** device);
// Destroys every pipeline and layout of Preheat's, so the GPU must be done with them. Call it before
// vkDestroyDevice. Null is allowed.
// If a worker is still in the driver after 20 s (vulkan.close_wait_s), it gives PREHEAT_BUSY and frees nothing.
// Progress is saved. Do not destroy the device then: call this again, or leave the process. [no other call with
// `device` running]
PREHEAT_API preheat_status preheat_detach(preheat_device* device);

// Tells Preheat what one of the game's objects is, before a pipeline or another object names it. `create_info` is the
// Vk...CreateInfo of a sampler, a descriptor set layout, a pipeline layout or a render pass. Preheat builds with an
// equal object of its own, so the game may destroy its one at any time. [any thread, concurrent]
PREHEAT_API preheat_status preheat_describe(preheat_device* device, uint64_t handle, const void* create_info);

// Declares a pipeline and waits for no build. After preheat_start it is built behind play. `info` is as for
// vkCreateGraphicsPipelines, except:
// - `stages` gives the code. `info->pStages` may be null. If not, it has `stage_count` elements, which give each
//   stage's flags, entry point and specialisation; their modules are ignored.
// - With a null `info->layout` the pipeline gets Preheat's layout, made from what its stages declare. With
//   descriptor heaps the layout stays null.
// - If `info`, or an object that it names, has a struct or dynamic state that this build of Preheat does not know, or
//   if it links libraries, the call translates and compiles the pipeline before it returns, and nothing is cached.
// The pipeline lasts until preheat_release_pipeline or preheat_detach. Equal declarations are built once, and give one
// handle unless a stage is still only requested. [any thread, concurrent]
PREHEAT_API preheat_status preheat_declare_graphics(preheat_device* device, preheat_stage* const* stages,
                                                    uint32_t stage_count, const VkGraphicsPipelineCreateInfo* info,
                                                    preheat_pipeline** pipeline);
// The same for compute. `info` may be null; of `info->stage`, `module` is ignored and `pName` may be null.
PREHEAT_API preheat_status preheat_declare_compute(preheat_device* device, preheat_stage* stage,
                                                   const VkComputePipelineCreateInfo* info,
                                                   preheat_pipeline** pipeline);

// Since ABI 1.1. Stands for vkDestroyPipeline, and undoes one declaration: a handle that several have given lasts until
// each is released. Before the last release, every command buffer that binds the pipeline must have completed, and no
// other call with it may be running. This call waits for nothing. A worker destroys the VkPipeline soon afterwards,
// once any build of it has ended. What was compiled stays in the cache, and layouts last until preheat_detach. Null is
// allowed. [any thread, concurrent]
PREHEAT_API void preheat_release_pipeline(preheat_pipeline* pipeline);

// Gives a pipeline a name for the log and for `preheat report`. [any thread, concurrent]
PREHEAT_API void preheat_name_pipeline(preheat_pipeline* pipeline, const char* name);

// The layout to bind descriptor sets and push constants with. Equal layouts are one handle. In Preheat's layouts,
// push constants are for VK_SHADER_STAGE_ALL_GRAPHICS or VK_SHADER_STAGE_COMPUTE_BIT; with a mesh stage, for
// ALL_GRAPHICS and the task and mesh bits. With a requested stage, it may be null until the pipeline is ready.
// [any thread, concurrent; no lock, allocation or system call]
PREHEAT_API VkPipelineLayout preheat_pipeline_layout(const preheat_pipeline* pipeline);
// Null past the last set. [any thread, concurrent; no lock, allocation or system call]
PREHEAT_API VkDescriptorSetLayout preheat_pipeline_set_layout(const preheat_pipeline* pipeline, uint32_t set);

// Makes the pipeline ready, from the driver's stored data if there is any. A failure is final.
// [any thread, concurrent; once ready, no lock, allocation or system call]
PREHEAT_API preheat_status preheat_wait(preheat_pipeline* pipeline);
// Waits as above, then stands for vkCmdBindPipeline. Libraries are shared by making some static state dynamic, so it
// also sets that state. On failure nothing is bound: leave the draw out. For a draw that need not wait, see
// <preheat/frame.h>. [as preheat_wait]
PREHEAT_API preheat_status preheat_bind(preheat_pipeline* pipeline, VkCommandBuffer commands);

// Since ABI 1.1. Waits as preheat_wait, and gives the VkPipeline, or null on failure. It stays the same, and lasts as
// long as `pipeline`. Do not destroy it. It may lack some of the declared state, so bind it with preheat_bind, or
// follow each vkCmdBindPipeline with preheat_set_pipeline_state. [any thread, concurrent]
PREHEAT_API preheat_status preheat_get_pipeline(preheat_pipeline* pipeline, VkPipeline* handle);
// Since ABI 1.1. Sets the static state that a ready pipeline has as dynamic state. [as preheat_pipeline_layout]
PREHEAT_API void preheat_set_pipeline_state(preheat_pipeline* pipeline, VkCommandBuffer commands);
// Since ABI 1.1. Gives the pipeline of a handle from preheat_get_pipeline, and null for any other. It adds no
// declaration. With it, an engine that keeps only VkPipelines can bind and release them. [as preheat_pipeline_layout]
PREHEAT_API preheat_pipeline* preheat_find_pipeline(const preheat_device* device, VkPipeline handle);

// Counts of distinct programs, as `preheat precompile` gives them.
typedef struct preheat_counts {
    uint32_t struct_size;
    uint64_t programs;
    uint64_t translated;
    uint64_t reused;
    uint64_t failed;
    uint64_t unsupported;
    uint64_t needs_pipeline;
    uint64_t built; // Libraries and pipelines handed to the driver.
} preheat_counts;

// Zero is the default for every field but the first.
typedef struct preheat_precompile_options {
    uint32_t struct_size;
    uint32_t jobs;            // By default the setting precompile.jobs.
    const char* const* paths; // What to scan, ended by a null. By default what earlier runs scanned.
    // `total` is 0 until the scan has ended. Returns 0 to stop; what is done is kept.
    // [the calling thread, about ten times a second]
    uint32_t (*progress)(void* context, uint64_t done, uint64_t total);
    void* progress_context;
} preheat_precompile_options;

// Does what `preheat precompile` does, on threads of low priority in this process: the programs under `paths`,
// and every pipeline that was declared, in this run or an earlier one. With a null `device` it only translates.
// A program that fails is counted and logged, and is no failure of the call. `options` and `counts` may be null;
// set their `struct_size` first. [any thread]
PREHEAT_API preheat_status preheat_precompile(preheat_game* game, preheat_device* device,
                                              const preheat_precompile_options* options, preheat_counts* counts);

#endif
