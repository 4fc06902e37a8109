-- The servers that a client knows of: those of its list, and those that redirects have named.
local MOST_LISTED, MOST_KNOWN = 32, 64

---@class tripline.Nodes
---@field all string[] HOST:PORT, the listed ones first
---@field private listed integer
local Nodes = {}
Nodes.__index = Nodes

---@param address any
---@return string? host
local function host_of(address)
    local host, port = tostring(address):match("^([%w._-]+):(%d+)$")
    return host and #host <= 127 and tonumber(port) >= 1 and tonumber(port) <= 65535 and host or nil
end

---@param address string
---@return boolean
function Nodes:has(address)
    for _, known in ipairs(self.all) do
        if known == address then
            return true
        end
    end
    return false
end

---@param given string|string[]
---@return tripline.Nodes?, string? message, string? code
function Nodes.parse(given)
    local nodes, texts = setmetatable({all = {}}, Nodes), {}
    for index, text in ipairs(type(given) == "table" and given or {given}) do
        texts[index] = tostring(text)
    end
    for address in (table.concat(texts, ",") .. ","):gmatch(" *([^,]-) *,") do
        if not host_of(address) then
            return nil, ("address is %q, must be HOST:PORT"):format(address), "bad_value"
        elseif #nodes.all == MOST_LISTED then
            return nil, ("address lists more than %d nodes"):format(MOST_LISTED), "limit"
        elseif not nodes:has(address) then
            table.insert(nodes.all, address)
        end
    end
    nodes.listed = #nodes.all
    return nodes
end

---@param address any of a redirect
---@return string? # it, if it is a node's
function Nodes:learn(address)
    local host = host_of(address)
    -- ENet takes these for "anyone" and "everyone".
    if not host or host == "0.0.0.0" or host == "255.255.255.255" then
        return nil
    elseif not self:has(address) then
        table.insert(self.all, address)
    end
    if #self.all > MOST_KNOWN then
        table.remove(self.all, self.listed + 1)
    end
    return address
end

---@return boolean
function Nodes:are_cluster()
    return #self.all > 1
end

return Nodes
