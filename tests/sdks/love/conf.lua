-- The tests' games have no window and no sound.
function love.conf(config)
    for _, module in ipairs({"window", "graphics", "audio", "sound", "joystick"}) do
        config.modules[module] = false
    end
end

-- LÖVE would show an error in a window, and wait.
function love.errorhandler(message)
    io.stderr:write(debug.traceback(tostring(message)), "\n")
    os.exit(1)
end
