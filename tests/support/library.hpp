#pragma once

// The end of a plugin's file name. A macro, so that it joins the literal before it.
#ifdef _WIN32
#define DOT_LIB ".dll"
#else
#define DOT_LIB ".so"
#endif
