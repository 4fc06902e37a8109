-- Commands that wait for a connection, or for their reply. One that awaits a reply is sent with a
-- unique `ref` from the SDK, because the game's `ref` may be missing or repeated.
local wire = require((...):match("^(.*%.)") .. "wire")

local REF_PREFIX = "$call:"
local MIB = 2 ^ 20
-- With more commands, the room could forget the oldest idempotency keys before a resend.
local MAX_COUNT, MAX_BYTES, MAX_COMMAND = 65536, 64 * MIB, 16 * MIB

---@alias tripline.Callback fun(reply: tripline.Event)

---@class tripline.PendingCommand
---@field serial integer
---@field bytes string
---@field op? string
---@field ref any the `ref` that the game gave it
---@field callback? tripline.Callback
---@field repeatable boolean it is safe to send again after a reconnect
---@field awaited boolean it is kept until its reply arrives
---@field sent? true

---@class tripline.PendingCommands
---@field private entries table<string, tripline.PendingCommand> by the SDK's ref
---@field private subscriptions tripline.Subscriptions
---@field private serial integer
---@field private count integer
---@field private size integer
local PendingCommands = {}
PendingCommands.__index = PendingCommands

---@param subscriptions tripline.Subscriptions
---@return tripline.PendingCommands
function PendingCommands.new(subscriptions)
    return setmetatable({entries = {}, subscriptions = subscriptions, serial = 0, count = 0,
                         size = 0}, PendingCommands)
end

---@private
---@param entry tripline.PendingCommand
function PendingCommands:remove(entry)
    self.entries[REF_PREFIX .. entry.serial] = nil
    self.count, self.size = self.count - 1, self.size - #entry.bytes
end

---@private
---@param entry tripline.PendingCommand
---@param connection tripline.Connection
function PendingCommands:send(entry, connection)
    if entry.op == "subscribe" then
        connection:send(assert(wire.pack(self.subscriptions:widen(wire.unpack(entry.bytes)))))
    else
        connection:send(entry.bytes)
    end
    entry.sent = true
    if not entry.awaited then
        self:remove(entry)
    end
end

---@param command tripline.Command
---@param callback? tripline.Callback
---@param connection? tripline.Connection without one, the command is queued
---@return true?, string? message, string? code
function PendingCommands:add(command, callback, connection)
    local entry = {serial = self.serial + 1, op = command.op, ref = command.ref,
                    callback = callback, repeatable = command.op == "subscribe" or
                        (command.key ~= nil and command.key ~= wire.null)}
    entry.awaited = entry.repeatable or callback ~= nil
    local ref, copy = REF_PREFIX .. entry.serial, {}
    for key, value in pairs(command) do
        copy[key] = value
    end
    copy.ref = entry.awaited and ref or command.ref

    local bytes, cause = wire.pack(copy)
    if not bytes then
        return nil, "the command cannot be encoded: " .. tostring(cause), "bad_value"
    elseif #bytes > MAX_COMMAND then
        return nil, ("the command has %d bytes, the limit is 16 MiB"):format(#bytes), "limit"
    elseif self.count >= MAX_COUNT or self.size + #bytes > MAX_BYTES then
        return nil, "65,536 commands, or 64 MiB of them, await a link or a reply", "limit"
    end
    entry.bytes, self.entries[ref] = bytes, entry
    self.serial, self.count, self.size = entry.serial, self.count + 1, self.size + #bytes
    if entry.op == "subscribe" then
        self.subscriptions:on_request(command)
    end
    if connection then
        self:send(entry, connection)
    end
    return true
end

---@private
---@return tripline.PendingCommand[]
function PendingCommands:in_order()
    local entries = {}
    for _, entry in pairs(self.entries) do
        table.insert(entries, entry)
    end
    table.sort(entries, function(a, b) return a.serial < b.serial end)
    return entries
end

---@param connection tripline.Connection
function PendingCommands:send_all(connection)
    for _, entry in ipairs(self:in_order()) do
        self:send(entry, connection)
    end
end

---Removes the command that this reply answers, if any, and restores the game's `ref` in the reply.
---@param reply tripline.Event
---@return tripline.PendingCommand?
function PendingCommands:resolve(reply)
    local entry = self.entries[reply.ref]
    if entry then
        self:remove(entry)
        reply.ref = entry.ref
        if entry.op == "subscribe" then
            self.subscriptions:on_reply(wire.unpack(entry.bytes), reply.ev == "ok")
        end
    end
    return entry
end

---Removes and returns the commands that will never get a reply.
---@param is_final boolean the client will not reconnect
---@return tripline.PendingCommand[]
function PendingCommands:remove_lost(is_final)
    local lost = {}
    for _, entry in ipairs(self:in_order()) do
        if is_final or (entry.sent and not entry.repeatable) then
            self:remove(entry)
            table.insert(lost, entry)
        end
    end
    return lost
end

return PendingCommands
