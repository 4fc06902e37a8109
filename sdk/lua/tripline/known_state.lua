-- The overlaps, focuses and holds that the game has seen begin and has not yet seen end. They
-- answer the game's queries, and yield the synthetic events after a reconnect.

---@alias tripline.KnownEntry tripline.Enter|tripline.Focus|tripline.Hold

---@class tripline.KnownState
---@field private entries table<string, table<string, table<string, tripline.KnownEntry>>>
---@field private by_object table<string, tripline.KnownEntry[]> the same entries, oldest first
---@field private count integer
---@field private limit integer once `count` reaches this, only the player's entries are added
local KnownState = {}
KnownState.__index = KnownState

local ENDED_BY = {exit = "enter", empty = "enter", unfocus = "focus", hold_end = "hold",
                  interact = "hold"}
local ENDINGS = {enter = "exit", focus = "unfocus", hold = "hold_end"}

---@param limit integer
---@return tripline.KnownState
function KnownState.new(limit)
    return setmetatable({by_object = {}, entries = {enter = {}, focus = {}, hold = {}},
                         count = 0, limit = limit}, KnownState)
end

---@param event table
---@return string target, string actor
local function key_of(event)
    return event.trigger or event.target, event.interactor or event.object
end

---Copies the fields that stay true, so that the game cannot change them through the event.
---@param kind string
---@param event table
---@return table
local function entry_of(kind, event)
    return {ev = kind, trigger = event.trigger, id = event.id, object = event.object,
            target = event.target, interactor = event.interactor,
            interactor_id = event.interactor_id, index = event.index, prompt = event.prompt,
            hold = event.hold}
end

---@private
---@param kind string
---@param target? string
---@param actor? string nil removes the target's entries for all actors
function KnownState:remove(kind, target, actor)
    local actors = self.entries[kind][target] or {}
    for name, entry in pairs(actor and {[actor] = actors[actor]} or actors) do
        actors[name], self.count = nil, self.count - 1
        local of_object = self.by_object[entry.object]
        for i = #of_object, 1, -1 do
            if of_object[i] == entry then
                table.remove(of_object, i)
                break
            end
        end
        self.by_object[entry.object] = of_object[1] and of_object
    end
    if target and not next(actors) then
        self.entries[kind][target] = nil
    end
end

---Other objects' holds are not tracked, because no snapshot says whether they still go on. The
---player's own hold is known to end with its connection.
---@private
---@param entry tripline.KnownEntry
---@param player? string
function KnownState:add(entry, player)
    local target, actor = key_of(entry)
    local is_own = entry.object == player
    if not target or not entry.object or
        (not is_own and (entry.ev == "hold" or self.count >= self.limit)) then
        return
    end
    self:remove(entry.ev, target, actor)
    local targets = self.entries[entry.ev]
    targets[target] = targets[target] or {}
    targets[target][actor], self.count = entry, self.count + 1
    self.by_object[entry.object] = self:entries_of(entry.object)
    table.insert(self.by_object[entry.object], entry)
end

---@param object? string
---@return tripline.KnownEntry[] # oldest first
function KnownState:entries_of(object)
    return self.by_object[object] or {}
end

---@private
---@param event tripline.Snapshot|tripline.Appeared
---@param player? string
function KnownState:add_rows(event, player)
    for i, row in ipairs(event.inside or {}) do
        local entry = entry_of("enter", row)
        entry.id = event.inside_ids and event.inside_ids[i] or -1
        self:add(entry, player)
    end
    for _, row in ipairs(event.focused or {}) do
        self:add(entry_of("focus", row), player)
    end
end

---@param snapshot tripline.Snapshot
---@param player? string
---@return tripline.KnownState
function KnownState:from_snapshot(snapshot, player)
    local state = KnownState.new(self.limit)
    state:add_rows(snapshot, player)
    return state
end

---@param event tripline.Event
---@param player? string
function KnownState:apply(event, player)
    if ENDINGS[event.ev] then
        self:add(entry_of(event.ev, event), player)
    elseif ENDED_BY[event.ev] then
        self:remove(ENDED_BY[event.ev], key_of(event))
    elseif event.ev == "disabled" and event.component == "trigger" then
        self:remove("enter", event.entity)
    elseif event.ev == "appeared" then
        self:add_rows(event, player)
    elseif event.ev == "disappeared" then
        local entries = self:entries_of(event.entity)
        for i = #entries, 1, -1 do
            self:remove(entries[i].ev, key_of(entries[i]))
        end
    end
end

---Sorts holds before focuses, and focuses before overlaps.
---@param a tripline.KnownEntry
---@param b tripline.KnownEntry
---@return boolean
local function ends_before(a, b)
    local a_target, a_actor = key_of(a)
    local b_target, b_actor = key_of(b)
    if a.ev ~= b.ev then
        return a.ev > b.ev
    end
    return a_target > b_target or (a_target == b_target and a_actor > b_actor)
end

---@private
---@param others tripline.KnownState
---@return tripline.KnownEntry[]
function KnownState:subtract(others)
    local missing = {}
    for kind, targets in pairs(self.entries) do
        for target, actors in pairs(targets) do
            local other_actors = others.entries[kind][target] or {}
            for actor, entry in pairs(actors) do
                missing[#missing + 1] = not other_actors[actor] and entry or nil
            end
        end
    end
    table.sort(missing, ends_before)
    return missing
end

---@param kind string
---@param entry tripline.KnownEntry
---@param reason? string
---@return tripline.Event
local function synthesize(kind, entry, reason)
    local event = entry_of(kind, entry)
    if entry.ev == "enter" then
        event.at, event.pos, event.velocity = 0, {0, 0, 0}, {0, 0, 0}
    end
    if reason then
        event.reason, event.prompt, event.hold = entry.ev ~= "hold" and reason or nil, nil, nil
    end
    return event
end

---Returns the synthetic events that lead from this state to `others`.
---@param others tripline.KnownState
---@param reason string
---@return tripline.Event[] ends, tripline.Event[] begins
function KnownState:reconcile(others, reason)
    local ends, begins = {}, {}
    for _, entry in ipairs(self:subtract(others)) do
        table.insert(ends, synthesize(ENDINGS[entry.ev], entry, reason))
    end
    for _, entry in ipairs(others:subtract(self)) do
        table.insert(begins, synthesize(entry.ev, entry))
    end
    return ends, begins
end

---Returns a synthetic end event for each entry of one object.
---@param object? string
---@return tripline.Event[]
function KnownState:end_object(object)
    local sorted, events = {unpack(self:entries_of(object))}, {}
    table.sort(sorted, ends_before)
    for i, entry in ipairs(sorted) do
        events[i] = synthesize(ENDINGS[entry.ev], entry, "disconnected")
    end
    return events
end

return KnownState
