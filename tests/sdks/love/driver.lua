-- The scenario's driver for the Lua SDK.
local tripline = require("tripline")

-- The metatable of a table that is a map even when it is empty.
local MAP = {}

-- Lua's JSON libraries round numbers to 14 digits.
local function json(value)
    if type(value) == "string" then
        return '"' .. value:gsub('[%c"\\]', function(c) return ("\\u%04x"):format(c:byte()) end)
            .. '"'
    elseif type(value) ~= "table" then
        return type(value) == "number" and ("%.17g"):format(value) or tostring(value)
    end
    local parts, is_list = {}, getmetatable(value) ~= MAP and (#value > 0 or not next(value))
    for key, item in (is_list and ipairs or pairs)(value) do
        table.insert(parts, (is_list and "" or json(key) .. ":") .. json(item))
    end
    return (is_list and "[%s]" or "{%s}"):format(table.concat(parts, ","))
end

local clients, answers, handlers = {}, {}, {}

local function call(who, command)
    return clients[who]:send(command, function(reply)
        table.insert(answers[who], reply.code or reply.ev)
    end)
end

function handlers.join(who, address, role, timeout, reconnect, token)
    local options = {address = address, role = role, timeout = tonumber(timeout),
                     reconnect = tonumber(reconnect), token = token ~= "-" and token or nil}
    if address:find("+", 1, true) then
        options.address = {}
        for node in (address .. "+"):gmatch("([^+]*)%+") do
            table.insert(options.address, node)
        end
    end
    if role == "player" then
        options.name, options.pos = who ~= "-" and who or nil, {-10, 0, 0}
    end
    local client, message, code = tripline.connect(options)
    clients[who], answers[who] = client, {}
    return client and true, message, code
end

function handlers.move(who, x, y, z)
    return clients[who]:move(tonumber(x), tonumber(y), tonumber(z))
end

function handlers.turn(who, x, y, z, yaw)
    return clients[who]:move(tonumber(x), tonumber(y), tonumber(z), tonumber(yaw))
end

function handlers.press_on(who, target, tick)
    return clients[who]:press(target, tonumber(tick))
end

function handlers.act(who, name, x, y, z, tick)
    local dir = x ~= "-" and {tonumber(x), tonumber(y), tonumber(z)} or nil
    return clients[who]:act(name, dir, tonumber(tick))
end

function handlers.delay(who, seconds)
    return clients[who]:set_delay(tonumber(seconds))
end

function handlers.seen_tick(who, target)
    return {tick = clients[who]:seen_tick(target ~= "-" and target or nil)}
end

function handlers.pose_at(who, name, tick)
    return clients[who]:pose_at(name, tonumber(tick))
end

for request, method in pairs({press = "press", release = "release", leave = "leave",
                            token = "set_token"}) do
    handlers[request] = function(who, ...) return clients[who][method](clients[who], ...) end
end

function handlers.add_gold(who, entity, amount, key)
    return call(who, {op = "add", entity = entity, var = "gold", value = tonumber(amount),
                      key = key ~= "-" and key or nil})
end

function handlers.spawn(who, name)
    return call(who, {op = "spawn", name = name, pos = {1.5, 2, -3}, tags = {"a", "b"},
                      vars = {owner = "Zoë"}, shape = "sphere", radius = 0.5, trigger = {id = 7}})
end

function handlers.subscribe(who, kind, entity)
    return call(who, {op = "subscribe", events = {kind}, entities = {entity}})
end

function handlers.positions(who, hertz)
    return call(who, {op = "subscribe", positions = tonumber(hertz)})
end

local function describe_view(client)
    local visible = setmetatable({}, MAP)
    for name, object in pairs(client:visible()) do
        local targets = {}
        for i, focus in ipairs(client:focused(name)) do
            targets[i] = focus.target
        end
        visible[name] = {prefab = object.prefab, pos = object.pos, yaw = object.yaw,
                         tags = object.tags, vars = setmetatable(object.vars, MAP),
                         enabled = object.enabled, used = object.used,
                         inside = client:inside(name), focused = targets, rot = object.rot,
                         scale = object.scale, pose_tick = object.pose_tick, mode = object.mode,
                         carrier = object.carrier, local_pos = object.local_pos,
                         local_yaw = object.local_yaw}
    end
    return visible
end

function handlers.poll(who)
    local client, events = clients[who], {}
    for event in client:events() do
        table.insert(events, event)
    end
    local ended = answers[who]
    answers[who] = {}
    return {events = events, answers = ended, state = client:state(), entity = client:entity(),
            failure = select(2, client:failure()), epoch = client:epoch(),
            tick = client:tick(), tick_rate = client:tick_rate(), ride = client:ride(),
            inside = client:inside(), focused = client:focused(), visible = describe_view(client)}
end

for line in io.lines() do
    local words = {}
    for word in line:gmatch("[^ ]+") do
        table.insert(words, word)
    end
    local result, _, code = handlers[words[1]](unpack(words, 2))
    io.write(json(type(result) == "table" and result or {refused = code}), "\n")
    io.flush()
end
love.event.quit()
