-- Keeps a client's session in a room going across connections. It connects, and when an attempt or
-- a connection ends, it decides whether to try another node, to pause and retry, or to close.
local here = (...):match("^(.*%.)")
local codes, Connection = require(here .. "codes"), require(here .. "connection")
local Failover, PositionSync = require(here .. "failover"), require(here .. "position_sync")
local PendingCommands = require(here .. "pending_commands")
local Subscriptions, wire = require(here .. "subscriptions"), require(here .. "wire")
local now = require("love.timer").getTime

local VERSION, GOODBYE = 1, 1
local STABLE_CONNECTION = 10 -- seconds; a shorter connection does not reset the back-off
local FATAL = {replaced = true, deleted = true, version = true, forbidden = true, bad_value = true,
               limit = true, unknown = true}
local RETRYABLE = {}
for _, code in ipairs(codes) do
    RETRYABLE[code] = not FATAL[code]
end

---@alias tripline.State "joining"|"joined"|"reconnecting"|"leaving"|"closed"

---@class tripline.Failure
---@field code string
---@field message string

---@class tripline.SyntheticEvent an event that the client has generated itself
---@field event tripline.Event
---@field callback? tripline.Callback if set, it receives the event in place of the poll

---@class tripline.Session
---@field options tripline.Options
---@field state tripline.State
---@field failure? tripline.Failure
---@field is_shut_down? true the client will not reconnect
---@field connection? tripline.Connection
---@field resume_state {entity?: string, resume?: string, incarnation?: string, seq?: integer}
---@field position_sync tripline.PositionSync
---@field pending tripline.PendingCommands
---@field subscriptions tripline.Subscriptions
---@field synthetic tripline.SyntheticEvent[]
---@field private nodes tripline.NodeList
---@field private failover tripline.Failover
---@field private has_custom_timeout boolean
---@field private was_redirected boolean
---@field private handover_token? string from a redirect; sent in place of the token
---@field private pause_count integer since the last stable connection
---@field private next_attempt_at number
---@field private lost_at number when the connection was lost, or the first join began
local Session = {}
Session.__index = Session

---@param options tripline.Options
---@param nodes tripline.NodeList
---@param has_custom_timeout boolean
---@return tripline.Session
function Session.new(options, nodes, has_custom_timeout)
    local subscriptions = Subscriptions.new()
    return setmetatable({
        options = options, state = "joining", resume_state = {}, synthetic = {}, pause_count = 0,
        nodes = nodes, failover = Failover.new(nodes), has_custom_timeout = has_custom_timeout,
        was_redirected = false, lost_at = now(),
        position_sync = PositionSync.new(options.role == "player"),
        pending = PendingCommands.new(subscriptions), subscriptions = subscriptions,
    }, Session)
end

---@param event table
---@param callback? tripline.Callback
function Session:add_synthetic(event, callback)
    table.insert(self.synthetic, {event = event, callback = callback})
end

---@private
---@param is_final boolean
function Session:fail_calls(is_final)
    for _, entry in ipairs(self.pending:remove_lost(is_final)) do
        if entry.callback then
            self:add_synthetic({ev = "error", code = "network", ref = entry.ref,
                                message = "the connection ended before the reply"}, entry.callback)
        end
    end
end

---@private
---@param disconnect_code integer
function Session:disconnect(disconnect_code)
    if self.connection then
        self.connection:disconnect(disconnect_code)
        self.connection = nil
    end
end

---@param failure? tripline.Failure
function Session:shut_down(failure)
    self:disconnect(GOODBYE)
    self:fail_calls(true)
    self.state, self.failure, self.is_shut_down = "leaving", failure, true
end

function Session:leave()
    if self.state == "joined" then
        self.position_sync:repeat_position(self.connection)
        self.connection:disconnect_later(GOODBYE)
        self.state = "leaving"
    elseif self.state == "joining" or self.state == "reconnecting" then
        self:shut_down()
    end
end

---@param code string
---@param message string
---@return tripline.Failure
function Session:make_failure(code, message)
    return {code = code, message = ("%s: %s"):format(self.failover.node, message)}
end

---@private
---@return boolean
function Session:is_in_cluster()
    return self.was_redirected or self.nodes:is_cluster()
end

---Whether a node refused a resume key or handover token, and may admit the client without it.
---@private
---@param code string
---@return boolean
function Session:has_stale_credentials(code)
    return code == "unauthorized" and self.state ~= "joined" and self:is_in_cluster() and
        (self.handover_token or self.resume_state.resume) ~= nil
end

---@param code string of a refusal
---@return boolean # whether the client retries by itself, without showing the error to the game
function Session:handles_refusal(code)
    return self:has_stale_credentials(code) or
        (self.state == "joining" and self.nodes:is_cluster() and Failover.is_node_failure(code))
end

---@private
---@param failure tripline.Failure
function Session:begin_reconnecting(failure)
    local duration = now() - self.connection.since
    self.state, self.lost_at, self.failure = "reconnecting", now(), failure
    self.pause_count = duration < STABLE_CONNECTION and self.pause_count or 0
    self.failover:on_session_end(duration)
    self:add_synthetic({ev = "error", code = "network", message = failure.message})
    self:fail_calls(false)
end

---A first join is retried only if a cluster may be in the middle of a takeover.
---@private
---@param immediately boolean
function Session:schedule_retry(immediately)
    if self.state == "joining" and not immediately and
        not (self:is_in_cluster() and self.failover.worth_retrying) then
        return self:shut_down(self.failure)
    end
    self:disconnect(0)
    self.next_attempt_at = now()
    if not immediately then
        self.next_attempt_at = now() + self.failover:begin_pause(self.pause_count)
        self.pause_count = self.pause_count + 1
    end
end

---@private
---@param failure tripline.Failure
function Session:recover(failure)
    local code, joining = failure.code, self.state == "joining"
    local immediately = self:has_stale_credentials(code)
    local is_node_failure = Failover.is_node_failure(code)
    local may_retry = joining and (immediately or is_node_failure) or
        (not joining and self.options.reconnect > 0)
    if not may_retry or not RETRYABLE[code] then
        return self:shut_down(failure)
    elseif self.state == "joined" then
        self:begin_reconnecting(failure)
    end
    if code == "unauthorized" then
        self.resume_state.resume, self.handover_token = nil, nil
    end
    -- For a first join, one node's refusal is more informative than another's silence.
    self.failure = joining and Failover.is_unreachable(code) and self.failure or failure
    self:schedule_retry(is_node_failure and self.failover:next_node(code) or immediately)
end

---@param redirect tripline.Redirect
function Session:on_redirect(redirect)
    self.was_redirected = true
    self.handover_token = type(redirect.token) == "string" and redirect.token or self.handover_token
    if self.state == "leaving" then
        return self:shut_down()
    end
    local address = self.nodes:learn(redirect.address)
    if not address then
        local message = ("it redirects to %q, which is no node's HOST:PORT"):format(
            tostring(redirect.address or ""))
        return self:recover(self:make_failure("malformed", message))
    elseif self.state == "joined" then
        local failure = self:make_failure("redirect", "the room moves to " .. address)
        if self.options.reconnect <= 0 then
            return self:shut_down(failure)
        end
        self.resume_state.resume = nil -- Only the old node knows the resume key.
        self:begin_reconnecting(failure)
    end
    local immediately = self.failover:redirect(address)
    if not immediately then
        self.failure = self:make_failure("redirect", Failover.REDIRECT_LOOP_MESSAGE)
    end
    self:schedule_retry(immediately)
end

function Session:connect()
    local options, resume_state, position_sync = self.options, self.resume_state, self.position_sync
    local is_backend = resume_state.incarnation and not resume_state.entity
    local hello = wire.pack({
        op = "hello", version = VERSION, role = options.role, name = options.name,
        room = options.room, prefab = options.prefab, token = self.handover_token or options.token,
        pos = position_sync.pos, yaw = position_sync.yaw or options.yaw,
        events = self.subscriptions:hello_events(), resume = resume_state.resume,
        after = is_backend and resume_state.seq or nil, incarnation = resume_state.incarnation})
    position_sync:on_hello()
    local connection, cause = Connection.connect(self.failover.node, assert(hello), options.timeout)
    self.connection = connection
    if not connection then
        self:recover(self:make_failure("network", cause))
    end
end

---A server that disconnects a client gives the cause twice: in an `error` event, and as the
---disconnect code. Either may be lost.
---@private
---@param disconnect_code integer
function Session:on_disconnect(disconnect_code)
    local last_error, joined = self.connection.last_error, self.state == "joined"
    local code_name = disconnect_code ~= 0 and (codes[disconnect_code] or "unknown")
    self.was_redirected = self.was_redirected or code_name == "redirect"
    if self.state == "leaving" then
        self:shut_down()
    elseif last_error and (not joined or last_error.code == code_name or
                           last_error.code == "replaced" or last_error.code == "deleted") then
        self:recover(last_error)
    elseif code_name then
        self:recover(self:make_failure(code_name, "the server hung up"))
    elseif joined then
        self:recover(self:make_failure("network", "the connection was lost"))
    else
        self:recover(self:make_failure("timeout", "no server answered in time"))
    end
end

---Whether the time for joining has run out. An attempt that a server has accepted may finish, and
---so may the redirects that follow from it.
---@private
---@return boolean
function Session:is_past_deadline()
    local elapsed = now() - self.lost_at
    local is_established = self.connection and self.connection.is_established
    if is_established or self.failover:is_following_redirect() then
        return false
    end
    return (self.state == "reconnecting" and elapsed > self.options.reconnect) or
        (self.state == "joining" and elapsed > self.options.timeout and self.pause_count > 0)
end

---@private
---@param connection tripline.Connection
---@return boolean
function Session:has_timed_out(connection)
    local timeout = self.options.timeout
    if self.state == "joined" or self.state == "leaving" then
        return connection:silence() > timeout
    end
    local limit = connection.is_established and timeout or self.failover:connect_timeout(timeout)
    return now() - connection.since > limit
end

---@private
---@return boolean acted
function Session:handle_timeouts()
    local connection = self.connection
    local checks_liveness = connection and connection.is_established and self.nodes:is_cluster() and
        not self.has_custom_timeout
    if self:is_past_deadline() then
        self:shut_down(self.failure)
    elseif checks_liveness and connection:probe_failed() then
        connection:reset()
        self:on_disconnect(0)
    elseif connection and self:has_timed_out(connection) then
        self:on_disconnect(0)
    elseif not connection and now() >= self.next_attempt_at then
        self:connect()
    else
        return false
    end
    return true
end

---Services the connection and its timeouts.
---@return tripline.Event[]? # nil if nothing has happened
function Session:service()
    if self.state == "joined" then
        self.position_sync:update(self.connection)
    end
    local net_event = self.connection and self.connection:service()
    if not net_event then
        return self:handle_timeouts() and {} or nil
    elseif net_event.type == "connect" then
        self.failover:on_connect(self.connection:round_trip())
        return {}
    elseif net_event.type == "disconnect" then
        self:on_disconnect(net_event.data)
        return {}
    end
    local events = wire.events(net_event.data)
    if not events then
        self:shut_down(self:make_failure("malformed", "a packet is not a list of events"))
    end
    return events or {}
end

---@param welcome tripline.Welcome
function Session:apply_welcome(welcome)
    local connection = assert(self.connection)
    local is_rejoin = self.state == "reconnecting"
    self.state, self.failure, self.handover_token = "joined", nil, nil
    self.resume_state = {entity = welcome.entity, resume = welcome.resume, seq = welcome.seq,
                         incarnation = welcome.incarnation}
    local teleported = self.position_sync:apply_welcome(welcome, is_rejoin, connection)
    if teleported then
        self:add_synthetic(teleported)
    end
    self.subscriptions.is_widened = welcome.entity ~= nil -- A token may overrule the game's role.
    local renewal = self.subscriptions:renew_command()
    if renewal then
        connection:send(assert(wire.pack(renewal)))
    end
    self.pending:send_all(connection)
end

return Session
