-- A Lua copy of the objects in the C client's view, which follows it in place.
local here = (...):match("^(.*%.)")
local ffi, C, values = require("ffi"), require(here .. "library"), require(here .. "values")
local poses = require(here .. "poses")

---@class tripline.VisibleObject
---@field entity string
---@field prefab? string
---@field parent? string
---@field pos? tripline.Vec3 in world space; nil if the object is nowhere
---@field rot number[] x, y, z, w
---@field yaw number degrees
---@field scale tripline.Vec3 in world space
---@field pose_tick number the tick that the pose is from
---@field mode? tripline.RideMode nil if it does not ride
---@field carrier? string
---@field local_pos tripline.Vec3 as last reported, relative to its carrier or parent
---@field local_yaw number
---@field tags string[]
---@field vars table<string, tripline.Scalar>
---@field enabled boolean
---@field used boolean its interactable is used up
---@field description table<string, any> its other keys, such as `shape` and `radius`

---@class tripline.View
---@field objects table<string, tripline.VisibleObject>
---@field private revisions table<string, integer> of the objects, when they were last copied
---@field private handle ffi.cdata*
local View = {}
View.__index = View

---@param handle ffi.cdata* a `tl_client *`
---@return tripline.View
function View.new(handle)
    local view = setmetatable({objects = {}, revisions = {}, handle = handle}, View)
    view:copy_all()
    return view
end

---The game may have kept the table.
---@param target table
---@param source table
local function replace_contents(target, source)
    for key in pairs(target) do
        target[key] = nil
    end
    for key, value in pairs(source) do
        target[key] = value
    end
end

---@param object tripline.VisibleObject
---@param native ffi.cdata* a `const tl_client_object *`
local function copy_state(object, native)
    object.prefab = values.optional_string(native.prefab)
    object.parent = values.optional_string(native.parent)
    object.mode, object.carrier = poses.MODES[native.mode], values.optional_string(native.carrier)
    object.enabled, object.used = native.enabled, native.used
    object.description = values.to_lua(native.description)
    replace_contents(object.tags, values.to_lua(native.tags))
    replace_contents(object.vars, values.to_lua(native.vars))
end

---@param object tripline.VisibleObject
---@param native ffi.cdata* a `const tl_client_object *`
local function copy_pose(object, native)
    object.pos = native.has_pos and poses.vector(native.pos, object.pos) or nil
    object.rot = poses.rotation(native.rot, object.rot)
    object.scale = poses.vector(native.scale, object.scale)
    object.local_pos = poses.vector(native.local_pos, object.local_pos)
    object.yaw, object.local_yaw, object.pose_tick = native.yaw, native.local_yaw, native.pose_tick
end

---@private
---@param name string
---@param native ffi.cdata* a `const tl_client_object *`, or NULL if it is not in view
function View:copy_object(name, native)
    if native == nil then
        self.objects[name], self.revisions[name] = nil, nil
        return
    end
    local object = self.objects[name] or {entity = name, tags = {}, vars = {}}
    local revision = tonumber(native.revision)
    if self.revisions[name] ~= revision then
        copy_state(object, native)
    end
    copy_pose(object, native)
    self.objects[name], self.revisions[name] = object, revision
end

---@package
function View:copy_all()
    for name in pairs(self.revisions) do
        self:copy_object(name, C.tl_client_find_visible(self.handle, name))
    end
    for index = 0, tonumber(C.tl_client_visible_count(self.handle)) - 1 do
        local native = C.tl_client_visible(self.handle, index)
        local name = ffi.string(native.entity)
        if not self.revisions[name] then
            self:copy_object(name, native)
        end
    end
end

---Call it after every poll of the C client, because the next one forgets what has changed.
function View:update()
    local changes = C.tl_client_view_changes(self.handle)
    if changes == nil then
        return self:copy_all()
    end
    for index = 0, changes.size - 1 do
        local name = changes.items[index].text
        self:copy_object(ffi.string(name), C.tl_client_find_visible(self.handle, name))
    end
end

return View
