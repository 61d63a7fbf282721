// Linked into each DLL. MinGW's thread library takes a thread-local slot in every DLL and never gives it back. A
// process has 1088 of them, and aborts when loading plugins again and again has used them up.
#include <windows.h>

enum { max_slots = 8 };
static DWORD slots[max_slots];
static LONG slot_count;

extern DWORD(WINAPI* __real___imp_TlsAlloc)(void);

static DWORD WINAPI take_slot(void) {
    const DWORD slot = __real___imp_TlsAlloc();
    const LONG index = InterlockedIncrement(&slot_count) - 1;
    if (index < max_slots) {
        slots[index] = slot;
    }
    return slot;
}

// The linker sends the library's calls here.
DWORD(WINAPI* __wrap___imp_TlsAlloc)(void) = take_slot;

// After the DLL's static objects have ended.
__attribute__((destructor(101))) static void free_slots(void) {
    for (LONG index = 0; index < slot_count && index < max_slots; ++index) {
        TlsFree(slots[index]);
    }
}
