-- A stay in a room across its links: making one, losing it, and trying again.
local here = (...):match("^(.*%.)")
local codes, Link = require(here .. "codes"), require(here .. "link")
local Motion, Outbox = require(here .. "motion"), require(here .. "outbox")
local Wishes, wire = require(here .. "wishes"), require(here .. "wire")
local now = require("love.timer").getTime

local VERSION, GOODBYE = 1, 1
local SHORTEST_PAUSE, LONGEST_PAUSE = 0.25, 8
local LASTING_LINK = 10 -- seconds; one that fails sooner does not start the back-off afresh
local FINAL = {replaced = true, version = true, forbidden = true, bad_value = true, limit = true,
               unknown = true}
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
---@field private tries integer
---@field private next_try number
---@field private lost_at number
local Session = {}
Session.__index = Session

---@param options tripline.Options
---@return tripline.Session
function Session.new(options)
    return setmetatable({options = options, state = "joining", bookmark = {}, made = {}, tries = 0,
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
    return {code = code, message = ("%s: %s"):format(self.options.address, what)}
end

---@private
---@param failure tripline.Failure
function Session:recover(failure)
    if self.state == "joining" or self.options.reconnect <= 0 or
        not WORTH_ANOTHER_TRY[failure.code] then
        return self:finish(failure)
    end
    if self.state == "joined" then
        self.state, self.lost_at = "reconnecting", now()
        self.tries = now() - self.link.born < LASTING_LINK and self.tries or 0
        self:make_up({ev = "error", code = "network", message = failure.message})
        self:fail_calls(false)
    end
    if failure.code == "unauthorized" then
        self.bookmark.resume = nil
    end
    self:hang_up(0)
    -- A crowd that was cut off together spreads out. math.random is the game's, and unseeded.
    local chance = now() * 1e4 % 1
    local pause = math.min(SHORTEST_PAUSE * 2 ^ self.tries, LONGEST_PAUSE) * (1 - chance / 2)
    self.failure, self.tries, self.next_try = failure, self.tries + 1, now() + pause
end

function Session:dial()
    local options, bookmark, motion = self.options, self.bookmark, self.motion
    local is_backend = bookmark.incarnation and not bookmark.entity
    local hello = wire.pack({
        op = "hello", version = VERSION, role = options.role, name = options.name,
        room = options.room, prefab = options.prefab, token = options.token, pos = motion.pos,
        yaw = motion.yaw or options.yaw, events = self.wishes.events, resume = bookmark.resume,
        after = is_backend and bookmark.seq or nil,
        incarnation = is_backend and bookmark.incarnation or nil})
    motion.unsettled = false
    local link, cause = Link.dial(options.address, assert(hello), options.timeout)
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
    if self.state == "leaving" then
        self:finish()
    elseif refusal and (not joined or refusal.code == marked or refusal.code == "replaced") then
        self:recover(refusal)
    elseif marked then
        self:recover(self:blame(marked, "the server hung up"))
    elseif joined then
        self:recover(self:blame("network", "the connection was lost"))
    else
        self:recover(self:blame("timeout", "no server answered in time"))
    end
end

---A try that a server has answered may run past `reconnect`.
---@private
---@return boolean acted
function Session:mind_the_time()
    local link, options = self.link, self.options
    local is_in = self.state == "joined" or self.state == "leaving"
    if self.state == "reconnecting" and not (link and link.answered) and
        now() - self.lost_at > options.reconnect then
        self:finish(self.failure)
    elseif link and (is_in and link:silence() or now() - link.born) > options.timeout then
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
---game, unless it has jumped meanwhile.
---@param welcome tripline.Welcome
function Session:settle_in(welcome)
    local motion, link = self.motion, assert(self.link)
    local returned = self.state == "reconnecting"
    self.state, self.failure = "joined", nil
    self.bookmark = {entity = welcome.entity, resume = welcome.resume, seq = welcome.seq,
                     incarnation = welcome.incarnation}
    if welcome.resumed and welcome.pos and not (returned and welcome.epoch == motion.epoch) then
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
