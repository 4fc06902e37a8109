-- Delivers events to the game, one for each poll. The client applies an event to its own state only
-- when it delivers it, so the queries never run ahead of the game.
local here = (...):match("^(.*%.)")
local KnownState, View = require(here .. "known_state"), require(here .. "view")

local MAX_KNOWN = {player = 2 ^ 18, observer = 2 ^ 18, backend = 2 ^ 22}

---@class tripline.Dispatcher
---@field known tripline.KnownState
---@field view tripline.View
---@field private session tripline.Session
---@field private inbox tripline.Event[]
---@field private next_event integer
---@field private next_synthetic integer
---@field private tick integer
---@field private has_rejoined? boolean
---@field private gap_reason? string the reason for the synthetic exits at the next snapshot
local Dispatcher = {}
Dispatcher.__index = Dispatcher

---@param session tripline.Session
---@return tripline.Dispatcher
function Dispatcher.new(session)
    return setmetatable({session = session, known = KnownState.new(MAX_KNOWN[session.options.role]),
                         view = View.new(), inbox = {}, next_event = 1, next_synthetic = 1,
                         tick = 0}, Dispatcher)
end

---@private
---@param event tripline.Event
function Dispatcher:apply(event)
    local session = self.session
    local player = session.resume_state.entity
    if event.seq then
        session.resume_state.seq = math.max(session.resume_state.seq or 0, event.seq)
    end
    if player then
        self.view:apply(event, player)
    end
    if event.ev == "snapshot" then
        self.known = self.known:from_snapshot(event, player)
    else
        self.known:apply(event, player)
    end
end

---@private
---@param events tripline.Event[]
function Dispatcher:add_synthetic_events(events)
    for _, event in ipairs(events) do
        self.session:add_synthetic(event)
    end
end

---@private
---@return tripline.Event? # nil if the event is not to be delivered to the game
function Dispatcher:process_synthetic_event()
    local session = self.session
    local queued = session.synthetic[self.next_synthetic]
    self.next_synthetic = self.next_synthetic + 1
    if self.next_synthetic > #session.synthetic then
        session.synthetic, self.next_synthetic = {}, 1
    end
    local event = queued.event
    event.tick = self.tick
    if queued.callback then
        queued.callback(event)
        return nil
    elseif event.ev == "teleported" then
        session.position_sync.stale_pos = nil
    end
    self:apply(event)
    return (event.ev == "error" or session.subscriptions:match(event)) and event or nil
end

---@private
---@param welcome tripline.Welcome
function Dispatcher:process_welcome(welcome)
    local session = self.session
    self.has_rejoined = session.state == "reconnecting"
    if self.has_rejoined then
        local restarted = welcome.incarnation ~= session.resume_state.incarnation
        self.gap_reason = restarted and "restart" or "disconnected"
    end
    if self.has_rejoined or session.state == "joining" then
        session:apply_welcome(welcome)
    end
end

---@private
---@param entry tripline.PendingCommand
---@param reply tripline.Event
---@return tripline.Event?
function Dispatcher:process_reply(entry, reply)
    self:apply(reply)
    if entry.callback then
        entry.callback(reply)
        return nil
    end
    return (reply.ref ~= nil or reply.ev ~= "ok") and reply or nil
end

---Each visit and focus has an end of its own, so that code that pairs them needs no other rule.
---@private
---@param snapshot tripline.Snapshot
function Dispatcher:add_difference(snapshot)
    local player, gone, come = self.session.resume_state.entity, {}, {}
    local in_snapshot = self.known:from_snapshot(snapshot, player)
    local ends, begins = self.known:reconcile(in_snapshot, self.gap_reason)
    if player then
        gone, come = self.view:reconcile(snapshot, player)
    end
    for _, events in ipairs({ends, gone, come, begins}) do
        self:add_synthetic_events(events)
    end
end

---@private
---@return tripline.Event?
function Dispatcher:process_server_event()
    local session, event = self.session, self.inbox[self.next_event]
    self.tick = event.tick or self.tick
    if event.ev == "snapshot" and self.gap_reason then
        self:add_difference(event)
        self.gap_reason = nil
        return nil -- The snapshot is processed again after the synthetic events.
    end
    self.next_event = self.next_event + 1
    if event.ev == "redirect" then
        self.inbox = {} -- Discard the rest of the packet.
        return session:on_redirect(event)
    end
    local entry = session.pending:resolve(event)
    if entry then
        return self:process_reply(entry, event)
    elseif event.ev == "welcome" then
        self:process_welcome(event)
        return event
    elseif event.ev == "error" then
        session.connection.last_error = {code = event.code, message = event.message}
        if session:handles_refusal(event.code) then
            return nil
        end
    end
    self:apply(event)
    if not session.subscriptions:match_received(event, self.has_rejoined) then
        return nil
    end
    -- A new epoch is adopted only when the game sees the teleport, because every position that it
    -- gave before then was based on the old location.
    if event.ev == "teleported" and event.entity == session.resume_state.entity then
        session.position_sync:place(event)
    end
    return event
end

---The player's last exits can no longer come from the server, so they are synthesized first.
---@private
function Dispatcher:finish_closing()
    local ends = self.known:end_object(self.session.resume_state.entity)
    self:add_synthetic_events(ends)
    if #ends == 0 then
        self.view:clear()
        self.known, self.inbox, self.session.state = KnownState.new(0), {}, "closed"
    end
end

---@return tripline.Event?
function Dispatcher:poll()
    local session, event = self.session, nil
    while not event and session.state ~= "closed" do
        if session.synthetic[self.next_synthetic] then
            event = self:process_synthetic_event()
        elseif session.is_shut_down then
            self:finish_closing()
        elseif self.inbox[self.next_event] then
            event = self:process_server_event()
        else
            local events = session:service()
            if not events then
                return nil
            end
            self.inbox, self.next_event = events, 1
        end
    end
    return event
end

return Dispatcher
