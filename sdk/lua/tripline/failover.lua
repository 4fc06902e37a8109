-- Chooses which node to connect to next, and how long to wait. A round tries each known node once,
-- in random order to spread clients out, and a pause separates the rounds.
local now = require("love.timer").getTime

local MAX_REDIRECTS = 8 -- in a row
local MIN_CONNECT_TIMEOUT = 1 -- seconds, in which ENet sends its connect packet twice
local MIN_PAUSE, MAX_PAUSE = 0.25, 8
local MIN_SESSION = 1 -- seconds; a shorter session does not reset the round, to stop busy loops
local REFUSALS = {full = true, shutdown = true, storage = true, malformed = true}

---@class tripline.FailoverRound
---@field tried table<string, true>
---@field redirects_in_a_row integer
---@field redirected? boolean
---@field refused? boolean
---@field got_no_answer? boolean

---@class tripline.Failover
---@field node string the node to connect to
---@field worth_retrying? boolean the last round failed for a reason that may be temporary
---@field private nodes tripline.NodeList
---@field private round tripline.FailoverRound
---@field private silent_nodes table<string, true> these did not answer, so they are tried last
---@field private failed_rounds integer each one doubles the connect timeout
---@field private round_trip number to the last node that answered
local Failover = {}
Failover.__index = Failover
Failover.REDIRECT_LOOP_MESSAGE =
    MAX_REDIRECTS .. " redirects in a row have led to no node that has the room"

---This avoids math.random, whose state belongs to the game and may be unseeded.
---@return number # from 0 to below 1
local function random_fraction()
    return now() * 1e4 % 1
end

---@return tripline.FailoverRound
local function new_round()
    return {tried = {}, redirects_in_a_row = 0}
end

---@param code string
---@return boolean
function Failover.is_unreachable(code)
    return code == "timeout" or code == "network"
end

---@param code string
---@return boolean # whether an attempt that failed with this code could succeed on another node
function Failover.is_node_failure(code)
    return Failover.is_unreachable(code) or code == "redirect" or REFUSALS[code] ~= nil
end

---Exponential back-off. Up to 50% of jitter spreads out clients that were dropped together.
---@param pause_count integer the number of pauses before this one
---@return number seconds
function Failover:begin_pause(pause_count)
    self.round.redirects_in_a_row = 0
    return math.min(MIN_PAUSE * 2 ^ pause_count, MAX_PAUSE) * (1 - random_fraction() / 2)
end

---@param nodes tripline.NodeList
---@return tripline.Failover
function Failover.new(nodes)
    local failover = setmetatable({nodes = nodes, round = new_round(), silent_nodes = {},
                                   failed_rounds = 0, round_trip = 0}, Failover)
    failover:choose_untried()
    return failover
end

---Picks a random node that this round has not tried, and prefers those that were not silent.
---@private
---@return boolean # false if all have been tried
function Failover:choose_untried()
    local preferred, silent, silent_nodes = {}, {}, {}
    for _, node in ipairs(self.nodes.all) do
        silent_nodes[node] = self.silent_nodes[node]
        if not self.round.tried[node] then
            table.insert(silent_nodes[node] and silent or preferred, node)
        end
    end
    local candidates = #preferred > 0 and preferred or silent
    self.node = candidates[1 + math.floor(random_fraction() * #candidates)] or self.node
    self.silent_nodes = silent_nodes
    return #candidates > 0
end

---Sets `node` to the next one to try.
---@param code string
---@return boolean # false if the round is over, so the caller must pause first
function Failover:next_node(code)
    local round = self.round
    round.tried[self.node], round.redirects_in_a_row = true, 0
    round.got_no_answer = round.got_no_answer or code == "timeout" or code == "redirect"
    round.refused = round.refused or REFUSALS[code]
    if Failover.is_unreachable(code) then
        self.silent_nodes[self.node] = true
    end
    if self:choose_untried() then
        return true
    end
    -- Timeouts are worth a retry: a dead room owner is soon replaced, and a slow network needs a
    -- longer timeout. A refusal is final, unless some node also sent a redirect.
    self.worth_retrying = round.got_no_answer and (round.redirected or not round.refused)
    self.failed_rounds = self.failed_rounds + (self.worth_retrying and 1 or 0)
    self.round = new_round()
    self:choose_untried()
    return false
end

---@param address string the node that a redirect names
---@return boolean # false if the round is over, so the caller must pause first
function Failover:redirect(address)
    local round = self.round
    round.tried[self.node], round.redirected = true, true
    self.node, round.redirects_in_a_row = address, round.redirects_in_a_row + 1
    if round.redirects_in_a_row < MAX_REDIRECTS then
        return true
    end
    self.worth_retrying, self.round = true, new_round()
    return false
end

---@return boolean
function Failover:is_following_redirect()
    return self.round.redirects_in_a_row > 0
end

---@param round_trip number seconds
function Failover:on_connect(round_trip)
    self.silent_nodes[self.node], self.round_trip = nil, round_trip
end

---Call this when a connection that had a `welcome` has ended.
---@param seconds number
function Failover:on_session_end(seconds)
    self.failed_rounds, self.round = 0, seconds >= MIN_SESSION and new_round() or self.round
end

---@param timeout number
---@return number # the seconds to wait for a node to accept the connection
function Failover:connect_timeout(timeout)
    local wait = MIN_CONNECT_TIMEOUT * 2 ^ self.failed_rounds + 4 * self.round_trip
    return self.nodes:is_cluster() and math.min(wait, timeout) or timeout
end

return Failover
