-- Commands that wait for a link, or for their reply.
local wire = require((...):match("^(.*%.)") .. "wire")

local REF_PREFIX = "$call:"
local MIB = 2 ^ 20
-- With more, the room could forget the first ones' keys before they are repeated.
local MOST_LETTERS, MOST_BYTES, LARGEST_COMMAND = 65536, 64 * MIB, 16 * MIB

---@alias tripline.Callback fun(reply: tripline.Event)

---@class tripline.Letter
---@field serial integer
---@field bytes string
---@field op? string
---@field ref any the game's own
---@field callback? tripline.Callback
---@field repeatable boolean
---@field awaited boolean
---@field sent? true

---@class tripline.Outbox
---@field private letters table<string, tripline.Letter> by our ref
---@field private serial integer
---@field private count integer
---@field private size integer
local Outbox = {}
Outbox.__index = Outbox

---@return tripline.Outbox
function Outbox.new()
    return setmetatable({letters = {}, serial = 0, count = 0, size = 0}, Outbox)
end

---@private
---@param letter tripline.Letter
function Outbox:remove(letter)
    self.letters[REF_PREFIX .. letter.serial] = nil
    self.count, self.size = self.count - 1, self.size - #letter.bytes
end

---@private
---@param letter tripline.Letter
---@param link tripline.Link
function Outbox:post(letter, link)
    link:send(letter.bytes, 0, "reliable")
    letter.sent = true
    if not letter.awaited then
        self:remove(letter)
    end
end

---@param command tripline.Command
---@param callback? tripline.Callback
---@param link? tripline.Link without one, it waits
---@return true?, string? message, string? code
function Outbox:add(command, callback, link)
    local letter = {serial = self.serial + 1, op = command.op, ref = command.ref,
                    callback = callback, repeatable = command.op == "subscribe" or
                        (command.key ~= nil and command.key ~= wire.null)}
    letter.awaited = letter.repeatable or callback ~= nil
    local ref, copy = REF_PREFIX .. letter.serial, {}
    for key, value in pairs(command) do
        copy[key] = value
    end
    copy.ref = letter.awaited and ref or command.ref

    local bytes, cause = wire.pack(copy)
    if not bytes then
        return nil, "the command cannot be encoded: " .. tostring(cause), "bad_value"
    elseif #bytes > LARGEST_COMMAND then
        return nil, ("the command has %d bytes, the limit is 16 MiB"):format(#bytes), "limit"
    elseif self.count >= MOST_LETTERS or self.size + #bytes > MOST_BYTES then
        return nil, "65,536 commands, or 64 MiB of them, await a link or a reply", "limit"
    end
    letter.bytes, self.letters[ref] = bytes, letter
    self.serial, self.count, self.size = letter.serial, self.count + 1, self.size + #bytes
    if link then
        self:post(letter, link)
    end
    return true
end

---@private
---@return tripline.Letter[]
function Outbox:in_order()
    local letters = {}
    for _, letter in pairs(self.letters) do
        table.insert(letters, letter)
    end
    table.sort(letters, function(a, b) return a.serial < b.serial end)
    return letters
end

---@param link tripline.Link
function Outbox:post_all(link)
    for _, letter in ipairs(self:in_order()) do
        self:post(letter, link)
    end
end

---Takes out the letter that this answers, if any, and gives the reply the game's own ref.
---@param reply tripline.Event
---@return tripline.Letter?
function Outbox:settle(reply)
    local letter = self.letters[reply.ref]
    if letter then
        self:remove(letter)
        reply.ref = letter.ref
    end
    return letter
end

---Takes out those that no reply will come for.
---@param for_good boolean there will be no other link
---@return tripline.Letter[]
function Outbox:lose(for_good)
    local lost = {}
    for _, letter in ipairs(self:in_order()) do
        if for_good or (letter.sent and not letter.repeatable) then
            self:remove(letter)
            table.insert(lost, letter)
        end
    end
    return lost
end

return Outbox
