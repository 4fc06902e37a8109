/* The self-contained library's sources all start with this. It leaves only the client's functions
 * visible, because neither an archive nor zig's linker for macOS takes a list of exports. */
#include <tripline/client.h>

#undef TL_API
#define TL_API
