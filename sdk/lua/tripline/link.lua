-- One try at a connection. Each has a socket of its own, since the network may be what has changed.
local enet = require("enet")
local now = require("love.timer").getTime

local CHANNELS = 2
local QUIET = 0.6 -- seconds; ENet's own ping is answered sooner
local PING_EVERY, FEWEST_PINGS, ANSWER = 0.15, 3, 1.4

---@class tripline.Link
---@field answered boolean whether a server has accepted it
---@field born number
---@field refusal? tripline.Failure the last error that came over it
---@field private host table
---@field private peer table
---@field private hello string
---@field private received integer bytes
---@field private heard_at number
---@field private pings? {count: integer, first_at: number, last_at: number} since then
local Link = {}
Link.__index = Link

---@param address string
---@param hello string
---@param timeout number
---@return tripline.Link?
---@return string? cause
function Link.dial(address, hello, timeout)
    local host = enet.host_create(nil, 1, CHANNELS)
    if not host then
        return nil, "cannot open a socket"
    end
    local found, peer = pcall(host.connect, host, address, CHANNELS)
    if not found then
        host:destroy()
        return nil, "the host has no IPv4 address"
    end
    peer:timeout(0, timeout * 1000, timeout * 1000)
    local link = setmetatable({host = host, peer = peer, hello = hello, answered = false,
                               born = now(), received = 0, heard_at = now()}, Link)
    return link
end

---@param bytes string
---@param channel 0|1
---@param delivery "reliable"|"unreliable"
function Link:send(bytes, channel, delivery)
    self.peer:send(bytes, channel, delivery)
    self.host:flush()
end

---ENet raises an error while the device has no network, which to us is only silence.
---@return {type: "connect"|"receive"|"disconnect", data: any}?
function Link:service()
    local served, happening = pcall(self.host.service, self.host, 0)
    local received = self.host:total_received_data()
    if received ~= self.received then
        self.received, self.heard_at, self.pings = received, now(), nil
    end
    if served and happening and happening.type == "connect" then
        self.answered, self.born = true, now()
        self:send(self.hello, 0, "reliable")
    end
    return served and happening or nil
end

---ENet itself looks only when a resend is due, which may be twice as late.
---@return number seconds
function Link:silence()
    return now() - self.heard_at
end

---@return number seconds
function Link:round_trip()
    return self.peer:round_trip_time() / 1000
end

---Notices a dead node long before ENet does. It asks so often that loss alone cannot explain the
---silence, and counts from the first question, so a game that was itself held up blames nobody.
---@return boolean
function Link:is_dead()
    local pings = self.pings
    if self:silence() < QUIET or (pings and now() - pings.last_at < PING_EVERY) then
        return false
    end
    pings = pings or {count = 0, first_at = now()}
    if pings.count >= FEWEST_PINGS and now() - pings.first_at > ANSWER + 4 * self:round_trip() then
        return true
    end
    self.pings, pings.count, pings.last_at = pings, pings.count + 1, now()
    self.peer:ping()
    return false
end

---Without a word, so that a server that does live keeps the player's place for its key.
function Link:forget()
    self.peer:reset()
end

---@param mark integer
function Link:finish(mark)
    self.peer:disconnect_later(mark)
end

---@param mark integer
function Link:hang_up(mark)
    self.peer:disconnect_now(mark)
    self.host:destroy()
end

return Link
