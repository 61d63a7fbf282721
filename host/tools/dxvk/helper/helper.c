// Creates Direct3D 11 shaders on DXVK, and draws nothing. It is built for Linux, and with MinGW for Wine. It is a
// program of its own because it must run under the name of a game's executable.
//
// Usage: dxvk-helper DXGI_LIBRARY D3D11_LIBRARY [WINDOW_SYSTEM_LIBRARY]
// It reads the file "shaders" in its working folder. For each shader that has the letter 'v', 'p' or 'c' for the stage,
// the size in four bytes with the lowest first, and the DXBC. DXVK drops its queued compiles when the device is
// released, so the helper keeps the device until there is a file named "done".
#ifdef _WIN32
#include <windows.h>
#else
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <sys/resource.h>
#include <time.h>
#endif

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void (*Function)(void);

// A COM object. Only DXVK installs Direct3D's headers for Linux, and these few numbers are all that is needed of them.
typedef struct Object {
    const Function* methods;
} Object;
enum { release_method = 2, create_vertex_method = 12, create_pixel_method = 15, create_compute_method = 18 };
enum { driver_type_hardware = 1, sdk_version = 7 };

typedef uint32_t (*Release)(Object* object);
typedef int32_t (*CreateShader)(Object* device, const void* code, size_t size, Object* linkage, Object** shader);
typedef int32_t (*CreateDevice)(Object* adapter, int driver_type, void* software, uint32_t flags, const int* levels,
                                uint32_t level_count, uint32_t version, Object** device, int* level, Object** context);

enum { pause_ms = 10 };

static void fail(const char* what, const char* detail) {
    fprintf(stderr, "err:   %s%s\n", what, detail);
    exit(EXIT_FAILURE);
}

#ifdef _WIN32
static void crash_quietly(void) {
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
}

static void* load(const char* file) {
    HMODULE library = LoadLibraryA(file);
    if (!library) {
        fail(file, " cannot be loaded");
    }
    return library;
}

static Function find(void* library, const char* name) {
    return (Function)GetProcAddress(library, name);
}

static void pause_briefly(void) {
    Sleep(pause_ms);
}
#else
static void crash_quietly(void) {
    const struct rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
}

static void* load(const char* file) {
    void* library = dlopen(file, RTLD_NOW);
    if (!library) {
        fail(dlerror(), "");
    }
    return library;
}

static Function find(void* library, const char* name) {
    const union {
        void* address;
        Function function;
    } symbol = {dlsym(library, name)};
    return symbol.function;
}

static void pause_briefly(void) {
    const struct timespec length = {0, pause_ms * 1000000L};
    nanosleep(&length, NULL);
}
#endif

// DXVK's native build expects the game to have done this. If it fails, DXVK says so.
static void start_window_system(void* library) {
    const uint32_t sdl_init_video = 0x20;
    const Function sdl_init = find(library, "SDL_Init");
    const Function glfw_init = find(library, "glfwInit");
    if (sdl_init) {
        ((int (*)(uint32_t))sdl_init)(sdl_init_video);
    } else if (glfw_init) {
        ((int (*)(void))glfw_init)();
    }
}

static void release(Object* object) {
    ((Release)object->methods[release_method])(object);
}

// DXVK refuses what Direct3D 11 cannot run, such as a game's shaders for Direct3D 12. That is no failure.
static void create_shaders(Object* device, FILE* file) {
    unsigned char header[5];
    while (fread(header, sizeof header, 1, file) == 1) {
        const size_t size = header[1] | (size_t)header[2] << 8 | (size_t)header[3] << 16 | (size_t)header[4] << 24;
        void* code = malloc(size);
        if (!code || fread(code, size, 1, file) != 1) {
            fail("a shader cannot be read", "");
        }
        const int method = header[0] == 'v'   ? create_vertex_method
                           : header[0] == 'p' ? create_pixel_method
                                              : create_compute_method;
        Object* shader = NULL;
        if (((CreateShader)device->methods[method])(device, code, size, NULL, &shader) >= 0 && shader) {
            release(shader);
        }
        free(code);
    }
}

static bool exists(const char* name) {
    FILE* file = fopen(name, "rb");
    return file && fclose(file) == 0;
}

int main(int count, char** arguments) {
    FILE* shaders = count == 3 || count == 4 ? fopen("shaders", "rb") : NULL;
    if (!shaders) {
        fail("only Preheat can start this program", "");
    }
    crash_quietly();
    if (count == 4) {
        start_window_system(load(arguments[3]));
    }
    load(arguments[1]);
    const CreateDevice create_device = (CreateDevice)find(load(arguments[2]), "D3D11CreateDevice");
    Object* device = NULL;
    if (!create_device ||
        create_device(NULL, driver_type_hardware, NULL, 0, NULL, 0, sdk_version, &device, NULL, NULL) < 0) {
        fail("no Direct3D 11 device can be created", "");
    }
    create_shaders(device, shaders);
    fclose(shaders);
    while (!exists("done")) {
        pause_briefly();
    }
    release(device); // This waits for the compiles that have begun, and makes the layer save.
    return EXIT_SUCCESS;
}
