-- The visits, focuses and holds that the game has heard begin, and not end.

---@alias tripline.Fact tripline.Enter|tripline.Focus|tripline.Hold

---@class tripline.Facts
---@field own tripline.Fact[] the player's, oldest first
---@field private known table<string, table<string, table<string, tripline.Fact>>>
---@field private count integer
---@field private limit integer of those of others, whose ends may never be heard
local Facts = {}
Facts.__index = Facts

local ENDED_BY = {exit = "enter", empty = "enter", unfocus = "focus", hold_end = "hold",
                  interact = "hold"}
local ENDINGS = {enter = "exit", focus = "unfocus", hold = "hold_end"}

---@param limit integer
---@return tripline.Facts
function Facts.new(limit)
    return setmetatable({own = {}, known = {enter = {}, focus = {}, hold = {}}, count = 0,
                         limit = limit}, Facts)
end

---@param event table
---@return string subject, string party
local function key_of(event)
    return event.trigger or event.target, event.interactor or event.object
end

---Only what lasts, and in a table that the game cannot change.
---@param kind string
---@param event table
---@return table
local function fact_of(kind, event)
    return {ev = kind, trigger = event.trigger, id = event.id, object = event.object,
            target = event.target, interactor = event.interactor,
            interactor_id = event.interactor_id, index = event.index, prompt = event.prompt,
            hold = event.hold}
end

---@private
---@param kind string
---@param subject? string
---@param party? string nil for all
function Facts:forget(kind, subject, party)
    local parties = self.known[kind][subject] or {}
    for name, fact in pairs(party and {[party] = parties[party]} or parties) do
        parties[name], self.count = nil, self.count - 1
        for i = #self.own, 1, -1 do
            if self.own[i] == fact then
                table.remove(self.own, i)
            end
        end
    end
    if subject and not next(parties) then
        self.known[kind][subject] = nil
    end
end

---No snapshot tells whether another's hold goes on, but one's own ends with the link.
---@private
---@param fact tripline.Fact
---@param player? string
function Facts:begin(fact, player)
    local subject, party = key_of(fact)
    local is_own = fact.object == player
    if not subject or not party or
        (not is_own and (fact.ev == "hold" or self.count >= self.limit)) then
        return
    end
    self:forget(fact.ev, subject, party)
    local subjects = self.known[fact.ev]
    subjects[subject] = subjects[subject] or {}
    subjects[subject][party], self.count = fact, self.count + 1
    if is_own then
        table.insert(self.own, fact)
    end
end

---@param snapshot tripline.Snapshot
---@param player? string
---@return tripline.Facts
function Facts:replaced_by(snapshot, player)
    local facts = Facts.new(self.limit)
    for i, row in ipairs(snapshot.inside or {}) do
        local fact = fact_of("enter", row)
        fact.id = snapshot.inside_ids and snapshot.inside_ids[i] or -1
        facts:begin(fact, player)
    end
    for _, row in ipairs(snapshot.focused or {}) do
        facts:begin(fact_of("focus", row), player)
    end
    return facts
end

---@param event tripline.Event
---@param player? string
function Facts:learn(event, player)
    if ENDINGS[event.ev] then
        self:begin(fact_of(event.ev, event), player)
    elseif ENDED_BY[event.ev] then
        self:forget(ENDED_BY[event.ev], key_of(event))
    elseif event.ev == "disabled" and event.component == "trigger" then
        self:forget("enter", event.entity)
    end
end

---Holds come before focuses, and those before visits.
---@param a tripline.Fact
---@param b tripline.Fact
---@return boolean
local function is_inner(a, b)
    local a_subject, a_party = key_of(a)
    local b_subject, b_party = key_of(b)
    if a.ev ~= b.ev then
        return a.ev > b.ev
    end
    return a_subject > b_subject or (a_subject == b_subject and a_party > b_party)
end

---@private
---@param others tripline.Facts
---@return tripline.Fact[]
function Facts:without(others)
    local left = {}
    for kind, subjects in pairs(self.known) do
        for subject, parties in pairs(subjects) do
            local theirs = others.known[kind][subject] or {}
            for party, fact in pairs(parties) do
                left[#left + 1] = not theirs[party] and fact or nil
            end
        end
    end
    table.sort(left, is_inner)
    return left
end

---@param kind string
---@param fact tripline.Fact
---@param reason? string
---@return tripline.Event
local function made_up(kind, fact, reason)
    local event = fact_of(kind, fact)
    if fact.ev == "enter" then
        event.at, event.pos, event.velocity = 0, {0, 0, 0}, {0, 0, 0}
    end
    if reason then
        event.reason, event.prompt, event.hold = fact.ev ~= "hold" and reason or nil, nil, nil
    end
    return event
end

---The events that lead from these facts to the others.
---@param others tripline.Facts
---@param reason string
---@return tripline.Event[]
function Facts:amends(others, reason)
    local events = {}
    for _, fact in ipairs(self:without(others)) do
        table.insert(events, made_up(ENDINGS[fact.ev], fact, reason))
    end
    for _, fact in ipairs(others:without(self)) do
        table.insert(events, made_up(fact.ev, fact))
    end
    return events
end

---The ends of the player's own.
---@return tripline.Event[]
function Facts:parting()
    local own, events = {unpack(self.own)}, {}
    table.sort(own, is_inner)
    for i, fact in ipairs(own) do
        events[i] = made_up(ENDINGS[fact.ev], fact, "disconnected")
    end
    return events
end

return Facts
