local side = tonumber(args[1])
ops.grid(terrain, { width = side, depth = side })
ops.noise(terrain, { amplitude = 60, scale = 600, octaves = 4 })
