-- Remembers what the game has subscribed to, because a server forgets that with the connection. It
-- also filters the events that the server has not filtered, such as those that only the view needs.

---@param words any
---@return any[]
local function list_of(words)
    return type(words) == "table" and words or {words}
end

---@param words any
---@return table<any, true>
local function set_of(words)
    local set = {}
    for _, word in ipairs(list_of(words)) do
        set[word] = true
    end
    return set
end

local ENTITY_FIELDS = {"entity", "object", "collider", "trigger", "controller", "interactor",
                       "target"}
-- These arrive whatever the game has subscribed to.
local REPLIES = set_of({"ok", "result", "pong", "denied", "error", "welcome", "snapshot"})
-- `moved` and `denied` arrive whatever the kinds are.
local VIEW_KINDS = {"appeared", "disappeared", "spawned", "despawned", "configured", "teleported",
                    "enter", "exit", "empty", "focus", "unfocus", "hold", "hold_end", "interact",
                    "used", "restarted", "changed", "tagged", "untagged", "enabled", "disabled"}
local IS_VIEW_KIND = set_of(VIEW_KINDS)

---@alias tripline.Filter {kinds?: table<string, true>, names?: table<string, true>}

---A view needs more events than the game may want. So while `is_widened`, the server is asked for
---those kinds too and for all entities, and the client does the filtering.
---@class tripline.Subscriptions
---@field is_widened boolean
---@field private events? string|string[]
---@field private entities? string|string[]
---@field private positions? number
---@field private accepted tripline.Filter
---@field private requested? tripline.Filter what holds if the unanswered commands are accepted
---@field private unanswered integer
local Subscriptions = {}
Subscriptions.__index = Subscriptions

---@return tripline.Subscriptions
function Subscriptions.new()
    return setmetatable({is_widened = false, accepted = {}, unanswered = 0}, Subscriptions)
end

---@param words any
---@return boolean
local function are_words(words)
    for key, word in pairs(list_of(words)) do
        if type(key) ~= "number" or type(word) ~= "string" or word == "" then
            return false
        end
    end
    return words ~= nil
end

---@param filter tripline.Filter
---@param subscribe table
---@return tripline.Filter
local function change_filter(filter, subscribe)
    return {kinds = are_words(subscribe.events) and set_of(subscribe.events) or filter.kinds,
            names = are_words(subscribe.entities) and set_of(subscribe.entities) or filter.names}
end

---Events that a `subscribe` lets through may arrive before its reply.
---@param subscribe table
function Subscriptions:on_request(subscribe)
    self.requested = change_filter(self.requested or self.accepted, subscribe)
    self.unanswered = self.unanswered + 1
end

---@param subscribe table
---@param is_accepted boolean
function Subscriptions:on_reply(subscribe, is_accepted)
    self.unanswered = self.unanswered - 1
    self.requested = self.unanswered > 0 and self.requested or nil
    if is_accepted then
        self.accepted = change_filter(self.accepted, subscribe)
        self.events = subscribe.events or self.events
        self.entities = subscribe.entities or self.entities
        self.positions = subscribe.positions or self.positions
    end
end

---Changes a `subscribe` to what the server is to get. An invalid field stays as it is, so that the
---server reports what is wrong.
---@param subscribe table
---@return table subscribe
function Subscriptions:widen(subscribe)
    if self.is_widened and are_words(subscribe.events) then
        local kinds = {unpack(VIEW_KINDS)}
        for _, kind in ipairs(list_of(subscribe.events)) do
            kinds[#kinds + 1] = not IS_VIEW_KIND[kind] and kind or nil
        end
        subscribe.events = kinds
    end
    -- An empty list still makes the server report all positions, as any `entities` does.
    if self.is_widened and are_words(subscribe.entities) then
        subscribe.entities = {}
    end
    return subscribe
end

---@param filter? tripline.Filter
---@param event tripline.Event
---@param by_kind boolean
---@return boolean
local function passes(filter, event, by_kind)
    if not filter or (by_kind and filter.kinds and not filter.kinds[event.ev]) then
        return false
    elseif not filter.names or not next(filter.names) then
        return true
    end
    for _, field in ipairs(ENTITY_FIELDS) do
        if filter.names[event[field]] then
            return true
        end
    end
    return false
end

---@param event tripline.Event one that the client has generated
---@return boolean # whether the game wants it
function Subscriptions:match(event)
    return passes(self.accepted, event, true)
end

---@param event tripline.Event one from the server
---@param has_rejoined? boolean
---@return boolean # whether the game wants it
function Subscriptions:match_received(event, has_rejoined)
    -- After a rejoin the server does not filter by entity until the subscription is renewed.
    if REPLIES[event.ev] or not (self.is_widened or has_rejoined) then
        return true
    end
    local by_kind = self.is_widened and IS_VIEW_KIND[event.ev]
    return passes(self.accepted, event, by_kind) or passes(self.requested, event, by_kind)
end

---@return (string|string[])? # the event kinds that the next `hello` asks for
function Subscriptions:hello_events()
    return self:widen({events = self.events}).events
end

---A `hello` can carry only the event kinds. This returns a `subscribe` for the entities and the
---position rate, or nil if neither is set.
---@return tripline.Command?
function Subscriptions:renew_command()
    return (self.entities or self.positions) and
        self:widen({op = "subscribe", entities = self.entities, positions = self.positions})
end

return Subscriptions
