-- The nodes that a client knows: those in its address list, and those that redirects have named.
-- When the list is full, a new node replaces the oldest learned one, never a listed one.
local MAX_LISTED, MAX_KNOWN = 32, 64

---@class tripline.NodeList
---@field all string[] HOST:PORT, the listed ones first
---@field private listed integer
local NodeList = {}
NodeList.__index = NodeList

---@param address any
---@return string? host
local function host_of(address)
    local host, port = tostring(address):match("^([%w._-]+):(%d+)$")
    return host and #host <= 127 and tonumber(port) >= 1 and tonumber(port) <= 65535 and host or nil
end

---@param address string
---@return boolean
function NodeList:has(address)
    for _, known in ipairs(self.all) do
        if known == address then
            return true
        end
    end
    return false
end

---@param given string|string[]
---@return tripline.NodeList?, string? message, string? code
function NodeList.parse(given)
    local nodes, texts = setmetatable({all = {}}, NodeList), {}
    for index, text in ipairs(type(given) == "table" and given or {given}) do
        texts[index] = tostring(text)
    end
    for address in (table.concat(texts, ",") .. ","):gmatch(" *([^,]-) *,") do
        if not host_of(address) then
            return nil, ("address is %q, must be HOST:PORT"):format(address), "bad_value"
        elseif #nodes.all == MAX_LISTED then
            return nil, ("address lists more than %d nodes"):format(MAX_LISTED), "limit"
        elseif not nodes:has(address) then
            table.insert(nodes.all, address)
        end
    end
    nodes.listed = #nodes.all
    return nodes
end

---@param address any the address in a redirect
---@return string? # the address, or nil if it is not a valid HOST:PORT
function NodeList:learn(address)
    local host = host_of(address)
    -- ENet treats 0.0.0.0 as any host, and 255.255.255.255 as broadcast.
    if not host or host == "0.0.0.0" or host == "255.255.255.255" then
        return nil
    elseif not self:has(address) then
        table.insert(self.all, address)
    end
    if #self.all > MAX_KNOWN then
        table.remove(self.all, self.listed + 1)
    end
    return address
end

---@return boolean
function NodeList:is_cluster()
    return #self.all > 1
end

return NodeList
