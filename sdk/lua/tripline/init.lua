-- The public API, which connects a LÖVE game to a Tripline server through the C client. A function
-- that can fail returns nil, a message and an error code.
local here = (...):gsub("%.init$", "") .. "."
local ffi, C = require("ffi"), require(here .. "library")
local Calls, create_client = require(here .. "calls"), require(here .. "create_client")
local MoveThrottle, View = require(here .. "move_throttle"), require(here .. "view")
local poses = require(here .. "poses")
local status, values = require(here .. "status"), require(here .. "values")

local STATES = {[C.TL_CLIENT_JOINING] = "joining", [C.TL_CLIENT_JOINED] = "joined",
                [C.TL_CLIENT_RECONNECTING] = "reconnecting", [C.TL_CLIENT_LEAVING] = "leaving",
                [C.TL_CLIENT_CLOSED] = "closed"}

---@alias tripline.State "joining"|"joined"|"reconnecting"|"leaving"|"closed"

---@class tripline.Client
---@field private handle ffi.cdata* a `tl_client *`
---@field private calls tripline.Calls
---@field private throttle tripline.MoveThrottle
---@field private view? tripline.View once the game has asked for it
---@field private event_tick integer of the last event
local Client = {}
Client.__index = Client

local tripline = {VERSION = "0.1.0", null = values.null}

---Starts joining. The result shows later, in `state` and `failure`.
---@param options? tripline.Options
---@return tripline.Client?, string? message, string? code
function tripline.connect(options)
    local handle, message, code = create_client(options)
    if not handle then
        return nil, message, code
    end
    return setmetatable({handle = handle, calls = Calls.new(), throttle = MoveThrottle.new(handle),
                         event_tick = 0}, Client)
end

---@private
---@return tripline.State
function Client:native_state()
    return STATES[C.tl_client_get_state(self.handle)] or "joining"
end

---Polls the C client once. It copies all that it reads and runs none of the game's code, so a
---callback may later do anything with the client.
---@private
---@return tripline.Event?
function Client:poll_native()
    local was_joined = self:native_state() == "joined"
    local native = C.tl_client_poll(self.handle)
    if self.view then
        self.view:update()
    end
    local state = self:native_state()
    if state == "closed" or (was_joined and state == "reconnecting") then
        self.calls:on_disconnect(state == "closed")
    end
    if native == nil then
        return nil
    end
    local event = values.event_to_lua(native)
    self.event_tick = event.tick
    return event
end

---Services the connection, and returns the next event if there is one.
---@return tripline.Event?
function Client:poll()
    self.throttle:flush_if_due()
    while true do
        self.calls:fail_lost(self.event_tick)
        local event = self:poll_native()
        if not event then
            self.calls:fail_lost(self.event_tick)
            return nil
        elseif not self.calls:answer(event) then
            return event
        end
    end
end

---Iterates over the waiting events. Call it in every `love.update`, or the connection times out.
---@return fun(client: tripline.Client): tripline.Event?
---@return tripline.Client
function Client:events()
    return self.poll, self
end

---Sets the player's position, in the frame that `ride` gives. It may be called in every frame.
---@param x number
---@param y number
---@param z number
---@param yaw? number degrees; the last one if left out
---@return true?, string? message, string? code
function Client:move(x, y, z, yaw)
    if not values.are_numbers(x, y, z) then
        return nil, "x, y and z must be numbers", "bad_value"
    elseif yaw ~= nil and type(yaw) ~= "number" then
        return nil, "yaw must be a number", "bad_value"
    end
    return self.throttle:move(x, y, z, yaw)
end

---Sends a command, now or after the next welcome. A callback gets its reply, within a later poll.
---@param command tripline.Command
---@param callback? tripline.Callback
---@return true?, string? message, string? code
function Client:send(command, callback)
    if type(command) ~= "table" or type(command.op) ~= "string" then
        return nil, "a command must be a table with an op", "bad_value"
    elseif callback then
        return self.calls:begin(command, callback, function(copy) return self:send(copy) end)
    end
    local code, cause = values.with_native(command, function(native)
        return C.tl_client_send(self.handle, native, status.cause)
    end)
    if not code then
        return nil, "the command cannot be encoded: " .. cause, "bad_value"
    end
    return status.check(code)
end

---The use key went down. The answer is `interact`, `hold` or `denied`.
---@param target? string the newest focus if left out
---@param seen_tick? number in place of the one that `seen_tick` returns
---@return true?, string? message, string? code
function Client:press(target, seen_tick)
    if target and not values.is_text(target) then
        return nil, "a target must be a UTF-8 string without a NUL", "bad_value"
    elseif seen_tick ~= nil and type(seen_tick) ~= "number" then
        return nil, "seen_tick must be a number", "bad_value"
    end
    self.throttle:flush() -- The server checks the press from where it has the player.
    if seen_tick then
        return status.check(
            C.tl_client_press_at(self.handle, target or nil, seen_tick, status.cause))
    end
    return status.check(C.tl_client_press(self.handle, target or nil, status.cause))
end

---Performs one of the player's `actions`. The answer is `act` or `denied`.
---@param name string
---@param dir? tripline.Vec3 in world space; forward if left out
---@param seen_tick? number in place of the SDK's choice
---@return true?, string? message, string? code
function Client:act(name, dir, seen_tick)
    if not values.is_text(name) then
        return nil, "a name must be a UTF-8 string without a NUL", "bad_value"
    elseif dir ~= nil and not (type(dir) == "table" and values.are_numbers(unpack(dir, 1, 3))) then
        return nil, "dir must have the numbers x, y and z", "bad_value"
    elseif seen_tick ~= nil and type(seen_tick) ~= "number" then
        return nil, "seen_tick must be a number", "bad_value"
    end
    self.throttle:flush()
    return status.check(C.tl_client_act(
        self.handle, name, dir and ffi.new("tl_vec3", dir[1], dir[2], dir[3]),
        seen_tick and ffi.new("double[1]", seen_tick), status.cause))
end

---The use key came up, which ends a hold.
---@return true?, string? message, string? code
function Client:release()
    return status.check(C.tl_client_release(self.handle, status.cause))
end

---Sets the token for later reconnects. An `error` with the code `unauthorized` asks for a new one.
---@param token string?
---@return true?, string? message, string? code
function Client:set_token(token)
    if token ~= nil and not values.is_text(token) then
        return nil, "a token must be a UTF-8 string without a NUL", "bad_value"
    end
    return status.check(C.tl_client_set_token(self.handle, token, status.cause))
end

---Delivers what was sent, and then disconnects. Keep polling until the client is closed.
function Client:leave()
    C.tl_client_leave(self.handle)
end

---Sends one disconnect without waiting for it to arrive, which suits `love.quit`.
function Client:close()
    C.tl_client_close(self.handle)
end

---@return tripline.State
function Client:state()
    -- A game stops polling a closed client, so its last callbacks must have run by then.
    local state = self:native_state()
    return state == "closed" and not self.calls:is_empty() and "leaving" or state
end

---Returns why the client has closed. It returns nothing if it is still open, or left by itself.
---@return string? message, string? code
function Client:failure()
    local _, message, code = status.check(C.tl_client_failure(self.handle, status.cause))
    return message, code
end

---@return string? # nil before the welcome
function Client:entity()
    return values.optional_string(C.tl_client_entity(self.handle))
end

---@return integer
function Client:epoch()
    return C.tl_client_epoch(self.handle)
end

---@return tripline.Ride # as of the player's last `teleported`, `attached` or `detached`
function Client:ride()
    return poses.ride(self.handle)
end

---@return number # the tick that `visible` shows motions at; it advances when a poll returns nil
function Client:tick()
    return C.tl_client_tick(self.handle)
end

---@return number # 0 before the welcome
function Client:tick_rate()
    return C.tl_client_tick_rate(self.handle)
end

---For a game that draws the room this late, to interpolate between position reports.
---@param seconds number
---@return true?, string? message, string? code
function Client:set_delay(seconds)
    if type(seconds) ~= "number" then
        return nil, "the delay must be a number", "bad_value"
    end
    return status.check(C.tl_client_set_delay(self.handle, seconds, status.cause))
end

---@param target? string
---@return number? # the `seen_tick` of a press on the target, or nil if it would have none
function Client:seen_tick(target)
    local tick = C.tl_client_seen_tick(self.handle, values.is_text(target) and target or nil)
    return tick >= 0 and tick or nil
end

---An object's pose at any tick, by its motion and those of what carries it.
---@param name string
---@param tick number
---@return tripline.Pose? # nil if it is not in view, or is nowhere
function Client:pose_at(name, tick)
    local is_valid = values.is_text(name) and type(tick) == "number"
    return is_valid and poses.at(self.handle, name, tick) or nil
end

---The objects that the player sees, by name, itself included. A backend's table is empty. Each poll
---changes it in place, and the game must only read it.
---@return table<string, tripline.VisibleObject>
function Client:visible()
    self.view = self.view or View.new(self.handle)
    return self.view.objects
end

---Copies the items that `item_at(source, index)` returns, up to the first NULL.
---@param item_at ffi.cdata*
---@param source ffi.cdata*?
---@param convert fun(item: ffi.cdata*): any
---@return table
local function copy_list(item_at, source, convert)
    local list, item = {}, item_at(source, 0)
    while item ~= nil do
        list[#list + 1] = convert(item)
        item = item_at(source, #list)
    end
    return list
end

---@private
---@param name any
---@return ffi.cdata*? # a `const tl_client_object *`, which is nil or NULL if it is not in view
function Client:find_visible(name)
    return values.is_text(name) and C.tl_client_find_visible(self.handle, name) or nil
end

---@param object? string the player if left out
---@return string[] # the triggers that the object is in, oldest first
function Client:inside(object)
    if not object or object == self:entity() then
        return copy_list(C.tl_client_inside, self.handle, ffi.string)
    end
    local native = self:find_visible(object)
    return native ~= nil and values.to_lua(native.inside) or {}
end

---@param focus ffi.cdata* a `const tl_client_focus *`
local function copy_focus(focus)
    return {target = ffi.string(focus.target), interactor = ffi.string(focus.interactor),
            index = focus.index, prompt = values.optional_string(focus.prompt), hold = focus.hold}
end

---@param object? string the player if left out
---@return {target: string, interactor: string, index: integer, prompt?: string, hold: number}[]
function Client:focused(object)
    if not object or object == self:entity() then
        return copy_list(C.tl_client_focused, self.handle, copy_focus)
    end
    return copy_list(C.tl_client_object_focused, self:find_visible(object), copy_focus)
end

return tripline
