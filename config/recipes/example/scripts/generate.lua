-- generate.lua TABLE TEMPLATE GROUP_SIZE CUTOFF
-- Prints the shader for one kernel, with a line for each tap that is worth its read.
local kernel = assert(loadfile(arg[1], "t", {}))()
local template = assert(io.open(arg[2], "rb")):read("a")
local cutoff = assert(tonumber(arg[4]), "the cutoff is not a number")

local all, heaviest, total = {}, 0, 0
for y, row in ipairs(kernel) do
    for x, weight in ipairs(row) do
        all[#all + 1] = { x = x - (#kernel + 1) // 2, y = y - (#kernel + 1) // 2, weight = weight }
        heaviest, total = math.max(heaviest, math.abs(weight)), total + weight
    end
end
assert(heaviest > 0, "the kernel has no weight")

-- The weight of what is left out goes to the centre, so the picture stays as bright.
local centre = all[(#all + 1) // 2]
for _, tap in ipairs(all) do
    if tap ~= centre and math.abs(tap.weight) < cutoff * heaviest then
        centre.weight, tap.weight = centre.weight + tap.weight, 0
    end
end

-- The weights of an edge filter add up to nothing.
local divisor = total ~= 0 and total or heaviest
local lines, radius = {}, 0
for _, tap in ipairs(all) do
    if tap.weight ~= 0 then
        radius = math.max(radius, math.abs(tap.x), math.abs(tap.y))
        lines[#lines + 1] = ("    sum += %.9e * tile[at.y %+d][at.x %+d];"):format(tap.weight / divisor, tap.y, tap.x)
    end
end

local words = { group_size = arg[3], radius = radius, bias = kernel.bias, taps = table.concat(lines, "\n") }
assert(io.write((template:gsub("%%([%w_]+)%%", words))))
assert(io.flush())
