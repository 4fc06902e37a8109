-- The objects that a player or an observer sees, by name. It follows the table under "Views" in
-- docs/protocol.md, apart from the visits and focuses, which known_state.lua keeps.

local MAX_BYTES = 256 * 2 ^ 20
local OWN_RESERVE_BYTES = 16 * 2 ^ 20 -- beyond MAX_BYTES, so others cannot crowd the player out
local BYTES_PER_VALUE = 32
local EVENT_FIELDS = {ev = true, tick = true, seq = true, vars = true, disabled = true, used = true,
                      child_vars = true, children = true, inside = true, inside_ids = true,
                      focused = true}

---@class tripline.VisibleObject
---@field entity string
---@field prefab? string
---@field parent? string
---@field pos? tripline.Vec3 in world space; nil if the object is nowhere
---@field rot number[] as last described: `moved` and `teleported` carry only `yaw`
---@field yaw number degrees
---@field tags string[]
---@field vars table<string, tripline.Scalar>
---@field enabled boolean
---@field used boolean its interactable is used up
---@field description tripline.Appearance the last one, with the shape's keys, such as `radius`
---@field package pose_tick integer
---@field package size integer the bytes that it counts for in the view's limit

---@class tripline.View
---@field objects table<string, tripline.VisibleObject>
---@field private used table<string, true> names out of view too: `configured` may bring them in
---@field private size integer
---@field package player? string
local View = {}
View.__index = View

---@return tripline.View
function View.new()
    return setmetatable({objects = {}, used = {}, size = 0}, View)
end

---The game may change the tables of an event, so the view keeps copies.
---@param source? table
---@param skipped? table<string, true>
---@return table
local function copy(source, skipped)
    local result = {}
    for key, value in pairs(source or {}) do
        if not (skipped and skipped[key]) then
            result[key] = type(value) == "table" and copy(value) or value
        end
    end
    return result
end

---`moved` is unreliable, so it may overtake or trail the other events.
---@param object tripline.VisibleObject
---@param pose {pos?: tripline.Vec3, yaw?: number}
---@param tick integer
local function place(object, pose, tick)
    if tick >= object.pose_tick then
        local pos = pose.pos
        object.pos = pos and {pos[1], pos[2], pos[3]}
        object.yaw, object.pose_tick = pose.yaw or 0, tick
    end
end

---@param value any
---@return integer bytes
local function estimate_size(value)
    local size = BYTES_PER_VALUE + (type(value) == "string" and #value or 0)
    if type(value) == "table" then
        for key, item in pairs(value) do
            size = size + (type(key) == "string" and #key or 0) + estimate_size(item)
        end
    end
    return size
end

---@package
---@param name string
---@param used boolean
function View:set_used(name, used)
    local object = self.objects[name]
    if object then
        object.used = used
    end
    if used ~= (self.used[name] or false) and (object or not used or self.size <= MAX_BYTES) then
        self.used[name] = used or nil
        self.size = self.size + (used and 1 or -1) * estimate_size(name)
    end
end

---@package
---@param name string
function View:remove(name)
    self:set_used(name, false)
    if self.objects[name] then
        self.objects[name], self.size = nil, self.size - self.objects[name].size
    end
end

---An object that no longer fits is dropped whole, so that the view never has a part out of date.
---@package
---@param object tripline.VisibleObject
function View:measure(object)
    local size = estimate_size({object.description, object.tags, object.vars})
    self.size, object.size = self.size + size - object.size, size
    if self.size > MAX_BYTES + (object.entity == self.player and OWN_RESERVE_BYTES or 0) then
        self:remove(object.entity)
    end
end

---@package
---@param row tripline.Appearance|tripline.Appeared
---@param tick integer
function View:add(row, tick)
    local object = self.objects[row.entity] or {entity = row.entity, pose_tick = 0, size = 0}
    object.description = copy(row, EVENT_FIELDS)
    object.prefab, object.parent = row.prefab, row.parent
    object.rot = object.description.rot or {0, 0, 0, 1}
    object.tags, object.vars = copy(row.tags), copy(row.vars)
    object.enabled, object.used = true, self.used[row.entity] or false
    place(object, row, tick)
    self.objects[row.entity] = object
    self:measure(object)
end

---Empties `objects` in place, because the game may have kept that table.
function View:clear()
    for name in pairs(self.objects) do
        self.objects[name] = nil
    end
    self.used, self.size = {}, 0
end

---@package
---@param vars? table<string, table> by entity
---@param event {disabled?: tripline.Outage[], used?: string[]}
function View:set_state(vars, event)
    local objects = self.objects
    for name, its_vars in pairs(vars or {}) do
        if objects[name] then
            objects[name].vars = copy(its_vars)
            self:measure(objects[name])
        end
    end
    for _, row in ipairs(event.disabled or {}) do
        if objects[row.entity] and not row.component then
            objects[row.entity].enabled = false
        end
    end
    for _, name in ipairs(event.used or {}) do
        self:set_used(name, true)
    end
end

---@type table<string, fun(view: tripline.View, event: table)>
local on_view = {}

function on_view.snapshot(view, snapshot)
    view:clear()
    for _, row in ipairs(snapshot.entities or {}) do
        view:add(row, snapshot.tick)
    end
    view:set_state(snapshot.vars, snapshot)
end

function on_view.appeared(view, event)
    view:remove(event.entity)
    view:add(event, event.tick)
    for _, row in ipairs(event.children or {}) do
        view:remove(row.entity)
        view:add(row, event.tick)
    end
    view:set_state(event.child_vars, event)
end

function on_view.configured(view, event)
    view:add(event, event.tick)
    view:set_state(nil, event)
end

function on_view.disappeared(view, event)
    view:remove(event.entity)
    for _, name in ipairs(event.children or {}) do
        view:remove(name)
    end
end

function on_view.used(view, event)
    view:set_used(event.target, true)
end

function on_view.restarted(view, event)
    view:set_used(event.entity, false)
end

function on_view.interact(view, event)
    if event.used then
        view:set_used(event.target, true)
    end
end

---The reason holds only for its own object, because the target may be `once_per_object`.
function on_view.unfocus(view, event)
    if event.reason == "used" and event.object == view.player and event.target then
        view:set_used(event.target, true)
    end
end

on_view.spawned, on_view.despawned = on_view.appeared, on_view.disappeared
on_view.denied = on_view.unfocus

---@type table<string, fun(object: tripline.VisibleObject, event: table)>
local on_object = {}

function on_object.changed(object, event)
    object.vars[event.var] = event.value
end

function on_object.tagged(object, event)
    for i = #object.tags, 1, -1 do
        if object.tags[i] == event.tag then
            table.remove(object.tags, i)
        end
    end
    if event.ev == "tagged" then
        table.insert(object.tags, event.tag)
    end
end

function on_object.enabled(object, event)
    if not event.component then
        object.enabled = event.ev == "enabled"
    end
end

on_object.untagged, on_object.disabled = on_object.tagged, on_object.enabled

---@param event tripline.Event
---@param player string
function View:apply(event, player)
    local object = self.objects[event.entity]
    self.player = player
    if on_view[event.ev] then
        on_view[event.ev](self, event)
    elseif object and (event.ev == "moved" or event.ev == "teleported") then
        place(object, event, event.tick)
    elseif object and on_object[event.ev] then
        on_object[event.ev](object, event)
        self:measure(object)
    end
end

---Returns the synthetic events for the objects that the snapshot lacks, and for the new ones.
---@param snapshot tripline.Snapshot
---@param player string
---@return tripline.Disappeared[], tripline.Appeared[]
function View:reconcile(snapshot, player)
    local others, gone, come, by_name = View.new(), {}, {}, {}
    others:apply(snapshot, player)
    for name in pairs(self.objects) do
        gone[#gone + 1] = not others.objects[name] and {ev = "disappeared", entity = name} or nil
    end
    table.sort(gone, function(a, b) return a.entity > b.entity end)
    for _, row in ipairs(snapshot.entities or {}) do
        local object = others.objects[row.entity]
        if object and not self.objects[row.entity] then
            local event = object.description
            event.ev, event.inside, event.focused = "appeared", {}, {}
            event.vars = next(object.vars) and object.vars
            event.used = object.used and {row.entity} or nil
            come[#come + 1], by_name[row.entity] = event, event
        end
    end
    for _, row in ipairs(snapshot.disabled or {}) do
        local event = by_name[row.entity]
        if event then
            event.disabled = event.disabled or {}
            table.insert(event.disabled, copy(row))
        end
    end
    return gone, come
end

return View
