-- Walk round the lava and loot the chest. The server decides all that happens; this only draws it.
local tripline = require("tripline")

local PIXELS, SPEED = 40, 5 -- pixels per metre; metres per second
local FLOORS = {
    {name = "lava", colour = {0.85, 0.3, 0.1}, 9, 0, 2, 10},
    {name = "vault", colour = {0.2, 0.25, 0.4}, 13, 4, 6, 6},
    {name = "wall", colour = {0.5, 0.5, 0.5}, 13, 3.6, 6, 0.4},
    {name = "chest", colour = {0.9, 0.75, 0.2}, 16.6, 6.7, 0.8, 0.6},
}

local client
local x, z = 0.0, 0.0

function love.load(arguments)
    client = assert(tripline.connect({address = arguments[1]}))
    client:send({op = "subscribe", positions = 30})
end

---@param less string
---@param more string
---@return number
local function axis(less, more)
    return (love.keyboard.isDown(more) and 1 or 0) - (love.keyboard.isDown(less) and 1 or 0)
end

function love.update(seconds)
    for event in client:events() do
        if event.ev == "teleported" and event.entity == client:entity() then
            x, z = event.pos[1], event.pos[3] -- the start, or where the lava or the wall has put it
        end
    end
    if client:entity() then
        x = x + axis("left", "right") * SPEED * seconds
        z = z + axis("up", "down") * SPEED * seconds
        client:move(x, 0, z)
    end
end

function love.keypressed(key)
    if key == "e" then
        client:press()
    end
end

function love.keyreleased(key)
    if key == "e" then
        client:release()
    end
end

function love.quit()
    client:close()
end

function love.draw()
    local draw = love.graphics
    for _, floor in ipairs(FLOORS) do
        local left, top, width, height = unpack(floor)
        draw.setColor(floor.colour)
        draw.rectangle("fill", left * PIXELS, top * PIXELS, width * PIXELS, height * PIXELS)
        draw.setColor(1, 1, 1)
        draw.print(floor.name, left * PIXELS, (top + height) * PIXELS + 2)
    end
    local gold = 0
    for name, object in pairs(client:visible()) do
        if name == client:entity() then
            gold = object.vars.gold or 0
        elseif object.prefab == "player" and object.pos then
            local left, top = object.pos[1] * PIXELS, object.pos[3] * PIXELS
            draw.circle("line", left, top, 0.4 * PIXELS)
            draw.print(name, left + 0.5 * PIXELS, top - 8)
        end
    end
    draw.circle("fill", x * PIXELS, z * PIXELS, 0.4 * PIXELS)

    local focus = client:focused()[1]
    if focus then
        draw.print(focus.prompt, (x - 1) * PIXELS, (z - 1) * PIXELS)
    end
    draw.print(("Arrows walk\n%s\nGold: %d\nIn: %s"):format(
        client:failure() or client:state(), gold, table.concat(client:inside(), ", ")), 12, 12)
end
