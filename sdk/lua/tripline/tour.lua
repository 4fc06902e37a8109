-- Which node to try next. A round tries each known node once, without a pause.
local now = require("love.timer").getTime

local MOST_REDIRECTS = 8 -- in a row
local LEAST_PATIENCE = 1 -- seconds, in which ENet calls twice
local SHORTEST_PAUSE, LONGEST_PAUSE = 0.25, 8
local REAL_STAY = 1 -- nodes that welcome only to send away must not keep a client running
local REFUSALS = {full = true, shutdown = true, storage = true, malformed = true}

---@class tripline.Round
---@field tried table<string, true>
---@field redirects_in_a_row integer
---@field redirected? boolean
---@field refused? boolean
---@field unanswered? boolean

---@class tripline.Tour
---@field at string the node to call
---@field hopeful? boolean the last round ended in a way that may soon pass
---@field private nodes tripline.Nodes
---@field private round tripline.Round
---@field private suspects table<string, true> silent when last called, so tried last
---@field private vain_rounds integer each doubles the wait for an answer
---@field private round_trip number to the last node that answered
local Tour = {}
Tour.__index = Tour
Tour.LOOP = MOST_REDIRECTS .. " redirects in a row have led to no node that has the room"

---math.random is the game's, and unseeded.
---@return number # from 0 to below 1
local function chance()
    return now() * 1e4 % 1
end

---@return tripline.Round
local function new_round()
    return {tried = {}, redirects_in_a_row = 0}
end

---@param code string
---@return boolean
function Tour.is_silence(code)
    return code == "timeout" or code == "network"
end

---@param code string
---@return boolean # whether a try that failed so could succeed on another node
function Tour.is_fault_of_node(code)
    return Tour.is_silence(code) or code == "redirect" or REFUSALS[code] ~= nil
end

---Between half of the step and all of it, so that a crowd which was cut off together spreads.
---@param pauses integer in a row, before this one
---@return number seconds
function Tour:begin_pause(pauses)
    self.round.redirects_in_a_row = 0
    return math.min(SHORTEST_PAUSE * 2 ^ pauses, LONGEST_PAUSE) * (1 - chance() / 2)
end

---@param nodes tripline.Nodes
---@return tripline.Tour
function Tour.new(nodes)
    local tour = setmetatable({nodes = nodes, round = new_round(), suspects = {}, vain_rounds = 0,
                               round_trip = 0}, Tour)
    tour:choose()
    return tour
end

---At random, which spreads a crowd over the nodes.
---@private
---@return boolean # false if all have been tried
function Tour:choose()
    local trusted, suspected, suspects = {}, {}, {}
    for _, node in ipairs(self.nodes.all) do
        suspects[node] = self.suspects[node]
        if not self.round.tried[node] then
            table.insert(suspects[node] and suspected or trusted, node)
        end
    end
    local choice = #trusted > 0 and trusted or suspected
    self.at, self.suspects = choice[1 + math.floor(chance() * #choice)] or self.at, suspects
    return #choice > 0
end

---Chooses `at`.
---@param fault string
---@return boolean # false if the round is over, and a pause is due before the call
function Tour:move_on(fault)
    local round = self.round
    round.tried[self.at], round.redirects_in_a_row = true, 0
    round.unanswered = round.unanswered or fault == "timeout" or fault == "redirect"
    round.refused = round.refused or REFUSALS[fault]
    self.suspects[self.at] = self.suspects[self.at] or Tour.is_silence(fault) or nil
    if self:choose() then
        return true
    end
    -- A dead owner is soon replaced, and a slow network needs more patience. A refusal stands.
    self.hopeful = round.unanswered and (round.redirected or not round.refused)
    self.vain_rounds, self.round = self.vain_rounds + (self.hopeful and 1 or 0), new_round()
    self:choose()
    return false
end

---@param named string by a redirect
---@return boolean # as of `move_on`
function Tour:follow(named)
    local round = self.round
    round.tried[self.at], round.redirected = true, true
    self.at, round.redirects_in_a_row = named, round.redirects_in_a_row + 1
    if round.redirects_in_a_row < MOST_REDIRECTS then
        return true
    end
    self.hopeful, self.round = true, new_round()
    return false
end

---@return boolean
function Tour:is_following()
    return self.round.redirects_in_a_row > 0
end

---@param round_trip number seconds
function Tour:note_answer(round_trip)
    self.suspects[self.at], self.round_trip = nil, round_trip
end

---A link that had a welcome has ended.
---@param seconds number
function Tour:note_stay(seconds)
    self.vain_rounds, self.round = 0, seconds >= REAL_STAY and new_round() or self.round
end

---@param timeout number
---@return number # the seconds for which a call may ring
function Tour:patience(timeout)
    local patience = LEAST_PATIENCE * 2 ^ self.vain_rounds + 4 * self.round_trip
    return self.nodes:are_cluster() and math.min(patience, timeout) or timeout
end

return Tour
