-- A LÖVE game's connection to a Tripline server. What can fail returns nil, a message and a code.
local here = (...):gsub("%.init$", "") .. "."
local Hearing, Session = require(here .. "hearing"), require(here .. "session")
local Nodes, wire = require(here .. "nodes"), require(here .. "wire")

local FARTHEST = 1e7 -- metres
local LONGEST_TIMEOUT = 3600
local ROLES = {player = true, observer = true, backend = true}
local OPTION_TYPES = {address = "string", role = "string", name = "string", room = "string",
                      prefab = "string", token = "string", pos = "table", yaw = "number",
                      timeout = "number", reconnect = "number"}

---@class tripline.Options
---@field address? string|string[] HOST:PORT, or several in a list or with commas; 127.0.0.1:7777
---@field role? "player"|"observer"|"backend"
---@field name? string of the player's entity; the server makes one up
---@field room? string main
---@field prefab? string player
---@field token? string for a server with a secret
---@field pos? tripline.Vec3 where the player starts; nowhere, until its first move
---@field yaw? number degrees
---@field timeout? number seconds for joining and for silence; 10, but 2 of silence in a cluster
---@field reconnect? number seconds for which it tries to regain a lost link; 120. 0 never tries

---@class tripline.Client
---@field private session tripline.Session
---@field private hearing tripline.Hearing
local Client = {}
Client.__index = Client

local tripline = {VERSION = "0.1.0", null = wire.null}

---@param value any
---@param most number
---@return boolean
local function is_within(value, most)
    return type(value) == "number" and math.abs(value) <= most
end

---@param options tripline.Options
---@return string? fault
local function fault_of(options)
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
    elseif options.timeout <= 0 or not is_within(options.timeout, LONGEST_TIMEOUT) then
        return ("timeout must be above 0, and at most %d"):format(LONGEST_TIMEOUT)
    end
end

---Begins to join. Whether that works shows later, in `state` and `failure`.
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
    local fault = fault_of(options)
    if fault then
        return nil, fault, "bad_value"
    end
    local nodes, cause, cause_code = Nodes.parse(options.address)
    if not nodes then
        return nil, cause, cause_code
    end
    local session = Session.new(options, nodes, given ~= nil and given.timeout ~= nil)
    local client = setmetatable({session = session, hearing = Hearing.new(session)}, Client)
    if options.pos then
        local pos = options.pos
        local moved, message, code = client:move(pos[1], pos[2], pos[3], options.yaw)
        if not moved then
            return nil, message, code
        end
    end
    session:dial()
    return client
end

---Does the network's work, and returns the next event if there is one.
---@return tripline.Event?
function Client:poll()
    return self.hearing:poll()
end

---For a loop in every `love.update`: the link lives only while it is polled.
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
---@return tripline.Link?
function Client:live_link()
    return self.session.state == "joined" and self.session.link or nil
end

---Says where the player is. It may be called in every frame.
---@param x number
---@param y number
---@param z number
---@param yaw? number degrees; the last one if left out
---@return true?, string? message, string? code
function Client:move(x, y, z, yaw)
    if self.session.options.role ~= "player" then
        return nil, "only a player has a position of its own", "forbidden"
    elseif not (is_within(x, FARTHEST) and is_within(y, FARTHEST) and is_within(z, FARTHEST)) then
        return nil, "x, y and z must be numbers within 10,000 km", "bad_value"
    elseif yaw ~= nil and not is_within(yaw, 1e308) then
        return nil, "yaw must be a finite number", "bad_value"
    elseif not self:is_open() then
        return self:is_open()
    end
    self.session.motion:move(x, y, z, yaw)
    if self:live_link() then
        self.session.motion:update(self.session.link)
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
    return self.session.outbox:add(command, callback, self:live_link())
end

---@private
---@param command tripline.Command
---@return true?, string? message, string? code
function Client:send_own(command)
    if self.session.options.role == "backend" then
        return nil, "a backend has no entity of its own: send a command with one", "forbidden"
    elseif self.session.state == "reconnecting" then
        -- By the time that it could arrive, the player would no longer mean it.
        return nil, "the client is reconnecting", "network"
    end
    return self:send(command)
end

---The use key went down. The answer is `interact`, `hold` or `denied`.
---@param target? string the newest focus if left out
---@return true?, string? message, string? code
function Client:press(target)
    local motion, focus = self.session.motion, self:focused()[1]
    local press = {op = "interact", target = target or (focus and focus.target)}
    motion:add_to(press, self:live_link())
    local sent, message, code = self:send_own(press)
    if sent and press.pos then
        self:send({op = "ping"}, function() motion:after(press) end)
    end
    return sent, message, code
end

---The use key came up, which ends a hold.
---@return true?, string? message, string? code
function Client:release()
    return self:send_own({op = "release"})
end

---For later tries at reconnecting. An `error` with the code `unauthorized` asks for one.
---@param token string?
function Client:set_token(token)
    assert(token == nil or type(token) == "string", "a token must be a string")
    self.session.options.token = token
end

---Delivers what was sent, and then disconnects. Keep polling until the client is closed.
function Client:leave()
    self.session:leave()
end

---Says goodbye once, without waiting, as `love.quit` must.
function Client:close()
    if not self.session.ended then
        self.session:finish()
    end
end

---@return tripline.State
function Client:state()
    return self.session.state
end

---Why the client is closed. Nothing while it is not, and after leaving.
---@return string? message, string? code
function Client:failure()
    local failure = self.session.state == "closed" and self.session.failure or {}
    return failure.message, failure.code
end

---@return string? # nil before the welcome
function Client:entity()
    return self.session.bookmark.entity
end

---@return integer
function Client:epoch()
    return self.session.motion.epoch
end

---@return string[] # the triggers that the player is in, oldest first
function Client:inside()
    local triggers = {}
    for _, fact in ipairs(self.hearing.facts.own) do
        triggers[#triggers + 1] = fact.trigger
    end
    return triggers
end

---@return {target: string, interactor: string, index: integer, prompt?: string, hold: number}[]
function Client:focused()
    local newest_first = {}
    for _, fact in ipairs(self.hearing.facts.own) do
        if fact.ev == "focus" then
            table.insert(newest_first, 1, {target = fact.target, interactor = fact.interactor,
                                           index = fact.index, prompt = fact.prompt,
                                           hold = fact.hold or 0})
        end
    end
    return newest_first
end

return tripline
