-- A stay in a room across its links: making one, losing it, and trying again.
local here = (...):match("^(.*%.)")
local codes, Link = require(here .. "codes"), require(here .. "link")
local Motion, Outbox = require(here .. "motion"), require(here .. "outbox")
local Tour = require(here .. "tour")
local Wishes, wire = require(here .. "wishes"), require(here .. "wire")
local now = require("love.timer").getTime

local VERSION, GOODBYE = 1, 1
local LASTING_LINK = 10 -- seconds; one that fails sooner does not start the back-off afresh
local FINAL = {replaced = true, deleted = true, version = true, forbidden = true, bad_value = true,
               limit = true, unknown = true}
local WORTH_ANOTHER_TRY = {}
for _, code in ipairs(codes) do
    WORTH_ANOTHER_TRY[code] = not FINAL[code]
end

---@alias tripline.State "joining"|"joined"|"reconnecting"|"leaving"|"closed"

---@class tripline.Failure
---@field code string
---@field message string

---@class tripline.Made an event that no server sent
---@field event tripline.Event
---@field callback? tripline.Callback who is to have it, if not the poll

---@class tripline.Session
---@field options tripline.Options
---@field state tripline.State
---@field failure? tripline.Failure
---@field ended? true there will be no other link
---@field link? tripline.Link
---@field bookmark {entity?: string, resume?: string, incarnation?: string, seq?: integer}
---@field motion tripline.Motion
---@field outbox tripline.Outbox
---@field wishes tripline.Wishes
---@field made tripline.Made[]
---@field private nodes tripline.Nodes
---@field private tour tripline.Tour
---@field private has_own_timeout boolean
---@field private was_redirected boolean
---@field private pass? string from a redirect; stands in for the token
---@field private pauses integer since the last link that lasted
---@field private next_try number
---@field private lost_at number or when the first join began
local Session = {}
Session.__index = Session

---@param options tripline.Options
---@param nodes tripline.Nodes
---@param has_own_timeout boolean
---@return tripline.Session
function Session.new(options, nodes, has_own_timeout)
    return setmetatable({options = options, state = "joining", bookmark = {}, made = {}, pauses = 0,
                         nodes = nodes, tour = Tour.new(nodes), has_own_timeout = has_own_timeout,
                         was_redirected = false, lost_at = now(),
                         motion = Motion.new(), outbox = Outbox.new(), wishes = Wishes.new()},
                        Session)
end

---@param event table
---@param callback? tripline.Callback
function Session:make_up(event, callback)
    table.insert(self.made, {event = event, callback = callback})
end

---@private
---@param for_good boolean
function Session:fail_calls(for_good)
    for _, letter in ipairs(self.outbox:lose(for_good)) do
        if letter.callback then
            self:make_up({ev = "error", code = "network", ref = letter.ref,
                          message = "the connection ended before the reply"}, letter.callback)
        end
    end
end

---@private
---@param mark integer
function Session:hang_up(mark)
    if self.link then
        self.link:hang_up(mark)
        self.link = nil
    end
end

---@param failure? tripline.Failure
function Session:finish(failure)
    self:hang_up(GOODBYE)
    self:fail_calls(true)
    self.state, self.failure, self.ended = "leaving", failure, true
end

function Session:leave()
    if self.state == "joined" then
        self.motion:settle(self.link)
        self.link:finish(GOODBYE)
        self.state = "leaving"
    elseif self.state == "joining" or self.state == "reconnecting" then
        self:finish()
    end
end

---@param code string
---@param what string
---@return tripline.Failure
function Session:blame(code, what)
    return {code = code, message = ("%s: %s"):format(self.tour.at, what)}
end

---@private
---@return boolean
function Session:is_in_cluster()
    return self.was_redirected or self.nodes:are_cluster()
end

---A key or a pass, which a node may refuse and yet let the client in without.
---@private
---@param code string
---@return boolean
function Session:has_stale_proof(code)
    return code == "unauthorized" and self.state ~= "joined" and self:is_in_cluster() and
        (self.pass or self.bookmark.resume) ~= nil
end

---@param code string of a refusal
---@return boolean # whether it does so without the game's help
function Session:gets_round(code)
    return self:has_stale_proof(code) or
        (self.state == "joining" and self.nodes:are_cluster() and Tour.is_fault_of_node(code))
end

---@private
---@param failure tripline.Failure
function Session:begin_to_reconnect(failure)
    local stay = now() - self.link.born
    self.state, self.lost_at, self.failure = "reconnecting", now(), failure
    self.pauses = stay < LASTING_LINK and self.pauses or 0
    self.tour:note_stay(stay)
    self:make_up({ev = "error", code = "network", message = failure.message})
    self:fail_calls(false)
end

---A first join fails promptly, unless a cluster is in motion.
---@private
---@param at_once boolean
function Session:try_again(at_once)
    if self.state == "joining" and not at_once and
        not (self:is_in_cluster() and self.tour.hopeful) then
        return self:finish(self.failure)
    end
    self:hang_up(0)
    self.next_try = now()
    if not at_once then
        self.next_try, self.pauses = now() + self.tour:begin_pause(self.pauses), self.pauses + 1
    end
end

---@private
---@param failure tripline.Failure
function Session:recover(failure)
    local code, joining = failure.code, self.state == "joining"
    local at_once, is_nodes_fault = self:has_stale_proof(code), Tour.is_fault_of_node(code)
    local may_go_on = joining and (at_once or is_nodes_fault) or
        (not joining and self.options.reconnect > 0)
    if not may_go_on or not WORTH_ANOTHER_TRY[code] then
        return self:finish(failure)
    elseif self.state == "joined" then
        self:begin_to_reconnect(failure)
    end
    if code == "unauthorized" then
        self.bookmark.resume, self.pass = nil, nil
    end
    -- What a node has said to a first join tells more than another's silence.
    self.failure = joining and Tour.is_silence(code) and self.failure or failure
    self:try_again(is_nodes_fault and self.tour:move_on(code) or at_once)
end

---@param redirect tripline.Redirect
function Session:follow(redirect)
    self.was_redirected = true
    self.pass = type(redirect.token) == "string" and redirect.token or self.pass
    if self.state == "leaving" then
        return self:finish()
    end
    local named = self.nodes:learn(redirect.address)
    if not named then
        return self:recover(self:blame("malformed", ("it redirects to %q, which is no node's " ..
            "HOST:PORT"):format(tostring(redirect.address or ""))))
    elseif self.state == "joined" then
        local failure = self:blame("redirect", "the room moves to " .. named)
        if self.options.reconnect <= 0 then
            return self:finish(failure)
        end
        self.bookmark.resume = nil -- its place stays behind
        self:begin_to_reconnect(failure)
    end
    local at_once = self.tour:follow(named)
    if not at_once then
        self.failure = self:blame("redirect", Tour.LOOP)
    end
    self:try_again(at_once)
end

function Session:dial()
    local options, bookmark, motion = self.options, self.bookmark, self.motion
    local is_backend = bookmark.incarnation and not bookmark.entity
    local hello = wire.pack({
        op = "hello", version = VERSION, role = options.role, name = options.name,
        room = options.room, prefab = options.prefab, token = self.pass or options.token,
        pos = motion.pos, yaw = motion.yaw or options.yaw, events = self.wishes.events,
        resume = bookmark.resume, after = is_backend and bookmark.seq or nil,
        incarnation = bookmark.incarnation})
    motion.unsettled = false
    local link, cause = Link.dial(self.tour.at, assert(hello), options.timeout)
    self.link = link
    if not link then
        self:recover(self:blame("network", cause))
    end
end

---A server that hangs up says why in an `error`, and marks the disconnect with its number. Either
---may be lost.
---@private
---@param mark integer
function Session:lose_link(mark)
    local refusal, joined = self.link.refusal, self.state == "joined"
    local marked = mark ~= 0 and (codes[mark] or "unknown")
    self.was_redirected = self.was_redirected or marked == "redirect"
    if self.state == "leaving" then
        self:finish()
    elseif refusal and (not joined or refusal.code == marked or refusal.code == "replaced" or
                        refusal.code == "deleted") then
        self:recover(refusal)
    elseif marked then
        self:recover(self:blame(marked, "the server hung up"))
    elseif joined then
        self:recover(self:blame("network", "the connection was lost"))
    else
        self:recover(self:blame("timeout", "no server answered in time"))
    end
end

---A try that a server has answered may run on, also to the node that it names.
---@private
---@return boolean
function Session:is_late()
    local spent = now() - self.lost_at
    if (self.link and self.link.answered) or self.tour:is_following() then
        return false
    end
    return (self.state == "reconnecting" and spent > self.options.reconnect) or
        (self.state == "joining" and spent > self.options.timeout and self.pauses > 0)
end

---@private
---@param link tripline.Link
---@return boolean
function Session:is_overdue(link)
    local timeout = self.options.timeout
    if self.state == "joined" or self.state == "leaving" then
        return link:silence() > timeout
    end
    return now() - link.born > (link.answered and timeout or self.tour:patience(timeout))
end

---@private
---@return boolean acted
function Session:mind_the_time()
    local link = self.link
    local is_watched = link and link.answered and self.nodes:are_cluster() and
        not self.has_own_timeout
    if self:is_late() then
        self:finish(self.failure)
    elseif is_watched and link:is_dead() then
        link:forget()
        self:lose_link(0)
    elseif link and self:is_overdue(link) then
        self:lose_link(0)
    elseif not link and now() >= self.next_try then
        self:dial()
    else
        return false
    end
    return true
end

---Does the network's work.
---@return tripline.Event[]? # nil if nothing has happened
function Session:serve()
    if self.state == "joined" then
        self.motion:update(self.link)
    end
    local happening = self.link and self.link:service()
    if not happening then
        return self:mind_the_time() and {} or nil
    elseif happening.type == "connect" then
        self.tour:note_answer(self.link:round_trip())
        return {}
    elseif happening.type == "disconnect" then
        self:lose_link(happening.data)
        return {}
    end
    local events = wire.events(happening.data)
    if not events then
        self:finish(self:blame("malformed", "a packet is not a list of events"))
    end
    return events or {}
end

---An entity that has waited for its player took no notice of the hello's position. It follows the
---game, unless it has jumped meanwhile. A new entity has a `pos` only if the room has put it where
---it remembers the player, and then the game must follow.
---@param welcome tripline.Welcome
function Session:settle_in(welcome)
    local motion, link = self.motion, assert(self.link)
    local returned = self.state == "reconnecting"
    self.state, self.failure, self.pass = "joined", nil, nil
    self.bookmark = {entity = welcome.entity, resume = welcome.resume, seq = welcome.seq,
                     incarnation = welcome.incarnation}
    if welcome.pos and not (welcome.resumed and returned and welcome.epoch == motion.epoch) then
        motion.unsettled = false
        self:make_up({ev = "teleported", reason = "teleport", entity = welcome.entity,
                      pos = welcome.pos, yaw = welcome.yaw or 0, epoch = welcome.epoch})
    else
        motion.epoch = welcome.epoch or 0
        motion.unsettled = motion.unsettled or (welcome.resumed == true and motion.pos ~= nil)
    end
    motion:settle(link)
    local renewal = self.wishes:renewal()
    if renewal then
        link:send(assert(wire.pack(renewal)), 0, "reliable")
    end
    self.outbox:post_all(link)
end

return Session
