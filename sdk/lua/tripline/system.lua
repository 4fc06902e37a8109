-- The calls to the operating system that take a path. LÖVE's paths are UTF-8, but on Windows,
-- LuaJIT's own functions would read them in the user's code page.
local ffi = require("ffi")

---@class tripline.System
---@field load fun(path: string): ffi.namespace* the library stays loaded until the process ends
---@field rename fun(from: string, to: string): boolean? replaces `to` in one step
local system = {}

-- The library must outlive this Lua state, whose last finalizers call it.
if ffi.os ~= "Windows" then
    function system.load(path)
        debug.setmetatable(ffi.load(path), nil) -- A handle without a finalizer is never closed.
        return ffi.load(path)
    end
    system.rename = os.rename
    return system
end

-- The game may declare the same functions with other types, so these have names of their own.
ffi.cdef([[
int tl_to_utf16(uint32_t code_page, uint32_t flags, const char *text, int size, uint16_t *out,
                int capacity) __asm__("MultiByteToWideChar");
void *tl_load_library(const uint16_t *path) __asm__("LoadLibraryW");
int tl_move_file(const uint16_t *from, const uint16_t *to, uint32_t flags) __asm__("MoveFileExW");
uint32_t tl_last_error(void) __asm__("GetLastError");
]])

local CP_ACP, CP_UTF8, MB_ERR_INVALID_CHARS, MOVEFILE_REPLACE_EXISTING = 0, 65001, 8, 1

---A path from the environment is in the user's code page.
---@param path string
---@return ffi.cdata*
local function to_utf16(path)
    local text, wide = path:gsub("/", "\\"), ffi.new("uint16_t[?]", #path + 1)
    if ffi.C.tl_to_utf16(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, #path + 1) == 0 then
        ffi.C.tl_to_utf16(CP_ACP, 0, text, -1, wide, #path + 1)
    end
    return wide
end

function system.load(path)
    if ffi.C.tl_load_library(to_utf16(path)) == nil then
        error(("Windows error %d"):format(ffi.C.tl_last_error()), 0)
    end
    return ffi.load(path:match("[^/\\]*$")) -- Windows finds a loaded library by its name alone.
end

function system.rename(from, to)
    return ffi.C.tl_move_file(to_utf16(from), to_utf16(to), MOVEFILE_REPLACE_EXISTING) ~= 0
end

return system
