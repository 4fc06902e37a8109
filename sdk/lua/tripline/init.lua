-- The public API, which connects a LÖVE game to a Tripline server. A function that can fail returns
-- nil, a message and an error code.
local here = (...):gsub("%.init$", "") .. "."
local Dispatcher, Session = require(here .. "dispatch"), require(here .. "session")
local NodeList, wire = require(here .. "node_list"), require(here .. "wire")

local MAX_COORDINATE = 1e7 -- metres
local MAX_TIMEOUT = 3600
local ROLES = {player = true, observer = true, backend = true}
local OPTION_TYPES = {address = "string", role = "string", name = "string", room = "string",
                      prefab = "string", token = "string", pos = "table", yaw = "number",
                      timeout = "number", reconnect = "number"}

---@class tripline.Options
---@field address? string|string[] HOST:PORT, or several in a list or with commas; 127.0.0.1:7777
---@field role? "player"|"observer"|"backend"
---@field name? string of the player's entity; by default the server generates one
---@field room? string "main" by default
---@field prefab? string "player" by default
---@field token? string for a server with a secret
---@field pos? tripline.Vec3 where the player starts, unless the room decides; by default it does
---@field yaw? number degrees
---@field timeout? number seconds of silence before giving up; 10 by default, 2 in a cluster
---@field reconnect? number seconds to keep trying after a lost connection; 120 by default, 0 never

---@class tripline.Client
---@field private session tripline.Session
---@field private dispatcher tripline.Dispatcher
local Client = {}
Client.__index = Client

local tripline = {VERSION = "0.1.0", null = wire.null}

---@param value any
---@param limit number
---@return boolean
local function is_within(value, limit)
    return type(value) == "number" and math.abs(value) <= limit
end

---@param options tripline.Options
---@return string? problem
local function check_options(options)
    for key, value in pairs(options) do
        if not OPTION_TYPES[key] then
            return ("%s is not an option"):format(tostring(key))
        elseif type(value) ~= OPTION_TYPES[key] and not (key == "address" and
            type(value) == "table") then
            return ("%s is a %s, must be a %s"):format(key, type(value), OPTION_TYPES[key])
        end
    end
    if not ROLES[options.role] then
        return ("role is %q, must be player, observer or backend"):format(options.role)
    elseif options.timeout <= 0 or not is_within(options.timeout, MAX_TIMEOUT) then
        return ("timeout must be above 0, and at most %d"):format(MAX_TIMEOUT)
    end
end

---Starts joining. The result shows later, in `state` and `failure`.
---@param given? tripline.Options
---@return tripline.Client?, string? message, string? code
function tripline.connect(given)
    if given ~= nil and type(given) ~= "table" then
        return nil, "connect takes a table of options", "bad_value"
    end
    local options = {address = "127.0.0.1:7777", role = "player", timeout = 10, reconnect = 120}
    for key, value in pairs(given or {}) do
        options[key] = value
    end
    local problem = check_options(options)
    if problem then
        return nil, problem, "bad_value"
    end
    local nodes, cause, cause_code = NodeList.parse(options.address)
    if not nodes then
        return nil, cause, cause_code
    end
    local session = Session.new(options, nodes, given ~= nil and given.timeout ~= nil)
    local client = setmetatable({session = session, dispatcher = Dispatcher.new(session)}, Client)
    if options.pos then
        local pos = options.pos
        local moved, message, code = client:move(pos[1], pos[2], pos[3], options.yaw)
        if not moved then
            return nil, message, code
        end
    end
    session:connect()
    return client
end

---Services the connection, and returns the next event if there is one.
---@return tripline.Event?
function Client:poll()
    return self.dispatcher:poll()
end

---Iterates over the waiting events. Call it in every `love.update`, or the connection times out.
---@return fun(client: tripline.Client): tripline.Event?
---@return tripline.Client
function Client:events()
    return self.poll, self
end

---@private
---@return true?, string? message, string? code
function Client:is_open()
    if self.session.state == "leaving" or self.session.state == "closed" then
        return nil, "the connection is closed", "network"
    end
    return true
end

---@private
---@return tripline.Connection?
function Client:joined_connection()
    return self.session.state == "joined" and self.session.connection or nil
end

---Sets the player's position. It may be called in every frame.
---@param x number
---@param y number
---@param z number
---@param yaw? number degrees; the last one if left out
---@return true?, string? message, string? code
function Client:move(x, y, z, yaw)
    if self.session.options.role ~= "player" then
        return nil, "only a player has a position of its own", "forbidden"
    elseif not (is_within(x, MAX_COORDINATE) and is_within(y, MAX_COORDINATE) and
                is_within(z, MAX_COORDINATE)) then
        return nil, "x, y and z must be numbers within 10,000 km", "bad_value"
    elseif yaw ~= nil and not is_within(yaw, 1e308) then
        return nil, "yaw must be a finite number", "bad_value"
    elseif not self:is_open() then
        return self:is_open()
    end
    self.session.position_sync:move({x, y, z}, yaw)
    if self:joined_connection() then
        self.session.position_sync:update(self.session.connection)
    end
    return true
end

---Sends a command, now or after the next welcome. A callback gets its reply, within a later poll.
---@param command tripline.Command
---@param callback? tripline.Callback
---@return true?, string? message, string? code
function Client:send(command, callback)
    if type(command) ~= "table" or type(command.op) ~= "string" then
        return nil, "a command must be a table with an op", "bad_value"
    elseif not self:is_open() then
        return self:is_open()
    end
    return self.session.pending:add(command, callback, self:joined_connection())
end

---@private
---@param command tripline.Command
---@return true?, string? message, string? code
function Client:send_player_command(command)
    if self.session.options.role == "backend" then
        return nil, "a backend has no entity of its own: send a command with one", "forbidden"
    elseif self.session.state == "reconnecting" then
        -- A press or release would be out of date by the time the client has reconnected.
        return nil, "the client is reconnecting", "network"
    end
    return self:send(command)
end

---The use key went down. The answer is `interact`, `hold` or `denied`.
---@param target? string the newest focus if left out
---@return true?, string? message, string? code
function Client:press(target)
    local position_sync, focus = self.session.position_sync, self:focused()[1]
    local press = {op = "interact", target = target or (focus and focus.target)}
    position_sync:add_to_press(press, self:joined_connection())
    local sent, message, code = self:send_player_command(press)
    if sent and press.pos then
        self:send({op = "ping"}, function() position_sync:on_press_delivered(press) end)
    end
    return sent, message, code
end

---The use key came up, which ends a hold.
---@return true?, string? message, string? code
function Client:release()
    return self:send_player_command({op = "release"})
end

---Sets the token for later reconnects. An `error` with the code `unauthorized` asks for a new one.
---@param token string?
function Client:set_token(token)
    assert(token == nil or type(token) == "string", "a token must be a string")
    self.session.options.token = token
end

---Delivers what was sent, and then disconnects. Keep polling until the client is closed.
function Client:leave()
    self.session:leave()
end

---Sends one disconnect without waiting for it to arrive, which suits `love.quit`.
function Client:close()
    if not self.session.is_shut_down then
        self.session:shut_down()
    end
end

---@return tripline.State
function Client:state()
    return self.session.state
end

---Returns why the client has closed. It returns nothing if it is still open, or left by itself.
---@return string? message, string? code
function Client:failure()
    local failure = self.session.state == "closed" and self.session.failure or {}
    return failure.message, failure.code
end

---@return string? # nil before the welcome
function Client:entity()
    return self.session.resume_state.entity
end

---@return integer
function Client:epoch()
    return self.session.position_sync.epoch
end

---The objects that the player sees, by name, itself included. A backend's table is empty. Each poll
---changes it in place, and the game must only read it.
---@return table<string, tripline.VisibleObject>
function Client:visible()
    return self.dispatcher.view.objects
end

---@param object? string the player if left out
---@return string[] # the triggers that the object is in, oldest first
function Client:inside(object)
    local triggers = {}
    for _, entry in ipairs(self.dispatcher.known:entries_of(object or self:entity())) do
        triggers[#triggers + 1] = entry.trigger
    end
    return triggers
end

---@param object? string the player if left out
---@return {target: string, interactor: string, index: integer, prompt?: string, hold: number}[]
function Client:focused(object)
    local newest_first = {}
    for _, entry in ipairs(self.dispatcher.known:entries_of(object or self:entity())) do
        if entry.ev == "focus" then
            table.insert(newest_first, 1, {target = entry.target, interactor = entry.interactor,
                                           index = entry.index, prompt = entry.prompt,
                                           hold = entry.hold or 0})
        end
    end
    return newest_first
end

return tripline
