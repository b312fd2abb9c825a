/* The interface of a Drumlin plugin: a shared library that offers functions over arrays.
 *
 * It exports one constant, `drumlin_plugin`, and links against nothing of Drumlin's. Lua reaches
 * the library NAME as require("native.NAME"). cells.c is an example.
 */
#ifndef DRUMLIN_PLUGIN_H
#define DRUMLIN_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DRUMLIN_ABI_VERSION 1

/* The kinds of param. */
enum {
    DRUMLIN_NUMBER = 1,
    DRUMLIN_INPUT = 2, /* A buffer that is only read. */
    DRUMLIN_OUTPUT = 3 /* A buffer that is written, and may be read. No other argument shares it. */
};

/* Drumlin checks every call against these before it makes it. */
typedef struct {
    const char *name;
    uint32_t kind;
    uint32_t item_bytes; /* A buffer's length must be a multiple of this. 0 allows any. */
} DrumlinParam;

/* A number, or a buffer. A buffer is aligned for doubles, and is only lent for the call. */
typedef struct {
    double number;
    void *data;
    size_t bytes;
} DrumlinArgument;

/* Any thread may use it, until the function returns. */
typedef struct DrumlinCall {
    /* Moves the progress bar, from 0 to 1. If it returns other than 0, the op is being stopped:
     * return soon, with any result. Nothing else can stop a function. */
    int (*progress)(const struct DrumlinCall *call, double fraction);
    /* Fails the call with a copy of a UTF-8 message. Returns 1, for the function to return. */
    int (*fail)(const struct DrumlinCall *call, const char *message);
} DrumlinCall;

typedef struct {
    const char *name;
    /* Gets an argument for each param, and returns 0 if it succeeded. It must keep no state
     * between calls, and let no exception out. */
    int (*run)(const DrumlinCall *call, const DrumlinArgument *arguments);
    const DrumlinParam *params;
    size_t param_count;
} DrumlinFunction;

typedef struct {
    uint32_t abi_version; /* DRUMLIN_ABI_VERSION. It comes first in every version. */
    const DrumlinFunction *functions;
    size_t function_count;
} DrumlinPlugin;

/* An array and its length, for the two structs above. */
#define DRUMLIN_LIST(array) (array), sizeof(array) / sizeof((array)[0])

#ifdef _WIN32
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
extern const DrumlinPlugin drumlin_plugin;

#ifdef __cplusplus
}
#endif

#endif
