-- The player's position on its way out. Positions can be lost, and a press travels on another
-- channel, so this file sees to it that the newest position has the last word.
local wire = require((...):match("^(.*%.)") .. "wire")
local now = require("love.timer").getTime

local CHANNEL = 1
local SHORTEST_GAP = 1 / 120 -- seconds; without vsync a game's frames would be a flood
local REST = 0.1

---@class tripline.Motion
---@field pos? tripline.Vec3
---@field yaw? number
---@field epoch integer
---@field unsettled boolean the server may not have `pos`
---@field private unsent boolean
---@field private moved_at number
---@field private sent_at number
---@field private repeated_at number
local Motion = {}
Motion.__index = Motion

---@return tripline.Motion
function Motion.new()
    local never = -math.huge
    return setmetatable({epoch = 0, unsettled = false, unsent = false, moved_at = never,
                         sent_at = never, repeated_at = never}, Motion)
end

---@param x number
---@param y number
---@param z number
---@param yaw? number
function Motion:move(x, y, z, yaw)
    local pos = self.pos
    yaw = yaw or self.yaw
    if not (pos and pos[1] == x and pos[2] == y and pos[3] == z and self.yaw == yaw) then
        self.pos, self.yaw, self.moved_at = {x, y, z}, yaw, now()
        self.unsent, self.unsettled = true, true
    end
end

---@param event tripline.Teleported
function Motion:jump(event)
    self.pos, self.yaw, self.epoch = {unpack(event.pos)}, nil, event.epoch
    self.unsent, self.unsettled = false, false
end

---@private
---@param link tripline.Link
---@param delivery "reliable"|"unreliable"
function Motion:send(link, delivery)
    local x, y, z = unpack(self.pos)
    link:send(assert(wire.pack({x, y, z, self.yaw or wire.null, self.epoch})), CHANNEL, delivery)
    self.unsent, self.sent_at = false, now()
end

---@param link tripline.Link
function Motion:settle(link)
    if self.unsettled then
        self:send(link, "reliable")
        self.unsettled, self.repeated_at = false, now()
    end
end

---@param link tripline.Link
function Motion:update(link)
    if now() - self.moved_at >= REST then
        self:settle(link)
    elseif self.unsent and now() - self.sent_at >= SHORTEST_GAP then
        self:send(link, "unreliable")
    end
end

---A press that overtook the repeat of an older position would be undone by it. Lua is not told of
---ENet's acknowledgements, so a repeat counts as on its way for as long as one resend takes.
---@param press tripline.Command
---@param link? tripline.Link
function Motion:add_to(press, link)
    local may_overtake = link and self.moved_at > self.repeated_at and
        now() - self.repeated_at < 3 * link:round_trip()
    if self.pos and not may_overtake then
        press.pos, press.yaw, press.epoch = self.pos, self.yaw, self.epoch
    end
end

---A press that came late has put the player back where it was made.
---@param press tripline.Command
function Motion:after(press)
    self.unsettled = self.unsettled or (press.pos ~= nil and press.pos ~= self.pos)
end

return Motion
