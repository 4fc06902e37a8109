-- Sends the player's position. Positions can be lost, and a press carries one on another channel,
-- so the newest position is sent again reliably (a "repeat") whenever the server may lack it.
local wire = require((...):match("^(.*%.)") .. "wire")
local now = require("love.timer").getTime

local CHANNEL = 1
local MIN_INTERVAL = 1 / 120 -- seconds; without vsync, a packet per frame would flood the server
local REPEAT_AFTER = 0.1

---@class tripline.PositionSync
---@field pos? tripline.Vec3
---@field yaw? number
---@field epoch integer
---@field needs_repeat boolean the server may not have `pos`, so it must be sent again reliably
---@field private unsent boolean
---@field private moved_at number
---@field private sent_at number
---@field private repeated_at number
local PositionSync = {}
PositionSync.__index = PositionSync

---@return tripline.PositionSync
function PositionSync.new()
    local never = -math.huge
    return setmetatable({epoch = 0, needs_repeat = false, unsent = false, moved_at = never,
                         sent_at = never, repeated_at = never}, PositionSync)
end

---@param x number
---@param y number
---@param z number
---@param yaw? number
function PositionSync:move(x, y, z, yaw)
    local pos = self.pos
    yaw = yaw or self.yaw
    if not (pos and pos[1] == x and pos[2] == y and pos[3] == z and self.yaw == yaw) then
        self.pos, self.yaw, self.moved_at = {x, y, z}, yaw, now()
        self.unsent, self.needs_repeat = true, true
    end
end

---@param event tripline.Teleported
function PositionSync:apply_teleport(event)
    self.pos, self.yaw, self.epoch = {unpack(event.pos)}, nil, event.epoch
    self.unsent, self.needs_repeat = false, false
end

---@private
---@param connection tripline.Connection
---@param delivery "reliable"|"unreliable"
function PositionSync:send(connection, delivery)
    local x, y, z = unpack(self.pos)
    local bytes = assert(wire.pack({x, y, z, self.yaw or wire.null, self.epoch}))
    connection:send(bytes, CHANNEL, delivery)
    self.unsent, self.sent_at = false, now()
end

---@param connection tripline.Connection
function PositionSync:repeat_position(connection)
    if self.needs_repeat then
        self:send(connection, "reliable")
        self.needs_repeat, self.repeated_at = false, now()
    end
end

---@param connection tripline.Connection
function PositionSync:update(connection)
    if now() - self.moved_at >= REPEAT_AFTER then
        self:repeat_position(connection)
    elseif self.unsent and now() - self.sent_at >= MIN_INTERVAL then
        self:send(connection, "unreliable")
    end
end

---Adds the position to a press, unless an older repeat is in flight and could undo it. Lua cannot
---see ENet's acknowledgements, so a repeat counts as in flight for as long as one resend takes.
---@param press tripline.Command
---@param connection? tripline.Connection
function PositionSync:add_to_press(press, connection)
    local may_overtake = connection and self.moved_at > self.repeated_at and
        now() - self.repeated_at < 3 * connection:round_trip()
    if self.pos and not may_overtake then
        press.pos, press.yaw, press.epoch = self.pos, self.yaw, self.epoch
    end
end

---If the press arrived late, its position has overwritten a newer one.
---@param press tripline.Command
function PositionSync:on_press_delivered(press)
    self.needs_repeat = self.needs_repeat or (press.pos ~= nil and press.pos ~= self.pos)
end

return PositionSync
