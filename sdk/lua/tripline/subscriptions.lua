-- Remembers what the game has subscribed to, because a server forgets that with the connection. It
-- also filters the events that the server has not filtered.

local ENTITY_FIELDS = {"entity", "object", "collider", "trigger", "controller", "interactor",
                       "target"}
local REPLIES = {ok = true, result = true, pong = true, denied = true, error = true, welcome = true,
                 snapshot = true}

---@class tripline.Subscriptions
---@field events? string[]
---@field private entities? string[]
---@field private positions? number
---@field private kinds? table<string, true>
---@field private names? table<string, true>
local Subscriptions = {}
Subscriptions.__index = Subscriptions

---@return tripline.Subscriptions
function Subscriptions.new()
    return setmetatable({}, Subscriptions)
end

---A reply arrives whatever the game has subscribed to.
---@param event tripline.Event
---@return boolean
function Subscriptions.is_reply(event)
    return REPLIES[event.ev] == true
end

---@param words string|string[]
---@return string[], table<string, true>
local function list_and_set(words)
    local list, set = type(words) == "table" and words or {words}, {}
    for _, word in ipairs(list) do
        set[word] = true
    end
    return list, set
end

---@param subscribe table a `subscribe` command that the server has accepted
function Subscriptions:record(subscribe)
    if subscribe.events then
        self.events, self.kinds = list_and_set(subscribe.events)
    end
    if subscribe.entities then
        self.entities, self.names = list_and_set(subscribe.entities)
    end
    self.positions = subscribe.positions or self.positions
end

---@param event tripline.Event
---@return boolean
function Subscriptions:match_entities(event)
    if not self.names or not next(self.names) then
        return true
    end
    for _, field in ipairs(ENTITY_FIELDS) do
        if self.names[event[field]] then
            return true
        end
    end
    return false
end

---@param event tripline.Event
---@return boolean
function Subscriptions:match(event)
    return (not self.kinds or self.kinds[event.ev] == true) and self:match_entities(event)
end

---A `hello` can carry only the event kinds. This returns a `subscribe` for the entities and the
---position rate, or nil if neither is set.
---@return tripline.Command?
function Subscriptions:renew_command()
    return (self.entities or self.positions) and
        {op = "subscribe", entities = self.entities, positions = self.positions}
end

return Subscriptions
