-- Copies a library out of a .love file or a fused program, from which no system can load it.
local system = require((...):match("^(.*%.)") .. "system")
local data, filesystem = require("love.data"), require("love.filesystem")
local now = require("love.timer").getTime

local FOLDER = "tripline-client" -- in the game's save folder

---@param text string
---@return string
local function short_hash(text)
    return data.encode("string", "hex", data.hash("sha1", text)):sub(1, 16)
end

---@param name string
---@return string
local function real_path(name)
    return ("%s/%s/%s"):format(filesystem.getSaveDirectory(), FOLDER, name)
end

---Another window of the game may be starting too. LÖVE fails if that creates one of the parent
---folders at the same moment, and the next attempt then gets further.
local function create_folder()
    for _ in real_path(""):gmatch("[/\\]") do
        if filesystem.createDirectory(FOLDER) then
            return
        end
    end
end

---Another window must never load half a file.
---@param name string
---@param content string
local function write_atomically(name, content)
    local draft = ("%s.%s"):format(name, short_hash(("%p %.9f %d"):format({}, now(), os.time())))
    local is_written, cause = filesystem.write(FOLDER .. "/" .. draft, content)
    if not (is_written and system.rename(real_path(draft), real_path(name))) then
        filesystem.remove(FOLDER .. "/" .. draft)
    end
    if not is_written then
        error("cannot copy it to the save folder: " .. cause, 0)
    end
end

---@param name string of the copy that is in use
local function remove_other_versions(name)
    for _, other in ipairs(filesystem.getDirectoryItems(FOLDER)) do
        if other:sub(1, #name) ~= name then
            filesystem.remove(FOLDER .. "/" .. other)
        end
    end
end

---@param file string a library, as love.filesystem names it
---@return string # the real path of a copy that has the same content
local function extract(file)
    local content = assert(filesystem.read(file))
    local name = short_hash(content) .. "-" .. file:match("[^/]*$")
    if filesystem.read(FOLDER .. "/" .. name) ~= content then
        create_folder()
        write_atomically(name, content)
        remove_other_versions(name)
    end
    return real_path(name)
end

return extract
