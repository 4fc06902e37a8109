-- The objects that a player or an observer sees, by name.

local MAX_OBJECTS = 2 ^ 16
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

---@class tripline.View
---@field objects table<string, tripline.VisibleObject>
---@field private count integer
local View = {}
View.__index = View

---@return tripline.View
function View.new()
    return setmetatable({objects = {}, count = 0}, View)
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

---@param object tripline.VisibleObject
---@param row tripline.Appearance
---@param tick integer
local function describe(object, row, tick)
    object.description = copy(row, EVENT_FIELDS)
    object.prefab, object.parent, object.tags = row.prefab, row.parent, copy(row.tags)
    object.rot = object.description.rot or {0, 0, 0, 1}
    place(object, row, tick)
end

---@private
---@param row tripline.Appearance
---@param tick integer
---@param player? string
---@return tripline.VisibleObject? # nil if the view is full
function View:add(row, tick, player)
    self:remove(row.entity)
    if self.count >= MAX_OBJECTS and row.entity ~= player then
        return nil
    end
    local object = {entity = row.entity, vars = {}, enabled = true, used = false, pose_tick = 0}
    describe(object, row, tick)
    self.objects[row.entity], self.count = object, self.count + 1
    return object
end

---@private
---@param name string
function View:remove(name)
    if self.objects[name] then
        self.objects[name], self.count = nil, self.count - 1
    end
end

---Empties `objects` in place, because the game may have kept that table.
function View:clear()
    for name in pairs(self.objects) do
        self:remove(name)
    end
end

---@private
---@param vars? table<string, table> by entity
---@param event {disabled?: tripline.Outage[], used?: string[]}
function View:set_state(vars, event)
    local objects = self.objects
    for name, its_vars in pairs(vars or {}) do
        if objects[name] then
            objects[name].vars = copy(its_vars)
        end
    end
    for _, row in ipairs(event.disabled or {}) do
        if objects[row.entity] and not row.component then
            objects[row.entity].enabled = false
        end
    end
    for _, name in ipairs(event.used or {}) do
        if objects[name] then
            objects[name].used = true
        end
    end
end

---@type table<string, fun(view: tripline.View, event: table, player?: string)>
local on_view = {}

function on_view.snapshot(view, snapshot, player)
    view:clear()
    for _, row in ipairs(snapshot.entities or {}) do
        view:add(row, snapshot.tick, player)
    end
    view:set_state(snapshot.vars, snapshot)
end

function on_view.appeared(view, event, player)
    local object = view:add(event, event.tick, player)
    if object then
        object.vars = copy(event.vars)
    end
    for _, row in ipairs(event.children or {}) do
        view:add(row, event.tick, player)
    end
    view:set_state(event.child_vars, event)
end

function on_view.configured(view, event, player)
    local object = view.objects[event.entity] or view:add(event, event.tick, player)
    if object then
        describe(object, event, event.tick)
        object.enabled = true
        view:set_state({[event.entity] = event.vars or {}}, event)
    end
end

function on_view.disappeared(view, event)
    view:remove(event.entity)
    for _, name in ipairs(event.children or {}) do
        view:remove(name)
    end
end

function on_view.used(view, event)
    view:set_state(nil, {used = {event.target}})
end

on_view.spawned, on_view.despawned = on_view.appeared, on_view.disappeared

---@type table<string, fun(object: tripline.VisibleObject, event: table)>
local on_object = {}

function on_object.moved(object, event)
    place(object, event, event.tick)
end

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

function on_object.restarted(object)
    object.used = false
end

on_object.teleported, on_object.untagged = on_object.moved, on_object.tagged
on_object.disabled = on_object.enabled

---@param event tripline.Event
---@param player? string
function View:apply(event, player)
    if on_view[event.ev] then
        on_view[event.ev](self, event, player)
    elseif on_object[event.ev] and self.objects[event.entity] then
        on_object[event.ev](self.objects[event.entity], event)
    end
end

---Returns the synthetic events for the objects that the snapshot lacks, and for the new ones.
---@param snapshot tripline.Snapshot
---@param player? string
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
