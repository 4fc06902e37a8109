-- Copies poses and rides from the C client.
local here = (...):match("^(.*%.)")
local ffi, C, values = require("ffi"), require(here .. "library"), require(here .. "values")

---@alias tripline.RideMode "seat"|"walk"|"drive"

---@class tripline.Pose
---@field pos tripline.Vec3
---@field yaw number degrees
---@field rot number[] x, y, z, w
---@field scale tripline.Vec3

---@class tripline.Ride
---@field mode? tripline.RideMode nil if the player does not ride
---@field carrier? string
---@field pos tripline.Vec3 where its moves go on from, in the frame that `mode` gives
---@field yaw number

local poses = {}

---@type table<integer, tripline.RideMode>
poses.MODES = {[C.TL_CLIENT_RIDE_SEAT] = "seat", [C.TL_CLIENT_RIDE_WALK] = "walk",
               [C.TL_CLIENT_RIDE_DRIVE] = "drive"}

---A change gives a new table, so that a game can keep the last one and interpolate from it.
---@param new ffi.cdata* a `tl_vec3`
---@param old? tripline.Vec3
---@return tripline.Vec3
function poses.vector(new, old)
    local is_same = old and old[1] == new.x and old[2] == new.y and old[3] == new.z
    return is_same and old or {new.x, new.y, new.z}
end

---@param new ffi.cdata* a `double[4]`
---@param old? number[]
---@return number[]
function poses.rotation(new, old)
    local is_same = old and old[1] == new[0] and old[2] == new[1] and old[3] == new[2]
        and old[4] == new[3]
    return is_same and old or {new[0], new[1], new[2], new[3]}
end

local pose = ffi.new("tl_client_pose")

---@param handle ffi.cdata* a `tl_client *`
---@param name string
---@param tick number
---@return tripline.Pose?
function poses.at(handle, name, tick)
    if not C.tl_client_pose_at(handle, name, tick, pose) then
        return nil
    end
    return {pos = poses.vector(pose.pos), yaw = pose.yaw, rot = poses.rotation(pose.rot),
            scale = poses.vector(pose.scale)}
end

---@param handle ffi.cdata* a `tl_client *`
---@return tripline.Ride
function poses.ride(handle)
    local ride = C.tl_client_get_ride(handle)
    return {mode = poses.MODES[ride.mode], carrier = values.optional_string(ride.carrier),
            pos = poses.vector(ride.pos), yaw = ride.yaw}
end

return poses
