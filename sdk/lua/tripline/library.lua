-- Finds and loads the C client library. The module's value is the library's FFI namespace.
local here = (...):match("^(.*%.)")
local ffi, declarations = require("ffi"), require(here .. "declarations")
local extract, system = require(here .. "extract"), require(here .. "system")
local filesystem = require("love.filesystem")

local VARIABLE = "TRIPLINE_CLIENT_LIBRARY"
local PLATFORM = ("%s-%s"):format(ffi.os == "OSX" and "macos" or ffi.os:lower(), ffi.arch)
local FILE = ({Windows = "tripline-client.dll", OSX = "libtripline-client.dylib"})[ffi.os] or
    "libtripline-client.so"
local ADVICE = [[
Tripline cannot load its C client library, %s for %s.
Use the SDK's archive, or build the library as the SDK's README says, and put it beside main.lua,
or beside a packed game. Or set %s to its path. These were tried:
%s]]

-- LÖVE names a file relative to the game. One that was found through LUA_PATH has its real path.
local THIS_FILE = debug.getinfo(1, "S").source:gsub("^@", "")
local SDK_FOLDER = THIS_FILE:match("^(.*)[/\\]") or "."
local BUNDLED = ("%s/lib/%s/%s"):format(SDK_FOLDER, PLATFORM, FILE)

---@param file string in the SDK's folder
---@return string # which leads into an archive if the game is packed
local function real_path(file)
    local root = filesystem.getRealDirectory(THIS_FILE)
    return root and root .. "/" .. file or file
end

---@return string # for a packed game, the folder that it is in
local function game_folder()
    local source = filesystem.getSource()
    local is_packed = filesystem.isFused() or source:lower():find("%.love$")
    return is_packed and filesystem.getSourceBaseDirectory() or source
end

---@return string[]
local function candidates()
    local chosen = os.getenv(VARIABLE)
    if chosen and chosen ~= "" then
        return {chosen}
    end
    local paths = {real_path(BUNDLED), real_path(SDK_FOLDER .. "/" .. FILE),
                   game_folder() .. "/" .. FILE, FILE}
    if ffi.os == "Linux" then
        table.insert(paths, FILE .. ".0") -- The shorter name comes only with the headers.
    end
    return paths
end

---@param path string
---@return ffi.namespace*
local function load_library(path)
    local is_loaded, library = pcall(system.load, path)
    if not is_loaded and path == real_path(BUNDLED) and filesystem.getInfo(BUNDLED) then
        library = system.load(extract(BUNDLED))
    elseif not is_loaded then
        error(library, 0)
    end
    for name in declarations:gmatch("(tl_[%w_]+)%(") do
        if not pcall(function() return library[name] end) then
            error(("%s lacks %s, so it is older than this SDK"):format(path, name), 0)
        end
    end
    return library
end

-- Declarations last as long as the Lua state, and a game may reload its modules.
if not pcall(ffi.typeof, "tl_client_def") then
    ffi.cdef(declarations)
end

local causes = {}
for _, path in ipairs(candidates()) do
    local is_loaded, result = pcall(load_library, path)
    if is_loaded then
        return result
    end
    table.insert(causes, ("- %s (%s)"):format(path, (result:gsub("^.-%.lua:%d+: ", ""))))
end
error(ADVICE:format(FILE, PLATFORM, VARIABLE, table.concat(causes, "\n")), 0)
