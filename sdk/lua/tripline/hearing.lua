-- Handing events over. The client learns from each at the moment that its game does.
local here = (...):match("^(.*%.)")
local Facts, wire = require(here .. "facts"), require(here .. "wire")

local MOST_FACTS = {player = 2 ^ 16, observer = 2 ^ 16, backend = 2 ^ 22}

---@class tripline.Hearing
---@field facts tripline.Facts
---@field private session tripline.Session
---@field private inbox tripline.Event[]
---@field private next_news integer
---@field private next_made integer
---@field private tick integer
---@field private returned? boolean
---@field private gap_reason? string until the snapshot that ends a gap
local Hearing = {}
Hearing.__index = Hearing

---@param session tripline.Session
---@return tripline.Hearing
function Hearing.new(session)
    return setmetatable({session = session, facts = Facts.new(MOST_FACTS[session.options.role]),
                         inbox = {}, next_news = 1, next_made = 1, tick = 0}, Hearing)
end

---Moves get a new epoch only now, since all that the game has said so far was about the old place.
---@private
---@param event tripline.Event
function Hearing:learn(event)
    local session = self.session
    local player = session.bookmark.entity
    if event.seq then
        session.bookmark.seq = math.max(session.bookmark.seq or 0, event.seq)
    end
    if event.ev == "snapshot" then
        self.facts = self.facts:replaced_by(event, player)
    elseif event.ev == "teleported" and event.entity == player then
        session.motion:jump(event)
        session.motion.pos = session.options.role == "player" and session.motion.pos or nil
    else
        self.facts:learn(event, player)
    end
end

---@private
---@param events tripline.Event[]
function Hearing:make_up(events)
    for _, event in ipairs(events) do
        self.session:make_up(event)
    end
end

---@private
---@return tripline.Event? # if the game is to have it
function Hearing:take_made()
    local session = self.session
    local made = session.made[self.next_made]
    self.next_made = self.next_made + 1
    if self.next_made > #session.made then
        session.made, self.next_made = {}, 1
    end
    local event = made.event
    event.tick = self.tick
    if made.callback then
        made.callback(event)
        return nil
    end
    self:learn(event)
    return (event.ev == "error" or session.wishes:cover(event)) and event or nil
end

---@private
---@param welcome tripline.Welcome
function Hearing:take_welcome(welcome)
    local session = self.session
    self.returned = session.state == "reconnecting"
    if self.returned then
        local restarted = welcome.incarnation ~= session.bookmark.incarnation
        self.gap_reason = restarted and "restart" or "disconnected"
    end
    if self.returned or session.state == "joining" then
        session:settle_in(welcome)
    end
end

---@private
---@param letter tripline.Letter
---@param reply tripline.Event
---@return tripline.Event?
function Hearing:take_reply(letter, reply)
    if letter.op == "subscribe" and reply.ev == "ok" then
        self.session.wishes:note(wire.unpack(letter.bytes))
    end
    if letter.callback then
        letter.callback(reply)
        return nil
    end
    return (reply.ref ~= nil or reply.ev ~= "ok") and reply or nil
end

---@private
---@return tripline.Event?
function Hearing:take_news()
    local session, event = self.session, self.inbox[self.next_news]
    self.tick = event.tick or self.tick
    if event.ev == "snapshot" and self.gap_reason then
        local now = self.facts:replaced_by(event, session.bookmark.entity)
        self:make_up(self.facts:amends(now, self.gap_reason))
        self.gap_reason = nil
        return nil -- its turn comes after the amends
    end
    self.next_news = self.next_news + 1
    if event.ev == "redirect" then
        self.inbox = {} -- it is the link's last word
        return session:follow(event)
    end
    local letter = session.outbox:settle(event)
    if letter then
        return self:take_reply(letter, event)
    elseif event.ev == "welcome" then
        self:take_welcome(event)
        return event
    elseif event.ev == "error" then
        session.link.refusal = {code = event.code, message = event.message}
        if session:gets_round(event.code) then
            return nil
        end
    end
    self:learn(event)
    -- A server cannot narrow by entities until the subscription is renewed.
    local is_news = self.returned and event.seq and event.ev ~= "snapshot"
    return (not is_news or session.wishes:cover_names(event)) and event or nil
end

---No server will tell of the player's last exits, so those come before the end.
---@private
function Hearing:wind_up()
    self:make_up(self.facts:parting())
    if #self.facts.own == 0 then
        self.facts, self.inbox, self.session.state = Facts.new(0), {}, "closed"
    end
end

---@return tripline.Event?
function Hearing:poll()
    local session, event = self.session, nil
    while not event and session.state ~= "closed" do
        if session.made[self.next_made] then
            event = self:take_made()
        elseif session.ended then
            self:wind_up()
        elseif self.inbox[self.next_news] then
            event = self:take_news()
        else
            local events = session:serve()
            if not events then
                return nil
            end
            self.inbox, self.next_news = events, 1
        end
    end
    return event
end

return Hearing
