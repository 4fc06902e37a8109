-- What the game has subscribed to, which a server forgets with the connection.

local NAMING = {"entity", "object", "collider", "trigger", "controller", "interactor", "target"}

---@class tripline.Wishes
---@field events? string[]
---@field private entities? string[]
---@field private positions? number
---@field private kinds? table<string, true>
---@field private names? table<string, true>
local Wishes = {}
Wishes.__index = Wishes

---@return tripline.Wishes
function Wishes.new()
    return setmetatable({}, Wishes)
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

---@param subscribe table one that the server has accepted
function Wishes:note(subscribe)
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
function Wishes:cover_names(event)
    if not self.names or not next(self.names) then
        return true
    end
    for _, field in ipairs(NAMING) do
        if self.names[event[field]] then
            return true
        end
    end
    return false
end

---@param event tripline.Event
---@return boolean
function Wishes:cover(event)
    return (not self.kinds or self.kinds[event.ev] == true) and self:cover_names(event)
end

---A hello takes the kinds. This is for the rest, if there is any.
---@return tripline.Command?
function Wishes:renewal()
    return (self.entities or self.positions) and
        {op = "subscribe", entities = self.entities, positions = self.positions}
end

return Wishes
