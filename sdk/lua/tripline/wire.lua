-- Encodes commands as MessagePack, and decodes the server's packets.
local msgpack = require("MessagePack")

local wire = {}

---Stands for null in a command, since a table cannot hold nil.
function wire.null() end

local function pack_null(buffer, value)
    assert(value == wire.null, "a function cannot be sent")
    msgpack.packers["nil"](buffer)
end

---The game may use the MessagePack library too, so its packer for functions is restored afterwards.
---@param value table
---@return string? bytes
---@return string? cause
function wire.pack(value)
    local previous = rawget(msgpack.packers, "function")
    msgpack.packers["function"] = pack_null
    local packed, result = pcall(msgpack.pack, value)
    msgpack.packers["function"] = previous
    if not packed then
        return nil, result
    end
    return result
end

---@type fun(bytes: string): any
wire.unpack = msgpack.unpack

---@param packet string
---@return tripline.Event[]? # nil unless it is a list of events
function wire.events(packet)
    local unpacked, events = pcall(msgpack.unpack, packet)
    if not unpacked or type(events) ~= "table" then
        return nil
    end
    for key, event in pairs(events) do
        if type(key) ~= "number" or type(event) ~= "table" or type(event.ev) ~= "string" then
            return nil
        end
    end
    return events
end

return wire
